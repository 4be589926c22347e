// SPDX-License-Identifier: MIT
/*
 * Preloaded after libenx.so, this interrupts a program after every instruction
 * and makes a wrapped call from the handler. So each rule on the program's way
 * has to lead the walker to a root. At exit it prints the number of steps.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <x86intrin.h>

#define TRAP_FLAG 0x100

static atomic_ulong steps;

/* A trap that is blocked kills, so the handler changes the mask by itself. */
static void change_mask(greg_t *regs, uint64_t *mask)
{
	const uint64_t *wanted = (const uint64_t *)regs[REG_RSI];
	uint64_t old = *mask;

	if (wanted && regs[REG_RDI] == SIG_BLOCK)
		*mask |= *wanted;
	else if (wanted && regs[REG_RDI] == SIG_UNBLOCK)
		*mask &= ~*wanted;
	else if (wanted)
		*mask = *wanted;
	*mask &= ~(1ULL << (SIGTRAP - 1));
	if (regs[REG_RDX])
		*(uint64_t *)regs[REG_RDX] = old;
	regs[REG_RAX] = 0;
	regs[REG_RIP] += 2;
}

static void on_trap(int number, siginfo_t *info, void *argument)
{
	ucontext_t *context = argument;
	greg_t *regs = context->uc_mcontext.gregs;
	const uint8_t *next = (const uint8_t *)regs[REG_RIP];
	int saved = errno;

	(void)number;
	(void)info;
	open("", O_RDONLY);
	errno = saved;
	steps++;
	if (next[0] == 0x0f && next[1] == 0x05 &&
	    regs[REG_RAX] == SYS_rt_sigprocmask)
		change_mask(regs, (uint64_t *)&context->uc_sigmask);
}

static __attribute__((constructor)) void start(void)
{
	struct sigaction action = { .sa_sigaction = on_trap,
				    .sa_flags = SA_SIGINFO };

	sigaction(SIGTRAP, &action, NULL);
	__writeeflags(__readeflags() | TRAP_FLAG);
}

static __attribute__((destructor)) void stop(void)
{
	__writeeflags(__readeflags() & ~TRAP_FLAG);
	fprintf(stderr, "steps=%lu\n", steps);
}
