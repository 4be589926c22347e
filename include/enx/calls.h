/* SPDX-License-Identifier: MIT */
/* Sets of system calls. */
#ifndef ENX_CALLS_H
#define ENX_CALLS_H

#include <stdbool.h>

#include <enx/map.h>

struct enx_calls {
	uint64_t bits[ENX_MAP_CALLS / 64];
};

static inline void enx_calls_add(struct enx_calls *calls, uint32_t number)
{
	if (number < ENX_MAP_CALLS)
		calls->bits[number / 64] |= 1ULL << number % 64;
}

static inline void enx_calls_join(struct enx_calls *calls,
				  const struct enx_calls *more)
{
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++)
		calls->bits[i] |= more->bits[i];
}

static inline bool enx_calls_hold(const struct enx_calls *calls,
				  uint32_t number)
{
	return calls->bits[number / 64] >> number % 64 & 1;
}

/* What the operator has changed about a program's table. */
struct enx_narrowing {
	struct enx_calls added, removed;
	uint32_t error; /* for a removed call, or 0 to kill */
};

static inline bool enx_calls_are_none(const struct enx_calls *calls)
{
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++)
		if (calls->bits[i])
			return false;
	return true;
}

/* 0 if nothing is changed. A running process shows it, so it stays as it is. */
static inline uint32_t
enx_narrowing_digest(const struct enx_narrowing *narrowing)
{
	uint64_t digest = narrowing->error;

	for (int i = 0; i < ENX_MAP_CALLS / 64; i++) {
		digest = (digest ^ digest >> 32 ^ narrowing->added.bits[i]) *
			 0x9e3779b97f4a7c15ULL;
		digest = (digest ^ digest >> 32 ^ narrowing->removed.bits[i]) *
			 0x9e3779b97f4a7c15ULL;
	}
	return digest >> 32;
}

#endif
