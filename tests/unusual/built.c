// SPDX-License-Identifier: MIT
/* An ordinary program, which rules.mk builds in unusual ways. */
#include <dlfcn.h>

#include "unusual.h"

#ifdef RELOCATED
__asm__(".text\n.quad main");
#endif

/* Enough to fill several segments of a split stack. */
#define DEPTH 600
/* More than the module follows of different places. */
#define RELOADS 70

static void (*volatile at_bottom)(void) = mark;
static uintptr_t *volatile far_return;

/* NOLINTNEXTLINE(misc-no-recursion) */
OWN_FRAME int descend(int depth)
{
	volatile char room[4000];

	room[0] = 0;
	if (depth)
		return descend(depth - 1) + room[0];
	if (far_return)
		++*far_return;
	at_bottom();
	if (far_return)
		--*far_return;
	return 0;
}

static void work(void)
{
	descend(DEPTH);
}

/* The walk finds this only if it gets past all the frames below. */
static void damage_far_frame(void)
{
	far_return = (uintptr_t *)__builtin_frame_address(0) + 1;
	descend(DEPTH);
}

OWN_FRAME void own_call(void)
{
	mark_directly();
}

static void own_call_after_writing(void)
{
	open_code(own_call);
	own_call();
}

static void (*load(void))(void)
{
	void *plugin = dlopen(argument, RTLD_NOW);

	NEED(plugin);
	return (void (*)(void))dlsym(plugin, "plugin_mark");
}

static void plugin_call(void)
{
	for (int i = 0; i < RELOADS; i++)
		NEED(!dlclose(dlopen(argument, RTLD_NOW)));
	load()();
}

static void plugin_call_after_writing(void)
{
	void (*call)(void) = load();

	open_code(call);
	call();
}

/* No other code of the program makes these. */
static const int numbers[] = { SYS_getpgrp, SYS_sched_yield,
			       SYS_sync_file_range };

OWN_FRAME void call_by_number(long number)
{
	syscall(number, -1, 0, 0, 0);
}

static void numbers_from_table(void)
{
	for (volatile size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		call_by_number(numbers[i]);
	mark();
}

static void numbers_from_stack(void)
{
	const long local[] = { SYS_getsid, SYS_fdatasync, SYS_flock,
			       SYS_fadvise64, SYS_times };

	for (volatile size_t i = 0; i < sizeof(local) / sizeof(*local); i++)
		syscall(local[i], 0L, 0L, 0L, 0L);
	mark();
}

static void number_from_outside(void)
{
	call_by_number(strtol(argument, NULL, 10));
	mark();
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(work),
		CASE(damage_far_frame),
		CASE(own_call),
		CASE(own_call_after_writing),
		CASE(plugin_call),
		CASE(plugin_call_after_writing),
		CASE(numbers_from_table),
		CASE(numbers_from_stack),
		CASE(number_from_outside),
		{ 0 }
	};

	(void)argc;
	return run_case(cases, argv);
}
