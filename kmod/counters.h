/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures in /proc/enx/counters. */
#ifndef KMOD_COUNTERS_H
#define KMOD_COUNTERS_H

#include <linux/percpu.h>

#define ENX_COUNTERS(X)  \
	X(enrolled)      \
	X(threads)       \
	X(by_wrapper)    \
	X(sent_back)     \
	X(nonce_refused) \
	X(unrooted)      \
	X(mapless)       \
	X(violations)

struct enx_counters {
#define X(name) long name;
	ENX_COUNTERS(X)
#undef X
};

DECLARE_PER_CPU(struct enx_counters, enx_counters);

#define enx_count(name, change) this_cpu_add(enx_counters.name, change)

#endif
