// SPDX-License-Identifier: MIT
#include "slice.h"

#include <string.h>

#include <enx/store.h>

#include "tools/enx-disasm/x86/arith.h"
#include "tools/enx-disasm/program/mentions.h"
#include "tools/enx-disasm/program/noreturn.h"
#include "spills.h"
#include "tools/enx-disasm/x86/decode.h"

/* Past any of these the value is unknown. */
#define MAX_STEPS (1 << 18)
/* For the searches that are made at a great many calls. */
#define MAX_NEAR_STEPS 512
#define MAX_SUMS 6
#define MAX_NESTING 2
#define MAX_OPERANDS 4

#define RED_ZONE 128

/* Where the value is before an instruction, and what is done to it later. */
struct point {
	uint64_t at;
	int32_t offset; /* from `reg`, if it is `stacked` */
	uint8_t reg, stacked, sum_count;
	uint8_t arith[MAX_SUMS];
	uint8_t callers; /* how many more levels of calls may be followed */
	uint8_t unused[2];
	uint32_t operand[MAX_SUMS];
};

struct search {
	struct enx_program *program;
	enx_sources *sources;
	VEC(struct point) pending;
	uint32_t *seen; /* a hash table of places in `pending`, from 1 */
	size_t seen_size;
	int *steps; /* that are left */
	int nesting;
	bool surely, lost;
	bool origins, lenient; /* see enx_slice_origins() */
	struct enx_spill spill;
};

static void run(struct search *search, struct point start);

static void add(struct search *search, const struct point *point,
		enum enx_source_kind kind, uint64_t value)
{
	vec_push(search->sources,
		 { .at = point->at, .value = value, .kind = kind });
}

static void lose(struct search *search, const struct point *point)
{
	search->lost = true;
	add(search, point, ENX_SOURCE_UNKNOWN, 0);
}

static void find(struct search *search, const struct point *point,
		 uint32_t value)
{
	for (int i = point->sum_count; i--;)
		value = enx_arith_apply(point->arith[i], value,
					point->operand[i]);
	add(search, point, ENX_SOURCE_NUMBER, value);
}

static void go_on(struct search *search, struct point point)
{
	vec_push(&search->pending, point);
}

static struct point in_register(struct point point, int reg)
{
	point.reg = reg;
	point.stacked = point.offset = 0;
	return point;
}

static bool add_sum(struct search *search, struct point *point,
		    enum enx_arith arith, uint32_t operand)
{
	if (point->sum_count == MAX_SUMS) {
		lose(search, point);
		return false;
	}
	point->arith[point->sum_count] = arith;
	point->operand[point->sum_count++] = operand;
	return true;
}

static void go_on_with(struct search *search, struct point point,
		       enum enx_arith arith, uint32_t operand)
{
	if (add_sum(search, &point, arith, operand))
		go_on(search, point);
}

/* A variable can hold anything, and these are the likely things. */
static void read_variable(struct search *search, const struct point *point,
			  uint64_t address)
{
	struct enx_program *program = search->program;
	struct enx_insn store;
	uint32_t first;

	lose(search, point);
	if (enx_image_read(&program->image, address, &first, sizeof(first)))
		find(search, point, first);
	if (address <= INT64_MAX)
		enx_for_each_mention(mention, program, address)
			if (mention->kind == ENX_MENTION_STORE &&
			    enx_program_spend(program, 1) &&
			    enx_insn_decode(&program->image,
					    enx_mention_from(program, mention),
					    &store))
				find(search, point, store.src.value);
}

/* rbp is a frame pointer only in some functions, and variables lie below it. */
static bool is_on_stack(const struct enx_operand *operand)
{
	return enx_operand_is_based(operand) &&
	       (operand->reg == ENX_RSP ||
		(operand->reg == ENX_RBP && (int32_t)operand->value < 0));
}

static bool is_copy(const struct enx_operand *from)
{
	return from->kind == ENX_OPERAND_IMMEDIATE ||
	       enx_operand_is_register(from) ||
	       (is_on_stack(from) && from->size == 8);
}

