// SPDX-License-Identifier: GPL-2.0-only
#include "origin.h"

#include <enx/exemptions.h>

#include "kmod/memory/trusted-code.h"
#include "kmod/memory/unlisted.h"
#include "kmod/state/objects.h"
#include "kmod/report/violation.h"

enum enx_outcome enx_origin_refuse_foreign(struct enx_call *call)
{
	/* It would get past `nonce` too, so either check refuses it. */
	return enx_violation(call, ENX_STEP_ENTRY,
			     call->setup->checks & ENX_CHECK_ORIGIN ?:
				     ENX_CHECK_NONCE,
			     "foreign-entry");
}

/* An exempt object is still held to its pins and to the table. */
static enum enx_outcome refuse_untrusted(struct enx_call *call)
{
	const struct enx_loaded *object =
		enx_objects_find(call->process, call->regs->ip - 1);
	enum enx_outcome outcome;

	if (!object || object->key == ENX_KEY_WRAPPERS)
		return enx_violation(call, ENX_STEP_ORIGIN, ENX_CHECK_ORIGIN,
				     "untrusted-code");
	outcome = enx_violation_of_code(call, ENX_STEP_ORIGIN, ENX_CHECK_ORIGIN,
					"untrusted-code",
					enx_exemption_of_code(object->key));
	call->allowed_code = !(call->reported & ENX_STEP_ORIGIN);
	return outcome;
}

enum enx_outcome enx_origin_check_code(struct enx_call *call)
{
	int trusted = enx_code_is_trusted(call);

	if (trusted < 0)
		return enx_call_replay(call->regs);
	return trusted ? ENX_PASS : refuse_untrusted(call);
}

/* The relaxation that covers the call, -ENOENT if none does, or -EAGAIN. */
static int relaxation_of_site(const struct enx_call *call,
			      const struct enx_pins *pins)
{
	u64 site = call->regs->ip;
	int found;

	if (enx_pins_have(pins, ENX_PIN(site, ENX_PIN_OPEN)))
		return ENX_RELAX_UNRESOLVED_SITE;
	if (enx_pins_have(pins, ENX_PIN(site, ENX_PIN_SHARED))) {
		found = enx_table_is_lifted(call->process, pins);
		return found > 0 ? ENX_RELAX_UNRESOLVED_SITE : found ?: -ENOENT;
	}
	found = enx_object_has_pin(pins, site - 1, ENX_PIN_MAPLESS);
	if (found)
		return found > 0 ? ENX_RELAX_NO_MAP : found;
	if (call->allowed_code || !enx_unlisted_is_possible(call->process))
		return -ENOENT;
	found = enx_object_has_pin(pins, site - 1, ENX_PIN_OBJECT);
	return found > 0 ? -ENOENT : found ?: ENX_RELAX_UNLISTED_CODE;
}

enum enx_outcome enx_origin_check_unpinned(struct enx_call *call,
					   const struct enx_pins *pins)
{
	int relaxation;

	/* Untrusted code has no pins, and has been reported already. */
	if (call->reported & ENX_STEP_ORIGIN)
		return ENX_PASS;
	relaxation = relaxation_of_site(call, pins);
	if (relaxation == -EAGAIN)
		return enx_call_replay(call->regs);
	if (relaxation == ENX_RELAX_UNRESOLVED_SITE)
		enx_count(unresolved, 1);
	if (relaxation >= 0)
		return enx_relax(call, ENX_STEP_PIN, relaxation);
	return enx_violation(call, ENX_STEP_PIN, ENX_CHECK_ORIGIN,
			     enx_pins_have_site(pins, call->regs->ip) ?
				     "wrong-number" :
				     "no-syscall");
}
