/* SPDX-License-Identifier: MIT */
/* A seccomp filter of the program's own, and the library's note of one. */
#ifndef TESTS_FILTER_H
#define TESTS_FILTER_H

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <enx/status.h>

#include "../awkward/case.h"

#define FILTER_LOAD(field) \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))

/* A filter that fails the call `number` if it has that second argument. */
#define FILTER_REFUSING(number, second)                                   \
	(&(struct sock_fprog){                                            \
		6, (struct sock_filter[]){                                \
			   FILTER_LOAD(nr),                               \
			   BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 3),     \
			   FILTER_LOAD(args[1]),                          \
			   BPF_JUMP(BPF_JMP | BPF_JEQ, second, 0, 1),     \
			   BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | ENOMEM), \
			   BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW) } })

/* It fails kill(pid, 0), and nothing else. */
static inline void install_filter(void)
{
	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     FILTER_REFUSING(SYS_kill, 0)));
}

/* The library's writable words, or without it some of our own. */
static inline struct enx_hints *find_hints(void)
{
	const struct enx_status *status = dlsym(RTLD_DEFAULT, "enx_status");
	static struct enx_hints own;

	return status ? (struct enx_hints *)status->hints : &own;
}

#endif
