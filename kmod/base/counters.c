// SPDX-License-Identifier: GPL-2.0-only
#include "counters.h"

DEFINE_PER_CPU(struct enx_counters, enx_counters);

void enx_counters_sum(struct enx_counters *total)
{
	int cpu;

	*total = (struct enx_counters){};
	for_each_possible_cpu(cpu) {
		const struct enx_counters *own = &per_cpu(enx_counters, cpu);

#define X(name) total->name += READ_ONCE(own->name);
		ENX_COUNTERS(X)
#undef X
		for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
			total->relaxed[i] += READ_ONCE(own->relaxed[i]);
	}
}
