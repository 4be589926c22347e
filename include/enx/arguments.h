/* SPDX-License-Identifier: MIT */
/* Which arguments are checked, and how a nonce is bound to them. */
#ifndef ENX_ARGUMENTS_H
#define ENX_ARGUMENTS_H

#include <linux/types.h>

#include <enx/guarded.h>

#define ENX_MAX_ARGUMENTS 6
/* O_CREAT and __O_TMPFILE */
#define ENX_CREATING_FLAGS 020000100

#define VALIDATE(function, call, kinds) DIRECT(function, call, kinds)
#define VERSIONS(function, call, kinds, old, current)
#define HOOK(function, hook)
#define GUARD(call)

/* The `kinds` of a system call, as wrappers.def explains them. */
static inline const char *enx_call_kinds(unsigned int number)
{
#define DIRECT(function, call, kinds)                                     \
	if (number == __NR_##call && !__builtin_strcmp(#function, #call)) \
		return kinds;
#include "../../wrappers.def"
#undef DIRECT
	return "";
}

#undef VALIDATE
#undef VERSIONS
#undef HOOK
#undef GUARD

/* The same for a function's arguments as for those of the call that it makes.
 */
static inline __u32 enx_arguments_digest(const char *kinds, const __u64 *values)
{
	__u64 digest = 0;

	for (int i = 0; kinds[i]; i++) {
		if (kinds[i] == '-' || (i && kinds[i] == 'm' &&
					!(values[i - 1] & ENX_CREATING_FLAGS)))
			continue;
		digest ^= kinds[i] == 'p' ? values[i] : (__u32)values[i];
		digest *= 0x9e3779b97f4a7c15ULL;
		digest ^= digest >> 32;
	}
	return digest;
}

#endif