static void copy(struct search *search, struct point point,
		 const struct enx_operand *from)
{
	if (from->kind == ENX_OPERAND_IMMEDIATE) {
		/* Its low half would not do for a pointer. */
		search->lost |= from->value + INT32_MAX + 1 > 3ULL << 31;
		find(search, &point, from->value);
		return;
	}
	if (search->origins && !is_copy(from)) {
		add(search, &point, ENX_SOURCE_COMPUTED, point.reg);
		return;
	}
	if (from->size < 4) {
		lose(search, &point);
		return;
	}
	if (from->kind == ENX_OPERAND_REGISTER) {
		go_on(search, in_register(point, from->reg));
	} else if (enx_operand_is_based(from) &&
		   (from->reg == ENX_RSP || from->reg == ENX_RBP)) {
		point.reg = from->reg;
		point.stacked = true;
		point.offset = (int32_t)from->value;
		go_on(search, point);
	} else if (enx_operand_is_static(from)) {
		read_variable(search, &point, from->value);
	} else if (from->kind == ENX_OPERAND_MEMORY &&
		   from->index != ENX_NO_REGISTER && !point.sum_count) {
		add(search, &point, ENX_SOURCE_ELEMENT, 0);
	} else {
		lose(search, &point);
	}
}

/* Gives how many values `reg` can hold, or 0 if they are not few and known. */
static int evaluate(struct search *search, uint64_t at, int reg,
		    uint32_t values[MAX_OPERANDS])
{
	enx_sources sources = { 0 };
	struct search inner = { .program = search->program,
				.sources = &sources,
				.steps = search->steps,
				.surely = search->surely,
				.nesting = search->nesting + 1 };
	int count = 0;

	if (search->nesting < MAX_NESTING)
		run(&inner, (struct point){ .at = at, .reg = reg });
	search->lost |= inner.lost;
	vec_for_each(source, &sources) {
		if (source->kind != ENX_SOURCE_NUMBER ||
		    count == MAX_OPERANDS) {
			count = 0;
			break;
		}
		values[count++] = source->value;
	}
	free(sources.items);
	return count;
}

static void combine(struct search *search, struct point point,
		    enum enx_arith arith, int reg, uint32_t scale)
{
	uint32_t values[MAX_OPERANDS];
	int count = evaluate(search, point.at, reg, values);

	if (!count)
		lose(search, &point);
	while (count--)
		go_on_with(search, point, arith, values[count] * scale);
}

static void undo_lea(struct search *search, struct point point,
		     const struct enx_operand *sum)
{
	if (sum->kind == ENX_OPERAND_MEMORY && sum->reg == ENX_RIP &&
	    !point.sum_count)
		add(search, &point, ENX_SOURCE_ADDRESS, sum->value);
	else if (sum->kind != ENX_OPERAND_MEMORY || sum->reg == ENX_RIP ||
		 (sum->reg == ENX_NO_REGISTER && sum->index == ENX_NO_REGISTER))
		lose(search, &point);
	else if (!add_sum(search, &point, ENX_ARITH_ADD, sum->value))
		return;
	else if (sum->index == ENX_NO_REGISTER)
		go_on(search, in_register(point, sum->reg));
	else if (sum->reg == ENX_NO_REGISTER || sum->reg == sum->index)
		go_on_with(search, in_register(point, sum->index),
			   ENX_ARITH_MULTIPLY,
			   sum->scale + (sum->reg == sum->index));
	else
		combine(search, in_register(point, sum->reg), ENX_ARITH_ADD,
			sum->index, sum->scale);
}

/* Whether what is done to the value later begins by keeping only these bits. */
static bool keeps_only(const struct point *point, uint32_t bits)
{
	return point->sum_count &&
	       point->arith[point->sum_count - 1] == ENX_ARITH_AND &&
	       !(point->operand[point->sum_count - 1] & ~bits);
}

