// SPDX-License-Identifier: MIT
#include "repair.h"

#include "resume.h"

static const struct enx_rule *rule_of(const struct enx_program *program,
				      const struct enx_body *body,
				      uint32_t index)
{
	return enx_program_rule(program, body->nodes.items[index].rule);
}

/* `after` does not put the CFA where `before` and the instruction would. */
static bool cfa_jumps(const struct enx_rule *before,
		      const struct enx_insn *insn, const struct enx_rule *after)
{
	int64_t delta = 0;

	if (!enx_rule_same_base(before, after))
		return false;
	if (!enx_insn_waits(insn) &&
	    !enx_insn_adjusts(insn, before->cfa_base, &delta))
		return true;
	return before->cfa_offset - delta != after->cfa_offset;
}

/* The instruction overwrites a register that both rules rely on. */
static bool loses_register(const struct enx_rule *before,
			   const struct enx_insn *insn,
			   const struct enx_rule *after)
{
	for (int reg = 0; reg < ENX_REGISTERS; reg++) {
		const struct enx_saved *was = &before->saved[reg],
				       *is = &after->saved[reg];

		if (was->how != is->how || is->how == ENX_SAVED_AT_CFA)
			continue;
		if (is->how == ENX_SAVED_SAME ?
			    insn->writes & ENX_CALLEE_SAVED & ENX_BIT(reg) :
			    insn->writes & ENX_BIT(is->base))
			return true;
	}
	return false;
}

/*
 * Compilers change the rule after a call only if the call does not return. A
 * fragment that begins with a landing pad gets a nop first, which never runs.
 */
static bool may_stop(const struct enx_body *body, uint32_t index)
{
	uint8_t op = body->nodes.items[index].insn.op;

	return op == ENX_OP_CALL || (!index && op == ENX_OP_NOP);
}

/* A cheap test that compilers' unwind data nearly always passes. */
static bool is_suspect(const struct enx_program *program,
		       const struct enx_body *body, uint32_t index)
{
	const struct enx_node *node = &body->nodes.items[index];
	const struct enx_insn *insn = &node->insn;
	const struct enx_rule *rule = rule_of(program, body, index), *next;

	if (node->padding)
		return false;
	if (!(rule->flags & ENX_RULE_PLAIN) || enx_insn_loads_rsp(insn) ||
	    (!enx_rule_is_empty(rule) &&
	     (insn->op == ENX_OP_RET ||
	      enx_program_byte(program, insn->address) & ENX_BYTE_START)))
		return true;
	if (node->target != ENX_MAP_NONE &&
	    cfa_jumps(rule, insn, rule_of(program, body, node->target)))
		return true;
	if (node->next == ENX_MAP_NONE || may_stop(body, index))
		return false;
	next = rule_of(program, body, node->next);
	if (rule == next && !(insn->writes & ~ENX_CALLER_SAVED))
		return false;
	/* A change of base is in order only around a write to rsp or rbp. */
	if (!enx_rule_same_base(rule, next) &&
	    !(insn->writes & (ENX_BIT(ENX_RSP) | ENX_BIT(ENX_RBP))))
		return true;
	return cfa_jumps(rule, insn, next) || loses_register(rule, insn, next);
}

static bool same_cfa(const struct enx_rule *a, const struct enx_rule *b)
{
	return enx_rule_same_base(a, b) && a->cfa_offset == b->cfa_offset;
}

static void stop_calls(const struct enx_program *program, struct enx_body *body)
{
	struct enx_node *nodes = body->nodes.items;

	for (uint32_t i = 0; i < body->nodes.count; i++) {
		uint32_t next = nodes[i].next;

		if (!may_stop(body, i) ||
		    rule_of(program, body, i)->flags & ENX_RULE_UNKNOWN)
			continue;
		while (next != ENX_MAP_NONE && nodes[next].padding)
			next = nodes[next].next;
		nodes[i].stops = next == ENX_MAP_NONE ||
				 !same_cfa(rule_of(program, body, i),
					   rule_of(program, body, next));
	}
}

/* Compilers leave branches to nowhere in particular, which are never taken. */
static void cut_branches(const struct enx_program *program,
			 struct enx_body *body)
{
	vec_for_each(node, &body->nodes) {
		const struct enx_rule *rule =
			enx_program_rule(program, node->rule);

		if (node->insn.op != ENX_OP_BRANCH &&
		    node->insn.op != ENX_OP_JUMP)
			continue;
		if (node->target != ENX_MAP_NONE &&
		    !same_cfa(rule, rule_of(program, body, node->target)))
			node->target = ENX_MAP_NONE;
		if (node->next != ENX_MAP_NONE &&
		    !same_cfa(rule, rule_of(program, body, node->next)))
			node->stops = true;
	}
}

static bool is_wrong(const struct enx_rule *rule, const struct enx_node *node,
		     const struct enx_frame *frame)
{
	/* A call from longjmp returns to it, whatever a signal would find. */
	if (rule->flags & ENX_RULE_RESUME)
		return enx_insn_waits(&node->insn);
	/* The flow does not follow an index, so cannot refute such a rule. */
	if (rule->flags & ENX_RULE_INDEXED)
		return false;
	return rule->flags & ENX_RULE_UNKNOWN || enx_frame_refutes(frame, rule);
}

static void override(struct enx_program *program, struct enx_body *body,
		     const struct enx_flow *flow)
{
	for (uint32_t i = 0; i < body->nodes.count; i++) {
		struct enx_node *node = &body->nodes.items[i];
		struct enx_rule inferred;

		if (!flow->reached[i] || !is_wrong(rule_of(program, body, i),
						   node, &flow->before[i]))
			continue;
		inferred = enx_frame_rule(&flow->before[i]);
		if (!(inferred.flags & ENX_RULE_UNKNOWN))
			node->rule = enx_rule_intern(&program->rules, inferred);
	}
}

bool enx_repair_is_due(const struct enx_program *program,
		       const struct enx_body *body)
{
	for (uint32_t i = 0; i < body->nodes.count; i++)
		if (is_suspect(program, body, i))
			return true;
	return false;
}

void enx_repair(struct enx_program *program, struct enx_body *body)
{
	struct enx_frame entry;
	struct enx_flow flow;

	enx_frame_from_rule(&entry, rule_of(program, body, 0));
	stop_calls(program, body);
	enx_flow_run(&flow, body, program, &entry);
	if (!flow.balanced) {
		enx_flow_free(&flow);
		cut_branches(program, body);
		enx_flow_run(&flow, body, program, &entry);
	}
	override(program, body, &flow);
	enx_resume_find(program, body, &flow);
	enx_flow_free(&flow);
}
