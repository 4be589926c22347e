// SPDX-License-Identifier: MIT
#include "policy.h"

#include "libenx/backend/backend.h"
#include "libenx/base/sys.h"
#include "libenx/checks/allowlist.h"
#include "libenx/checks/flow.h"
#include "libenx/checks/origin.h"

#define POLICY_SIZE(pins) \
	(sizeof(struct enx_policy) + (pins) * sizeof(uint64_t))

static bool hand_over_table(struct enx_rules rules)
{
	struct enx_policy policy;

	enx_check_allowlist_fill(rules.draft, &policy);
	rules.policy = &policy;
	rules.policy_size = sizeof(policy);
	return enx_backend()->set_policy(&rules);
}

bool enx_policy_hand_over(struct enx_draft draft, struct enx_rules rules,
			  enum enx_flow_source *source)
{
	const size_t size = sizeof(struct enx_flow) + POLICY_SIZE(ENX_MAX_PINS);
	struct enx_flow *flow;
	bool taken;

	*source = ENX_FLOW_NONE;
	rules.draft = draft;
	if (!enx_backend_can()->takes_policy)
		return enx_backend()->set_policy(&rules);
	if (!enx_backend_can()->takes_pins)
		return hand_over_table(rules);
	flow = enx_sys_allocate(size);
	if (!flow)
		return false;
	taken = enx_check_flow_fill(draft, flow, source);
	if (taken) {
		rules.flow = *source ? flow : NULL;
		rules.policy = (struct enx_policy *)(flow + 1);
		enx_check_allowlist_fill(draft, rules.policy);
		rules.policy_size = POLICY_SIZE(
			enx_check_origin_pin(draft, rules.policy->pins));
		taken = enx_backend()->set_policy(&rules);
	}
	enx_sys(SYS_munmap, flow, size);
	return taken;
}