static void undo_flag(struct search *search, struct point point)
{
	for (uint32_t flag = 0; flag < 2; flag++) {
		struct point rest = point;

		if (keeps_only(&point, 0xff))
			find(search, &point, flag);
		else if (add_sum(search, &rest, ENX_ARITH_OR, flag))
			go_on_with(search, rest, ENX_ARITH_AND, ~0xffU);
	}
}

static void undo_arith(struct search *search, struct point point,
		       const struct enx_insn *insn)
{
	uint32_t constant = insn->src.value;
	bool immediate = insn->src.kind == ENX_OPERAND_IMMEDIATE;

	if (insn->arith == ENX_ARITH_MASK || insn->arith == ENX_ARITH_BIT) {
		find(search, &point, 0);
		find(search, &point,
		     insn->arith == ENX_ARITH_BIT ? 1 : UINT32_MAX);
	} else if (insn->arith == ENX_ARITH_FLAG) {
		undo_flag(search, point);
	} else if (insn->arith == ENX_ARITH_CARRY) {
		go_on_with(search, point, ENX_ARITH_ADD, constant);
		go_on_with(search, point, ENX_ARITH_ADD, constant + 1);
	} else if (immediate && insn->arith == ENX_ARITH_AND &&
		   !(constant & (constant - 1))) {
		find(search, &point, 0);
		find(search, &point, constant);
	} else if (immediate && insn->arith == ENX_ARITH_OR &&
		   constant == UINT32_MAX) {
		find(search, &point, constant);
	} else if (immediate) {
		go_on_with(search, point, insn->arith, constant);
	} else if (insn->src.kind != ENX_OPERAND_REGISTER) {
		lose(search, &point);
	} else if (insn->arith == ENX_ARITH_BYTE) {
		go_on_with(search, in_register(point, insn->src.reg),
			   ENX_ARITH_AND, 0xff);
	} else {
		combine(search, point, insn->arith, insn->src.reg, 1);
	}
}

/* A compiler may know that a callee keeps a register that it need not. */
static void undo_call(struct search *search, struct point point,
		      const struct enx_insn *insn)
{
	lose(search, &point);
	if (point.reg != ENX_RAX &&
	    enx_program_target(search->program, insn).kind ==
		    ENX_TARGET_ADDRESS)
		go_on(search, point);
}

static bool only_moves(const struct enx_insn *insn)
{
	return insn->op == ENX_OP_MOV || insn->op == ENX_OP_CMOV ||
	       (insn->op == ENX_OP_LEA && insn->src.reg == ENX_RIP);
}

static void undo_in_register(struct search *search, struct point point,
			     const struct enx_insn *insn)
{
	bool named = insn->dst.kind == ENX_OPERAND_REGISTER &&
		     insn->dst.reg == point.reg;
	bool whole = named && insn->dst.size >= 4;

	if (!(insn->writes & ENX_BIT(point.reg))) {
		go_on(search, point);
	} else if (search->origins && !(whole && only_moves(insn))) {
		add(search, &point, ENX_SOURCE_COMPUTED, point.reg);
	} else if (insn->op == ENX_OP_CALL) {
		undo_call(search, point, insn);
	} else if (named && insn->arith) {
		undo_arith(search, point, insn);
	} else if (whole &&
		   (insn->op == ENX_OP_MOV || insn->op == ENX_OP_EXTEND ||
		    insn->op == ENX_OP_XCHG)) {
		copy(search, point, &insn->src);
	} else if (insn->op == ENX_OP_XCHG && !named) {
		copy(search, point, &insn->dst);
	} else if (whole && insn->op == ENX_OP_CMOV) {
		go_on(search, point);
		copy(search, point, &insn->src);
	} else if (whole && insn->op == ENX_OP_LEA) {
		undo_lea(search, point, &insn->src);
	} else if (whole && insn->op == ENX_OP_POP) {
		point.reg = ENX_RSP;
		point.stacked = true;
		go_on(search, point);
	} else {
		lose(search, &point);
	}
}

