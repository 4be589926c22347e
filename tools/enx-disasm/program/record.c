// SPDX-License-Identifier: MIT
#include "record.h"

#include <sys/syscall.h>

#include "events.h"
#include "mentions.h"
#include "tools/enx-disasm/x86/decode.h"

struct recorder {
	struct enx_program *program;
	const struct enx_body *body;
	uint32_t function;
};

static void add_span(const struct recorder *to, const struct enx_node *node)
{
	struct enx_program *program = to->program;
	struct enx_span *last =
		program->spans.count ? vec_last(&program->spans) : NULL;
	uint64_t start = node->insn.address, end = enx_insn_end(&node->insn);

	if (last && last->end == start && last->function == to->function &&
	    last->rule == node->rule)
		last->end = end;
	else
		vec_push(&program->spans,
			 { start, end, to->function, node->rule });
	if (!to->body->described.end)
		for (; start < end; start++)
			enx_program_mark(program, start, ENX_BYTE_OWNED);
}

static void add_site(const struct recorder *to, const struct enx_node *node)
{
	struct enx_call call = { .end = enx_insn_end(&node->insn),
				 .function = to->function,
				 .rule = node->rule,
				 .kind = ENX_SITE_SYSCALL,
				 .length = node->insn.length };

	if (node->insn.op == ENX_OP_CALL) {
		call.kind = ENX_SITE_DIRECT;
		call.callee = enx_program_target(to->program, &node->insn);
	} else if (node->input.kind == ENX_VALUE_NUMBER) {
		call.callee = (struct enx_target){ (uint32_t)node->input.number,
						   ENX_TARGET_NUMBER };
	}
	vec_push(&to->program->calls, call);
}

static void add_link(const struct recorder *to, struct enx_target target)
{
	vec_push(&to->program->links, { to->function, target, 0 });
}

static bool holds(const struct recorder *to, uint64_t address)
{
	uint32_t index = enx_body_find(to->body, address);

	return index != ENX_MAP_NONE &&
	       to->body->nodes.items[index].rule != ENX_MAP_NONE;
}

static void leave_for(const struct recorder *to, const struct enx_node *node,
		      uint64_t address)
{
	struct enx_program *program = to->program;
	const struct enx_rule *rule = enx_program_rule(program, node->rule);
	struct enx_arrival arrival = { .address = address };
	struct enx_values values = { 0 };

	add_link(to, (struct enx_target){ address, ENX_TARGET_ADDRESS });
	if (enx_program_byte(program, address) & ENX_BYTE_OWNED)
		return;
	if (enx_rule_is_empty(rule) && enx_insn_jumps(&node->insn) &&
	    node->insn.op != ENX_OP_PUSH_JUMP) {
		enx_program_mark(program, address, ENX_BYTE_START);
		return;
	}
	enx_frame_from_rule(&arrival.frame, rule);
	enx_frame_step(&arrival.frame, &node->insn);
	enx_values_step(&values, &program->image, &node->insn);
	arrival.rax = values.reg[ENX_RAX];
	vec_push(&program->arrivals, arrival);
}

static void add_indirect_jump(const struct recorder *to,
			      const struct enx_node *node)
{
	const struct enx_body *body = to->body;
	struct enx_value input = node->input;
	bool empty =
		enx_rule_is_empty(enx_program_rule(to->program, node->rule));

	if (input.kind == ENX_VALUE_ADDRESS) {
		leave_for(to, node, input.number);
	} else if (input.kind == ENX_VALUE_LABEL && holds(to, input.number)) {
		return;
	} else if (input.number &&
		   (input.kind == ENX_VALUE_CASE ||
		    /* With no bounds to go by, cases look like tail calls. */
		    (input.kind == ENX_VALUE_POINTER &&
		     (body->described.end || !empty)))) {
		vec_push(&to->program->dispatches,
			 { to->function, input, node->insn.address });
	} else {
		vec_push(&to->program->links,
			 { to->function,
			   enx_program_target(to->program, &node->insn),
			   node->insn.address });
	}
}

static void add_jump(const struct recorder *to, const struct enx_node *node)
{
	struct enx_target target = enx_program_target(to->program, &node->insn);

	if (target.kind == ENX_TARGET_ADDRESS) {
		leave_for(to, node, target.value);
	} else {
		enx_program_mark(to->program, node->insn.dst.value,
				 ENX_BYTE_START);
		add_link(to, target);
	}
}

static bool falls_out(const struct recorder *to, const struct enx_node *node)
{
	if (!enx_insn_falls(&node->insn) || node->stops ||
	    node->next != ENX_MAP_NONE)
		return false;
	/* Unwind data ends with a call only if that does not return. */
	return !to->body->described.end ||
	       (node->insn.op != ENX_OP_CALL && !node->padding);
}

/* A return with more on the stack is a jump to the word on top. */
static bool returns_elsewhere(const struct recorder *to,
			      const struct enx_node *node)
{
	const struct enx_rule *rule = enx_program_rule(to->program, node->rule);

	return node->insn.op == ENX_OP_RET && !enx_rule_is_empty(rule);
}

static void add_exits(const struct recorder *to, const struct enx_node *node)
{
	const struct enx_insn *insn = &node->insn;

	if (node->resumes)
		return;
	if (enx_insn_jumps_indirectly(insn))
		add_indirect_jump(to, node);
	else if (enx_insn_jumps(insn) && node->target == ENX_MAP_NONE &&
		 !holds(to, insn->dst.value))
		add_jump(to, node);
	else if (returns_elsewhere(to, node))
		add_link(to, (struct enx_target){ .kind = ENX_TARGET_ANY });

	if (!falls_out(to, node))
		return;
	if (enx_insn_waits(insn) && !to->body->described.end)
		add_link(to, (struct enx_target){
				     enx_insn_skip_padding(&to->program->image,
							   enx_insn_end(insn)),
				     ENX_TARGET_ADDRESS });
	leave_for(to, node, enx_insn_end(insn));
}

static void note_switch(const struct recorder *to, const struct enx_node *node)
{
	struct enx_routine *routine =
		&to->program->routines.items[to->function];
	const struct enx_insn *insn = &node->insn;

	routine->resumes |= node->resumes;
	/* The walk can follow a split stack to its root. */
	if (enx_insn_loads_rsp(insn) &&
	    !(enx_program_rule(to->program, node->rule)->flags &
	      ENX_RULE_SEGMENT))
		routine->flags |= ENX_FUNCTION_SWITCHES;
	to->program->slides_stack |= insn->op == ENX_OP_ADD &&
				     insn->writes & ENX_BIT(ENX_RSP) &&
				     insn->src.kind != ENX_OPERAND_IMMEDIATE;
}

uint32_t enx_record(struct enx_program *program, const struct enx_body *body,
		    uint8_t flags)
{
	struct recorder to = { program, body,
			       enx_program_add_function(program, body->entry,
							flags) };

	vec_for_each(node, &body->nodes) {
		bool falls;

		if (node->rule == ENX_MAP_NONE)
			continue;
		add_span(&to, node);
		if (enx_insn_waits(&node->insn))
			add_site(&to, node);
		add_exits(&to, node);
		note_switch(&to, node);
		/* A filter can make even exit_group come back. */
		falls = node->next != ENX_MAP_NONE || falls_out(&to, node) ||
			(node->insn.op == ENX_OP_SYSCALL &&
			 node->input.number == SYS_exit_group);
		if (falls)
			enx_mentions_add_fall(program, &node->insn);
		enx_events_note(program, node, to.function, falls);
	}
	enx_mentions_add_body(program, body);
	return to.function;
}
