// SPDX-License-Identifier: MIT
#include "body.h"

#include "noreturn.h"
#include "tools/enx-disasm/x86/decode.h"

void enx_body_reset(struct enx_body *body, uint64_t entry,
		    struct enx_range described)
{
	body->entry = entry;
	body->entry_rax = (struct enx_value){ 0 };
	body->described = described;
	body->nodes.count = 0;
	body->cases.count = 0;
	body->doubtful = false;
}

void enx_body_free(struct enx_body *body)
{
	free(body->nodes.items);
	free(body->cases.items);
}

uint32_t enx_body_find(const struct enx_body *body, uint64_t address)
{
	size_t rank = vec_rank(&body->nodes, address);

	if (rank == body->nodes.count ||
	    body->nodes.items[rank].insn.address != address)
		return ENX_MAP_NONE;
	return rank;
}

static bool describes(const struct enx_body *body, uint64_t address)
{
	return address >= body->described.start &&
	       address < body->described.end;
}

/* The nodes are in order. Returns whether each inner jump has its target. */
static bool link_nodes(struct enx_body *body)
{
	struct enx_node *nodes = body->nodes.items;
	bool whole = true, idle = false;

	for (size_t i = 0; i < body->nodes.count; i++) {
		struct enx_node *node = &nodes[i];
		const struct enx_insn *insn = &node->insn;

		if (!enx_insn_falls(insn) || node->stops)
			node->next = ENX_MAP_NONE;
		else if (i + 1 < body->nodes.count &&
			 nodes[i + 1].insn.address == enx_insn_end(insn))
			node->next = i + 1;
		else
			node->next = enx_body_find(body, enx_insn_end(insn));

		node->target = ENX_MAP_NONE;
		if (enx_insn_jumps(insn)) {
			node->target = enx_body_find(body, insn->dst.value);
			whole &= node->target != ENX_MAP_NONE ||
				 !describes(body, insn->dst.value);
		}
		node->padding = idle && insn->op == ENX_OP_NOP;
		idle = node->padding || insn->op == ENX_OP_CALL ||
		       !enx_insn_falls(insn);
	}
	return whole;
}

/* Whether the body may have the instruction at `address`. */
static bool admits(const struct enx_body *body,
		   const struct enx_program *program, uint64_t address)
{
	uint8_t byte = enx_program_byte(program, address);

	if (byte & ENX_BYTE_SEEN)
		return false;
	if (body->described.end)
		return describes(body, address);
	return !(byte & ENX_BYTE_OWNED) &&
	       (address == body->entry || !(byte & ENX_BYTE_START));
}

static bool fits(const struct enx_body *body, const struct enx_program *program,
		 const struct enx_insn *insn)
{
	if (body->described.end)
		return enx_insn_end(insn) <= body->described.end;
	for (uint64_t at = insn->address; at < enx_insn_end(insn); at++)
		if (enx_program_byte(program, at) & ENX_BYTE_OWNED)
			return false;
	return true;
}

static bool may_grow(const struct enx_body *body, struct enx_program *program)
{
	if (body->nodes.count == ENX_BODY_MAX)
		program->budget = 0;
	return enx_program_spend(program, 1);
}

static void follow(struct enx_body *body, struct enx_program *program,
		   uint64_t at, enx_addresses *roots)
{
	struct enx_node node = { 0 };

	while (admits(body, program, at) && may_grow(body, program)) {
		if (!enx_insn_decode(&program->image, at, &node.insn) ||
		    !fits(body, program, &node.insn)) {
			body->doubtful = true;
			return;
		}
		body->doubtful |= node.insn.odd;
		node.stops = !body->described.end &&
			     node.insn.op == ENX_OP_CALL &&
			     enx_call_stops(program, &node.insn);
		enx_program_mark(program, at, ENX_BYTE_SEEN);
		vec_push(&body->nodes, node);
		if (enx_insn_jumps(&node.insn))
			vec_push(roots, node.insn.dst.value);
		if (!enx_insn_falls(&node.insn) || node.stops)
			return;
		at = enx_insn_end(&node.insn);
		/*
		 * What follows a call may be left to the jump that leads to it.
		 */
		if (!body->described.end && enx_insn_waits(&node.insn) &&
		    enx_call_borders(program, &node.insn))
			return;
	}
}

void enx_body_descend(struct enx_body *body, struct enx_program *program,
		      enx_addresses *roots)
{
	enx_program_spend(program, body->nodes.count);
	vec_for_each(node, &body->nodes)
		enx_program_mark(program, node->insn.address, ENX_BYTE_SEEN);
	while (roots->count)
		follow(body, program, vec_pop(roots), roots);
	vec_for_each(node, &body->nodes)
		enx_program_unmark(program, node->insn.address, ENX_BYTE_SEEN);
	vec_sort(&body->nodes);
	vec_sort(&body->cases);
	link_nodes(body);
}

/* Returns whether the range is instructions from end to end. */
static bool fill(struct enx_body *body, struct enx_program *program,
		 uint64_t at, uint64_t end)
{
	struct enx_node node = { 0 };
	bool clean = true;

	while (at < end && may_grow(body, program)) {
		if (enx_insn_decode(&program->image, at, &node.insn) &&
		    enx_insn_end(&node.insn) <= end) {
			vec_push(&body->nodes, node);
			at += node.insn.length;
			clean &= !node.insn.odd;
		} else {
			at++;
			clean = false;
		}
	}
	return clean;
}

void enx_body_sweep(struct enx_body *body, struct enx_program *program)
{
	uint64_t at = body->described.start;
	enx_addresses roots = { 0 };

	if (fill(body, program, at, body->described.end) && link_nodes(body))
		return;

	/*
	 * Data has put the sweep out of step, so what jumps lead to goes first.
	 */
	body->nodes.count = 0;
	vec_push(&roots, at);
	enx_body_descend(body, program, &roots);
	free(roots.items);
	for (size_t i = 0, reached = body->nodes.count; i < reached; i++) {
		fill(body, program, at, body->nodes.items[i].insn.address);
		at = enx_insn_end(&body->nodes.items[i].insn);
	}
	fill(body, program, at, body->described.end);
	vec_sort(&body->nodes);
	link_nodes(body);
}

void enx_body_successors(const struct enx_body *body, uint32_t index,
			 enx_words *out)
{
	const struct enx_node *node = &body->nodes.items[index];

	out->count = 0;
	if (node->next != ENX_MAP_NONE && !node->stops)
		vec_push(out, node->next);
	if (node->target != ENX_MAP_NONE)
		vec_push(out, node->target);
	if (!enx_insn_jumps_indirectly(&node->insn))
		return;
	for (size_t i = vec_rank(&body->cases, node->insn.address);
	     i < body->cases.count &&
	     body->cases.items[i].from == node->insn.address;
	     i++) {
		uint32_t to = enx_body_find(body, body->cases.items[i].to);

		if (to != ENX_MAP_NONE)
			vec_push(out, to);
	}
}
