// SPDX-License-Identifier: MIT
#include "gaps.h"

#include "inputs.h"
#include "tools/enx-disasm/program/record.h"
#include "resume.h"
#include "seeds.h"
#include "tools/enx-disasm/program/jump-table.h"
#include "tools/enx-disasm/x86/decode.h"

#define FUNCTION_ALIGNMENT 16
/* Jump tables can lead to more jump tables. */
#define MAX_ROUNDS 32

/* What code has to show to be taken for a function. */
enum proof {
	PROOF_NONE, /* something is known to go there */
	PROOF_VALID, /* each path is made of likely instructions */
	PROOF_BALANCED, /* and treats the stack as a whole function would */
};

struct finder {
	struct enx_program *program;
	struct enx_body body;
	enx_addresses roots, targets;
};

static bool has_cases(const struct enx_body *body, size_t known, uint64_t jump)
{
	for (size_t i = enx_vec_rank(body->cases.items, known,
				     sizeof(*body->cases.items), jump);
	     i < known && body->cases.items[i].from == jump; i++)
		if (!body->cases.items[i].guessed)
			return true;
	return false;
}

static void add_case(struct finder *finder, uint64_t from, uint64_t to,
		     bool guessed)
{
	vec_push(&finder->body.cases, { from, to, guessed });
	vec_push(&finder->roots, to);
}

/* A table of labels may run on into pointers to other functions. */
static bool may_be_past_table(const struct finder *finder,
			      const struct enx_node *jump,
			      const uint64_t *target)
{
	return jump->input.kind == ENX_VALUE_POINTER &&
	       target != finder->targets.items;
}

static void add_table_cases(struct finder *finder)
{
	struct enx_body *body = &finder->body;
	size_t known = body->cases.count;

	vec_for_each(node, &body->nodes) {
		if (!enx_insn_jumps_indirectly(&node->insn) ||
		    has_cases(body, known, node->insn.address))
			continue;
		enx_table_read(finder->program, node->input, &finder->targets);
		vec_for_each(target, &finder->targets)
			add_case(finder, node->insn.address, *target,
				 may_be_past_table(finder, node, target));
	}
}

static bool is_unresolved(const struct enx_body *body, size_t known,
			  const struct enx_node *node)
{
	return enx_insn_jumps_indirectly(&node->insn) &&
	       !enx_operand_is_static(&node->insn.dst) &&
	       !has_cases(body, known, node->insn.address);
}

/* A label that the function takes the address of is for the next such jump. */
static void guess_labels(struct finder *finder, size_t known, uint64_t jump,
			 uint64_t end)
{
	struct enx_body *body = &finder->body;

	for (size_t i = body->nodes.count; i--;) {
		const struct enx_node *node = &body->nodes.items[i];
		uint64_t taken =
			enx_insn_taken(&finder->program->image, &node->insn);

		if (is_unresolved(body, known, node))
			jump = node->insn.address;
		if (taken > body->entry && taken < end &&
		    enx_body_find(body, taken) == ENX_MAP_NONE)
			add_case(finder, jump, taken, true);
	}
}

/* A hole is a case of the last one before it that is not a plain pointer. */
static void guess_holes(struct finder *finder, size_t known, uint64_t jump,
			uint64_t end)
{
	struct enx_body *body = &finder->body;
	bool computed = false;

	for (size_t i = enx_body_find(body, body->entry);
	     i + 1 < body->nodes.count; i++) {
		const struct enx_node *node = &body->nodes.items[i];
		uint64_t hole = enx_insn_end(&node->insn),
			 next = node[1].insn.address;

		if (is_unresolved(body, known, node) &&
		    (!computed || node->input.kind >= ENX_VALUE_LABEL)) {
			jump = node->insn.address;
			computed = node->input.kind >= ENX_VALUE_LABEL;
		}
		if (hole < next && next < end &&
		    (hole = enx_insn_skip_padding(&finder->program->image,
						  hole)) < next)
			add_case(finder, jump, hole, true);
	}
}

/*
 * For jumps whose targets are unknown. The flow drops guesses that prove wrong.
 */
static void add_guessed_cases(struct finder *finder)
{
	struct enx_program *program = finder->program;
	struct enx_body *body = &finder->body;
	size_t known = body->cases.count;
	uint64_t jump = 0, end;

	vec_for_each(node, &body->nodes)
		if (is_unresolved(body, known, node))
			jump = node->insn.address;
	if (!jump)
		return;
	end = enx_seeds_next_start(program, body->entry,
				   program->image.code_end);
	enx_program_spend(program, (end - body->entry) / 16);
	guess_labels(finder, known, jump, end);
	if (!finder->roots.count)
		guess_holes(finder, known, jump, end);
}

/*
 * Wherever such code jumps, the stack is as at a function's entry, so nothing
 * needs guessing. Some libraries have thousands of these stubs in a row.
 */
static bool is_frameless(const struct enx_body *body,
			 const struct enx_arrival *entry)
{
	struct enx_rule rule = enx_frame_rule(&entry->frame);

	vec_for_each(node, &body->nodes)
		if (node->insn.writes & ~ENX_CALLER_SAVED)
			return false;
	return enx_rule_is_empty(&rule);
}

