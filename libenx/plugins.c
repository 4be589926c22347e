// SPDX-License-Identifier: MIT
/*
 * Finds out that objects have come or gone. dlopen itself is only jumped to, as
 * it goes by its return address, and glibc's own loads never pass a wrapper.
 */
#include <dlfcn.h>

#include "loaded.h"
#include "objects.h"
#include "tables.h"

static void nothing(void)
{
}

static void (*sync_as_resolver(void))(void)
{
	enx_objects_sync();
	return nothing;
}

/* dlsym runs an IFUNC's resolver under the loader's lock. */
ENX_EXPORT void enx_sync(void) __attribute__((ifunc("sync_as_resolver")));

/* This clears dlerror, so it runs only beside a call that does so anyway. */
static void lock_and_sync(void)
{
	enx_loading = false;
	if (enx_tables.status.active)
		enx_tables.libc.dlsym(RTLD_DEFAULT, "enx_sync");
}

/*
 * Every object's _init calls this profiling hook, if it is defined, before any
 * constructor. For a late object the loader holds its lock meanwhile.
 */
ENX_EXPORT void __gmon_start__(void) /* NOLINT: the toolchain's name */
{
	const struct enx_object *caller = enx_space_find(
		&enx_tables.space, (uint64_t)__builtin_return_address(0));

	if (caller && !(caller->flags & ENX_OBJECT_LATE))
		return;
	enx_objects_sync();
	enx_loading = false;
}

int enx_hook_dlopen(const uint64_t *regs)
{
	if (regs[ENX_RSI] & RTLD_DEEPBIND)
		__atomic_store_n(&enx_hints.deep_binding, 1, __ATOMIC_RELAXED);
	enx_loading = true;
	return ENX_NO_CALL;
}

int enx_hook_dlmopen(const uint64_t *regs)
{
	(void)regs;
	enx_loading = true;
	return ENX_NO_CALL;
}

/* Also for objects that have no _init, or cannot see our hook from theirs. */
int enx_hook_dlsym(const uint64_t *regs)
{
	if (!enx_tables.status.active ||
	    (!enx_loading && !enx_tables.link.reach))
		return ENX_NO_CALL;
	enx_looking_up = enx_map_name((const char *)regs[ENX_RSI]);
	lock_and_sync();
	enx_looking_up = 0;
	return ENX_NO_CALL;
}

ENX_EXPORT int dlclose(void *handle)
{
	__typeof__(dlclose) *next = enx_tables.libc.dlclose;
	int failed;

	if (!next)
		next = enx_wrappers_next("dlclose", NULL);
	failed = next(handle);
	if (!failed)
		lock_and_sync();
	return failed;
}
