/* SPDX-License-Identifier: MIT */
/* The guarded system calls, for the library and the module alike. */
#ifndef ENX_GUARDED_H
#define ENX_GUARDED_H

#include <linux/prctl.h>
#include <linux/seccomp.h>

#include <enx/syscall-numbers.h>

#define DIRECT(function, call, kinds) ENX_GUARDED(call)
#define VALIDATE(function, call, kinds) ENX_GUARDED(call)
#define VERSIONS(function, call, kinds, old, current) ENX_GUARDED(call)
#define HOOK(function, hook)
#define GUARD(call, kinds) ENX_GUARDED(call)

/* The name of a guarded call, or NULL for any other. */
static inline const char *enx_guarded_name(unsigned int number)
{
#define ENX_GUARDED(call)          \
	if (number == __NR_##call) \
		return #call;
#include "wrappers.def"
#undef ENX_GUARDED
	return (const char *)0;
}

/* Programs test for seccomp with calls that are bound to fail. */
static inline int enx_installs_filter(int number, unsigned int a,
				      unsigned int b, unsigned long c)
{
	if (number == __NR_seccomp)
		return (a == SECCOMP_SET_MODE_STRICT && !b) ||
		       (a == SECCOMP_SET_MODE_FILTER && c);
	return number == __NR_prctl && a == PR_SET_SECCOMP &&
	       (b == SECCOMP_MODE_STRICT || (b == SECCOMP_MODE_FILTER && c));
}

#undef DIRECT
#undef VALIDATE
#undef VERSIONS
#undef HOOK
#undef GUARD

#endif
