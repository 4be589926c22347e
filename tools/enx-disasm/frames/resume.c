// SPDX-License-Identifier: MIT
#include "resume.h"

#include "tools/enx-disasm/x86/decode.h"

/* Instructions that are looked at on each side of the switch. */
#define REACH 64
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

/*
 * The instructions after a switch, up to the one that leaves. Unwind data may
 * end before it does, so they come from the image. Returns their number.
 */
static int read_ahead(struct enx_program *program, uint64_t at,
		      struct enx_insn *path)
{
	for (int count = 0; count < REACH && enx_program_spend(program, 1);
	     count++) {
		struct enx_insn *insn = &path[count];
		int64_t delta;

		if (!enx_insn_decode(&program->image, at, insn))
			break;
		if (insn->op == ENX_OP_RET || enx_insn_jumps_indirectly(insn))
			return count + 1;
		if (insn->op == ENX_OP_TRAP || insn->op == ENX_OP_CALL ||
		    !enx_insn_adjusts(insn, ENX_RSP, &delta))
			break;
		at = enx_insn_falls(insn) ? enx_insn_end(insn) :
					    insn->dst.value;
	}
	return 0;
}

static void follow_switch(struct enx_program *program, struct enx_body *body,
			  uint32_t index)
{
	const struct enx_node *nodes = body->nodes.items;
	struct place places[ENX_REGISTERS];
	struct enx_insn path[REACH];
	int count = read_ahead(program, enx_insn_end(&nodes[index].insn), path);
	const struct enx_insn *insn;
	uint32_t last;

	if (!count)
		return;
	insn = &path[--count];
	for (int reg = 0; reg < ENX_RIP; reg++)
		places[reg] = (struct place){ 0, reg, false };
	if (insn->op == ENX_OP_RET) {
		places[ENX_RIP] = (struct place){ 0, ENX_RSP, true };
		places[ENX_RSP].offset = 8;
	} else {
		places[ENX_RIP] = place_of(&insn->dst);
	}
	last = enx_body_find(body, insn->address);
	if (last != ENX_MAP_NONE)
		body->nodes.items[last].resumes = true;

	/* Until its last store, what is to be resumed may not be complete. */
	for (int back = 0; add_patch(program, insn, places) && back < REACH;) {
		if (count) {
			insn = &path[--count];
		} else if (back++ &&
			   (!index-- || nodes[index].next != index + 1 ||
			    nodes[index].insn.stores ||
			    nodes[index].insn.op == ENX_OP_BRANCH ||
			    enx_insn_waits(&nodes[index].insn))) {
			return;
		} else {
			insn = &nodes[index].insn;
		}
		for (int reg = 0; reg < ENX_REGISTERS; reg++)
			places[reg] = undo(places[reg], insn);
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
static void follow_retpoline(struct enx_program *program,
			     const struct enx_insn *call)
{
	const struct place top = { 0, ENX_RSP, true };
	struct place places[ENX_REGISTERS];
	struct enx_insn store, ret;

	if (!enx_insn_decode(&program->image, call->dst.value, &store) ||
	    store.op != ENX_OP_MOV || !same_word(place_of(&store.dst), top) ||
	    !enx_operand_is_register(&store.src) ||
	    !enx_insn_decode(&program->image, enx_insn_end(&store), &ret) ||
	    ret.op != ENX_OP_RET)
		return;
	for (int reg = 0; reg < ENX_RIP; reg++)
		places[reg] = (struct place){ 0, reg, false };
	places[ENX_RIP] = top;
	places[ENX_RSP].offset = 8;
	add_patch(program, &ret, places);
	places[ENX_RIP] = place_of(&store.src);
	add_patch(program, &store, places);
	places[ENX_RSP].offset = 0;
	add_patch(program, call, places);
}

void enx_resume_find_retpolines(struct enx_program *program,
				const struct enx_body *body)
{
	vec_for_each(node, &body->nodes) {
		const struct enx_insn *insn = &node->insn;

		if (insn->op == ENX_OP_PUSH_JUMP)
			follow_retpoline(program, insn);
	}
}
