/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaches probes to tracepoints that the kernel does not export. */
#ifndef KMOD_TRACEPOINTS_H
#define KMOD_TRACEPOINTS_H

#include <linux/tracepoint.h>

struct enx_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/* All, in order, or none. Other probes see a call before ours change it. */
int enx_tracepoints_attach(struct enx_probe *probes, size_t count);
/* Returns once none of them is running. */
void enx_tracepoints_detach(struct enx_probe *probes, size_t count);

#endif
