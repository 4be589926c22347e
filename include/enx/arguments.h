/* SPDX-License-Identifier: MIT */
/* Which arguments are checked, and how a nonce is bound to them. */
#ifndef ENX_ARGUMENTS_H
#define ENX_ARGUMENTS_H

#include <linux/types.h>

#include <enx/guarded.h>

#define ENX_MAX_ARGUMENTS 5 /* that can be checked */
/* O_CREAT and __O_TMPFILE */
#define ENX_CREATING_FLAGS 020000100

/* The `kinds` of a system call, as wrappers.def explains them. */
static inline const char *enx_call_kinds(unsigned int number)
{
#define ENX_CALL_KINDS(function, call, kinds)                             \
	if (number == __NR_##call && !__builtin_strcmp(#function, #call)) \
		return kinds;
#include <enx/call-kinds.h>
	return "";
}

#define ENX_BOUND_VALUES 4

/* Where a call's checked arguments are, in an array of registers. */
struct enx_binding {
	__u8 places[ENX_BOUND_VALUES];
	__u8 has_mode; /* as the third, which the second may make idle */
	__u64 masks[ENX_BOUND_VALUES]; /* 0 where there is no argument */
};

/* `places` has the index of each argument's register in that array. */
static inline struct enx_binding
enx_arguments_bind(const char *kinds, const __u8 places[ENX_MAX_ARGUMENTS])
{
	struct enx_binding binding = { { 0 }, 0, { 0 } };

	for (int i = 0, next = 0; kinds[i] && next < ENX_BOUND_VALUES; i++) {
		if (kinds[i] == '-')
			continue;
		binding.has_mode |= kinds[i] == 'm';
		binding.places[next] = places[i];
		binding.masks[next++] = kinds[i] == 'p' ? ~0ULL : 0xffffffffU;
	}
	return binding;
}

/*
 * The values that a nonce is bound to: the same for a function's arguments as
 * for those of the call that it makes. The last is never a path, so it has 32
 * bits.
 */
static inline __attribute__((__always_inline__)) void
enx_arguments_pick(const struct enx_binding *binding, const __u64 *regs,
		   __u64 values[ENX_BOUND_VALUES])
{
	values[0] = regs[binding->places[0]] & binding->masks[0];
	values[1] = regs[binding->places[1]] & binding->masks[1];
	values[2] = regs[binding->places[2]] & binding->masks[2];
	values[3] = regs[binding->places[3]] & binding->masks[3];
	if (binding->has_mode && !(values[1] & ENX_CREATING_FLAGS))
		values[2] = 0;
}

/*
 * The rest is for a library or a module that lacks ENX_OP_EXTEND, and binds a
 * nonce to a mere digest of the values.
 */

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
