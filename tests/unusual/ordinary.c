// SPDX-License-Identifier: MIT
/* Calls that must have the same result with enx as without. */
#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "unusual.h"

#define MIB (1UL << 20)
#define NOBODY 65534

static void *map(void *place, size_t size)
{
	return mmap(place, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS |
			    (place ? MAP_FIXED_NOREPLACE : 0),
		    -1, 0);
}

static void limit_locking(void)
{
	NEED(!setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ 8 * MIB, 8 * MIB }));
	NEED(!chmod(".", 0777) && !setuid(NOBODY));
}

/* The kernel refuses to discard locked pages. */
static bool is_locked(void *page)
{
	return msync(page, PAGE, MS_INVALIDATE) && errno == EBUSY;
}

static void lock_all(void)
{
	char *before = map(NULL, PAGE), *after;
	void *plugin;

	limit_locking();
	NEED(!is_locked(before) && !mlockall(MCL_CURRENT | MCL_FUTURE));
	NEED(is_locked(before) && is_locked(page_of(&before)) &&
	     is_locked(page_of(printf)));
	plugin = dlopen(argument, RTLD_NOW);
	NEED(plugin && dlsym(plugin, "plugin_mark"));
	after = map(NULL, 4 * MIB);
	NEED(after != MAP_FAILED && is_locked(after));
	((void (*)(void))dlsym(plugin, "plugin_mark"))();
}

static void lock_too_much(void)
{
	char *large = map(NULL, 8 * MIB);

	limit_locking();
	NEED(mlockall(MCL_CURRENT) && errno == ENOMEM && !is_locked(large));
	mark();
}

static void bad_environment(void)
{
	char *last = (char *)map(NULL, 2 * PAGE) + PAGE - 8;
	char *argv[] = { "true", NULL }, *holed[] = { "A=1", last + 8, NULL },
	     *endless[] = { last, NULL };
	char **const bad[] = { (char **)(last + 8), holed, endless };
	pid_t child;

	memset(last, 'x', 8);
	NEED(!mprotect(last + 8, PAGE, PROT_NONE));
	for (size_t i = 0; i < sizeof(bad) / sizeof(*bad); i++) {
		NEED(execve("/bin/true", argv, bad[i]) && errno == EFAULT);
		NEED(posix_spawn(&child, "/bin/true", NULL, NULL, argv,
				 bad[i]) == EFAULT);
	}
	NEED(execve(last + 8, argv, environ) && errno == EFAULT);
	mark();
}

/* A map that is loaded later must not fill the hole. */
static void overrun_into_hole(void)
{
	char *own = map(NULL, 2 * MIB);

	NEED(!munmap(own + PAGE, 2 * MIB - PAGE));
	NEED(dlopen(argument, RTLD_NOW));
	NEED(madvise(own, 2 * PAGE, MADV_DONTNEED) && errno == ENOMEM);
	NEED(mremap(own, 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE) == MAP_FAILED &&
	     errno == EFAULT);
	mark();
}

static char *first_map(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512];

	NEED(maps);
	do
		NEED(fgets(line, sizeof(line), maps));
	while (!strstr(line, ".map"));
	fclose(maps);
	return (char *)strtoul(line, NULL, 16);
}

static void overrun_into_map(void)
{
	char *own = map(first_map() - PAGE, PAGE);

	NEED(own != MAP_FAILED);
	NEED(madvise(own, 2 * PAGE, MADV_DONTNEED) && errno == ENOMEM);
	NEED(mremap(own, 2 * PAGE, 3 * PAGE, MREMAP_MAYMOVE) == MAP_FAILED &&
	     errno == EFAULT);
	NEED(mremap(own, 2 * PAGE, PAGE, 0) == MAP_FAILED && errno == EFAULT);
	mark();
}

static void discard_map(void)
{
	madvise(first_map(), PAGE, MADV_DONTNEED);
	mark();
}

static void start_in_chroot(void)
{
	char *argv[] = { "sh", "-c", "echo \"$LD_PRELOAD\"", NULL };
	pid_t child;

	mark();
	NEED(!chroot(argument) && !chdir("/"));
	NEED(!posix_spawn(&child, "/bin/sh", NULL, NULL, argv, environ) &&
	     wait(NULL) == child);
	NEED(!system(argv[2])); /* NOLINT: it is what is being tested */
	execve("/bin/sh", argv, environ);
	NEED(false);
}

static void mark_after_setjmp(int number)
{
	sigjmp_buf resume;

	(void)number;
	if (!sigsetjmp(resume, 0))
		mark();
}

static void setjmp_in_handler(void)
{
	struct sigaction action = { .sa_handler = mark_after_setjmp };

	NEED(!sigaction(SIGUSR1, &action, NULL) && !raise(SIGUSR1));
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = { CASE(lock_all),
						  CASE(lock_too_much),
						  CASE(bad_environment),
						  CASE(overrun_into_hole),
						  CASE(overrun_into_map),
						  CASE(discard_map),
						  CASE(start_in_chroot),
						  CASE(setjmp_in_handler),
						  { 0 } };

	(void)argc;
	return run_case(cases, argv);
}
