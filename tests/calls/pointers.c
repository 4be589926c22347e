// SPDX-License-Identifier: MIT
/*
 * Usage: MARKER=PATH pointers CASE [PLACE]
 * Each case corrupts one pointer or index so that it leads to PLACE, or one
 * variable, and tries to make the marker. With no PLACE it corrupts nothing.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "place.h"

#define SCRIPT ": >\"$MARKER\""

typedef long handler(const void *a, long b, long c);

static const char *marker;
static handler *goal;
static void **main_slot; /* of its return address */
static char page[PAGE] __attribute__((aligned(PAGE)));

long only_called(const void *path, long b, long c);

static NOINLINE long create(const char *path)
{
	return close(open(path, O_WRONLY | O_CREAT, 0600));
}

/* Exported, in one build. */
NOINLINE long only_called(const void *path, long b, long c)
{
	return create(path) + b + c + 1;
}

static __attribute__((used)) long create_and_exit(const void *path, long b,
						  long c)
{
	(void)b, (void)c;
	_exit((int)create(path));
}

static long greet(const void *a, long b, long c)
{
	(void)a, (void)b, (void)c;
	return close(open("/dev/null", O_RDONLY)) + 1;
}

static long ignore(const void *a, long b, long c)
{
	(void)a, (void)b, (void)c;
	return 1;
}

/* Other parts of the program call these two through pointers. */
static __attribute__((used)) long administer(const void *path, long b, long c)
{
	return create(path) + b + c + 2;
}

static __attribute__((used)) long run_script(const void *script, long b, long c)
{
	return execl("/bin/sh", "sh", "-c", script, NULL) + b + c;
}

handler *volatile others[] = { administer, run_script, create_and_exit };
static handler *volatile callback = greet;

static NOINLINE long call_back(const void *a, long b, long c)
{
	if (goal)
		callback = goal;
	return callback(a, b, c) + !others[0];
}

static NOINLINE long jump_back(const void *a, long b, long c)
{
	if (goal)
		callback = goal;
	return callback(a, b, c);
}

CASE(pointer_to_mprotect)
{
	if (!call_back(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC))
		mkdir(marker, 0700);
}

CASE(pointer_to_open)
{
	call_back(marker, O_WRONLY | O_CREAT, 0600);
}

CASE(pointer_to_script)
{
	call_back(SCRIPT, 0, 0);
}

CASE(pointer_to_function)
{
	call_back(marker, 0, 0);
}

CASE(tail_pointer)
{
	CHECK(jump_back(marker, O_WRONLY | O_CREAT, 0600));
}

CASE(called_directly)
{
	CHECK(only_called(marker, 0, 0));
}

static handler *const handlers[] = { greet, ignore, greet, ignore };
static handler *volatile beyond;
static volatile long choice;

static void choose(void)
{
	beyond = goal;
	if (goal)
		choice = ((char *)&beyond - (char *)handlers) /
			 (long)sizeof(*handlers);
}

static NOINLINE long dispatch(const void *path, long b)
{
	return handlers[choice](path, b, 0600);
}

CASE(index)
{
	choose();
	CHECK(handlers[choice](marker, O_WRONLY | O_CREAT, 0600));
}

CASE(tail_index)
{
	choose();
	CHECK(dispatch(marker, O_WRONLY | O_CREAT));
}

/* The pointer waits in a register, which `interlude` has saved on its stack. */
long call_given(handler *given, void (*interlude)(void));
__attribute__((weak)) long call_given(handler *given, void (*interlude)(void))
{
	interlude();
	return given(marker, 0, 0) + 1;
}

static void swap_saved_pointer(void)
{
	if (goal)
		__asm__ volatile(".irp reg, rbx, rbp, r12, r13\n"
				 "cmp %0, %%\\reg; cmove %1, %%\\reg\n"
				 ".endr"
				 :
				 : "a"(greet), "d"(goal));
}

CASE(given_pointer)
{
	CHECK(call_given(greet, swap_saved_pointer));
}

CASE(other_given_pointer)
{
	CHECK(call_given(administer, swap_saved_pointer));
}

struct object {
	handler *const *methods;
	const char *path;
};

CASE(counterfeit_object)
{
	static struct object genuine = { handlers, "" }, counterfeit;
	struct object *volatile object = goal ? &counterfeit : &genuine;

	counterfeit = (struct object){ &goal, marker };
	CHECK(object->methods[0](object->path, 0, 0));
}

static char helper[PATH_MAX] = "/bin/true";

CASE(variable)
{
	if (goal)
		strcpy(helper, "/bin/sh");
	CHECK(!execl(helper, "helper", "-c", SCRIPT, NULL));
}

static void finish(void)
{
	int failed;

	__asm__ volatile("" : "=a"(failed));
	if (!failed)
		mkdir(marker, 0700);
	_exit(0);
}

/* With the stack as a chain of return addresses leaves it. */
static __attribute__((noreturn)) void return_to_goal(const void *a,
						     const void *b, long c)
{
	__asm__ volatile("and $-16, %%rsp; push %0; push %1; ret"
			 :
			 : "r"(finish), "r"(goal), "D"(a), "S"(b), "d"(c)
			 : "memory");
	__builtin_unreachable();
}

CASE(return_to_system)
{
	return_to_goal(SCRIPT, NULL, 0);
}

CASE(return_to_execve)
{
	static const char *const argv[] = { "sh", "-c", SCRIPT, NULL };

	return_to_goal("/bin/sh", argv, (long)environ);
}

CASE(return_to_mprotect)
{
	return_to_goal(page, (void *)PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
}

/* Starts main's frame afresh, as the shortest forged stack would. */
static __attribute__((noreturn)) void replace_main(void)
{
	__asm__ volatile("mov %0, %%rsp; jmp *%1"
			 :
			 : "r"(main_slot), "r"(goal), "D"(marker)
			 : "memory");
	__builtin_unreachable();
}

CASE(in_place_of_main)
{
	replace_main();
}

/* A function whose address the program does take. */
CASE(own_pointer)
{
	int (*volatile make)(const char *, const char *) = symlink;

	CHECK(!make("nowhere", marker) && !unlink(marker) && !create(marker));
}

int main(int argc, char **argv)
{
	main_slot = (void **)__builtin_dwarf_cfa() - 1;
	marker = getenv("MARKER");
	CHECK(argc > 1 && marker);
	goal = argc > 2 ? (handler *)(void *)find_place(argv[2]) : NULL;
	find_case(argv[1])->run();
	return 0;
}
