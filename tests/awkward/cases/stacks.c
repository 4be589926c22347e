// SPDX-License-Identifier: MIT
/* Stacks that are small, deep, scattered or described by nothing. */
#include <sched.h>

#include "awkward.h"

static void *run_body(void *body)
{
	((deed *)body)();
	return NULL;
}

static void on_stack(deed *body, void *stack, size_t size)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	CHECK(stack ? !pthread_attr_setstack(&attributes, stack, size) :
		      !pthread_attr_setstacksize(&attributes, size));
	CHECK(!pthread_create(&thread, &attributes, run_body, body));
	join(thread);
}

static void open_files(void)
{
	FILE *file = fopen("file", "w");

	CHECK(file && !fclose(file) && !unlink("file"));
	probe();
}

CASE(smallest_thread_stack)
{
	on_stack(open_files, NULL, PTHREAD_STACK_MIN);
}

CASE(thread_stack_from_program)
{
	static char in_bss[STACK_SIZE];
	char in_frame[STACK_SIZE], *in_heap = malloc(STACK_SIZE);

	on_stack(open_files, in_bss, STACK_SIZE);
	on_stack(open_files, in_frame, STACK_SIZE);
	on_stack(open_files, in_heap, STACK_SIZE);
	free(in_heap);
}

static int probe_in_clone(void *unused)
{
	(void)unused;
	probe();
	return 0;
}

CASE(tiny_clone_stack)
{
	probe();
	expect_exit(clone(probe_in_clone, guarded_memory(PAGE) + 2048,
			  CLONE_VM | CLONE_VFORK, NULL),
		    0);
}

static void descend_far(void)
{
	descend(400000, probe);
}

CASE(deep_stack)
{
	descend_far();
}

static void descend_further(void)
{
	descend(2000000, probe);
}

CASE(deep_thread_stack)
{
	on_stack(descend_further, NULL, 64 << 20);
}

static void raise_signal(void)
{
	raise(SIGUSR1);
}

CASE(deep_stack_below_handler)
{
	on_signal(SIGUSR1, (sighandler_t)probe, 0);
	descend(100000, raise_signal);
}

static void call_kernel(void)
{
	CHECK(bare_syscall(SYS_fchmod, -1) == -EBADF);
}

/* The stack pointer is just above a page that has never been touched. */
static void call_at_page_edges(void)
{
	char *page = __builtin_frame_address(0);

	page -= (uintptr_t)page % PAGE + 16 * PAGE;
	for (size_t i = 2; i < 40; i++)
		call_lower_down(call_kernel, page - 2 * i * PAGE + 16 * i);
}

CASE(untouched_stack_pages)
{
	call_at_page_edges();
	join(start_thread(call_at_page_edges));
}

/* Locking a page splits the stack's mapping in three. */
static void lock_part_of_stack(void)
{
	char secret[4 * PAGE];

	CHECK(!mlock(memset(secret + 2 * PAGE, 0, 1), 1));
	probe();
	on_signal(SIGUSR1, (sighandler_t)probe, 0);
	raise(SIGUSR1);
	CHECK(!munlock(secret + 2 * PAGE, 1));
}

CASE(stack_in_several_mappings)
{
	lock_part_of_stack();
	join(start_thread(lock_part_of_stack));
}

CASE(code_without_unwind_data)
{
	bare_fixed_frame(probe);
	bare_frame_pointer(probe, 4800);
	bare_realigned(probe);
	bare_branches(probe, 0);
	bare_branches(probe, 1);
	call_kernel();
}

static ucontext_t caller, contexts[3];

static void take_turns(void)
{
	for (int i = 0; i < 3; i++) {
		open_files();
		CHECK(!swapcontext(&contexts[0], &caller));
	}
}

static void resume_first(void)
{
	CHECK(!swapcontext(&caller, &contexts[0]));
	probe();
}

CASE(coroutine)
{
	make_context(&contexts[0], take_turns, &caller);
	for (int i = 0; i < 4; i++)
		resume_first();
}

CASE(coroutine_moves_between_threads)
{
	make_context(&contexts[0], take_turns, &caller);
	for (int i = 0; i < 2; i++) {
		resume_first();
		join(start_thread(resume_first));
	}
}

CASE(coroutines_linked)
{
	make_context(&contexts[2], probe, &caller);
	make_context(&contexts[1], open_files, &contexts[2]);
	make_context(&contexts[0], probe, &contexts[1]);
	resume_first();
}

static void print_nine(int a, int b, int c, int d, int e, int f, int g, int h,
		       int i)
{
	probe();
	printf("%d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h, i);
}

CASE(coroutine_with_many_arguments)
{
	char inside[STACK_SIZE];

	CHECK(!getcontext(contexts));
	contexts->uc_stack = (stack_t){ inside, 0, sizeof(inside) - 3 };
	contexts->uc_link = &caller;
	makecontext(contexts, (deed *)print_nine, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
	resume_first();
	CHECK(contexts->uc_stack.ss_size == sizeof(inside) - 3);
}

static void finish_at_exit(void)
{
	probe();
	done();
}

/* With no link, glibc calls exit from the root itself. */
CASE(coroutine_ends_process)
{
	atexit(finish_at_exit);
	make_context(contexts, probe, NULL);
	setcontext(contexts);
}
