// SPDX-License-Identifier: MIT
/* A program that uses Syscall User Dispatch, as an emulator does. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "awkward.h"

#define ANSWER 4711

static volatile char selector;
static volatile int number;
static void *volatile site;

static void emulate(int signal, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	selector = SYSCALL_DISPATCH_FILTER_ALLOW;
	CHECK(signal == SIGSYS && regs[REG_RAX] == info->si_syscall &&
	      regs[REG_RIP] == (greg_t)info->si_call_addr);
	number = info->si_syscall;
	site = info->si_call_addr;
	regs[REG_RAX] = ANSWER;
}

CASE(own_dispatch)
{
	static const char code[] = "\xb8\x53\0\0\0\x0f\x05\xc3"; /* mkdir */
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(!sigaction(SIGSYS,
			 &(struct sigaction){ .sa_sigaction = emulate,
					      .sa_flags = SA_SIGINFO },
			 NULL));
	CHECK(prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0,
		    &selector) &&
	      errno == EINVAL);
	CHECK(!prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0,
		     &selector));
	probe();

	selector = SYSCALL_DISPATCH_FILTER_BLOCK;
	CHECK(getppid() == ANSWER && number == SYS_getppid);
	memcpy(page, code, sizeof(code));
	selector = SYSCALL_DISPATCH_FILTER_BLOCK;
	CHECK(((long (*)(void))page)() == ANSWER && number == SYS_mkdir &&
	      site == page + 7);

	CHECK(!prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0,
		     0));
	number = 0;
	selector = SYSCALL_DISPATCH_FILTER_BLOCK;
	CHECK(getppid() >= 0 && !number);
}
