// SPDX-License-Identifier: MIT
#include "shapes.h"

static __thread volatile int calls;

NOINLINE int library_leaf(int value)
{
	probe();
	calls++;
	return value + 1;
}

int library_tail_to_libc(int fd)
{
	return fchmod(fd, 0);
}

int library_tail_to_program(int value)
{
	return program_leaf(value + 2);
}

int library_call_back(int (*callback)(int), int value)
{
	return callback(callback(value));
}

static int candidate(int value)
{
	return library_leaf(value * 3);
}

static __attribute__((used)) int (*resolve(void))(int)
{
	return candidate;
}

int library_chosen(int value) __attribute__((ifunc("resolve")));

__attribute__((weak)) int replaced(int value)
{
	return -value;
}

int library_call_replaced(int value)
{
	return replaced(value) + 1;
}

static __attribute__((constructor, destructor)) void at_each_end(void)
{
	probe();
}
