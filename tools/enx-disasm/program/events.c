// SPDX-License-Identifier: MIT
/* A choice of ways is a run of conditional jumps, put after the code's events.
 */
#include "events.h"

#include "ifunc.h"
#include "jump-table.h"

struct builder {
	struct enx_program *program;
	enx_addresses scratch;
	/* Choices that the events of one function share. */
	uint32_t function, landing, anywhere;
};

/* As setjmp saves where to come back to, or a coroutine takes another's stack.
 */
static bool switches(const struct enx_program *program,
		     const struct enx_node *node)
{
	const struct enx_insn *insn = &node->insn;
	const struct enx_operand *from = &insn->src;

	if (enx_insn_loads_rsp(insn))
		return from->reg != ENX_RBP && from->reg != ENX_RSP &&
		       (from->kind != ENX_OPERAND_REGISTER ||
			ENX_ARGUMENTS & ENX_BIT(from->reg));
	return insn->op == ENX_OP_MOV && enx_operand_is_based(from) &&
	       from->reg == ENX_RSP && !from->value &&
	       enx_rule_is_empty(enx_program_rule(program, node->rule));
}

void enx_events_note(struct enx_program *program, const struct enx_node *node,
		     uint32_t function, bool falls)
{
	const struct enx_insn *insn = &node->insn;
	struct enx_happening event = { .key = 2 * insn->address + 1,
				       .function = function,
				       .length = insn->length,
				       .falls = falls };
	struct enx_target target = { 0 };

	if (insn->op == ENX_OP_CALL || insn->op == ENX_OP_JUMP ||
	    enx_insn_jumps(insn)) {
		event.kind = ENX_EVENT_CALL;
		event.leaves = insn->op != ENX_OP_CALL;
		if (node->target != ENX_MAP_NONE && event.leaves)
			target = (struct enx_target){ insn->dst.value,
						      ENX_TARGET_ADDRESS };
		else if (node->input.kind == ENX_VALUE_ADDRESS)
			target = (struct enx_target){ node->input.number,
						      ENX_TARGET_ADDRESS };
		else
			target = enx_program_target(program, insn);
	} else if (insn->op == ENX_OP_RET) {
		event.leaves = node->resumes ||
			       !enx_rule_is_empty(
				       enx_program_rule(program, node->rule));
		event.kind =
			event.leaves ? ENX_EVENT_INDIRECT : ENX_EVENT_RETURN;
	} else if (insn->op == ENX_OP_SYSCALL) {
		event.kind = ENX_EVENT_SYSCALL;
	} else if (falls && switches(program, node)) {
		event.kind = ENX_EVENT_RESUME;
	} else if (falls) {
		return;
	}
	event.target = target.value;
	event.target_kind = target.kind;
	vec_push(&program->happenings, event);
}

/* Any call of the function may end at any of its pads. */
void enx_events_note_pads(struct enx_program *program,
			  const struct enx_body *body, uint32_t function,
			  const enx_addresses *pads)
{
	vec_for_each(pad, pads)
		vec_push(&program->pads,
			 enx_pair(function, *pad - program->image.code_start));
	vec_for_each(node, &body->nodes)
		if (pads->count && enx_insn_waits(&node->insn))
			vec_push(&program->happenings,
				 { .key = 2 * node->insn.address,
				   .function = function,
				   .kind = ENX_EVENT_CALL,
				   .leaves = true,
				   .falls = true });
}

static uint32_t event_at(const struct enx_program *program, uint64_t address)
{
	size_t rank = vec_rank_by(&program->happening_index,
				  &program->happenings, 2 * address);

	return enx_image_is_code(&program->image, address) &&
			       rank < program->happenings.count ?
		       rank :
		       ENX_EVENT_NONE;
}

static void add(struct enx_program *program, enum enx_event_kind kind,
		uint32_t value)
{
	vec_push(&program->events, { .value = value,
				     .kind = kind,
				     .leaves = kind != ENX_EVENT_RESUME,
				     .falls = kind != ENX_EVENT_STOP });
}

/* Ends a choice with these ways. Gives `first`. */
static uint32_t add_ways(struct enx_program *program, uint32_t first,
			 const enx_addresses *targets)
{
	enx_program_spend(program, targets->count);
	vec_for_each(target, targets)
		add(program, ENX_EVENT_CALL, event_at(program, *target));
	add(program, ENX_EVENT_STOP, 0);
	return first;
}

static uint32_t choose_landing(struct builder *builder, uint32_t function)
{
	struct enx_program *program = builder->program;
	uint32_t first = program->events.count;

	builder->scratch.count = 0;
	for (size_t i = vec_rank(&program->pads, enx_pair(function, 0));
	     i < program->pads.count &&
	     program->pads.items[i] >> 32 == function;
	     i++)
		vec_push(&builder->scratch,
			 program->image.code_start +
				 (uint32_t)program->pads.items[i]);
	add(program, ENX_EVENT_RESUME, 0);
	return add_ways(program, first, &builder->scratch);
}

