/* SPDX-License-Identifier: MIT */
/* Frame rules, each kept once and known by its index. */
#ifndef DISASM_RULE_H
#define DISASM_RULE_H

#include <stdbool.h>

#include <enx/map.h>

#include "tools/common/vec.h"

struct enx_rules {
	VEC(struct enx_rule) all;
	uint32_t *index; /* open addressing; holds an id plus 1 */
	size_t index_size;
};

/* Also decides ENX_RULE_PLAIN and rbp_offset. */
uint32_t enx_rule_intern(struct enx_rules *rules, struct enx_rule rule);
uint32_t enx_rule_unknown(struct enx_rules *rules);
uint32_t enx_rule_with_flags(struct enx_rules *rules, uint32_t id,
			     uint16_t flags);
void enx_rules_free(struct enx_rules *rules);

/* False if the offset is too large for the format. */
bool enx_saved_set(struct enx_saved *saved, enum enx_saved_how how,
		   unsigned int base, int64_t offset);

/* Nothing but the return address is on the stack. */
static inline bool enx_rule_is_empty(const struct enx_rule *rule)
{
	return !(rule->flags & (ENX_RULE_UNKNOWN | ENX_RULE_DEREF)) &&
	       rule->cfa_base == ENX_RSP && rule->cfa_offset == 8;
}

/* Both count their CFA from the same register, in the same way. */
static inline bool enx_rule_same_base(const struct enx_rule *a,
				      const struct enx_rule *b)
{
	return !((a->flags | b->flags) & ENX_RULE_UNKNOWN) &&
	       !((a->flags ^ b->flags) & ENX_RULE_DEREF) &&
	       a->cfa_base == b->cfa_base;
}

#endif
