/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of a violation. Whatever comes from a process is escaped. */
#ifndef KMOD_DESCRIBE_H
#define KMOD_DESCRIBE_H

#include "kmod/call/call.h"

struct enx_finding {
	enum enx_step step;
	u32 check, number;
	bool fatal;
	bool fails; /* the call gets an error, and the process lives */
	bool spared; /* it only reports, whatever its check does */
	u64 id; /* if the module has found it, and it can be exempted */
	const char *cure; /* or NULL, for the exemption */
	bool hint; /* ENX_JIT=1 would let it pass */
	char tail[ENX_REPORT_SIZE]; /* from "reason=" on */
};

/* Fills in `exe`, `unit` and `log_group`. */
int enx_describe_image(struct enx_image *image);
/* These fill in the tail, from the fields above it. */
void enx_describe_removal(struct enx_finding *finding, u64 ip);
void enx_describe_program(struct enx_finding *finding, const char *path);
void enx_describe_site(struct enx_finding *finding, const char *reason, u64 ip);
void enx_describe_order(struct enx_finding *finding, u32 state, u64 ip);
bool enx_describe_walk(struct enx_finding *finding, u64 text, u64 size);
/* Gives the line's length, with its newline. */
int enx_describe_line(char line[ENX_LINE_SIZE], const struct enx_call *call,
		      const struct enx_finding *finding, pid_t pid);

#endif