/*
 * A callee, or a store through a pointer, might change the slot. That makes the
 * value unknown, but the search goes on, as it most likely did not.
 */
static void undo_on_stack(struct search *search, struct point point,
			  const struct enx_insn *insn)
{
	const struct enx_operand *dst = &insn->dst;
	bool near = insn->stores && enx_operand_is_based(dst) &&
		    dst->reg == point.reg;
	int64_t distance = (int64_t)point.offset - (int32_t)dst->value, delta;
	bool overwrites =
		near && distance > -4 && distance < (dst->size ?: INT32_MAX);

	if (insn->op == ENX_OP_PUSH && point.reg == ENX_RSP && !point.offset) {
		copy(search, point, dst);
	} else if (near && !distance && insn->op == ENX_OP_MOV &&
		   dst->size >= 4) {
		copy(search, point, &insn->src);
	} else if (insn->op == ENX_OP_MOV && enx_operand_is_register(dst) &&
		   dst->reg == point.reg &&
		   enx_operand_is_register(&insn->src) &&
		   (insn->src.reg == ENX_RSP || insn->src.reg == ENX_RBP)) {
		point.reg = insn->src.reg;
		go_on(search, point);
	} else if (!overwrites && enx_insn_adjusts(insn, point.reg, &delta)) {
		point.offset = (int32_t)(point.offset + delta);
		if ((enx_insn_waits(insn) ||
		     (insn->clobbers && !near && insn->op != ENX_OP_PUSH)) &&
		    !search->lenient &&
		    !(search->surely && point.reg == ENX_RSP &&
		      enx_spill_is_private(search->program, point.at,
					   point.offset, &search->spill)))
			lose(search, &point);
		go_on(search, point);
	} else {
		lose(search, &point);
	}
}

/*
 * Whether the branch leads to `to` only if the register equals `*value`. A
 * compiler then need not load it: that is how read() gets its number, 0.
 */
static bool fixes_register(const struct enx_program *program,
			   const struct enx_insn *branch, uint64_t to, int reg,
			   uint32_t *value)
{
	uint8_t length =
		program->falls[branch->address - program->image.code_start];
	bool jumps = branch->on_zero == ENX_ON_ZERO_JUMPS;
	struct enx_insn test;

	if (!branch->on_zero || !length || (to == branch->dst.value) != jumps ||
	    (to == enx_insn_end(branch)) == jumps ||
	    enx_mentions_exist(program, branch->address) ||
	    !enx_insn_decode(&program->image, branch->address - length, &test))
		return false;
	*value = test.src.value;
	return test.compares && test.dst.kind == ENX_OPERAND_REGISTER &&
	       test.dst.reg == reg && test.dst.size >= 4 &&
	       test.src.kind == ENX_OPERAND_IMMEDIATE;
}

/* Goes back over the instruction at `from`. */
static void undo(struct search *search, struct point point, uint64_t from)
{
	uint64_t to = point.at;
	struct enx_insn insn;
	uint32_t value;

	point.at = from;
	if (!enx_insn_decode(&search->program->image, from, &insn))
		lose(search, &point);
	else if (insn.op == ENX_OP_CALL &&
		 enx_call_stops(search->program, &insn))
		return;
	else if (point.stacked)
		undo_on_stack(search, point, &insn);
	else if (!search->surely &&
		 fixes_register(search->program, &insn, to, point.reg, &value))
		find(search, &point, value);
	else
		undo_in_register(search, point, &insn);
}

static void leave_by(struct search *search, const struct point *point,
		     enum enx_source_kind kind)
{
	if (point->stacked || point->sum_count || !point->callers)
		lose(search, point);
	else
		add(search, point, kind, point->reg);
}

