// SPDX-License-Identifier: MIT
/* Other ways up a stack, to compare the walk with. None of them checks it. */
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <err.h>
#include <gnu/lib-names.h>
#include <libunwind.h>

#include "calls.h"

#define MAX_FRAMES 2048

static void repeat(long count, int (*trace)(void **frames, int room))
{
	void *frames[MAX_FRAMES];

	while (count--)
		if (trace(frames, MAX_FRAMES) < 2)
			errx(1, "cannot unwind the stack");
}

/* libunwind has a function of the same name. */
static double repeat_backtrace(long count)
{
	static int (*trace)(void **frames, int room);

	if (!trace)
		trace = dlsym(dlopen(LIBC_SO, RTLD_NOW), "backtrace");
	repeat(count, trace);
	return 0;
}

static double repeat_unw_backtrace(long count)
{
	repeat(count, unw_backtrace);
	return 0;
}

static int step_up(void **frames, int room)
{
	unw_context_t context;
	unw_cursor_t cursor;
	int count = 0;

	unw_getcontext(&context);
	unw_init_local(&cursor, &context);
	while (count < room && unw_step(&cursor) > 0)
		unw_get_reg(&cursor, UNW_REG_IP,
			    (unw_word_t *)&frames[count++]);
	return count;
}

static double repeat_unw_step(long count)
{
	repeat(count, step_up);
	return 0;
}

const struct call calls[] = {
	{ "backtrace", repeat_backtrace },
	{ "unw_backtrace", repeat_unw_backtrace },
	{ "unw_step", repeat_unw_step },
	{ 0 },
};
