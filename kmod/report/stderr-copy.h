/* SPDX-License-Identifier: GPL-2.0-only */
/* A probe cannot write to a file, so the thread copies its own report there. */
#ifndef KMOD_STDERR_COPY_H
#define KMOD_STDERR_COPY_H

#include "describe.h"

/*
 * 0 if enx_stderr_copy_begin() has to follow. -EAGAIN if the call should wait its
 * turn, or another error if there is to be no echo.
 */
int enx_stderr_copy_reserve(struct enx_call *call, bool fatal);
enum enx_outcome enx_stderr_copy_begin(struct enx_call *call,
				const struct enx_finding *finding);
/* Takes every call of a thread that is echoing. */
enum enx_outcome enx_stderr_copy_check(struct enx_call *call);
/* Holds the other threads of a process that is about to die. */
enum enx_outcome enx_stderr_copy_stall(struct enx_call *call);
void enx_stderr_copy_release(struct enx_thread *thread);

#endif
