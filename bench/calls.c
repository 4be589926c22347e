// SPDX-License-Identifier: MIT
/* The calls that are measured, each with whatever undoes it. */
#include "calls.h"

#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clock.h"

#define PAGE 4096
#define DISCARD_PORT 9

#define REPEAT(count, succeeds)            \
	for (long i = 0; i < (count); i++) \
		if (!(succeeds))           \
	err(1, "%s", __func__)

static double repeat_getppid(long count)
{
	REPEAT(count, getppid() >= 0);
	return 0;
}

static double repeat_brk(long count)
{
	void *end = sbrk(0);

	REPEAT(count, !brk(end));
	return 0;
}

static double repeat_open(long count)
{
	REPEAT(count, !close(open("/dev/null", O_RDONLY)));
	return 0;
}

static void *map_page(void)
{
	return mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static double repeat_mmap(long count)
{
	REPEAT(count, !munmap(map_page(), PAGE));
	return 0;
}

static double repeat_mprotect(long count)
{
	static char page[PAGE] __attribute__((aligned(PAGE)));

	REPEAT(count, !mprotect(page, PAGE, PROT_READ));
	return 0;
}

static double repeat_socket(long count)
{
	REPEAT(count, !close(socket(AF_INET, SOCK_DGRAM, 0)));
	return 0;
}

/* A datagram socket, so nothing is sent. */
static double repeat_connect(long count)
{
	const struct sockaddr_in peer = { .sin_family = AF_INET,
					  .sin_port = htons(DISCARD_PORT),
					  .sin_addr.s_addr =
						  htonl(INADDR_LOOPBACK) };
	static __thread int fd;

	if (!fd)
		fd = socket(AF_INET, SOCK_DGRAM, 0);
	REPEAT(count, !connect(fd, (const void *)&peer, sizeof(peer)));
	return 0;
}

static double repeat_chmod(long count)
{
	REPEAT(count, !chmod(".", 0755));
	return 0;
}

/* It fails at once, which leaves the walk. */
static double repeat_fchmod(long count)
{
	REPEAT(count, fchmod(-1, 0));
	return 0;
}

static pid_t fork_and_exit(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	return child;
}

static double repeat_fork(long count)
{
	double spent = 0;

	REPEAT(count, reap(fork_and_exit(), &spent));
	return spent;
}

/* With no environment, so the new program's own start-up is not counted. */
static __attribute__((noinline)) pid_t run_true(void)
{
	static char *const argv[] = { "true", NULL };
	pid_t child = vfork(); /* NOLINT: posix_spawn would hide the call */

	if (!child) {
		execve("/bin/true", argv, argv + 1);
		_exit(1);
	}
	return child;
}

static double repeat_execve(long count)
{
	double spent = 0;

	REPEAT(count, reap(run_true(), &spent));
	return spent;
}

static double repeat_fopen(long count)
{
	FILE *file;

	REPEAT(count, (file = fopen("/dev/null", "r")) && !fclose(file));
	return 0;
}

const struct call calls[] = {
	{ "getppid", repeat_getppid },
	{ "brk", repeat_brk },
	{ "open", repeat_open },
	{ "mmap", repeat_mmap },
	{ "mprotect", repeat_mprotect },
	{ "socket", repeat_socket },
	{ "connect", repeat_connect },
	{ "chmod", repeat_chmod },
	{ "fchmod", repeat_fchmod },
	{ "fork", repeat_fork },
	{ "execve", repeat_execve },
	{ "fopen", repeat_fopen },
	{ 0 },
};
