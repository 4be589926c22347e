// SPDX-License-Identifier: MIT
/*
 * The listener's frame needs one of ours above it, or the walk would see
 * another object call a function that we do not export. So nothing here may end
 * in a tail call; rules.mk sees to that.
 */
#include "load-events.h"

#include <dlfcn.h>

#include "libenx/base/read-only.h"
#include "loader-state.h"
#include "next.h"

static enx_load_listener *on_event ENX_FIXED;
static void (*on_close)(void) ENX_FIXED;
static __typeof__(dlclose) *next_dlclose ENX_FIXED;

static void nothing(void)
{
}

static void (*resolve_sync(void))(void)
{
	if (enx_is_started())
		on_event(0);
	else
		enx_loader_state_find();
	return nothing;
}

/*
 * No public call takes the loader's lock. But dlsym holds it while it runs an
 * IFUNC's resolver, so looking this name up runs our code under the lock.
 */
ENX_EXPORT void enx_sync(void) __attribute__((ifunc("resolve_sync")));

void enx_load_events_poll(void)
{
	enx_next_dlsym(RTLD_DEFAULT, "enx_sync");
}

void enx_load_events_start(enx_load_listener *listener, void (*closed)(void))
{
	on_close = closed;
	on_event = listener;
	next_dlclose = enx_next_definition("dlclose", NULL);
	enx_load_events_poll();
}

/*
 * Every object's _init calls this profiling hook, if it is defined, before any
 * constructor. For a late object the loader holds its lock meanwhile.
 */
ENX_EXPORT void __gmon_start__(void) /* NOLINT: the toolchain's name */
{
	if (enx_is_started())
		on_event((uint64_t)__builtin_return_address(0));
}

ENX_EXPORT int dlclose(void *handle)
{
	__typeof__(dlclose) *next =
		next_dlclose ?:
			(__typeof__(next))enx_next_definition("dlclose", NULL);
	int failed = next(handle);

	if (!failed && enx_is_started())
		on_close();
	return failed;
}
