// SPDX-License-Identifier: MIT
#include "sys.h"

/* Writable, as a wrong value costs two system calls and no more. */
static bool is_locking;

void enx_sys_expect_locking(void)
{
	__atomic_store_n(&is_locking, true, __ATOMIC_RELAXED);
}

/* Only its first page counts against the limit, and only for a moment. */
static long map_unlocked(uint64_t place, size_t size, int protection, int flags,
			 int fd)
{
	long page = enx_sys(SYS_mmap, place, ENX_PAGE, protection, flags, fd);
	long whole;

	if (page < 0)
		return page;
	enx_sys(SYS_munlock, page, ENX_PAGE);
	whole = enx_sys(SYS_mremap, page, ENX_PAGE, size, MREMAP_MAYMOVE);
	if (whole < 0)
		enx_sys(SYS_munmap, page, ENX_PAGE);
	return whole;
}

void *enx_sys_map_near(uint64_t place, size_t size, int protection, int flags,
		       int fd)
{
	long address =
		__atomic_load_n(&is_locking, __ATOMIC_RELAXED) ?
			map_unlocked(place, size, protection, flags, fd) :
			enx_sys(SYS_mmap, place, size, protection, flags, fd);

	return address < 0 ? NULL : (void *)address;
}
