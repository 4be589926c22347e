/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies a report to the process's standard error. A probe cannot write to a
 * file, so the thread is sent to a routine in the library (`echo`, in the ABI).
 * That may make a few known calls within a time limit. Then the process dies
 * or, in audit mode, the thread makes its call again.
 */
#ifndef KMOD_STDERR_COPY_H
#define KMOD_STDERR_COPY_H

#include "describe.h"

/*
 * 0 if enx_stderr_copy_begin() has to follow. -EAGAIN if the call should wait
 * its turn, or another error if there is to be no copy.
 */
int enx_stderr_copy_reserve(struct enx_call *call, bool fatal);
enum enx_outcome enx_stderr_copy_begin(struct enx_call *call,
				       const struct enx_finding *finding);
/* Takes every call of a thread that is making a copy. */
enum enx_outcome enx_stderr_copy_check(struct enx_call *call);
/* Holds the other threads of a process that is about to die. */
enum enx_outcome enx_stderr_copy_stall(struct enx_call *call);
void enx_stderr_copy_release(struct enx_thread *thread);

#endif
