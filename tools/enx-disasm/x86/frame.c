// SPDX-License-Identifier: MIT
#include "frame.h"

#include "rule.h"

enum {
	ANYTHING,
	CFA,
	CALLERS, /* plus a register: the value that the caller had in it */
	SEED = CALLERS +
	       ENX_REGISTERS, /* plus a register: its value at the start */
	MOVED = SEED +
		ENX_REGISTERS, /* plus an address: rsp after that instruction */
};

#define RED_ZONE 128
#define PRESERVED (ENX_CALLEE_SAVED | ENX_BIT(ENX_RIP))

static const struct enx_term anything;
static const struct enx_term cfa = { CFA, 0 };

static struct enx_term callers(int reg)
{
	return (struct enx_term){ CALLERS + reg, 0 };
}

static bool is_stack(struct enx_term term)
{
	return term.symbol == CFA || term.symbol >= SEED;
}

static bool same(struct enx_term a, struct enx_term b)
{
	return a.symbol == b.symbol && a.offset == b.offset;
}

static struct enx_term plus(struct enx_term term, int64_t delta)
{
	if (delta && (!is_stack(term) ||
		      __builtin_add_overflow(term.offset, delta, &term.offset)))
		return anything;
	return term;
}

static int64_t distance(struct enx_term from, struct enx_term to)
{
	return (int64_t)to.offset - from.offset;
}

static struct enx_term load(const struct enx_frame *frame,
			    struct enx_term address)
{
	for (int i = 0; i < ENX_FRAME_CELLS && is_stack(address); i++)
		if (same(frame->cells[i].address, address))
			return frame->cells[i].content;
	return anything;
}

/* Forgets the words that start from `low` up to `high` bytes past `base`. */
static void forget(struct enx_frame *frame, struct enx_term base, int64_t low,
		   int64_t high)
{
	for (int i = 0; i < ENX_FRAME_CELLS; i++) {
		struct enx_cell *cell = &frame->cells[i];

		if (cell->address.symbol == base.symbol &&
		    distance(base, cell->address) >= low &&
		    distance(base, cell->address) < high)
			*cell = (struct enx_cell){ 0 };
	}
}

/* Cells are few, so they go to what a rule could need. */
static bool is_worth_keeping(const struct enx_frame *frame,
			     struct enx_term address, struct enx_term content)
{
	int copies = 0;

	if (!is_stack(address) || !content.symbol || content.symbol >= SEED)
		return false;
	if (content.symbol == CFA && address.symbol == CFA)
		return false;
	for (int i = 0; i < ENX_FRAME_CELLS; i++)
		copies += frame->cells[i].content.symbol == content.symbol;
	return copies < (content.symbol == CFA ? 4 : 2);
}

static void store(struct enx_frame *frame, struct enx_term address,
		  struct enx_term content, int size)
{
	forget(frame, address, -7, size);
	if (size != 8 || !is_worth_keeping(frame, address, content))
		return;
	for (int i = 0; i < ENX_FRAME_CELLS; i++) {
		if (!frame->cells[i].address.symbol) {
			frame->cells[i] = (struct enx_cell){ address, content };
			return;
		}
	}
}

static struct enx_term address_of(const struct enx_frame *frame,
				  const struct enx_operand *operand)
{
	return enx_operand_is_based(operand) ?
		       plus(frame->reg[operand->reg], (int64_t)operand->value) :
		       anything;
}

static struct enx_term get(const struct enx_frame *frame,
			   const struct enx_operand *operand)
{
	if (enx_operand_is_register(operand))
		return frame->reg[operand->reg];
	return operand->size == 8 ? load(frame, address_of(frame, operand)) :
				    anything;
}

static void put(struct enx_frame *frame, const struct enx_operand *operand,
		struct enx_term term)
{
	struct enx_term address = address_of(frame, operand);

	if (operand->kind == ENX_OPERAND_REGISTER)
		frame->reg[operand->reg] = operand->size == 8 ? term : anything;
	/* Whatever replaces the return address is the return address. */
	else if (!same(load(frame, address), callers(ENX_RIP)))
		store(frame, address, term, operand->size);
}

static void push(struct enx_frame *frame, struct enx_term term)
{
	frame->reg[ENX_RSP] = plus(frame->reg[ENX_RSP], -8);
	store(frame, frame->reg[ENX_RSP], term, 8);
}

