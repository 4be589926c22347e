// SPDX-License-Identifier: MIT
/*
 * Makes harmless system calls, each with a number that reaches its instruction
 * in another way. Nothing else in the program can make any of them.
 */
#include <seccomp.h>
#include <sys/swap.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../awkward/case.h"

long forward(long number);
void unreachable(void);

static volatile int choice;
static long (*volatile pointer)(long);
static volatile long variable = SYS_getcpu;

static NOINLINE long trap(long number)
{
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(0L), "S"(0L), "d"(0L)
			 : "rcx", "r11", "memory");
	return number;
}

static NOINLINE long hand_down(int unused, long number)
{
	choice = unused;
	CHECK(fflush(stdout) == 0);
	return syscall(number, 0, 0, 0);
}

static NOINLINE long by_pointer(long number)
{
	return syscall(number, 0, 0, 0);
}

static NOINLINE void choose(int which)
{
	long number;

	trap(which ? SYS_getuid : SYS_getgid);
	syscall(which == 1 ? SYS_getegid : SYS_geteuid);
	switch (which) {
	case 0:
		number = SYS_times;
		break;
	case 1:
		puts("one");
		number = SYS_getpriority;
		break;
	default:
		number = SYS_getgroups;
		puts("more");
	}
	trap(number);
}

static int never(void)
{
	return swapoff("");
}

void unreachable(void)
{
	pointer = (long (*)(long))(void *)never;
	sync();
}

int main(void)
{
	trap(SYS_getpgrp);
	hand_down(choice, SYS_getsid);
	hand_down(choice, SYS_getpgid);
	for (choice = 0; choice < 3; choice++)
		choose(choice);
	pointer = by_pointer;
	pointer(SYS_getresuid);
	forward(SYS_getresgid);
	syscall(variable, 0, 0, 0);
	/* It finds the number of seccomp by that name. */
	CHECK(seccomp_api_get());
	return 0;
}
