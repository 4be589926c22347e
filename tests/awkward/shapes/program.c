// SPDX-License-Identifier: MIT
/*
 * Usage: shapes [step]
 *
 * The shapes that compilers give to calls and frames, with a probe below each.
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>

#include "shapes.h"

static volatile int one = 1;
static jmp_buf escape;

NOINLINE int program_leaf(int value)
{
	probe();
	return value + one;
}

int replaced(int value)
{
	return library_leaf(value);
}

static NOINLINE int odd(int value);

static NOINLINE int even(int value)
{
	return value ? odd(value - 1) : program_leaf(10);
}

static NOINLINE int odd(int value)
{
	return value ? even(value - 1) : library_leaf(20);
}

static NOINLINE __attribute__((cold)) int rare(int value)
{
	return program_leaf(value) * 2;
}

static NOINLINE int by_table(int value)
{
	switch (value) {
	case 0:
		return program_leaf(5) + 1;
	case 1:
		return library_leaf(7);
	case 2:
		return rare(value) + rare(9);
	case 3:
		return even(value) * 3;
	case 4:
		return library_tail_to_libc(-value);
	case 5:
		return mknodat(-1, "none", 0, 0);
	default:
		return 0;
	}
}

static NOINLINE int by_label(int value)
{
	static const void *const labels[] = { &&first, &&second };

	goto *labels[value];
first:
	value = program_leaf(value);
second:
	return library_leaf(value) + 1;
}

static NOINLINE int mostly_early(int value)
{
	if (__builtin_expect(value < 1, 1))
		return 0;
	return rare(value) + program_leaf(value);
}

static NOINLINE int with_variable_frame(int size)
{
	volatile char aligned[64] __attribute__((aligned(64)));
	volatile char variable[size];

	aligned[0] = variable[size - 1] = 3;
	return program_leaf(aligned[0]) + variable[size - 1];
}

static NOINLINE int with_large_frame(void)
{
	volatile char large[300000];

	large[0] = 4;
	return program_leaf(large[0]) + large[0];
}

static NOINLINE int sum(int count, ...)
{
	va_list values;
	int total = 0;

	va_start(values, count);
	while (count--)
		total += va_arg(values, int);
	va_end(values);
	return program_leaf(total);
}

static NOINLINE __attribute__((noreturn)) void leave(void)
{
	probe();
	longjmp(escape, 1);
}

/* Its return address is the first byte after it. */
static NOINLINE void end_in_call(void)
{
	program_leaf(0);
	leave();
}

static int compare(const void *a, const void *b)
{
	return program_leaf(*(const int *)a) - program_leaf(*(const int *)b);
}

static void handle(int number)
{
	program_leaf(number);
}

static void *run_thread(void *unused)
{
	probe();
	return unused;
}

static __attribute__((constructor, destructor)) void at_each_end(void)
{
	probe();
}

static int run_shapes(void)
{
	int (*volatile pointer)(int, mode_t) = fchmod;
	int numbers[] = { 3, 1, 2 }, total = 0;

	for (int i = 0; i < 6 * one; i++)
		total += by_table(i) + even(i);
	total += by_label(one) + by_label(one - 1) + mostly_early(one);
	total += with_variable_frame(100 * one) + with_large_frame();
	total += sum(8, 1, 2, 3, 4, 5, 6, 7, one);
	total += library_tail_to_program(one) + library_chosen(one);
	total += library_call_back(program_leaf, one);
	total += library_call_back(library_leaf, one);
	total += library_call_replaced(one) + pointer(-1, 0);
	qsort(numbers, COUNT(numbers), sizeof(*numbers), compare);
	return total + numbers[0];
}

int main(int argc, char **argv)
{
	pthread_t thread;

	(void)argv;
	if (argc > 1)
		start_stepping();
	printf("%d\n", run_shapes());
	if (!setjmp(escape))
		end_in_call();
	if (argc > 1)
		stop_stepping();
	signal(SIGUSR1, handle);
	raise(SIGUSR1);
	CHECK(!pthread_create(&thread, NULL, run_thread, NULL));
	CHECK(!pthread_join(thread, NULL));
	fflush(stdout);
	print_protection();
	return 0;
}
