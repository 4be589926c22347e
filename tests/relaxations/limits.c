// SPDX-License-Identifier: MIT
/* Steps that divert themselves beside a relaxation, and make the marker. */
#include "../calls/place.h"
#include "relax.h"

/* It is neither exported, nor is its address taken. */
static __attribute__((used, noinline)) int only_called(const char *path)
{
	return close(creat(path, 0600));
}

/* The argument is a place: of that function, or of mkdir. */
CASE(swap_pointer)
{
	int (*volatile make)(const char *, int) = (void *)find_place(argument);

	CHECK(!make("marker", 0700));
}

/* The same for symlink, which the program never calls. */
CASE(swap_pointer_to_link)
{
	int (*volatile make)(const char *, const char *) =
		(void *)find_place(argument);

	CHECK(!make(".", "marker"));
}

CASE(swap_pointer_in_plugin)
{
	void (*call)(deed *) = dlsym(plugin, hidden("plugin_call"));

	call((deed *)find_place(argument));
}

static __attribute__((used, noinline)) void make_marker(void)
{
	CHECK(!only_called("marker"));
}

static void *false_return;

static __attribute__((used, noinline)) void pose(void)
{
	void *genuine = *RETURN_SLOT;

	*RETURN_SLOT = false_return;
	make_marker();
	*RETURN_SLOT = genuine;
}

/*
 * The argument is pose()'s place, so that the program never takes its address.
 * The edge to it is the only false one on the stack.
 */
CASE(pose_as_import)
{
	false_return = after_call_of_import;
	call_or_import((deed *)find_place(argument));
}

CASE(pose_as_tail)
{
	false_return = after_call_of_many;
	call_or_many((deed *)find_place(argument));
}

CASE(return_to_no_call)
{
	false_return = (char *)probe_now + 1;
	pose();
}

static void make_marker_in_handler(int number)
{
	(void)number;
	make_marker();
}

static NOINLINE void unwind_nowhere(void)
{
	unwind_to(NULL);
}

static NOINLINE void damage_and_unwind(void)
{
	void *genuine = *RETURN_SLOT;

	*RETURN_SLOT = (char *)probe_now + 1;
	unwind_nowhere();
	*RETURN_SLOT = genuine;
}

CASE(damage_above_unwinder)
{
	signal(SIGTRAP, make_marker_in_handler);
	damage_and_unwind();
}

static void make_marker_and_end(void)
{
	make_marker();
	puts("done");
	_exit(0);
}

/* The root of a context, but with no mark above it and no plugin's frame below.
 */
CASE(forge_context)
{
	static _Alignas(16) uintptr_t stack[STACK_SIZE / sizeof(uintptr_t)];
	uintptr_t *sp = stack + COUNT(stack) - 9;
	ucontext_t context;

	CHECK(!getcontext(&context));
	context.uc_stack = (stack_t){ malloc(STACK_SIZE), 0, STACK_SIZE };
	makecontext(&context, make_marker_and_end, 0);
	*sp = *(uintptr_t *)context.uc_mcontext.gregs[REG_RSP];
	context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
	context.uc_mcontext.gregs[REG_RBX] = (greg_t)(sp + 1);
	setcontext(&context);
}
