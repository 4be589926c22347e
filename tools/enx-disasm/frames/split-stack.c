// SPDX-License-Identifier: MIT
#include "split-stack.h"

#include <string.h>

#define FS_PREFIX 0x64
/* Its own return address, and its caller's. */
#define ENTRY_FRAME 16

/* The ABI keeps the current segment's limit at %fs:0x70. */
static bool uses_limit(const struct enx_image *image,
		       const struct enx_insn *insn)
{
	static const uint8_t place[] = { 0x25, 0x70, 0, 0, 0 };
	size_t left;
	const uint8_t *code = enx_image_bytes(image, insn->address, &left);

	return code && insn->length > sizeof(place) && *code == FS_PREFIX &&
	       !memcmp(code + insn->length - sizeof(place), place,
		       sizeof(place));
}

static bool is_morestack(const struct enx_program *program,
			 const struct enx_body *body)
{
	const struct enx_rule *first =
		enx_program_rule(program, body->nodes.items[0].rule);

	if (!(first->flags & ENX_RULE_PLAIN) || first->cfa_base != ENX_RSP ||
	    first->cfa_offset != ENTRY_FRAME)
		return false;
	for (int reg = 0; reg < ENX_RIP; reg++)
		if (first->saved[reg].how != ENX_SAVED_SAME)
			return false;
	vec_for_each(node, &body->nodes)
		if (uses_limit(&program->image, &node->insn))
			return true;
	return false;
}

void enx_split_stack_mend(struct enx_program *program, struct enx_body *body)
{
	if (!is_morestack(program, body))
		return;
	vec_for_each(node, &body->nodes) {
		struct enx_rule rule = *enx_program_rule(program, node->rule);

		if (!(rule.flags & ENX_RULE_PLAIN) || enx_rule_is_empty(&rule))
			continue;
		rule.cfa_offset -= 8;
		if (rule.saved[ENX_RBP].how == ENX_SAVED_AT_CFA)
			rule.saved[ENX_RBP].offset += 8;
		if (rule.cfa_base == ENX_RBP)
			rule.flags |= ENX_RULE_SEGMENT;
		node->rule = enx_rule_intern(&program->rules, rule);
	}
}
