// SPDX-License-Identifier: MIT
#include "resume.h"

#include "tools/enx-disasm/x86/decode.h"
#include "tools/enx-disasm/x86/raw-decode.h"
#include "tools/enx-disasm/x86/thunks.h"

/* Instructions that are looked at on each side of the switch. */
#define REACH 96
#define TRACKED (ENX_CALLEE_SAVED | ENX_BIT(ENX_RSP) | ENX_BIT(ENX_RIP))

/* Where a register's final value is to be found now. */
struct place {
	int64_t offset;
	uint8_t base; /* ENX_NO_REGISTER if nowhere */
	bool in_memory;
};

static const struct place nowhere = { .base = ENX_NO_REGISTER };

static struct place place_of(const struct enx_operand *operand)
{
	if (enx_operand_is_register(operand))
		return (struct place){ 0, operand->reg, false };
	if (enx_operand_is_based(operand) && operand->size == 8)
		return (struct place){ (int32_t)operand->value, operand->reg,
				       true };
	return nowhere;
}

/* `place`, given that its base is about to be loaded from `source`. */
static struct place substitute(struct place place, struct place source)
{
	if (source.in_memory)
		return place.in_memory || place.offset ? nowhere : source;
	place.base = source.base;
	place.offset += source.offset;
	return place;
}

static bool same_word(struct place a, struct place b)
{
	return a.in_memory && b.in_memory && a.base == b.base &&
	       a.offset == b.offset;
}

/* Turns a place that holds after `insn` into one that holds before it. */
static struct place undo(struct place place, const struct enx_insn *insn)
{
	const struct place top = { 0, ENX_RSP, true };
	bool named = enx_operand_is_register(&insn->dst) &&
		     insn->dst.reg == place.base;
	int64_t delta;

	if (place.base == ENX_NO_REGISTER)
		return place;
	if (insn->op == ENX_OP_PUSH && same_word(place, top))
		return place_of(&insn->dst);
	if (insn->stores && same_word(place, place_of(&insn->dst)))
		return insn->op == ENX_OP_MOV ? place_of(&insn->src) : nowhere;
	if (enx_insn_adjusts(insn, place.base, &delta))
		return substitute(place,
				  (struct place){ delta, place.base, false });
	if (named && insn->op == ENX_OP_POP)
		return substitute(place, top);
	if (named && insn->op == ENX_OP_MOV)
		return substitute(place, place_of(&insn->src));
	if (named && insn->op == ENX_OP_LEA && enx_operand_is_based(&insn->src))
		return substitute(place,
				  (struct place){ (int32_t)insn->src.value,
						  insn->src.reg, false });
	return nowhere;
}

/* False if the way on is lost. Other registers are given as far as known. */
static bool add_patch(struct enx_program *program, const struct enx_insn *insn,
		      const struct place *places)
{
	struct enx_rule rule = { .flags = ENX_RULE_RESUME | ENX_RULE_INFERRED,
				 .cfa_base = ENX_RSP };

	for (int reg = 0; reg < ENX_REGISTERS; reg++) {
		struct place place = places[reg];

		if (!(TRACKED & ENX_BIT(reg)) ||
		    (place.base == reg && !place.in_memory && !place.offset))
			continue;
		if (!enx_saved_set(&rule.saved[reg],
				   place.in_memory ? ENX_SAVED_AT_REGISTER :
						     ENX_SAVED_IN_REGISTER,
				   place.base, place.offset) &&
		    (reg == ENX_RIP || reg == ENX_RSP || reg == ENX_RBP))
			return false;
	}
	vec_push(&program->patches,
		 { insn->address, enx_insn_end(insn),
		   enx_rule_intern(&program->rules, rule), 0 });
	return true;
}

/* An instruction after the switch, and the places before it, once known. */
struct step {
	struct enx_insn insn;
	struct place places[ENX_REGISTERS];
	bool known;
};

struct way_out {
	struct step steps[REACH];
	int count;
};

static bool leaves(const struct enx_insn *insn)
{
	return insn->op == ENX_OP_RET || enx_insn_jumps_indirectly(insn);
}

static const struct step *find_step(const struct way_out *way, uint64_t address)
{
	for (int i = 0; i < way->count; i++)
		if (way->steps[i].insn.address == address)
			return &way->steps[i];
	return NULL;
}

/* Unwind data may end before the way out does, so this reads the image. */
static void add_step(struct enx_program *program, struct way_out *way,
		     uint64_t address)
{
	struct enx_insn insn;
	int64_t delta;

	if (way->count == REACH || find_step(way, address) ||
	    !enx_program_spend(program, 1) ||
	    !enx_insn_decode(&program->image, address, &insn))
		return;
	if (leaves(&insn) ||
	    (insn.op != ENX_OP_TRAP && insn.op != ENX_OP_CALL &&
	     enx_insn_adjusts(&insn, ENX_RSP, &delta)))
		way->steps[way->count++] = (struct step){ .insn = insn };
}

