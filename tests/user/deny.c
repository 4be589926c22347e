// SPDX-License-Identifier: MIT
/*
 * Usage: [FOR_COMMAND=NAME=VALUE] deny WHAT COMMAND...
 * Runs the command in a sandbox that refuses each thing that WHAT names:
 * dispatch, filters, writable-code (as systemd does) or memory-file.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../awkward/case.h"

/* Fails the call if that argument has all of `mask` as in `value`. */
static void refuse(int number, int argument, unsigned int mask,
		   unsigned int value)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args) + 8UL * argument),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	CHECK(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
		       &(struct sock_fprog){ COUNT(code), code }));
}

int main(int argc, char **argv)
{
	CHECK(argc > 2);
	if (strstr(argv[1], "dispatch"))
		refuse(SYS_prctl, 0, ~0U, PR_SET_SYSCALL_USER_DISPATCH);
	if (strstr(argv[1], "filters"))
		refuse(SYS_prctl, 0, ~0U, PR_SET_SECCOMP);
	if (strstr(argv[1], "writable-code")) {
		refuse(SYS_mprotect, 2, PROT_EXEC, PROT_EXEC);
		refuse(SYS_mmap, 2, PROT_EXEC | PROT_WRITE,
		       PROT_EXEC | PROT_WRITE);
	}
	if (strstr(argv[1], "memory-file"))
		refuse(SYS_pwrite64, 0, 0, 0);
	CHECK(!putenv(getenv("FOR_COMMAND") ?: "FOR_COMMAND="));
	CHECK(!execvp(argv[2], argv + 2));
	return 0;
}
