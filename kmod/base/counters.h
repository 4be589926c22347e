/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures under /proc/enx. */
#ifndef KMOD_COUNTERS_H
#define KMOD_COUNTERS_H

#include <linux/percpu.h>

#include <enx/relaxations.h>

/* A tally is a counter that is kept for each thread too. */
#define ENX_TALLIES(X)   \
	X(by_wrapper)    \
	X(sent_back)     \
	X(nonce_refused) \
	X(unrooted)      \
	X(violations)

#define ENX_COUNTERS(X) \
	X(enrolled)     \
	X(threads)      \
	ENX_TALLIES(X)  \
	X(mapless)      \
	X(unlogged)     \
	X(unresolved)   \
	X(lifted)       \
	X(checked_in_full)

enum {
#define X(name) ENX_TALLY_##name,
	ENX_TALLIES(X)
#undef X
	ENX_TALLY_COUNT
};

struct enx_counters {
#define X(name) long name;
	ENX_COUNTERS(X)
#undef X
	long relaxed[ENX_RELAXATION_COUNT];
};

DECLARE_PER_CPU(struct enx_counters, enx_counters);

/* Adds up the counters of all CPUs. */
void enx_counters_sum(struct enx_counters *total);

#define enx_count(name, change) this_cpu_add(enx_counters.name, change)
/* Counts one event of ENX_TALLIES, for the thread and for the machine. */
#define enx_tally(thread, name)                                     \
	do {                                                        \
		long *tally = &(thread)->tallies[ENX_TALLY_##name]; \
                                                                    \
		WRITE_ONCE(*tally, *tally + 1);                     \
		enx_count(name, 1);                                 \
	} while (0)

#endif
