// SPDX-License-Identifier: MIT
#include "inputs.h"

#include "tools/enx-disasm/program/noreturn.h"

struct search {
	struct enx_program *program;
	struct enx_body *body;
	struct enx_values *before;
	bool *reached;
	enx_words pending, successors;
	/*
	 * For code that no direct jump leads to: each register that holds the
	 * same address at all the indirect jumps where it holds one.
	 */
	struct enx_values guess;
	uint16_t disputed;
};

static void arrive(struct search *search, uint32_t node,
		   const struct enx_values *values)
{
	if (!search->reached[node])
		search->before[node] = *values;
	else if (!enx_values_meet(&search->before[node], values))
		return;
	search->reached[node] = true;
	vec_push(&search->pending, node);
}

static void add_to_guess(struct search *search, const struct enx_values *values)
{
	for (int reg = 0; reg < ENX_RIP; reg++) {
		struct enx_value *guess = &search->guess.reg[reg];

		if (values->reg[reg].kind != ENX_VALUE_ADDRESS)
			continue;
		if (guess->kind && guess->number != values->reg[reg].number)
			search->disputed |= ENX_BIT(reg);
		*guess = search->disputed & ENX_BIT(reg) ?
				 (struct enx_value){ 0 } :
				 values->reg[reg];
	}
}

static void drain(struct search *search)
{
	const struct enx_image *image = &search->program->image;

	while (search->pending.count && enx_program_spend(search->program, 1)) {
		uint32_t index = vec_pop(&search->pending);
		struct enx_node *node = &search->body->nodes.items[index];
		struct enx_values values = search->before[index];

		/* A switch has one table, so any path that shows it will do. */
		if (node->input.kind != ENX_VALUE_CASE || !node->input.number)
			node->input =
				enx_values_input(&values, image, &node->insn);
		if (enx_insn_jumps_indirectly(&node->insn))
			add_to_guess(search, &values);
		if (node->insn.op == ENX_OP_SYSCALL)
			node->stops = node->input.kind == ENX_VALUE_NUMBER &&
				      enx_syscall_stops(node->input.number);

		enx_values_step(&values, image, &node->insn);
		enx_body_successors(search->body, index, &search->successors);
		enx_program_spend(search->program,
				  search->successors.count / 4);
		vec_for_each(next, &search->successors)
			arrive(search, *next, &values);
	}
}

static bool has_inputs(const struct enx_body *body)
{
	vec_for_each(node, &body->nodes)
		if (node->insn.op == ENX_OP_SYSCALL ||
		    (enx_insn_jumps_indirectly(&node->insn) &&
		     !enx_operand_is_static(&node->insn.dst)))
			return true;
	return false;
}

void enx_inputs_find(struct enx_body *body, struct enx_program *program)
{
	struct search search = { .program = program, .body = body };
	struct enx_values first = { .reg[ENX_RAX] = body->entry_rax };
	uint32_t entry = enx_body_find(body, body->entry);

	if (entry == ENX_MAP_NONE || !has_inputs(body))
		return;
	search.before = enx_alloc(body->nodes.count, sizeof(*search.before));
	search.reached = enx_alloc(body->nodes.count, sizeof(*search.reached));
	arrive(&search, entry, &first);
	drain(&search);
	for (uint32_t i = 0; i < body->nodes.count; i++) {
		if (!search.reached[i] && !body->nodes.items[i].padding) {
			arrive(&search, i, &search.guess);
			drain(&search);
		}
	}
	free(search.successors.items);
	free(search.pending.items);
	free(search.reached);
	free(search.before);
}
