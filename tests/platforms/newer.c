// SPDX-License-Identifier: MIT
/*
 * Usage: newer CASE [ARGUMENT]
 * Uses functions and system calls that an older glibc or module does not know.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../awkward/probe.h"

#define RETURN_SLOT ((void *volatile *)__builtin_dwarf_cfa() - 1)

static const char *argument;

static NOINLINE void run_below(void (*body)(void), int bad_frame)
{
	void *genuine = *RETURN_SLOT;

	if (bad_frame)
		*RETURN_SLOT = (char *)genuine + 1;
	body();
	*RETURN_SLOT = genuine;
}

/* As a program finds it that was linked against a glibc that has it. */
static void *find(const char *name, const char *version)
{
	printf("%s\n", dlsym(RTLD_DEFAULT, name) ? "present" : "absent");
	return dlvsym(RTLD_DEFAULT, name, version);
}

static void spawn(const char *name, const char *file)
{
	int (*function)(int *, const char *, void *, void *, char **, char **) =
		find(name, "GLIBC_2.39");
	int fd, error = function ?
				function(&fd, file, NULL, NULL,
					 (char *[]){ "true", NULL }, environ) :
				ENOSYS;
	siginfo_t child;

	CHECK(error || !waitid(P_PIDFD, fd, &child, WEXITED));
	puts(strerrorname_np(error));
}

CASE(pidfd_spawn)
{
	spawn("pidfd_spawn", "/bin/true");
}

CASE(pidfd_spawnp)
{
	spawn("pidfd_spawnp", "true");
}

CASE(openat2)
{
	int (*function)(int, const char *, struct open_how *, size_t) =
		find("openat2", "GLIBC_2.43");
	struct open_how how = { .flags = O_PATH };

	errno = ENOSYS;
	puts(strerrorname_np(
		function && function(AT_FDCWD, "/", &how, sizeof(how)) >= 0 ?
			0 :
			errno));
}

CASE(version)
{
	puts(gnu_get_libc_version());
}

CASE(own_call)
{
	CHECK(syscall(SYS_syncfs, -1));
	puts(strerrorname_np(errno));
}

CASE(looked_up_call)
{
	long (*make)(long, ...) = dlsym(RTLD_DEFAULT, "syscall");

	CHECK(make(atol(argument), -1L, -1L, -1L));
	puts(strerrorname_np(errno));
}

int main(int argc, char **argv)
{
	argument = argc > 2 ? argv[2] : "";
	run_below(find_case(argv[1])->run, !strcmp(argument, "bad-frame"));
	return 0;
}