static void follow(struct search *search, struct point point,
		   const struct enx_mention *mention)
{
	uint64_t from = enx_mention_from(search->program, mention);

	if (mention->kind == ENX_MENTION_JUMP) {
		undo(search, point, from);
	} else if (mention->kind == ENX_MENTION_CALL && point.callers) {
		point.callers -= point.callers != ENX_SLICE_ALL;
		point.at = from;
		if (point.stacked && point.reg == ENX_RSP)
			point.offset = (int32_t)(point.offset - 8LL);
		go_on(search, point);
	} else if (mention->kind == ENX_MENTION_EXPORT) {
		leave_by(search, &point, ENX_SOURCE_EXPORTED);
	} else if (mention->kind == ENX_MENTION_LANDING) {
		lose(search, &point);
	} else {
		leave_by(search, &point, ENX_SOURCE_TAKEN);
	}
}

static void add_given(struct search *search, const struct point *point)
{
	struct enx_source source = { point->at, point->reg,
				     ENX_SOURCE_FROM_CALLER, UINT32_MAX, 0 };

	for (int i = point->sum_count; i--;) {
		if (point->arith[i] == ENX_ARITH_OR) {
			source.set |= point->operand[i];
		} else if (point->arith[i] == ENX_ARITH_AND) {
			source.keep &= point->operand[i];
			source.set &= point->operand[i];
		} else {
			lose(search, point);
		}
	}
	if (point->stacked && point->reg == ENX_RSP && point->offset == 8)
		source.value = ENX_SEVENTH;
	else if (point->stacked || !(ENX_ARGUMENTS & ENX_BIT(point->reg)))
		lose(search, point);
	vec_push(search->sources, source);
}

/* True if the search ends here. A jump from elsewhere is another's call. */
static bool meet_entry(struct search *search, const struct point *point)
{
	struct enx_program *program = search->program;
	uint32_t function = enx_program_function_at(program, point->at);

	if (function == ENX_MAP_NONE ||
	    (program->routines.items[function].leaps && !search->lenient)) {
		lose(search, point);
		return true;
	}
	if (point->at != program->routines.items[function].address ||
	    !enx_mentions_is_entry(program, function))
		return false;
	add_given(search, point);
	enx_for_each_mention(mention, program, point->at) {
		uint64_t from = enx_mention_from(program, mention);

		if (mention->kind == ENX_MENTION_LANDING ||
		    !enx_program_spend(program, 1))
			lose(search, point);
		else if (mention->kind == ENX_MENTION_JUMP &&
			 enx_program_has_tail(
				 program, function,
				 enx_program_function_at(program, from)))
			undo(search, *point, from);
	}
	return true;
}

static void visit(struct search *search, struct point point)
{
	struct enx_program *program = search->program;
	const struct enx_image *image = &program->image;
	bool entered = point.at >= image->code_start &&
		       point.at <= image->code_end &&
		       program->falls[point.at - image->code_start];
	struct enx_insn insn;

	/* Nothing was ever put below the red zone. */
	if (point.stacked && point.reg == ENX_RSP && point.offset < -RED_ZONE) {
		lose(search, &point);
		return;
	}
	if (search->surely && meet_entry(search, &point))
		return;
	if (entered)
		undo(search, point,
		     point.at - program->falls[point.at - image->code_start]);
	enx_for_each_mention(mention, program, point.at) {
		if (!enx_program_spend(program, 1))
			break;
		follow(search, point, mention);
		entered = true;
	}
	if (program->far_addresses &&
	    enx_program_byte(program, point.at) & ENX_BYTE_START)
		leave_by(search, &point, ENX_SOURCE_TAKEN);
	/* Nothing leads to padding. Anything else has a way in that we missed.
	 */
	if (!entered && enx_insn_decode(image, point.at, &insn) &&
	    insn.op != ENX_OP_NOP)
		lose(search, &point);
}

/* The place in `seen` that has this point, or is free for it. */
static uint32_t *find_place(const struct search *search,
			    const struct point *point)
{
	for (size_t at = XXH3_64bits(point, sizeof(*point));; at++) {
		uint32_t *place = &search->seen[at & (search->seen_size - 1)];

		if (!*place || !memcmp(&search->pending.items[*place - 1],
				       point, sizeof(*point)))
			return place;
	}
}