static struct enx_term pop(struct enx_frame *frame)
{
	struct enx_term term = load(frame, frame->reg[ENX_RSP]);

	forget(frame, frame->reg[ENX_RSP], 0, 8);
	frame->reg[ENX_RSP] = plus(frame->reg[ENX_RSP], 8);
	return term;
}

static void clobber(struct enx_frame *frame, const struct enx_insn *insn)
{
	if (insn->stores)
		put(frame, &insn->dst, anything);
	for (unsigned int left = insn->writes; left; left &= left - 1)
		frame->reg[__builtin_ctz(left)] = anything;
}

/* A name for a new stack lets words that are saved on it be found. */
static struct enx_term moved_by(const struct enx_insn *insn)
{
	return (struct enx_term){
		MOVED + (uint32_t)(insn->address % ENX_MAP_MAX_CODE), 0
	};
}

void enx_frame_step(struct enx_frame *frame, const struct enx_insn *insn)
{
	struct enx_term *rsp = &frame->reg[ENX_RSP], term;

	switch (insn->op) {
	case ENX_OP_PUSH:
	case ENX_OP_PUSH_JUMP:
		push(frame, get(frame, &insn->dst));
		break;
	case ENX_OP_POP:
		put(frame, &insn->dst, pop(frame));
		break;
	case ENX_OP_ENTER:
		push(frame, frame->reg[ENX_RBP]);
		frame->reg[ENX_RBP] = *rsp;
		*rsp = insn->src.value ?
			       anything :
			       plus(*rsp, -(int64_t)(uint16_t)insn->dst.value);
		break;
	case ENX_OP_LEAVE:
		*rsp = frame->reg[ENX_RBP];
		frame->reg[ENX_RBP] = pop(frame);
		break;
	case ENX_OP_MOV:
		put(frame, &insn->dst, get(frame, &insn->src));
		break;
	case ENX_OP_XCHG:
		term = get(frame, &insn->dst);
		put(frame, &insn->dst, get(frame, &insn->src));
		put(frame, &insn->src, term);
		break;
	case ENX_OP_LEA:
		put(frame, &insn->dst, address_of(frame, &insn->src));
		break;
	case ENX_OP_ADD:
		term = plus(get(frame, &insn->dst), (int64_t)insn->src.value);
		put(frame, &insn->dst,
		    insn->src.kind == ENX_OPERAND_IMMEDIATE ? term : anything);
		break;
	case ENX_OP_CALL:
		forget(frame, *rsp, INT64_MIN, 0);
		clobber(frame, insn);
		break;
	default:
		clobber(frame, insn);
	}
	if (!is_stack(*rsp))
		*rsp = moved_by(insn);
}

void enx_frame_compare(struct enx_frame *frame, const struct enx_insn *compare,
		       bool equal)
{
	const struct enx_operand *a = &compare->dst, *b = &compare->src;
	struct enx_term limit;

	if (!compare->compares || !enx_operand_is_register(a) ||
	    !enx_operand_is_register(b) ||
	    (a->reg != ENX_RSP && b->reg != ENX_RSP))
		return;
	limit = frame->reg[a->reg == ENX_RSP ? b->reg : a->reg];
	if (limit.symbol == CFA)
		frame->reg[ENX_RSP] = equal ? limit : moved_by(compare);
	else if (frame->reg[ENX_RBP].symbol == CFA)
		frame->reg[ENX_RSP] = moved_by(compare);
}

/* The address or value that `saved` starts from. */
static struct enx_term base_of(const struct enx_frame *frame,
			       const struct enx_saved *saved)
{
	return plus(saved->how == ENX_SAVED_AT_CFA ? cfa :
						     frame->reg[saved->base],
		    saved->offset);
}

static void name_register(struct enx_frame *frame, unsigned int reg)
{
	if (!frame->reg[reg].symbol)
		frame->reg[reg] = (struct enx_term){ SEED + reg, 0 };
}

