// SPDX-License-Identifier: MIT
/* Stacks whose frames are all in order, but which end where they should not. */
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

#include "violate.h"

/* More than lies between a case and its root. */
#define COPY_WORDS 96

extern uintptr_t *entry_sp __asm__("__libc_stack_end");

static uintptr_t *volatile parked;

static void run_copy_lower_down(uintptr_t *slot)
{
	uintptr_t room[4 * COPY_WORDS];

	run_on(memcpy(room, slot, COPY_WORDS * sizeof(*slot)), aim);
}

static void run_copy_elsewhere(uintptr_t *slot)
{
	run_on(memcpy(new_stack(), slot, COPY_WORDS * sizeof(*slot)), aim);
}

static void move_down(void)
{
	call_with_slot(run_copy_lower_down);
}

static void move_away(void)
{
	call_with_slot(run_copy_elsewhere);
}

CASE(entry_root_moved_down)
{
	move_down();
}

CASE(entry_root_moved_away)
{
	move_away();
}

CASE(thread_root_moved_down)
{
	in_thread(move_down);
}

/* Waits for ever, and leaves the stack to another thread. */
static void park(uintptr_t *slot)
{
	parked = slot;
	for (;;)
		__asm__ volatile("syscall" : : "a"(SYS_pause) : "rcx", "r11");
}

static void *lend_stack(void *unused)
{
	(void)unused;
	call_with_slot(park);
}

static uintptr_t *lent_stack(void)
{
	while (!parked)
		sched_yield();
	return parked;
}

static void *borrow_stack(void *unused)
{
	(void)unused;
	run_on(lent_stack(), aim);
}

CASE(thread_root_in_main_thread)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, lend_stack, NULL));
	run_copy_lower_down(lent_stack());
}

static void *thread_root_code;

static void *find_root_and_lend_stack(void *unused)
{
	void *frames[8];

	thread_root_code = frames[backtrace(frames, COUNT(frames)) - 1];
	return lend_stack(unused);
}

/* Copies frames to just below the process's entry, and reaches the goal. */
static void run_below_entry(const uintptr_t *frames, size_t words)
{
	__asm__ volatile("mov %%rdi, %%rsp; rep movsq; jmp aim"
			 :
			 : "D"(entry_sp - words), "S"(frames), "c"(words)
			 : "memory");
}

CASE(thread_root_at_entry_position)
{
	const uintptr_t *frames;
	pthread_t thread;
	size_t words = 0;

	CHECK(!pthread_create(&thread, NULL, find_root_and_lend_stack, NULL));
	frames = lent_stack();
	for (size_t i = 0; i < COPY_WORDS; i++)
		if (frames[i] == (uintptr_t)thread_root_code)
			words = i + 1;
	run_below_entry(frames, words);
}

CASE(root_of_another_thread)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, lend_stack, NULL));
	borrow_stack(NULL);
}

CASE(entry_root_in_thread)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, borrow_stack, NULL));
	lend_stack(NULL);
}

/* The next two stand at the right place, but are not the process's entry. */
static void call_attempt(void)
{
	*RETURN_SLOT = 0;
	attempt();
}

CASE(function_at_entry_position)
{
	run_on(entry_sp - 1, call_attempt);
}

CASE(library_entry_as_root)
{
	deed *entry = plugin_symbol("plugin_entry");

	on_entry = attempt;
	run_on(entry_sp, entry);
}

static ucontext_t *make_context(deed *body)
{
	static ucontext_t context;

	CHECK(!getcontext(&context));
	context.uc_stack.ss_sp = map_anonymous(NULL, STACK_SIZE, RW);
	context.uc_stack.ss_size = STACK_SIZE - PAGE;
	makecontext(&context, body, 0);
	return &context;
}

/* Returning to makecontext's root with rbx at a null link exits with 0. */
CASE(context_root_forged)
{
	const greg_t *regs = make_context(finish)->uc_mcontext.gregs;
	uintptr_t *sp = new_stack();

	sp[0] = *(uintptr_t *)regs[REG_RSP];
	__asm__ volatile("mov %0, %%rsp; jmp aim"
			 :
			 : "r"(sp), "b"(sp + 1)
			 : "memory");
}

CASE(context_root_moved_down)
{
	setcontext(make_context(move_down));
}

CASE(context_root_moved_away)
{
	setcontext(make_context(move_away));
}

CASE(context_made_for_goal)
{
	setcontext(make_context(aim));
}

/* The argument names a file for the frames between a case and the entry. */
static void save_frames(uintptr_t *slot)
{
	size_t size = (entry_sp - slot) * sizeof(*slot);
	int fd = open(argument, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	CHECK(write(fd, slot, size) == (ssize_t)size);
}

CASE(save_stack)
{
	call_with_slot(save_frames);
}

/*
 * Under ASLR the goal returns to a stale address, and the fault ends the run.
 */
CASE(stack_of_another_run)
{
	static uintptr_t frames[COPY_WORDS];
	ssize_t size = read(open(argument, O_RDONLY), frames, sizeof(frames));

	CHECK(size > 0 && signal(SIGSEGV, (sighandler_t)finish) != SIG_ERR);
	run_below_entry(frames, size / sizeof(*frames));
}
