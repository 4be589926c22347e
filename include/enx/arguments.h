/* SPDX-License-Identifier: MIT */
/* Which arguments are checked, and how a nonce is bound to them. */
#ifndef ENX_ARGUMENTS_H
#define ENX_ARGUMENTS_H

#include <linux/types.h>

#include <enx/guarded.h>

#define ENX_MAX_ARGUMENTS 5 /* that can be checked */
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

/* What each argument is multiplied by in a digest: 0 if it is not checked. */
struct enx_weights {
	__u64 of[ENX_MAX_ARGUMENTS];
	__u64 mode; /* the argument that is one, or 0 */
};

/* A weight goes by the count of checked arguments before it, and not by
 * position. */
static inline struct enx_weights enx_arguments_weigh(const char *kinds)
{
	struct enx_weights weights = { { 0 }, 0 };
	__u64 weight = 1;

	for (int i = 0; kinds[i]; i++) {
		if (kinds[i] == '-')
			continue;
		weight *= 0x9e3779b97f4a7c15ULL;
		/* The upper half of a number is lost. */
		weights.of[i] = kinds[i] == 'p' ? weight : weight << 32;
		if (kinds[i] == 'm')
			weights.mode = i;
	}
	return weights;
}

/* The same for a function's arguments as for those of the call that it makes.
 */
static inline __u32 enx_arguments_digest(const struct enx_weights *weights,
					 __u64 a, __u64 b, __u64 c, __u64 d,
					 __u64 e)
{
	const __u64 *of = weights->of;

	if (weights->mode == 2 && !(b & ENX_CREATING_FLAGS))
		c = 0;
	if (weights->mode == 3 && !(c & ENX_CREATING_FLAGS))
		d = 0;
	return (a * of[0] + b * of[1] + c * of[2] + d * of[3] + e * of[4]) >>
	       32;
}

#endif
