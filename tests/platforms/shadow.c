// SPDX-License-Identifier: MIT
/*
 * Usage: [FOR_COMMAND=NAME=VALUE] shadow COMMAND...
 * Stands in for a processor with shadow stacks. It single-steps the command,
 * and each child that shares its memory until that runs exec, and checks that
 * every return goes back to its call. Prints how many tasks and returns it saw.
 */
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../awkward/case.h"

#define MAX_DEPTH 1024

struct shadow {
	uint64_t addresses[MAX_DEPTH];
	int depth;
};

static long tasks, returns;

static uint64_t peek(pid_t pid, uint64_t address)
{
	return ptrace(PTRACE_PEEKDATA, pid, address, 0);
}

/* `code` has the instruction's first bytes. Prefixes are passed over. */
static bool is_call(uint64_t code)
{
	while ((code & 0xf0) == 0x40 || (code & 0xff) == 0x67 ||
	       (code & 0xff) == 0x66 || (code & 0xff) == 0x3e)
		code >>= 8;
	return (code & 0xff) == 0xe8 || (code & 0x38ff) == 0x10ff;
}

static bool is_return(uint64_t code)
{
	return (code & 0xff) == 0xc3 || (code & 0xffff) == 0xc3f3;
}

static void follow(pid_t pid, struct shadow shadow);

/* Gives the event that stopped the task, or -1 if it has ended. */
static int step(pid_t pid, const struct shadow *shadow)
{
	int status = 0;

	do {
		unsigned long child;

		if (status >> 16 == PTRACE_EVENT_VFORK) {
			CHECK(!ptrace(PTRACE_GETEVENTMSG, pid, 0, &child));
			CHECK(waitpid((pid_t)child, NULL, __WALL) > 0);
			follow((pid_t)child, *shadow);
		}
		CHECK(!ptrace(PTRACE_SINGLESTEP, pid, 0, 0) &&
		      waitpid(pid, &status, __WALL) == pid);
	} while (WIFSTOPPED(status) && (WSTOPSIG(status) != SIGTRAP ||
					status >> 16 == PTRACE_EVENT_VFORK));
	if (WIFSTOPPED(status))
		return status >> 16;
	CHECK(!status);
	return -1;
}

/* The child of a vfork goes on with its parent's shadow stack. */
static void follow(pid_t pid, struct shadow shadow)
{
	struct user_regs_struct regs;
	int event;

	tasks++;
	CHECK(!ptrace(PTRACE_GETREGS, pid, 0, &regs));
	for (uint64_t code = peek(pid, regs.rip); !(event = step(pid, &shadow));
	     code = peek(pid, regs.rip)) {
		uint64_t sp = regs.rsp;

		CHECK(!ptrace(PTRACE_GETREGS, pid, 0, &regs));
		if (is_call(code) && regs.rsp == sp - 8) {
			CHECK(shadow.depth < MAX_DEPTH);
			shadow.addresses[shadow.depth++] = peek(pid, regs.rsp);
		} else if (is_return(code) && regs.rsp == sp + 8) {
			returns++;
			if (!shadow.depth ||
			    shadow.addresses[--shadow.depth] != regs.rip)
				errx(1, "a return to %#llx has no call",
				     regs.rip);
		}
	}
	if (event == PTRACE_EVENT_EXEC)
		CHECK(!ptrace(PTRACE_DETACH, pid, 0, 0));
}

int main(int argc, char **argv)
{
	pid_t pid = fork();

	if (!pid) {
		CHECK(argc > 1 && !ptrace(PTRACE_TRACEME, 0, 0, 0));
		CHECK(!putenv(getenv("FOR_COMMAND") ?: "FOR_COMMAND="));
		CHECK(!execv(argv[1], argv + 1));
	}
	CHECK(waitpid(pid, NULL, 0) == pid);
	CHECK(!ptrace(PTRACE_SETOPTIONS, pid, 0,
		      PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
			      PTRACE_O_EXITKILL));
	follow(pid, (struct shadow){ 0 });
	printf("%ld %ld\n", tasks, returns);
	return 0;
}
