// SPDX-License-Identifier: MIT
#include "targets.h"

#include <dlfcn.h>
#include <errno.h>

#include "hooks.h"
#include "libenx/backend/backend.h"
#include "libenx/checks/args.h"
#include "libenx/checks/nonce.h"
#include "libenx/config/settings.h"
#include "libenx/exec/relay.h"
#include "libenx/glibc/early.h"
#include "libenx/glibc/next.h"
#include "libenx/objects/list.h"

const struct enx_wrapper enx_wrappers[ENX_WRAPPER_COUNT] = {
#define DIRECT(function, call, kinds) \
	{ #function, "", NULL, __NR_##call, true, false, kinds },
#define VALIDATE(function, call, kinds) \
	{ #function, "", NULL, __NR_##call, false, false, kinds },
#define VERSIONS(function, call, kinds, old, current)                \
	{ #function, #old, NULL, __NR_##call, false, false, kinds }, \
		{ #function, #current, NULL, __NR_##call, false, false, kinds },
#define SINCE(function, call, kinds, version) \
	{ #function, "", NULL, __NR_##call, false, true, kinds },
#define HOOK(function, hook) \
	{ #function, "", enx_hook_##hook, ENX_NO_CALL, false, false, "" },
#define GUARD(call, kinds)
#include "wrappers.def"
};

struct enx_target enx_targets[ENX_WRAPPER_COUNT] ENX_FIXED_LARGE;
uint32_t enx_wrapper_names[ENX_WRAPPER_COUNT] ENX_FIXED;

static int no_spawn(void)
{
	return ENOSYS;
}

static int no_call(void)
{
	errno = ENOSYS;
	return -1;
}

/* A weak reference can find the wrapper of a function that this glibc lacks. */
static uint64_t stand_in(const struct enx_wrapper *wrapper)
{
	if (wrapper->hook == enx_hook_seal)
		return (uint64_t)enx_hook_seal_result;
	return (uint64_t)(wrapper->number == __NR_clone3 ? no_spawn : no_call);
}

static uint64_t find_function(const struct enx_wrapper *wrapper)
{
	void *found = enx_next_definition(wrapper->name, wrapper->version);

	/* A private alias that this glibc lacks. Nobody calls it. */
	if (!found)
		dlerror();
	return (uint64_t)found;
}

void enx_targets_find(void)
{
	bool relays = enx_settings()->children;

	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		const struct enx_wrapper *wrapper = &enx_wrappers[i];
		struct enx_target *target = &enx_targets[i];
		uint64_t address;

		/* Asking dlsym in vain would allocate its message. */
		target->absent = i == ENX_WRAPPER_enx_seal_request ||
				 (wrapper->newer &&
				  !enx_early_after(enx_next_own_object(),
						   wrapper->name));
		address = target->absent ? stand_in(wrapper) :
					   find_function(wrapper);
		target->address = relays && !target->absent ?
					  enx_relay_insert(i, address) :
					  address;
		target->relayed = target->address != address;
		enx_wrapper_names[i] = enx_map_name(wrapper->name);
	}
}

/* Tells the walker which of our functions counts as which wrapper. */
static void name_relays(struct enx_space *space)
{
	struct enx_export *relay = space->relays;

	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		const struct enx_target *target = &enx_targets[i];
		const struct enx_object *self =
			target->relayed ?
				enx_space_find(space, target->address) :
				NULL;
		const struct enx_row *row =
			self && self->map.header ?
				enx_map_row(&self->map,
					    target->address - self->start) :
				NULL;

		if (row)
			*relay++ = (struct enx_export){ enx_wrapper_names[i],
							row->function };
	}
}

static void plan_walk(struct enx_target *target)
{
	const struct enx_faults *faults = enx_faults();

	/* A wrong argument that only reports has been looked for already. */
	target->ignored =
		faults->ignored |
		(faults->audited & ENX_FAULT_BIT(ENX_FAULT_WRONG_ARGUMENT));
	/* A stack with unlisted code fails, and takes the redirect path. */
	target->unlisted = enx_backend_can()->sees_loads ? ENX_UNLISTED_NONE :
							   ENX_UNLISTED_UNKNOWN;
	target->at_once = target->plan.by_value && !target->checks_arguments &&
			  !target->checks_program[false];
}

/* Its call is left to the redirect path, or to the gate of `user`. */
static bool is_idle(int index)
{
	const struct enx_target *target = &enx_targets[index];

	return enx_backend_can()->sees_guarded && !enx_wrappers[index].hook &&
	       !target->absent && !target->checks_arguments &&
	       !target->checks_start && !target->checks_program[false] &&
	       !target->checks_program[true];
}

void enx_targets_plan(const struct enx_calls *picked, uint64_t in_libc)
{
	const struct enx_object *libc =
		enx_space_find(enx_objects_space(), in_libc);
	bool programs = enx_check_args_sees_programs(false);
	bool programs_in_sandbox = enx_check_args_sees_programs(true);

	name_relays(enx_objects_space_of(ENX_LIVE));
	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		const struct enx_wrapper *wrapper = &enx_wrappers[i];
		struct enx_target *target = &enx_targets[i];

		target->authorises =
			wrapper->direct &&
			!enx_calls_hold(picked, wrapper->number) &&
			enx_check_nonce_plan(&target->plan, wrapper->number,
					     wrapper->kinds, target->address,
					     libc);
		target->checks_arguments = enx_check_args_come_first(
			wrapper->number, target->authorises);
		target->checks_start = !wrapper->direct &&
				       enx_backend_can()->sees_guarded &&
				       (wrapper->number == __NR_clone3 ||
					wrapper->number == __NR_execve);
		target->checks_program[false] = programs;
		target->checks_program[true] = programs_in_sandbox;
		if (target->authorises)
			plan_walk(target);
		else
			target->idle = is_idle(i);
	}
}
