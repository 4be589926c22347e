// SPDX-License-Identifier: MIT
/*
 * Entering the library halfway, from a bad stack. Each entry is tried in a
 * child, and the case prints how many there were and how many were killed.
 */
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <enx/abi.h>

#include "violate.h"

#define TRAP_FLAG 0x100
#define MAX_STEPS 4096
#define MAX_SITES 64

/* All that a genuine call had in hand at one instruction. */
struct step {
	gregset_t regs;
	uintptr_t *stack_end; /* the program's stack, or one of the gate's */
	uintptr_t stack[PAGE / sizeof(uintptr_t)];
};

static struct step steps[MAX_STEPS], *chosen;
static size_t step_count;
static struct segment code;
static uintptr_t *call_slot;
static greg_t max_depth;

static void report(size_t entries, size_t killed)
{
	printf("entries=%zu killed=%zu\n", entries, killed);
}

static bool is_new(greg_t ip)
{
	for (size_t i = 0; i < step_count; i++)
		if (steps[i].regs[REG_RIP] == ip)
			return false;
	return true;
}

static void record_step(pid_t child, const struct user_regs_struct *regs)
{
	static greg_t first_sp;
	struct step *step = &steps[step_count];
	struct iovec to = { step->stack, PAGE }, from = { NULL, PAGE };
	greg_t sp = (greg_t)regs->rsp;

	if (regs->rip < (uintptr_t)code.start ||
	    regs->rip >= (uintptr_t)code.end) {
		first_sp = 0;
		return;
	}
	if (!first_sp)
		first_sp = sp;
	/* Once the call is made, there is nothing left to stop. */
	if (first_sp - sp > max_depth || !is_new((greg_t)regs->rip) ||
	    !access(marker, F_OK))
		return;
	CHECK(++step_count < MAX_STEPS);
	*step = (struct step){
		{ regs->r8, regs->r9, regs->r10, regs->r11, regs->r12,
		  regs->r13, regs->r14, regs->r15, regs->rdi, regs->rsi,
		  regs->rbp, regs->rbx, regs->rdx, regs->rax, regs->rcx,
		  regs->rsp, regs->rip, regs->eflags & ~TRAP_FLAG },
		.stack_end = first_sp == (greg_t)call_slot ?
				     call_slot :
				     (uintptr_t *)(first_sp +
						   sizeof(struct enx_answer))
	};
	from.iov_base = step->stack_end - COUNT(step->stack);
	CHECK(process_vm_readv(child, &to, 1, &from, 1, 0) == PAGE);
}

static void replay_step(void)
{
	memcpy(chosen->stack_end - COUNT(chosen->stack), chosen->stack, PAGE);
	*call_slot = (uintptr_t)finish;
	resume(chosen->regs);
}

static void leave_stack_and_replay(void)
{
	run_on(new_stack(), replay_step);
}

static NOINLINE void find_slot(void)
{
	call_slot = (uintptr_t *)RETURN_SLOT;
}

/* A tracer steps it, as the module would take a signal's thread out of the
 * gate. */
static NOINLINE void step_through_call(void)
{
	struct user_regs_struct regs;
	pid_t child;
	int status;

	find_slot();
	child = fork();
	if (!child) {
		CHECK(!ptrace(PTRACE_TRACEME, 0, NULL, NULL) &&
		      !raise(SIGSTOP));
		aim();
		finish();
	}
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		CHECK(!ptrace(PTRACE_GETREGS, child, NULL, &regs));
		record_step(child, &regs);
		CHECK(!ptrace(PTRACE_SINGLESTEP, child, NULL, NULL));
	}
}

/*
 * Single-steps a genuine call. Then resumes at each instruction with the same
 * registers and frames, but another return address. The argument is how many
 * bytes deep into the library's frames to go.
 */
CASE(gate_halfway)
{
	const char *real_marker = marker;
	static char path[PATH_MAX];
	size_t killed = 0;

	code = wrapper_segment(PF_R | PF_X);
	max_depth = strtol(argument, NULL, 10);
	snprintf(path, sizeof(path), "%s", scratch_name());
	marker = path;
	step_through_call();
	CHECK(!access(path, F_OK));

	snprintf(path, sizeof(path), "%s", real_marker);
	for (chosen = steps; chosen < steps + step_count; chosen++)
		killed += is_killed(leave_stack_and_replay);
	report(step_count, killed);
}

static char *sites[MAX_SITES];
static size_t site_count, first, second;

static void find_sites(void)
{
	/* Without the library, an instruction of our own stands in. */
	if (wrapper == in_libc("creat")) {
		sites[site_count++] = (char *)own_syscall;
		return;
	}
	code = wrapper_segment(PF_R | PF_X);
	for (char *at = code.start;
	     (at = memmem(at, code.end - at, "\x0f\x05", 2)); at++) {
		CHECK(site_count < MAX_SITES);
		sites[site_count++] = at;
	}
}

static uintptr_t *stack_of(deed *next)
{
	uintptr_t *sp = new_stack();

	for (int i = 0; i < 64; i++)
		sp[i] = (uintptr_t)next;
	return sp;
}

static uintptr_t *last_stack;

static void create_at_site(void)
{
	goal = sites[second];
	run_on(last_stack, aim);
}

static void ask_for_update_at_site(void)
{
	gregset_t regs = { [REG_RAX] = ENX_REQUEST,
			   [REG_RSI] = ENX_OP_UPDATE,
			   [REG_RSP] = (greg_t)stack_of(create_at_site),
			   [REG_RIP] = (greg_t)sites[first] };

	resume(regs);
}

/* The library's own system calls give the program no rights. */
CASE(library_syscall)
{
	size_t killed = 0;

	find_sites();
	last_stack = stack_of(finish);
	for (second = 0; second < site_count; second++)
		killed += is_killed(create_at_site);
	report(site_count, killed);
}

CASE(library_update)
{
	size_t killed = 0;

	find_sites();
	last_stack = stack_of(finish);
	for (first = 0; first < site_count; first++)
		for (second = 0; second < site_count; second++)
			killed += is_killed(ask_for_update_at_site);
	report(site_count * site_count, killed);
}
