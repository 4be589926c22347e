/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaches probes to tracepoints that the kernel does not export. */
#ifndef KMOD_TRACEPOINTS_H
#define KMOD_TRACEPOINTS_H

#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/syscalls.h>
#include <trace/events/task.h>

struct enx_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/*
 * An initialiser for a struct enx_probe. The build fails unless `probe` has the
 * type that this kernel declares for `event`; the call is never evaluated.
 */
#define ENX_PROBE(event, probe)                                          \
	{                                                                \
		.name = #event,                                          \
		.function = __builtin_choose_expr(                       \
			sizeof(typeof(check_trace_callback_type_##event( \
				probe)) *),                              \
			probe, NULL)                                     \
	}

/*
 * Attaches all the probes, in order, or none. They get the lowest priority, so
 * that other tracers see a system call before ours change it.
 */
int enx_tracepoints_attach(struct enx_probe *probes, size_t count);
/* Returns once none of them is running. */
void enx_tracepoints_detach(struct enx_probe *probes, size_t count);

#endif
