/* SPDX-License-Identifier: MIT */
/* relaxations.def as numbers and words, for all three parts of enx. */
#ifndef ENX_RELAXATIONS_H
#define ENX_RELAXATIONS_H

#include <enx/abi.h>

enum enx_relaxation {
#define RELAXATION(name, ...) ENX_RELAX_##name,
#include "relaxations.def"
#undef RELAXATION
	ENX_RELAXATION_COUNT
};

/* A set of them is 32 bits. */
#define ENX_RELAXED(name) (1U << ENX_RELAX_##name)
_Static_assert(ENX_RELAXATION_COUNT < 32, "a set has room for each");

#define ENX_SCOPE_PROCESS 1U
#define ENX_SCOPE_NARROW 0U

/* The set of those that make a process `reduced`. */
static inline __u32 enx_relaxations_wide(void)
{
	__u32 wide = 0;

#define RELAXATION(name, word, scope, ...) \
	wide |= ENX_SCOPE_##scope << ENX_RELAX_##name;
#include "relaxations.def"
#undef RELAXATION
	return wide;
}

static inline const char *enx_relaxation_word(enum enx_relaxation which)
{
	static const char *const words[] = {
#define RELAXATION(name, word, ...) word,
#include "relaxations.def"
#undef RELAXATION
	};

	return words[which];
}

/* The ENX_CHECK_* under which ENX_REQUIRE=full reports it. */
static inline __u32 enx_relaxation_check(enum enx_relaxation which)
{
	static const __u8 checks[] = {
#define RELAXATION(name, word, scope, check, ...) ENX_CHECK_##check,
#include "relaxations.def"
#undef RELAXATION
	};

	return checks[which];
}

#endif
