// SPDX-License-Identifier: MIT
#include "exempt.h"

#include "finding.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "site.h"

/* A program can cause these on purpose, and the walk goes on past them. */
#define LEARNED_FAULTS                            \
	(ENX_FAULT_BIT(ENX_FAULT_WRONG_CALLEE) |  \
	 ENX_FAULT_BIT(ENX_FAULT_NOT_TAKEN) |     \
	 ENX_FAULT_BIT(ENX_FAULT_WRONG_POINTER) | \
	 ENX_FAULT_BIT(ENX_FAULT_NOT_CALLABLE) |  \
	 ENX_FAULT_BIT(ENX_FAULT_DIRECT_ONLY) |   \
	 ENX_FAULT_BIT(ENX_FAULT_WRONG_ARGUMENT))

static __attribute__((noinline)) void learn(const struct enx_walk *walk,
					    enum enx_fault fault, uint64_t id)
{
	char what[192];
	struct enx_text text = enx_text_in(what, sizeof(what));

	enx_text_add(&text, "reason=");
	enx_text_add(&text, enx_site_reason(fault));
	enx_finding_add_site(&text, walk);
	enx_learn_exemption(id, what);
}

static bool is_learned(const struct enx_walk *walk, enum enx_fault fault)
{
	bool by_generated_code = fault == ENX_FAULT_UNKNOWN_CODE &&
				 !walk->below_ip && !walk->wrapper;

	return by_generated_code || LEARNED_FAULTS & ENX_FAULT_BIT(fault);
}

static bool is_allowed(const struct enx_walk *walk, int fault, int likeness)
{
	uint64_t id = enx_site_id(walk, fault);

	if (!id || enx_is_exempt(id))
		return id;
	if (!enx_is_learning() || likeness || !is_learned(walk, fault))
		return false;
	learn(walk, fault, id);
	return true;
}

void enx_exempt_hook(struct enx_space *space)
{
	if (enx_settings()->allowed_count || enx_is_learning() ||
	    (enx_profile() && enx_profile()->text.allowed_count))
		space->is_allowed = is_allowed;
}
