/* SPDX-License-Identifier: MIT */
/*
 * How a wrapper asks the back end to authorise its call. The back end makes the
 * plan at start-up. The request itself is inline in the gate, as the gate's own
 * instruction must issue it, and before the walk.
 */
#ifndef LIBENX_AUTHORISATION_H
#define LIBENX_AUTHORISATION_H

#include <stdbool.h>
#include <stdint.h>

#include <enx/arguments.h>
#include <enx/gate-frame.h>
#include <enx/map.h>

struct enx_authorisation {
	uint32_t number; /* of the system call */
	char kinds[ENX_MAX_ARGUMENTS + 1]; /* as in wrappers.def */
	/* The nonce is bound to the arguments themselves, not to a digest. */
	bool by_value;
	struct enx_binding binding;
};

/*
 * These two give rdx for ENX_OP_AUTHORISE. `regs` are those in the gate's
 * frame, where the first leaves the request's other arguments.
 */
static inline uint64_t
enx_authorise_by_value(const struct enx_authorisation *plan, uint64_t *regs)
{
	__u64 values[ENX_BOUND_VALUES];

	enx_arguments_pick(&plan->binding, (const __u64 *)regs, values);
	regs[ENX_FRAME_VALUE_0] = values[0];
	regs[ENX_FRAME_VALUE_1] = values[1];
	regs[ENX_FRAME_VALUE_2] = values[2];
	return values[3] << 32 | plan->number;
}

static inline uint64_t
enx_authorise_by_digest(const struct enx_authorisation *plan,
			const uint64_t *regs)
{
	struct enx_weights weights = enx_arguments_weigh(plan->kinds);
	uint64_t digest = enx_arguments_digest(&weights, regs[ENX_RDI],
					       regs[ENX_RSI], regs[ENX_RDX],
					       regs[ENX_RCX], regs[ENX_R8]);

	return digest << 32 | plan->number;
}

#endif
