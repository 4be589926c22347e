// SPDX-License-Identifier: MIT
#include "sites.h"

#include <enx/exemptions.h>
#include <enx/syscall-numbers.h>

#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/config/settings.h"
#include "libenx/objects/list.h"
#include "libenx/report/site.h"
#include "memory.h"
#include "libenx/intercept/state.h"
#include "violation.h"

/* What a site may issue. */
enum pinning {
	CHANGED, /* in an object, and dealt with as untrusted */
	UNTRUSTED,
	NO_SITE,
	OTHER_NUMBERS,
	PINNED,
	OPEN, /* any call of the table */
	MAPLESS, /* any call at all */
	UNLISTED
};

static bool is_lifted(void)
{
	uint32_t flags = enx_user_policy.flags;

	return flags & ENX_POLICY_UNSEEN_LOOKUPS ||
	       (flags & ENX_POLICY_LOOKS_UP && enx_is_sandboxed()) ||
	       enx_user_has_loaded();
}

static const struct enx_pin *first_pin(const struct enx_map *map,
				       uint32_t offset,
				       const struct enx_pin **end)
{
	const struct enx_pin *low = enx_map_table(map, ENX_TABLE_PINS), *high;

	*end = high = low + enx_map_count(map, ENX_TABLE_PINS);
	while (low < high) {
		const struct enx_pin *middle = low + (high - low) / 2;

		if (middle->offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static enum pinning judge_pins(const struct enx_map *map, uint32_t offset,
			       uint32_t number)
{
	const struct enx_user_policy *policy = &enx_user_policy;
	enum pinning found = NO_SITE;
	const struct enx_pin *end;

	for (const struct enx_pin *pin = first_pin(map, offset, &end);
	     pin < end && pin->offset == offset; pin++) {
		bool passed = pin->number == ENX_PIN_PASSED;

		if (pin->number == number ||
		    (passed && enx_calls_hold(&policy->passed, number)))
			return PINNED;
		if (pin->number == ENX_PIN_UNRESOLVED ||
		    (passed && (!policy->all_passed || is_lifted())))
			found = OPEN;
		else if (found == NO_SITE && pin->number != ENX_PIN_CALLER)
			found = OTHER_NUMBERS;
	}
	return found;
}

static __attribute__((noinline)) enum pinning judge_unlisted(uint64_t site)
{
	struct enx_object scratch;

	return enx_user_has_loaded() && enx_site_object(site, &scratch) ?
		       UNLISTED :
		       UNTRUSTED;
}

/* An exempt object is still held to its pins and to the table. */
static __attribute__((noinline)) bool
is_allowed_code(struct enx_user_call *call, const struct enx_object *object)
{
	return enx_user_violation_of_code(
		call, ENX_CHECK_ORIGIN, "untrusted-code",
		enx_exemption_of_code(enx_objects_name(object).key));
}

static enum pinning judge(struct enx_user_call *call)
{
	const struct enx_space *space = enx_objects_space();
	uint64_t site = call->regs[ENX_RIP];
	const struct enx_object *object = enx_space_find(space, site);
	bool in_doubt = enx_user_is_in_doubt(site - 2) ||
			enx_user_is_in_doubt(site - 1);

	if (!object || !enx_space_is_current(space, object, site))
		return in_doubt ? UNTRUSTED : judge_unlisted(site);
	if (in_doubt && !is_allowed_code(call, object))
		return CHANGED;
	if (object->flags & ENX_OBJECT_SELF)
		return call->number == __NR_rt_sigreturn ? PINNED : NO_SITE;
	return object->map.header ?
		       judge_pins(&object->map, site - object->start,
				  call->number) :
		       MAPLESS;
}

static void check_origin(struct enx_user_call *call, enum pinning pinning)
{
	static const char reasons[][16] = { [UNTRUSTED] = "untrusted-code",
					    [NO_SITE] = "no-syscall",
					    [OTHER_NUMBERS] = "wrong-number" };

	if (pinning == CHANGED)
		return;
	if (pinning < PINNED)
		enx_user_violation(call, ENX_CHECK_ORIGIN, reasons[pinning]);
	else if (pinning != PINNED && enx_settings()->checks & ENX_CHECK_ORIGIN)
		enx_user_relax(call,
			       pinning == OPEN	  ? ENX_RELAX_UNRESOLVED_SITE :
			       pinning == MAPLESS ? ENX_RELAX_NO_MAP :
						    ENX_RELAX_UNLISTED_CODE);
}

static void check_table(struct enx_user_call *call, enum pinning pinning)
{
	const struct enx_user_policy *policy = &enx_user_policy;
	uint32_t error;

	if (enx_calls_hold(&policy->removed, call->number)) {
		error = enx_user_removal(call);
		if (error)
			enx_user_answer(call, -(long)error);
	} else if (enx_calls_hold(&policy->table, call->number) ||
		   (pinning == UNTRUSTED &&
		    call->relaxed & ENX_RELAXED(ALLOWED_SITE))) {
		return;
	} else if (pinning == MAPLESS) {
		enx_user_relax(call, ENX_RELAX_NO_MAP);
	} else if (pinning > UNTRUSTED && !is_lifted() &&
		   !(pinning == OPEN &&
		     policy->flags & ENX_POLICY_ANY_NUMBER)) {
		enx_user_violation(call, ENX_CHECK_ALLOWLIST, "not-in-table");
	} else if (call->number > ENX_LAST_KNOWN_CALL && pinning != PINNED) {
		/* Nobody has decided whether such a call must be guarded. */
		enx_user_answer(call, -ENOSYS);
	} else {
		enx_user_relax(
			call, pinning == OPEN && policy->flags &
							 ENX_POLICY_ANY_NUMBER ?
				      ENX_RELAX_ANY_NUMBER :
				      ENX_RELAX_TABLE_LIFTED);
	}
}

void enx_user_check_site(struct enx_user_call *call)
{
	enum pinning pinning = judge(call);

	check_origin(call, pinning);
	if (enx_settings()->checks & ENX_CHECK_ALLOWLIST &&
	    call->number != __NR_rt_sigreturn)
		check_table(call, pinning);
}
