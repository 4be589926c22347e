// SPDX-License-Identifier: MIT
#include "spills.h"

#include "tools/enx-disasm/program/mentions.h"
#include "tools/enx-disasm/x86/decode.h"

#define MAX_INSTRUCTIONS 4096
#define WORD 8

struct scan {
	struct enx_program *program;
	int64_t place;
	int stores, left;
};

/* How far below the CFA rsp is in the span, or 0 if that is not known. */
static int64_t depth_in(const struct enx_program *program,
			const struct enx_span *span)
{
	const struct enx_rule *rule = enx_program_rule(program, span->rule);

	return rule->flags & ENX_RULE_PLAIN && rule->cfa_base == ENX_RSP ?
		       rule->cfa_offset :
		       0;
}

static bool spares(struct scan *scan, const struct enx_insn *insn,
		   const struct enx_operand *operand, int64_t depth)
{
	int64_t place =
		(operand->kind == ENX_OPERAND_MEMORY ? (int64_t)operand->value :
						       0) -
		depth;
	bool written =
		operand == &insn->dst ? insn->stores : insn->op == ENX_OP_XCHG;

	if (operand->reg != ENX_RSP || operand->kind == ENX_OPERAND_OTHER ||
	    operand->kind == ENX_OPERAND_IMMEDIATE ||
	    (insn->writes & ENX_BIT(ENX_RSP) &&
	     enx_operand_is_register(&insn->dst) && insn->dst.reg == ENX_RSP))
		return true;
	if (!enx_operand_is_based(operand) || insn->op == ENX_OP_LEA)
		return place >= scan->place + WORD;
	scan->stores += written && place < scan->place + WORD &&
			place + (operand->size ?: INT32_MAX) > scan->place;
	return scan->stores <= 1;
}

static bool scan_span(struct scan *scan, const struct enx_span *span)
{
	int64_t depth = depth_in(scan->program, span);
	struct enx_insn insn;

	for (uint64_t at = span->start; at < span->end; at += insn.length) {
		if (!depth || --scan->left < 0 ||
		    !enx_program_spend(scan->program, 1) ||
		    !enx_insn_decode(&scan->program->image, at, &insn) ||
		    !spares(scan, &insn, &insn.dst, depth) ||
		    !spares(scan, &insn, &insn.src, depth))
			return false;
		scan->stores +=
			insn.op == ENX_OP_PUSH && -depth - WORD == scan->place;
	}
	return scan->stores <= 1;
}

/* Only unwind data keeps a function in one piece. */
static bool scan_function(struct scan *scan, uint32_t function)
{
	const struct enx_program *program = scan->program;
	uint64_t start = program->routines.items[function].address;
	size_t i = vec_rank(&program->spans, start);

	if (!(enx_program_byte(program, start) & ENX_BYTE_DESCRIBED))
		return false;
	for (; i < program->spans.count &&
	       program->spans.items[i].function == function;
	     i++)
		if (!scan_span(scan, &program->spans.items[i]))
			return false;
	return true;
}

bool enx_spill_is_private(struct enx_program *program, uint64_t at,
			  int64_t offset, struct enx_spill *last)
{
	size_t rank = vec_rank(&program->spans, at + 1);
	const struct enx_span *span = program->spans.items + rank - !!rank;
	struct scan scan = { program, offset - depth_in(program, span), 0,
			     MAX_INSTRUCTIONS };
	const struct enx_function *function;

	if (!rank || span->function >= program->functions.count || offset < 0 ||
	    scan.place >= -WORD)
		return false;
	if (last->function == span->function && last->place == scan.place)
		return last->is_private;
	function = &program->functions.items[span->function];
	*last = (struct enx_spill){
		span->function, scan.place,
		!(function->flags & ENX_FUNCTION_WILD) &&
			enx_mentions_is_entry(program, span->function) &&
			scan_function(&scan, span->function)
	};
	for (uint32_t i = 0; last->is_private && i < function->locals; i++)
		last->is_private = scan_function(
			&scan, program->tails.items[function->first + i]);
	return last->is_private;
}
