// SPDX-License-Identifier: MIT
#include "rule.h"

#include <string.h>

#include <enx/store.h>

static bool is_plain(const struct enx_rule *rule)
{
	const struct enx_saved *rip = &rule->saved[ENX_RIP];
	const struct enx_saved *rbp = &rule->saved[ENX_RBP];

	return !(rule->flags & ~ENX_RULE_INFERRED) &&
	       (rule->cfa_base == ENX_RSP || rule->cfa_base == ENX_RBP) &&
	       rip->how == ENX_SAVED_AT_CFA && rip->offset == -8 &&
	       rule->saved[ENX_RSP].how == ENX_SAVED_SAME &&
	       (rbp->how == ENX_SAVED_SAME ||
		(rbp->how == ENX_SAVED_AT_CFA && rbp->offset));
}

static uint32_t *find(const struct enx_rules *rules,
		      const struct enx_rule *rule)
{
	for (size_t at = XXH3_64bits(rule, sizeof(*rule));; at++) {
		uint32_t *entry = &rules->index[at & (rules->index_size - 1)];

		if (!*entry ||
		    !memcmp(&rules->all.items[*entry - 1], rule, sizeof(*rule)))
			return entry;
	}
}

static void grow_index(struct enx_rules *rules)
{
	free(rules->index);
	rules->index_size = rules->index_size ? rules->index_size * 2 : 256;
	rules->index = enx_alloc(rules->index_size, sizeof(*rules->index));
	for (size_t id = 0; id < rules->all.count; id++)
		*find(rules, &rules->all.items[id]) = id + 1;
}

uint32_t enx_rule_intern(struct enx_rules *rules, struct enx_rule rule)
{
	uint32_t *entry;

	rule.flags &= ~ENX_RULE_PLAIN;
	rule.rbp_offset = 0;
	if (rule.flags & ENX_RULE_UNKNOWN) {
		rule = (struct enx_rule){ .flags = rule.flags &
						   ~(ENX_RULE_DEREF |
						     ENX_RULE_INDEXED) };
	} else if (is_plain(&rule)) {
		rule.flags |= ENX_RULE_PLAIN;
		rule.rbp_offset = rule.saved[ENX_RBP].offset;
	}

	if (rules->all.count * 2 >= rules->index_size)
		grow_index(rules);
	entry = find(rules, &rule);
	if (!*entry) {
		vec_push(&rules->all, rule);
		*entry = rules->all.count;
	}
	return *entry - 1;
}

uint32_t enx_rule_unknown(struct enx_rules *rules)
{
	return enx_rule_intern(rules,
			       (struct enx_rule){ .flags = ENX_RULE_UNKNOWN });
}

uint32_t enx_rule_with_flags(struct enx_rules *rules, uint32_t id,
			     uint16_t flags)
{
	struct enx_rule rule = rules->all.items[id];

	rule.flags |= flags;
	return enx_rule_intern(rules, rule);
}

void enx_rules_free(struct enx_rules *rules)
{
	free(rules->index);
	free(rules->all.items);
}

bool enx_saved_set(struct enx_saved *saved, enum enx_saved_how how,
		   unsigned int base, int64_t offset)
{
	if (offset < -(1 << 23) || offset >= 1 << 23 || base >= ENX_RIP)
		return false;
	*saved = (struct enx_saved){ .offset = (int32_t)offset,
				     .base = base,
				     .how = how };
	return true;
}
