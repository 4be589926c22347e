/* SPDX-License-Identifier: MIT */
/*
 * The library's own system calls. They all come from one instruction,
 * enx_sys_site, whose address the module is told. They bypass errno, thread
 * cancellation and every other preload.
 */
#ifndef LIBENX_SYS_H
#define LIBENX_SYS_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "route.h"

#define ENX_PAGE 4096UL

long enx_sys_raw(long number, long a, long b, long c, long d, long e, long f);
extern const char enx_sys_site[], enx_sys_child[];

#define ENX_SYS(number, a, b, c, d, e, f, ...)                          \
	enx_sys_raw(number, (long)(a), (long)(b), (long)(c), (long)(d), \
		    (long)(e), (long)(f))
/* Gives a negative errno on failure. */
#define enx_sys(...) ENX_SYS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

static inline int enx_sys_open(int directory, const char *path, int flags)
{
	return (int)enx_sys(SYS_openat, directory, path,
			    flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0644);
}

/* Of `fd` itself if `path` is empty. */
static inline bool enx_sys_stat(int fd, const char *path, struct stat *st)
{
	*st = (struct stat){ 0 };
	return !enx_sys(SYS_newfstatat, fd, path, st, AT_EMPTY_PATH);
}

/* From now on the kernel locks each new mapping, and charges the program. */
void enx_sys_expect_locking(void);
/* At `place` if that is free. It is never locked. NULL on failure. */
void *enx_sys_map_near(uint64_t place, size_t size, int protection, int flags,
		       int fd);

static inline void *enx_sys_map(size_t size, int protection, int flags, int fd)
{
	return enx_sys_map_near(0, size, protection, flags, fd);
}

static inline void *enx_sys_allocate(size_t size)
{
	return enx_sys_map(size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

/* True if all `size` bytes came. */
static inline bool enx_sys_read(int fd, void *buffer, size_t size)
{
	while (size) {
		long got = enx_sys(SYS_read, fd, buffer, size);

		if (got <= 0)
			return false;
		buffer = (char *)buffer + got;
		size -= got;
	}
	return true;
}

/* The kernel's struct sigaction. */
struct enx_action {
	uint64_t handler, flags, restorer, mask;
};

/* Sets the signal mask, and gives the one that it replaces. */
static inline uint64_t enx_sys_block(uint64_t mask)
{
	uint64_t old = 0;

	mask &= ~enx_route.never_blocked;
	enx_sys(SYS_rt_sigprocmask, 2 /* SIG_SETMASK */, &mask, &old, 8);
	return old;
}

/* Has the kernel read the word, as a mask, before it finds `how` invalid. */
static inline bool enx_sys_can_read(uint64_t address)
{
	return enx_sys(SYS_rt_sigprocmask, -1, address, 0, 8) != -EFAULT;
}

/* Which file it is, whatever it is called. All zeros stands for none. */
struct enx_inode {
	uint64_t device, number;
};

static inline struct enx_inode enx_sys_inode(int fd, const char *path)
{
	struct stat st;

	enx_sys_stat(fd, path, &st);
	return (struct enx_inode){ st.st_dev, st.st_ino };
}

static inline bool enx_inode_equal(struct enx_inode a, struct enx_inode b)
{
	return a.device == b.device && a.number == b.number;
}

#endif
