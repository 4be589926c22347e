// SPDX-License-Identifier: MIT
/*
 * Usage: probed CASE
 * Has functions for a tracer to probe. A case that gets to its end creates the
 * file "marker".
 */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "../awkward/probe.h"

#define PROBED __attribute__((noinline, used))
#define RETURN_SLOT ((void *volatile *)__builtin_dwarf_cfa() - 1)

static jmp_buf escape;

PROBED void leaf(void)
{
	/* Linux 6.18 turns a probe on this five-byte nop into a system call. */
	__asm__ volatile(".globl nop5\nnop5: .byte 0x0f, 0x1f, 0x44, 0, 0");
}

PROBED void caller(void (*body)(void))
{
	body();
}

static void mark(void)
{
	CHECK(creat("marker", 0600) >= 0);
}

static void handle(int number)
{
	(void)number;
	caller(probe);
}

static void interrupt(void)
{
	CHECK(!raise(SIGUSR1));
}

static void leave(void)
{
	longjmp(escape, 1);
}

static void split(void)
{
	pid_t child = fork();
	int status;

	probe();
	if (!child)
		_exit(0);
	CHECK(waitpid(child, &status, 0) == child && !status);
}

CASE(innocent)
{
	signal(SIGUSR1, handle);
	for (volatile int i = 0; i < 20; i++) {
		leaf();
		caller(probe);
		caller(interrupt);
		if (!setjmp(escape))
			caller(leave);
		probe();
	}
	caller(split);
	caller(mark);
}

CASE(plain)
{
	caller(probe);
	caller(mark);
}

static NOINLINE void mark_below(void *address)
{
	*RETURN_SLOT = address;
	mark();
	_exit(0);
}

CASE(bad_frame_below_probe)
{
	caller(leaf);
	mark_below((char *)leaf + 1);
}

CASE(bad_frame_above_probe)
{
	*RETURN_SLOT = (char *)leaf + 1;
	caller(mark);
	_exit(0);
}

static void *trampoline;

/* Under a return probe, its own return address is the kernel's trampoline. */
PROBED void spy(void)
{
	trampoline = *RETURN_SLOT;
}

CASE(forged_trampoline)
{
	spy();
	CHECK((uintptr_t)trampoline % PAGE == 0);
	mark_below(trampoline);
}

static void stay(void)
{
	probe();
	CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
	pause();
}

CASE(stay)
{
	caller(stay);
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	find_case(argv[1])->run();
	return 0;
}
