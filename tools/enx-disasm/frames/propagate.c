// SPDX-License-Identifier: MIT
#include "propagate.h"

#include <string.h>

/* Each call that turns out not to return costs a fresh start. */
#define MAX_RESTARTS 64

struct run {
	struct enx_flow *flow;
	struct enx_program *program;
	struct enx_body *body;
	uint32_t *parent; /* the node that first led to each */
	enx_words pending, successors;
	/*
	 * Calls and indirect jumps wait, so that sure paths have the first
	 * word.
	 */
	enx_words waiting;
	size_t waiting_done;
	uint32_t jump; /* the last indirect one with a frame, if any */
	bool merging; /* else each node keeps the first frame that it gets */
	bool restart;
};

static struct enx_node *node_at(const struct run *run, uint32_t index)
{
	return &run->body->nodes.items[index];
}

/* The call that `index` is, or is the padding after. */
static struct enx_node *call_behind(const struct run *run, uint32_t index)
{
	while (index != ENX_MAP_NONE && node_at(run, index)->padding &&
	       enx_program_spend(run->program, 1))
		index = run->parent[index];
	if (index == ENX_MAP_NONE ||
	    !enx_insn_waits(&node_at(run, index)->insn))
		return NULL;
	return node_at(run, index);
}

static bool drop_guess(struct run *run, uint32_t from, uint32_t to)
{
	uint64_t jump = node_at(run, from)->insn.address;
	bool dropped = false;

	for (size_t i = vec_rank(&run->body->cases, jump);
	     i < run->body->cases.count &&
	     run->body->cases.items[i].from == jump &&
	     enx_program_spend(run->program, 1);
	     i++) {
		struct enx_case *guess = &run->body->cases.items[i];

		if (guess->guessed &&
		    guess->to == node_at(run, to)->insn.address) {
			guess->to = UINT64_MAX;
			dropped = true;
		}
	}
	return dropped;
}

/* Two paths differ on the height: one may run through a call that stops. */
static void settle(struct run *run, uint32_t from, uint32_t to)
{
	struct enx_node *call = call_behind(run, from);

	if (!call) {
		call = call_behind(run, run->parent[to]);
		run->restart |= call != NULL;
	}
	if (call)
		call->stops = true;
	else if (run->parent[to] != ENX_MAP_NONE &&
		 drop_guess(run, run->parent[to], to))
		run->restart = true;
	else if (!drop_guess(run, from, to))
		run->flow->balanced = false;
}

/* A return from too low down: the path may have run into another function. */
static void check_return(struct run *run, uint32_t index)
{
	int64_t height, other;

	if (!enx_frame_height(&run->flow->before[index], &height) ||
	    height == 8)
		return;
	for (uint32_t from; (from = run->parent[index]) != ENX_MAP_NONE &&
			    enx_program_spend(run->program, 1);
	     index = from) {
		struct enx_node *node = node_at(run, from);

		if (!enx_frame_height(&run->flow->before[from], &other) ||
		    other != height)
			continue;
		node->stops |= enx_insn_waits(&node->insn);
		if (node->stops || drop_guess(run, from, index)) {
			run->restart = true;
			return;
		}
	}
	run->flow->balanced = false;
}

static void arrive(struct run *run, uint32_t from, uint32_t to,
		   const struct enx_frame *frame)
{
	const struct enx_insn *insn = &node_at(run, to)->insn;
	struct enx_flow *flow = run->flow;
	int64_t height, other;

	if (!flow->reached[to]) {
		flow->reached[to] = true;
		flow->before[to] = *frame;
		run->parent[to] = from;
	} else if (!run->merging) {
		if (enx_frame_height(frame, &height) &&
		    enx_frame_height(&flow->before[to], &other) &&
		    height != other)
			settle(run, from, to);
		return;
	} else if (!enx_frame_meet(&flow->before[to], frame)) {
		return;
	}
	if (!run->merging &&
	    (enx_insn_waits(insn) || enx_insn_jumps_indirectly(insn)))
		vec_push(&run->waiting, to);
	else
		vec_push(&run->pending, to);
}

