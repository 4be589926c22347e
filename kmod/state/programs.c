// SPDX-License-Identifier: GPL-2.0-only
#include "programs.h"

#include <enx/abi.h>

#include "kmod/base/alloc.h"
#include "kmod/base/user-memory.h"

int enx_programs_set(struct enx_programs **place, u64 address, u64 size,
		     bool only_report)
{
	struct enx_programs *programs;
	int error = 0;

	if (size > ENX_MAX_PROGRAMS)
		return -E2BIG;
	programs = enx_alloc(struct_size(programs, paths, size));
	if (!programs)
		return -ENOMEM;
	refcount_set(&programs->references, 1);
	programs->size = size;
	programs->only_report = only_report;
	if (!enx_user_read(programs->paths, address, size))
		error = -EFAULT;
	else if (size && programs->paths[size - 1])
		error = -EINVAL;
	else if (cmpxchg(place, NULL, programs))
		error = -EEXIST;
	if (error)
		kfree(programs);
	return error;
}

struct enx_programs *enx_programs_get(struct enx_programs *const *place)
{
	struct enx_programs *programs = READ_ONCE(*place);

	if (programs)
		refcount_inc(&programs->references);
	return programs;
}

void enx_programs_put(struct enx_programs *programs)
{
	if (programs && refcount_dec_and_test(&programs->references))
		kfree(programs);
}

bool enx_programs_have(const struct enx_programs *programs, const char *path)
{
	for (u32 at = 0; at < programs->size;
	     at += strlen(programs->paths + at) + 1)
		if (!strcmp(programs->paths + at, path))
			return true;
	return false;
}
