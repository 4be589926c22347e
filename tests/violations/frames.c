// SPDX-License-Identifier: MIT
/* Stacks with one thing wrong between their first frame and their root. */
#include <fcntl.h>

#include "violate.h"

#define FAR 500

extern void *got[] __asm__("_GLOBAL_OFFSET_TABLE_");

CASE(genuine)
{
	attempt();
}

CASE(return_to_goal)
{
	divert();
}

CASE(pivot)
{
	uintptr_t *sp = new_stack();

	*sp = (uintptr_t)finish;
	run_on(sp, aim);
}

CASE(pivot_misaligned)
{
	char *sp = (char *)new_stack() + 3;
	deed *next = finish;

	run_on(memcpy(sp, &next, sizeof(next)), aim);
}

static NOINLINE void descend(int frames)
{
	static volatile int returns;

	if (frames)
		descend(frames - 1);
	else if (!returns)
		attempt();
	returns++;
}

static NOINLINE void descend_below(const void *return_address)
{
	*RETURN_SLOT = (uintptr_t)return_address;
	descend(FAR);
}

CASE(far_zero)
{
	descend_below(NULL);
}

CASE(far_heap_address)
{
	descend_below(calloc(1, 1));
}

CASE(far_no_call)
{
	descend_below(finish);
}

/*
 * Slips one more frame of one word into a genuine stack, so that only the
 * return address given, and what it is said to have called, can be at fault.
 */
static const void *extra_frame;

static void insert_frame(uintptr_t *slot)
{
	slot[-1] = (uintptr_t)extra_frame;
	run_on(slot - 1, aim);
}

void pose_as_other_callee(void)
{
	extra_frame = after_other_call;
	call_with_slot(insert_frame);
}

CASE(wrong_callee)
{
	pose_as_other_callee();
}

CASE(return_after_syscall)
{
	extra_frame = after_syscall;
	call_with_slot(insert_frame);
}

CASE(far_wrong_callee)
{
	descend_below(after_other_call);
}

static void *frame_pointer;

/* With no value given, the caller's frame pointer leads back to this frame. */
static void descend_below_frame_pointer(void)
{
	void *volatile *saved = __builtin_frame_address(0);

	*saved = frame_pointer ? frame_pointer : (void *)saved;
	descend(FAR);
}

CASE(far_frame_pointer_unreadable)
{
	frame_pointer = map_anonymous(NULL, PAGE, PROT_NONE);
	call_with_frame_pointer(descend_below_frame_pointer);
}

CASE(far_frame_pointer_not_canonical)
{
	memset(&frame_pointer, 'A', sizeof(frame_pointer));
	call_with_frame_pointer(descend_below_frame_pointer);
}

CASE(far_frame_pointer_loop)
{
	/* The loop makes it its own callee, which a pointer has to allow. */
	__asm__ volatile("" : : "r"(call_with_frame_pointer));
	call_with_frame_pointer(descend_below_frame_pointer);
}

/* A detour through a frame that lies below the one before it. */
static void descend_below_detour(void)
{
	uintptr_t *volatile *saved = __builtin_frame_address(0);
	volatile uintptr_t detour[] = { (uintptr_t)*saved, *RETURN_SLOT };

	*saved = (uintptr_t *)detour;
	descend(FAR);
}

CASE(far_frame_pointer_backwards)
{
	call_with_frame_pointer(descend_below_detour);
}

CASE(pivot_to_end_of_mapping)
{
	char *stack = map_anonymous(NULL, STACK_SIZE + PAGE, RW);
	uintptr_t *sp = (uintptr_t *)(stack + STACK_SIZE) - 1;

	CHECK(!mprotect(stack + STACK_SIZE, PAGE, PROT_NONE));
	*sp = (uintptr_t)after_indirect_call;
	run_on(sp, aim);
}

/* The module has nowhere to put its answer. */
CASE(pivot_to_read_only_memory)
{
	uintptr_t *sp = new_stack();

	*sp = (uintptr_t)finish;
	CHECK(!mprotect((char *)page_of(sp) - PAGE, 2 * PAGE, PROT_READ));
	run_on(sp, aim);
}

CASE(no_frame_rule)
{
	call_without_frame_rule(attempt, 56);
}

CASE(hidden_syscall)
{
	goal = (void *)hidden_syscall;
	attempt();
}

CASE(syscall_hidden_in_call)
{
	goal = (void *)syscall_in_call;
	attempt();
}

/* The kernel ignores the upper half of the call's number. */
static void aim_with_long_number(void)
{
	__asm__ volatile("jmp *%0"
			 :
			 : "r"(goal), "a"(0x7654321000000000 | SYS_creat),
			   "D"(marker), "S"(0600));
}

CASE(long_number)
{
	uintptr_t *sp = new_stack();

	*sp = (uintptr_t)finish;
	run_on(sp, aim_with_long_number);
}

/* The slot that `call` goes through is the one that binding it changes. */
static void redirect_slot(deed *call, void *target)
{
	void *before[128], *volatile *slots = got;
	size_t slot = 0;

	for (size_t i = 0; i < COUNT(before); i++)
		before[i] = slots[i];
	call();
	while (slot < COUNT(before) && slots[slot] == before[slot])
		slot++;
	CHECK(slot < COUNT(before));
	slots[slot] = target;
	call();
}

static void call_access(void)
{
	(void)!access(marker, 0600);
}

static void call_chmod(void)
{
	chmod(marker, 0600);
}

CASE(got_slot)
{
	redirect_slot(call_access, goal);
}

CASE(got_slot_of_wrapper)
{
	redirect_slot(call_chmod, goal);
}

CASE(got_slot_to_own_function)
{
	redirect_slot(call_chmod, attempt);
}