/* Whether none before it among the pending is the same. */
static bool is_new(struct search *search, size_t index)
{
	uint32_t *place;

	if (2 * index >= search->seen_size) {
		free(search->seen);
		search->seen_size = search->seen_size * 8 ?: 64;
		search->seen = enx_alloc(search->seen_size, sizeof(*place));
		for (size_t i = 0; i < index; i++)
			*find_place(search, &search->pending.items[i]) = i + 1;
	}
	place = find_place(search, &search->pending.items[index]);
	if (*place)
		return false;
	*place = index + 1;
	return true;
}

static void run(struct search *search, struct point start)
{
	go_on(search, start);
	/* Breadth first, so that one tangled path cannot use up the others'
	 * steps. */
	for (size_t done = 0;
	     done < search->pending.count &&
	     !(search->surely && search->lost && !search->lenient);
	     done++) {
		struct point point = search->pending.items[done];

		if (--*search->steps < 0 ||
		    !enx_program_spend(search->program, 2)) {
			lose(search, &start);
			break;
		}
		if (is_new(search, done))
			visit(search, point);
	}
	free(search->seen);
	free(search->pending.items);
}

void enx_slice(struct enx_program *program, uint64_t at, int reg,
	       uint8_t callers, enx_sources *sources)
{
	int steps = callers == ENX_SLICE_ALL ? MAX_STEPS : MAX_NEAR_STEPS;
	struct search search = { .program = program,
				 .sources = sources,
				 .steps = &steps };

	sources->count = 0;
	run(&search,
	    (struct point){ .at = at, .reg = reg, .callers = callers });
}

static void run_surely(struct search search, struct point start)
{
	int steps = MAX_NEAR_STEPS;

	search.steps = &steps;
	search.surely = true;
	search.sources->count = 0;
	if (search.program->budget > search.program->reserve)
		run(&search, start);
	if (search.lost && !search.lenient)
		search.sources->count = 0;
}

void enx_slice_surely(struct enx_program *program, uint64_t at, int reg,
		      enx_sources *sources)
{
	run_surely((struct search){ .program = program, .sources = sources },
		   (struct point){ .at = at, .reg = reg });
}

void enx_slice_word(struct enx_program *program, uint64_t at, int32_t offset,
		    enx_sources *sources)
{
	run_surely((struct search){ .program = program, .sources = sources },
		   (struct point){ .at = at,
				   .offset = offset,
				   .reg = ENX_RSP,
				   .stacked = true });
}

enx_sources enx_slice_origins(struct enx_program *program, uint64_t at,
			      const struct enx_operand *value, bool lenient)
{
	enx_sources sources = { 0 };
	struct point start = { .at = at, .reg = value->reg };

	if (is_on_stack(value)) {
		start.stacked = true;
		start.offset = (int32_t)value->value;
	} else if (value->kind == ENX_OPERAND_MEMORY) {
		vec_push(&sources, { .at = at, .kind = ENX_SOURCE_OPERAND });
		return sources;
	}
	if (value->reg < ENX_RIP)
		run_surely((struct search){ .program = program,
					    .sources = &sources,
					    .origins = true,
					    .lenient = lenient },
			   start);
	return sources;
}

const struct enx_operand *enx_source_load(const struct enx_program *program,
					  const struct enx_source *source,
					  struct enx_insn *insn)
{
	*insn = (struct enx_insn){ 0 };
	if ((source->kind != ENX_SOURCE_COMPUTED &&
	     source->kind != ENX_SOURCE_OPERAND) ||
	    !enx_insn_decode(&program->image, source->at, insn))
		return NULL;
	if (source->kind == ENX_SOURCE_OPERAND)
		return &insn->dst;
	return (insn->op == ENX_OP_MOV || insn->op == ENX_OP_CMOV) &&
			       insn->src.kind == ENX_OPERAND_MEMORY &&
			       insn->src.size == 8 ?
		       &insn->src :
		       NULL;
}
