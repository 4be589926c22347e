// SPDX-License-Identifier: GPL-2.0-only
#include "tracepoints.h"

static void match(struct tracepoint *tracepoint, void *wanted)
{
	struct enx_probe *probe = wanted;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

int enx_tracepoints_attach(struct enx_probe *probes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct enx_probe *probe = &probes[i];
		int error = -ENOENT;

		for_each_kernel_tracepoint(match, probe);
		if (probe->tracepoint)
			error = tracepoint_probe_register_prio(
				probe->tracepoint, probe->function, NULL,
				INT_MIN);
		if (error) {
			pr_err("enx: cannot attach to the %s tracepoint: error %d\n",
			       probe->name, error);
			enx_tracepoints_detach(probes, i);
			return error;
		}
	}
	return 0;
}

void enx_tracepoints_detach(struct enx_probe *probes, size_t count)
{
	while (count--)
		tracepoint_probe_unregister(probes[count].tracepoint,
					    probes[count].function, NULL);
	tracepoint_synchronize_unregister();
}