/* For a branch on zero that follows the instruction before it. */
static void take_branch(struct run *run, uint32_t from, uint32_t to,
			struct enx_frame frame)
{
	const struct enx_node *branch = node_at(run, from);
	bool jumps_on_zero = branch->insn.on_zero == ENX_ON_ZERO_JUMPS;

	enx_frame_compare(&frame, &branch[-1].insn,
			  jumps_on_zero == (to == branch->target));
	arrive(run, from, to, &frame);
}

static void visit(struct run *run, uint32_t index)
{
	const struct enx_insn *insn = &node_at(run, index)->insn;
	struct enx_frame frame = run->flow->before[index];

	if (insn->op == ENX_OP_RET && !run->merging)
		check_return(run, index);
	if (enx_insn_jumps_indirectly(insn) &&
	    node_at(run, index)->input.kind >= ENX_VALUE_LABEL)
		run->jump = index;
	enx_frame_step(&frame, insn);
	enx_body_successors(run->body, index, &run->successors);
	enx_program_spend(run->program, run->successors.count / 4);
	vec_for_each(next, &run->successors)
		if (insn->on_zero && index &&
		    node_at(run, index - 1)->next == index)
			take_branch(run, index, *next, frame);
		else
			arrive(run, index, *next, &frame);
}

static void start_at(struct run *run, uint32_t index,
		     const struct enx_frame *frame)
{
	if (index == ENX_MAP_NONE)
		return;
	arrive(run, ENX_MAP_NONE, index, frame);
	while ((run->merging || !run->restart) &&
	       enx_program_spend(run->program, 1)) {
		if (run->pending.count)
			visit(run, vec_pop(&run->pending));
		else if (run->waiting_done < run->waiting.count)
			visit(run, run->waiting.items[run->waiting_done++]);
		else
			break;
	}
}

/* gcc's unwind data is wrong after an inline thunk, so it cannot tell there. */
static bool is_like_jump(const struct run *run, const struct enx_node *node)
{
	const struct enx_node *jump = node_at(run, run->jump);

	return jump->rule == node->rule || jump->insn.is_thunk;
}

/* Subroutines that share the function's unwind data, cases and landing pads. */
static void start_at_the_rest(struct run *run)
{
	struct enx_frame frame;

	for (uint32_t i = 0; i < run->body->nodes.count; i++) {
		const struct enx_node *node = node_at(run, i);

		if (run->flow->reached[i] || node->padding)
			continue;
		if (enx_program_byte(run->program, node->insn.address) &
		    ENX_BYTE_START)
			enx_frame_enter(&frame);
		else if (run->jump != ENX_MAP_NONE && is_like_jump(run, node))
			frame = run->flow->before[run->jump];
		else
			enx_frame_from_rule(
				&frame,
				enx_program_rule(run->program, node->rule));
		start_at(run, i, &frame);
	}
}

static void pass(struct run *run, const struct enx_frame *entry)
{
	memset(run->flow->reached, 0, run->body->nodes.count);
	run->pending.count = run->waiting.count = run->waiting_done = 0;
	run->jump = ENX_MAP_NONE;
	run->restart = false;
	start_at(run, enx_body_find(run->body, run->body->entry), entry);
	if (run->body->described.end && !run->restart)
		start_at_the_rest(run);
}

void enx_flow_run(struct enx_flow *flow, struct enx_body *body,
		  struct enx_program *program, const struct enx_frame *entry)
{
	struct run run = { .flow = flow, .program = program, .body = body };
	int restarts = 0;

	flow->before = enx_alloc(body->nodes.count, sizeof(*flow->before));
	flow->reached = enx_alloc(body->nodes.count, sizeof(*flow->reached));
	run.parent = enx_alloc(body->nodes.count, sizeof(*run.parent));
	do {
		flow->balanced = true;
		pass(&run, entry);
	} while (run.restart && ++restarts < MAX_RESTARTS);
	run.merging = true;
	pass(&run, entry);

	free(run.waiting.items);
	free(run.successors.items);
	free(run.pending.items);
	free(run.parent);
}

void enx_flow_free(struct enx_flow *flow)
{
	free(flow->reached);
	free(flow->before);
}
