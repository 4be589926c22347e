// SPDX-License-Identifier: MIT
/*
 * Finds out that objects have come or gone. dlopen is not wrapped, as it
 * goes by its return address, and glibc's own loads never pass a wrapper.
 */
#include <dlfcn.h>

#include "loaded.h"
#include "objects.h"
#include "reach.h"
#include "tables.h"

static void nothing(void)
{
}

static void (*sync_as_resolver(void))(void)
{
	if (enx_tables.status.active)
		enx_objects_sync(false);
	else
		enx_loaded_find_lock();
	return nothing;
}

/* dlsym runs an IFUNC's resolver under the loader's lock. */
ENX_EXPORT void enx_sync(void) __attribute__((ifunc("sync_as_resolver")));

/* This clears dlerror, so it runs only beside a call that does so anyway. */
static void lock_and_sync(void)
{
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
	enx_objects_sync(true);
}

/*
 * Also for objects that have no _init, or cannot see our hook from theirs. If
 * the tables cannot take the name, a call to it would be a violation. So the
 * look-up fails, as it would if the loader had no memory.
 */
int enx_hook_dlsym(uint64_t *regs)
{
	if (!enx_tables.status.active)
		return ENX_NO_CALL;
	enx_lookup =
		(struct enx_lookup){ enx_map_name((const char *)regs[ENX_RSI]),
				     false };
	lock_and_sync();
	if (enx_lookup.failed && enx_reach_lacks(enx_lookup.name) &&
	    enx_tables.status.checks & ~enx_tables.status.audit)
		regs[ENX_RSI] = (uint64_t) "(enx has no memory for its tables)";
	enx_lookup.name = 0;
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
