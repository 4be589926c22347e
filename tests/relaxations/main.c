// SPDX-License-Identifier: MIT
/*
 * Usage: relax STEP[=ARGUMENT]...
 * Does each step in turn, in a working directory that it may fill, and prints
 * "done". This file has the steps that only set the scene.
 */
#include <link.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <time.h>

#include "relax.h"

const char *argument;
void *plugin;

const char *hidden(const char *name)
{
	static const char *volatile copy;

	copy = name;
	return copy;
}

void *load(const char *name, int flags)
{
	return dlopen(beside(program_invocation_name, name), RTLD_NOW | flags);
}

void *generate(const char *code, size_t size)
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(page != MAP_FAILED);
	return memcpy(page, code, size);
}

NOINLINE void probe_now(void)
{
	probe();
}

CASE(probe)
{
	probe_now();
}

CASE(stay)
{
	CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
	pause();
}

CASE(filter)
{
	install_filter();
}

CASE(load)
{
	CHECK((plugin = load("plugin.so", 0)));
}

CASE(load_deeply)
{
	CHECK((plugin = load("plugin.so", RTLD_DEEPBIND)));
}

CASE(load_and_fail)
{
	CHECK(!load("broken.so", 0));
}

/* No store has a map for a changed file, and none is made in a chroot. */
CASE(load_without_map)
{
	int from = open(beside(program_invocation_name, "plugin.so"), O_RDONLY);
	int to = creat("new.so", 0700);

	CHECK(sendfile(to, from, NULL, INT_MAX) > 0);
	CHECK(dprintf(to, "%ld %d", time(NULL), getpid()) > 0 && !close(to));
	CHECK(!chroot(".") && (plugin = dlopen("/new.so", RTLD_NOW)));
}

CASE(look_up)
{
	puts(dlsym(RTLD_DEFAULT, argument) ? "found" : "missing");
}

/* Too little for an update, but the heap and the stack have room. */
CASE(limit_memory)
{
	struct rlimit limit = { *argument ? RLIM_INFINITY : PAGE,
				RLIM_INFINITY };

	free(malloc(8 * PAGE));
	CHECK(!setrlimit(RLIMIT_AS, &limit));
}

/* From now on the module seems to refuse that request. It takes -nonce. */
CASE(refuse_request)
{
	const void *filter = FILTER_REFUSING(SYS_brk, atoi(argument));
	long result = SYS_prctl;

	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"((long)PR_SET_SECCOMP),
			   "S"((long)SECCOMP_MODE_FILTER), "d"(filter)
			 : "rcx", "r11", "memory");
	CHECK(!result);
}

CASE(exec_with_preload)
{
	CHECK(!setenv("LD_PRELOAD", argument, 1));
	CHECK(!execl(program_invocation_name, program_invocation_name, NULL));
}

/* The argument is a word of the library's hints, counted from 0. */
CASE(write_hint)
{
	((uint32_t *)find_hints())[atoi(argument)] = 1;
}

/* The last object of the loader's list is followed by one that is not there. */
CASE(forge_object)
{
	struct link_map *last = _r_debug.r_map, *forged = malloc(PAGE);

	while (last->l_next)
		last = last->l_next;
	memcpy(forged, _r_debug.r_map, sizeof(*forged) + 1000);
	forged->l_addr = (uintptr_t)calloc(1, 1 << 20);
	forged->l_next = NULL;
	last->l_next = forged;
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		char *rest = argv[i];
		const char *name = strsep(&rest, "=");

		argument = rest ?: "";
		find_case(name)->run();
	}
	puts("done");
	_exit(0);
}