static void gather(struct finder *finder, const struct enx_arrival *entry)
{
	struct enx_body *body = &finder->body;

	enx_body_reset(body, entry->address, (struct enx_range){ 0 });
	body->entry_rax = entry->rax;
	finder->roots.count = 0;
	vec_push(&finder->roots, entry->address);
	for (int round = 1;; round++) {
		size_t known = body->nodes.count;

		enx_body_descend(body, finder->program, &finder->roots);
		enx_inputs_find(body, finder->program);
		if (round == MAX_ROUNDS || body->nodes.count == known)
			return;
		add_table_cases(finder);
		if (!finder->roots.count && !is_frameless(body, entry))
			add_guessed_cases(finder);
		if (!finder->roots.count)
			return;
	}
}

/* Returns whether the code at `entry` has become a function. */
static bool analyse(struct finder *finder, const struct enx_arrival *entry,
		    enum proof proof, uint8_t flags)
{
	struct enx_program *program = finder->program;
	struct enx_body *body = &finder->body;
	const struct enx_slot *slot;
	struct enx_flow flow;
	bool proven;

	if (enx_program_byte(program, entry->address) & ENX_BYTE_OWNED)
		return false;
	gather(finder, entry);
	if (!body->nodes.count || (proof >= PROOF_VALID && body->doubtful))
		return false;
	enx_flow_run(&flow, body, program, &entry->frame);
	proven = proof < PROOF_BALANCED || flow.balanced;
	if (proven) {
		for (size_t i = 0; i < body->nodes.count; i++)
			body->nodes.items[i].rule =
				flow.reached[i] ?
					enx_rule_intern(
						&program->rules,
						enx_frame_rule(
							&flow.before[i])) :
					ENX_MAP_NONE;
		slot = enx_insn_stub(&program->image, entry->address);
		if (slot && slot->kind == ENX_SLOT_IMPORT)
			flags |= ENX_FUNCTION_PLT;
		enx_resume_find(program, body, &flow);
		enx_resume_find_thunks(program, body);
		enx_record(program, body, flags);
	}
	enx_flow_free(&flow);
	return proven;
}

static bool analyse_function(struct finder *finder, uint64_t entry,
			     enum proof proof, uint8_t flags)
{
	struct enx_arrival call = { .address = entry };

	enx_frame_enter(&call.frame);
	return analyse(finder, &call, proof, flags);
}

static void analyse_marked(struct finder *finder, uint8_t mark,
			   unsigned int alignment, enum proof proof)
{
	struct enx_program *program = finder->program;

	vec_for_each(text, &program->image.text)
		for (uint64_t at = text->start;
		     (at = enx_seeds_next_gap(program, at, text->end)) <
		     text->end;
		     at++)
			if (enx_program_byte(program, at) & mark &&
			    at % alignment == 0)
				analyse_function(finder, at, proof, 0);
}

static void analyse_arrivals(struct finder *finder)
{
	struct enx_program *program = finder->program;

	while (program->arrivals.count && enx_program_spend(program, 1)) {
		struct enx_arrival arrival = vec_pop(&program->arrivals);

		if (!(enx_program_byte(program, arrival.address) &
		      ENX_BYTE_START))
			analyse(finder, &arrival, PROOF_NONE, 0);
	}
}

/* The length of the padding at `at`: one instruction or byte of it. */
static unsigned int padding_at(const struct enx_image *image, uint64_t at)
{
	struct enx_insn insn;
	uint8_t byte = 0;

	enx_image_read(image, at, &byte, 1);
	if (!byte || byte == 0xcc)
		return 1;
	return enx_insn_decode(image, at, &insn) && insn.op == ENX_OP_NOP ?
		       insn.length :
		       0;
}

/* Code that nothing is known to lead to. */
static void analyse_leftovers(struct finder *finder, enum proof proof)
{
	struct enx_program *program = finder->program;

	vec_for_each(text, &program->image.text) {
		uint64_t at = text->start;

		while ((at = enx_seeds_next_gap(program, at, text->end)) <
			       text->end &&
		       enx_program_spend(program, 1)) {
			unsigned int padding = padding_at(&program->image, at);

			if (padding)
				at += padding;
			else if (proof == PROOF_BALANCED &&
				 enx_program_byte(program, at) &
					 ENX_BYTE_FRAGMENT)
				at = enx_seeds_next_start(program, at,
							  text->end);
			else if (analyse_function(finder, at, proof, 0))
				at++;
			else
				at = (at | (FUNCTION_ALIGNMENT - 1)) + 1;
		}
	}
}

/*
 * From the surest evidence to the weakest, as the first claim to code stands.
 */
void enx_gaps_find(struct enx_program *program)
{
	struct finder finder = { .program = program };

	enx_seeds_mark(program);
	vec_for_each(slot, &program->image.slots)
		if (slot->kind == ENX_SLOT_IMPORT && slot->value)
			analyse_function(&finder, slot->value, PROOF_VALID,
					 ENX_FUNCTION_PLT);
	analyse_marked(&finder, ENX_BYTE_START, 1, PROOF_NONE);
	analyse_marked(&finder, ENX_BYTE_TAKEN, FUNCTION_ALIGNMENT,
		       PROOF_BALANCED);
	analyse_arrivals(&finder);
	analyse_marked(&finder, ENX_BYTE_TAKEN, 1, PROOF_BALANCED);
	analyse_leftovers(&finder, PROOF_BALANCED);
	analyse_arrivals(&finder);
	analyse_leftovers(&finder, PROOF_VALID);
	analyse_arrivals(&finder);

	free(finder.targets.items);
	free(finder.roots.items);
	enx_body_free(&finder.body);
}
