/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs that a process's profile lets it become. */
#ifndef KMOD_ARGS_H
#define KMOD_ARGS_H

#include "kmod/state/state.h"

int enx_programs_set(struct enx_process *process, u64 address, u64 size,
		     bool only_report);
/* A new reference, or NULL. */
struct enx_programs *enx_programs_get(const struct enx_process *process);
void enx_programs_put(struct enx_programs *programs);

/* The thread has become `path`, and has yet to run any of it. */
void enx_programs_check(struct enx_thread *thread, const char *path);

#endif
