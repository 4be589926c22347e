// SPDX-License-Identifier: MIT
/*
 * A coroutine that shares the thread's stack, as greenlet's do. Its slice of
 * the stack is copied away, and back when other frames lie above it.
 */
#include "unusual.h"

#define GAP 16384

static char saved[GAP];
static char *volatile bottom, *volatile top;

/* Gives 0 once it has saved the slice, and 1 when that is resumed. */
int slice_save(char *volatile *sp, char *buffer, char *end);
_Noreturn void slice_resume(char *sp, const char *buffer, char *end);

__asm__(".text\n"
	".type slice_save, @function\n"
	"slice_save:\n"
	".irp reg, rbp, rbx, r12, r13, r14, r15\n push %\\reg\n .endr\n"
	"mov %rsp, (%rdi)\n mov %rsi, %rdi\n mov %rsp, %rsi\n"
	"mov %rdx, %rcx\n sub %rsp, %rcx\n rep movsb\n"
	"add $48, %rsp\n xor %eax, %eax\n ret\n"
	".type slice_resume, @function\n"
	"slice_resume:\n"
	"mov %rdx, %rcx\n sub %rdi, %rcx\n"
	"mov %rdi, %rax\n sub %rsp, %rax\n add %rax, %rsp\n rep movsb\n"
	".irp reg, r15, r14, r13, r12, rbx, rbp\n pop %\\reg\n .endr\n"
	"mov $1, %eax\n ret\n");

OWN_FRAME void coroutine(void)
{
	if (!slice_save(&bottom, saved, top))
		return;
	mark();
	_exit(0);
}

/* The slice ends in this frame, below its return address. */
OWN_FRAME void start(void)
{
	top = __builtin_frame_address(0);
	coroutine();
}

OWN_FRAME void start_further_down(void)
{
	volatile char room[GAP];

	room[0] = 0;
	start();
	(void)room[0];
}

OWN_FRAME void wipe_dead_frames(void)
{
	volatile char room[2 * GAP];

	for (size_t i = 0; i < sizeof(room); i++)
		room[i] = 0;
}

static void slices(void)
{
	start_further_down();
	wipe_dead_frames();
	slice_resume(bottom, saved, top);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = { CASE(slices), { 0 } };

	(void)argc;
	return run_case(cases, argv);
}