/* A glibc that is built for shadow stacks has loops here, and three ways out.
 */
static void read_ahead(struct enx_program *program, uint64_t at,
		       struct way_out *way)
{
	add_step(program, way, at);
	for (int i = 0; i < way->count; i++) {
		const struct enx_insn *insn = &way->steps[i].insn;

		if (enx_insn_falls(insn))
			add_step(program, way, enx_insn_end(insn));
		if (enx_insn_jumps(insn))
			add_step(program, way, insn->dst.value);
	}
}

static bool patch_exit(struct enx_program *program, struct enx_body *body,
		       struct step *step)
{
	uint32_t node = enx_body_find(body, step->insn.address);

	for (int reg = 0; reg < ENX_RIP; reg++)
		step->places[reg] = (struct place){ 0, reg, false };
	if (step->insn.op == ENX_OP_RET) {
		step->places[ENX_RIP] = (struct place){ 0, ENX_RSP, true };
		step->places[ENX_RSP].offset = 8;
	} else {
		step->places[ENX_RIP] = place_of(&step->insn.dst);
	}
	if (node != ENX_MAP_NONE)
		body->nodes.items[node].resumes = true;
	return add_patch(program, &step->insn, step->places);
}

static bool patch_before(struct enx_program *program, struct step *step,
			 const struct step *next)
{
	if (!next || !next->known || !enx_program_spend(program, 1))
		return false;
	for (int reg = 0; reg < ENX_REGISTERS; reg++)
		step->places[reg] = undo(next->places[reg], &step->insn);
	return add_patch(program, &step->insn, step->places);
}

/* All ways out resume the same frame, so any one will do. False if it adds
 * nothing. */
static bool patch_more(struct enx_program *program, struct enx_body *body,
		       struct way_out *way)
{
	bool added = false;

	for (int i = way->count; i--;) {
		struct step *step = &way->steps[i];
		const struct enx_insn *insn = &step->insn;

		if (step->known)
			continue;
		step->known =
			(leaves(insn) && patch_exit(program, body, step)) ||
			(enx_insn_falls(insn) &&
			 patch_before(program, step,
				      find_step(way, enx_insn_end(insn)))) ||
			(enx_insn_jumps(insn) &&
			 patch_before(program, step,
				      find_step(way, insn->dst.value)));
		added |= step->known;
	}
	return added;
}

static void follow_switch(struct enx_program *program, struct enx_body *body,
			  uint32_t index)
{
	const struct enx_node *nodes = body->nodes.items;
	struct way_out way;
	struct step step;

	way.count = 0;
	read_ahead(program, enx_insn_end(&nodes[index].insn), &way);
	while (patch_more(program, body, &way))
		;
	if (!way.count)
		return;
	step = way.steps[0];
	/* Until its last store, what is to be resumed may not be complete. */
	for (int back = 0; back < REACH; back++) {
		step.insn = nodes[index].insn;
		if (!patch_before(program, &step, &step) || !index-- ||
		    nodes[index].next != index + 1 ||
		    nodes[index].insn.stores ||
		    nodes[index].insn.op == ENX_OP_BRANCH ||
		    enx_insn_waits(&nodes[index].insn))
			return;
	}
}

void enx_resume_find(struct enx_program *program, struct enx_body *body,
		     const struct enx_flow *flow)
{
	for (uint32_t i = 0; i < body->nodes.count; i++) {
		const struct enx_insn *insn = &body->nodes.items[i].insn;
		struct enx_frame frame;
		int64_t height;

		if (!flow->reached[i] || !enx_insn_loads_rsp(insn))
			continue;
		frame = flow->before[i];
		enx_frame_step(&frame, insn);
		if (!enx_frame_height(&frame, &height))
			follow_switch(program, body, i);
	}
}

/* The jump may be a computed goto, and then no return address is at hand. */
static void follow_thunk(struct enx_program *program,
			 const struct enx_thunk_step *step)
{
	struct enx_insn insn = { .address = step->bytes.start,
				 .length =
					 step->bytes.end - step->bytes.start };
	struct place places[ENX_REGISTERS];

	for (int reg = 0; reg < ENX_RIP; reg++)
		places[reg] = (struct place){ 0, reg, false };
	places[ENX_RIP] =
		step->reg == ENX_RSP ?
			(struct place){ step->drops - 8, ENX_RSP, true } :
			places[step->reg];
	places[ENX_RSP].offset = step->drops;
	add_patch(program, &insn, places);
}

void enx_resume_find_thunks(struct enx_program *program,
			    const struct enx_body *body)
{
	struct enx_thunk thunk;
	struct enx_insn first;

	vec_for_each(node, &body->nodes) {
		if (!node->insn.is_thunk ||
		    !enx_insn_decode_raw(&program->image, node->insn.address,
					 &first))
			continue;
		enx_thunk_simplify(&program->image, &first, &thunk);
		for (int i = 0; i < thunk.count; i++)
			follow_thunk(program, &thunk.steps[i]);
	}
}