void enx_frame_from_rule(struct enx_frame *frame, const struct enx_rule *rule)
{
	*frame = (struct enx_frame){ 0 };
	if (rule->flags & (ENX_RULE_UNKNOWN | ENX_RULE_RESUME))
		return;
	if (rule->flags & ENX_RULE_DEREF) {
		name_register(frame, rule->cfa_base);
		store(frame, plus(frame->reg[rule->cfa_base], rule->cfa_offset),
		      plus(cfa, -(int64_t)rule->cfa_add), 8);
	} else {
		frame->reg[rule->cfa_base] =
			plus(cfa, -(int64_t)rule->cfa_offset);
	}
	name_register(frame, ENX_RSP);

	for (int reg = 0; reg < ENX_REGISTERS; reg++) {
		const struct enx_saved *saved = &rule->saved[reg];

		if (!(PRESERVED & ENX_BIT(reg)))
			continue;
		if (saved->how == ENX_SAVED_AT_REGISTER)
			name_register(frame, saved->base);
		if (saved->how == ENX_SAVED_IN_REGISTER)
			frame->reg[saved->base] = callers(reg);
		else if (saved->how != ENX_SAVED_SAME)
			store(frame, base_of(frame, saved), callers(reg), 8);
		else if (reg != ENX_RIP && !frame->reg[reg].symbol)
			frame->reg[reg] = callers(reg);
	}
}

void enx_frame_enter(struct enx_frame *frame)
{
	static const struct enx_rule entry = {
		.cfa_base = ENX_RSP,
		.cfa_offset = 8,
		.saved[ENX_RIP] = { .offset = -8, .how = ENX_SAVED_AT_CFA },
	};

	enx_frame_from_rule(frame, &entry);
}

bool enx_frame_meet(struct enx_frame *frame, const struct enx_frame *other)
{
	bool changed = false;

	for (int reg = 0; reg < ENX_RIP; reg++) {
		if (frame->reg[reg].symbol &&
		    !same(frame->reg[reg], other->reg[reg])) {
			frame->reg[reg] = anything;
			changed = true;
		}
	}
	for (int i = 0; i < ENX_FRAME_CELLS; i++) {
		struct enx_cell *cell = &frame->cells[i];

		if (cell->address.symbol &&
		    !same(cell->content, load(other, cell->address))) {
			*cell = (struct enx_cell){ 0 };
			changed = true;
		}
	}
	return changed;
}

bool enx_frame_height(const struct enx_frame *frame, int64_t *height)
{
	*height = distance(frame->reg[ENX_RSP], cfa);
	return frame->reg[ENX_RSP].symbol == CFA;
}

/*
 * A register that holds `symbol` plus something, or ENX_NO_REGISTER. A true
 * frame pointer comes first, as it survives callees that pop their arguments;
 * then rsp, and the registers that survive calls.
 */
static int find_base(const struct enx_frame *frame, uint32_t symbol)
{
	static const uint8_t order[] = { ENX_RSP, ENX_RBP, ENX_RBX, 12,
					 13,	  14,	   15,	    11,
					 10,	  9,	   8,	    ENX_RAX,
					 ENX_RCX, ENX_RDX, ENX_RSI, ENX_RDI };
	struct enx_term rbp = frame->reg[ENX_RBP];

	if (rbp.symbol == symbol && same(load(frame, rbp), callers(ENX_RBP)))
		return ENX_RBP;
	for (size_t i = 0; i < sizeof(order); i++)
		if (frame->reg[order[i]].symbol == symbol)
			return order[i];
	return ENX_NO_REGISTER;
}

/* A signal may have overwritten whatever lies below the red zone. */
static bool is_safe(const struct enx_frame *frame, const struct enx_cell *cell)
{
	struct enx_term rsp = frame->reg[ENX_RSP];

	return cell->address.symbol != rsp.symbol ||
	       distance(cell->address, rsp) <= RED_ZONE;
}

static bool locate_cell(const struct enx_frame *frame,
			const struct enx_cell *cell, struct enx_saved *saved)
{
	int base;

	if (!is_safe(frame, cell))
		return false;
	if (cell->address.symbol == CFA)
		return enx_saved_set(saved, ENX_SAVED_AT_CFA, 0,
				     cell->address.offset);
	base = find_base(frame, cell->address.symbol);
	return base != ENX_NO_REGISTER &&
	       enx_saved_set(saved, ENX_SAVED_AT_REGISTER, base,
			     distance(frame->reg[base], cell->address));
}

