// SPDX-License-Identifier: MIT
#include <dlfcn.h>

#include <enx/guarded.h>

#include "early.h"
#include "reach.h"
#include "tables.h"

const struct enx_wrapper enx_wrappers[ENX_WRAPPER_COUNT] = {
#define DIRECT(function, call, kinds) \
	{ #function, "", NULL, __NR_##call, true, kinds },
#define VALIDATE(function, call, kinds) \
	{ #function, "", NULL, __NR_##call, false, kinds },
#define VERSIONS(function, call, kinds, old, current)         \
	{ #function, #old, NULL, __NR_##call, false, kinds }, \
		{ #function, "", NULL, __NR_##call, false, kinds },
#define HOOK(function, hook) \
	{ #function, "", enx_hook_##hook, ENX_NO_CALL, false, "" },
#define GUARD(call, kinds)
#include "../wrappers.def"
};

/* Both are wrapped, so neither can be asked for the other. */
static void find_lookups(void)
{
	struct dl_find_object self;

	if (enx_tables.libc.dlsym || _dl_find_object(&enx_tables, &self))
		return;
	enx_tables.libc.dlvsym = enx_early_after(self.dlfo_link_map, "dlvsym");
	enx_tables.libc.dlsym =
		enx_tables.libc.dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
}

void *enx_wrappers_next(const char *name, const char *version)
{
	if (enx_early())
		return enx_early_next(name);
	find_lookups();
	if (version && *version)
		return enx_tables.libc.dlvsym(RTLD_NEXT, name, version);
	return enx_tables.libc.dlsym(RTLD_NEXT, name);
}

static void note_kinds(int number, const char *kinds)
{
	struct enx_text text = enx_text_in(enx_tables.kinds[number],
					   sizeof(*enx_tables.kinds));

	enx_text_add(&text, "-");
	enx_text_add(&text, kinds);
}

void enx_wrappers_start(void)
{
#define ENX_CALL_KINDS(function, call, kinds)    \
	if (!__builtin_strcmp(#function, #call)) \
		note_kinds(__NR_##call, kinds);
#include <enx/call-kinds.h>
	enx_tables.libc.dlclose = enx_wrappers_next("dlclose", NULL);
	enx_tables.libc.makecontext = enx_wrappers_next("makecontext", NULL);
	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		const struct enx_wrapper *wrapper = &enx_wrappers[i];
		struct enx_target *target = &enx_tables.targets[i];

		target->address = (uint64_t)enx_wrappers_next(wrapper->name,
							      wrapper->version);
		enx_tables.names[i] = enx_map_name(wrapper->name);
		/* A private alias that this glibc lacks. Nobody calls it. */
		if (!target->address)
			dlerror();
	}
}

static void name_relays(void)
{
	struct enx_export *relay = enx_tables.space.relays;

	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		const struct enx_target *target = &enx_tables.targets[i];
		const struct enx_object *self =
			target->relayed ? enx_space_find(&enx_tables.space,
							 target->address) :
					  NULL;
		const struct enx_row *row =
			self && self->map.header ?
				enx_map_row(&self->map,
					    target->address - self->start) :
				NULL;

		if (row)
			*relay++ = (struct enx_export){ enx_tables.names[i],
							row->function };
	}
}

/* Tells the module which calls need a one-time number, and so the second way.
 */
static bool pick_calls(struct enx_calls *picked)
{
	const struct enx_narrowing *picks = &enx_tables.settings.picks;

	if (!(enx_tables.settings.checks & ENX_CHECK_MTD) ||
	    !enx_tables.status.enrolled || enx_tables.old_module)
		return true;
	for (uint32_t number = 0; number < ENX_FLOW_CALLS; number++)
		if (enx_calls_hold(&picks->added, number) ||
		    (enx_guarded_name(number) &&
		     !enx_calls_hold(&picks->removed, number)))
			enx_calls_add(picked, number);
	return !enx_request(ENX_OP_PICK, picked);
}

bool enx_wrappers_choose_ways(uint64_t in_libc)
{
	const struct enx_space *space = &enx_tables.space;
	const struct enx_object *libc = enx_space_find(space, in_libc);
	struct enx_calls picked = { 0 };

	if (!pick_calls(&picked))
		return false;
	enx_tables.libc.object = libc;
	enx_tables.space.program = enx_reach_program(&enx_tables);
	enx_tables.space.libc = libc && libc->map.header ? libc : NULL;
	name_relays();
	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		struct enx_target *target = &enx_tables.targets[i];

		/* Another preload's code must not run with a nonce in hand. */
		target->authorises =
			enx_needs_nonces() && enx_wrappers[i].direct &&
			!enx_calls_hold(&picked, enx_wrappers[i].number) &&
			enx_space_find(space, target->address) == libc;
	}
	return true;
}
