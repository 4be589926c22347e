// SPDX-License-Identifier: MIT
/* A genuine call that is given another number at its last instruction. */
#include <fcntl.h>
#include <signal.h>

#include "violate.h"

#define TRAP_FLAG 0x100

static void step(int number, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	(void)info;
	regs[REG_EFL] |= TRAP_FLAG;
	if (number != SIGTRAP || regs[REG_RAX] != SYS_fsync ||
	    memcmp((void *)regs[REG_RIP], "\x0f\x05", 2) != 0)
		return;
	regs[REG_RAX] = SYS_creat;
	regs[REG_RDI] = (greg_t)marker;
	regs[REG_RSI] = 0600;
	regs[REG_EFL] &= ~TRAP_FLAG;
}

/* From glibc 2.41 on, fsync and creat use the same instruction. */
CASE(number_swapped)
{
	struct sigaction action = { .sa_sigaction = step,
				    .sa_flags = SA_SIGINFO };
	volatile int fd = -1;

	/* It is bound before the stepping, and creat is in the table. */
	CHECK(fsync(fd) && creat("", 0) < 0);
	CHECK(!sigaction(SIGTRAP, &action, NULL) &&
	      !sigaction(SIGUSR1, &action, NULL) && !raise(SIGUSR1));
	CHECK(fsync(fd) >= 0);
}