/* For a jump that may be a tail call, or lead anywhere in its own function. */
static uint32_t choose_anywhere(struct enx_program *program,
				const struct enx_happening *jump)
{
	const struct enx_happening *all = program->happenings.items, *at = jump;
	uint32_t first = program->events.count;

	while (at > all && at[-1].function == jump->function)
		at--;
	add(program, ENX_EVENT_INDIRECT, 0);
	for (; at < all + program->happenings.count &&
	       at->function == jump->function && enx_program_spend(program, 1);
	     at++)
		add(program, ENX_EVENT_CALL, at - all);
	add(program, ENX_EVENT_STOP, 0);
	return first;
}

static uint32_t choose_case(struct builder *builder,
			    const struct enx_happening *jump,
			    const struct enx_dispatch *dispatch)
{
	struct enx_program *program = builder->program;
	bool unknown =
		!dispatch || program->routines.items[jump->function].leaps;
	uint32_t first;

	if (unknown && builder->anywhere == ENX_EVENT_NONE)
		builder->anywhere = choose_anywhere(program, jump);
	if (!dispatch)
		return builder->anywhere;
	first = program->events.count;
	if (unknown)
		add(program, ENX_EVENT_CALL, builder->anywhere);
	enx_table_read(program, dispatch->table, &builder->scratch);
	return add_ways(program, first, &builder->scratch);
}

static uint32_t find_import(const struct enx_program *program, uint32_t name)
{
	uint32_t low = 0, high = program->imports.count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (program->imports.items[middle] < name)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void aim(struct builder *builder, const struct enx_happening *from,
		const struct enx_dispatch *dispatch, struct enx_event *event)
{
	struct enx_program *program = builder->program;

	if (from->key % 2 == 0) {
		if (builder->landing == ENX_EVENT_NONE)
			builder->landing =
				choose_landing(builder, from->function);
		event->value = builder->landing;
	} else if (from->target_kind == ENX_TARGET_ADDRESS) {
		event->value = event_at(program, from->target);
	} else if (from->target_kind == ENX_TARGET_IMPORT) {
		event->kind = ENX_EVENT_IMPORT;
		event->value = find_import(program, from->target);
	} else if (from->target_kind == ENX_TARGET_IFUNC &&
		   enx_ifunc_candidates(program, from->target,
					&builder->scratch)) {
		event->value = add_ways(program, program->events.count,
					&builder->scratch);
	} else if (from->leaves && from->target_kind == ENX_TARGET_ANY) {
		event->value = choose_case(builder, from, dispatch);
	} else {
		event->kind = ENX_EVENT_INDIRECT;
	}
}

static uint32_t find_pins(const struct enx_program *program, uint64_t end)
{
	uint32_t offset = end - program->image.code_start;
	size_t rank = vec_rank(&program->pins, enx_pair(offset, 0));

	return rank < program->pins.count &&
			       program->pins.items[rank] >> 32 == offset ?
		       rank :
		       ENX_EVENT_NONE;
}

void enx_events_build(struct enx_program *program)
{
	struct builder builder = { .program = program,
				   .function = ENX_MAP_NONE };
	enx_addresses jumps = { 0 }; /* pairs of an offset and a dispatch */

	vec_sort(&program->happenings);
	vec_index(&program->happening_index, &program->happenings,
		  2 * program->image.code_end);
	enx_addresses_settle(&program->pads);
	vec_for_each(dispatch, &program->dispatches)
		vec_push(&jumps,
			 enx_pair(dispatch->jump - program->image.code_start,
				  dispatch - program->dispatches.items));
	vec_sort(&jumps);
	/* The last of the code falls into no choice. */
	for (size_t i = 0; i <= program->happenings.count; i++)
		add(program, ENX_EVENT_STOP, 0);
	vec_for_each(from, &program->happenings) {
		struct enx_event event = { .kind = from->kind,
					   .leaves = from->leaves,
					   .falls = from->falls };
		uint32_t offset = from->key / 2 - program->image.code_start;
		size_t rank = vec_rank(&jumps, enx_pair(offset, 0));
		bool dispatches =
			rank < jumps.count && jumps.items[rank] >> 32 == offset;

		if (builder.function != from->function)
			builder = (struct builder){ program, builder.scratch,
						    from->function,
						    ENX_EVENT_NONE,
						    ENX_EVENT_NONE };
		if (from->kind == ENX_EVENT_CALL)
			aim(&builder, from,
			    dispatches ?
				    &program->dispatches.items
					     [(uint32_t)jumps.items[rank]] :
				    NULL,
			    &event);
		else if (from->kind == ENX_EVENT_SYSCALL)
			event.value = find_pins(program,
						from->key / 2 + from->length);
		program->events.items[from - program->happenings.items] = event;
	}
	vec_for_each(routine, &program->routines)
		vec_push(&program->starts, event_at(program, routine->address));
	free(builder.scratch.items);
	free(jumps.items);
}
