/* SPDX-License-Identifier: GPL-2.0-only */
/* The programs that a process's profile allows it to execute. */
#ifndef KMOD_PROGRAMS_H
#define KMOD_PROGRAMS_H

#include <linux/refcount.h>
#include <linux/types.h>

/* Never changes once a process has it. Forks share it. */
struct enx_programs {
	refcount_t references;
	u32 size;
	bool only_report;
	char paths[]; /* `size` bytes; each path ends in a NUL */
};

/* ENX_OP_PROGRAMS. `place` is where the process keeps its list. */
int enx_programs_set(struct enx_programs **place, u64 address, u64 size,
		     bool only_report);
/* A new reference to the process's list, or NULL if it has none. */
struct enx_programs *enx_programs_get(struct enx_programs *const *place);
void enx_programs_put(struct enx_programs *programs);
bool enx_programs_have(const struct enx_programs *programs, const char *path);

#endif