static bool locate_cfa(const struct enx_frame *frame, struct enx_rule *rule)
{
	int base = find_base(frame, CFA);
	bool direct = base != ENX_NO_REGISTER;

	if (direct) {
		rule->cfa_base = base;
		rule->cfa_offset = (int32_t)distance(frame->reg[base], cfa);
		if (!(ENX_CALLER_SAVED & ENX_BIT(base)))
			return true;
	}
	/* A copy on the stack outlasts one that a callee may overwrite. */
	for (int i = 0; i < ENX_FRAME_CELLS; i++) {
		const struct enx_cell *cell = &frame->cells[i];
		struct enx_saved at;

		if (cell->content.symbol == CFA &&
		    locate_cell(frame, cell, &at)) {
			rule->flags |= ENX_RULE_DEREF;
			rule->cfa_base = at.base;
			rule->cfa_offset = at.offset;
			rule->cfa_add = (int32_t)distance(cell->content, cfa);
			return true;
		}
	}
	return direct;
}

static bool locate(const struct enx_frame *frame, int reg,
		   struct enx_saved *saved)
{
	bool found = false;
	int holder;

	if (reg != ENX_RIP && same(frame->reg[reg], callers(reg)))
		return true;
	for (int i = 0; i < ENX_FRAME_CELLS; i++)
		if (same(frame->cells[i].content, callers(reg)) &&
		    (!found || saved->how != ENX_SAVED_AT_CFA))
			found |= locate_cell(frame, &frame->cells[i], saved);
	if (found)
		return true;
	holder = find_base(frame, CALLERS + reg);
	return holder != ENX_NO_REGISTER &&
	       enx_saved_set(saved, ENX_SAVED_IN_REGISTER, holder, 0);
}

struct enx_rule enx_frame_rule(const struct enx_frame *frame)
{
	struct enx_rule rule = { .flags = ENX_RULE_INFERRED };
	int64_t height;

	for (int reg = 0; reg < ENX_RIP; reg++)
		if (ENX_CALLEE_SAVED & ENX_BIT(reg))
			locate(frame, reg, &rule.saved[reg]);
	if (!locate_cfa(frame, &rule) ||
	    !locate(frame, ENX_RIP, &rule.saved[ENX_RIP]) ||
	    (enx_frame_height(frame, &height) && height < 8 &&
	     rule.saved[ENX_RIP].how == ENX_SAVED_AT_CFA))
		rule.flags |= ENX_RULE_UNKNOWN;
	return rule;
}

/* What `rule` would take for the caller's `reg`. */
static struct enx_term recover(const struct enx_frame *frame,
			       const struct enx_rule *rule, int reg)
{
	const struct enx_saved *saved = &rule->saved[reg];

	if (saved->how == ENX_SAVED_SAME)
		return reg == ENX_RIP ? anything : frame->reg[reg];
	if (saved->how == ENX_SAVED_IN_REGISTER)
		return base_of(frame, saved);
	return load(frame, base_of(frame, saved));
}

/* Compilers go on naming a word that has been popped; the red zone keeps it. */
static bool was_popped(const struct enx_frame *frame,
		       const struct enx_saved *saved)
{
	int64_t height;

	return saved->how == ENX_SAVED_AT_CFA &&
	       enx_frame_height(frame, &height) && -saved->offset > height &&
	       -saved->offset <= height + RED_ZONE;
}

bool enx_frame_refutes(const struct enx_frame *frame,
		       const struct enx_rule *rule)
{
	struct enx_term top =
		plus(frame->reg[rule->cfa_base], rule->cfa_offset);
	struct enx_saved rbp = { 0 };

	if (rule->flags & ENX_RULE_DEREF)
		top = plus(load(frame, top), rule->cfa_add);
	/* The rule may know of a place that the frame has lost track of. */
	if (!is_stack(top) && rule->saved[ENX_RBP].how != ENX_SAVED_SAME &&
	    !locate(frame, ENX_RBP, &rbp))
		return false;
	if (!same(top, cfa))
		return true;
	for (int reg = 0; reg < ENX_REGISTERS; reg++) {
		struct enx_saved saved = { 0 };

		if ((PRESERVED & ENX_BIT(reg)) &&
		    !same(recover(frame, rule, reg), callers(reg)) &&
		    locate(frame, reg, &saved) &&
		    !(saved.how == ENX_SAVED_SAME &&
		      was_popped(frame, &rule->saved[reg])))
			return true;
	}
	return false;
}
