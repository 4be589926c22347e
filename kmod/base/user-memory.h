/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Access to user memory from a probe, which must not sleep. Each function fails
 * if the page is not present, and does not fault it in.
 */
#ifndef KMOD_USER_MEMORY_H
#define KMOD_USER_MEMORY_H

#include <linux/uaccess.h>

static inline bool enx_user_read(void *to, u64 from, size_t size)
{
	return !copy_from_user_nofault(to, u64_to_user_ptr(from), size);
}

/* 0 if it cannot be read. */
static inline u64 enx_user_word(u64 address)
{
	u64 word;

	pagefault_disable();
	get_user(word, (const u64 __user *)u64_to_user_ptr(address));
	pagefault_enable();
	return word;
}

/* 0 if it cannot be read. */
static inline u32 enx_user_half_word(u64 address)
{
	u32 half;

	pagefault_disable();
	get_user(half, (const u32 __user *)u64_to_user_ptr(address));
	pagefault_enable();
	return half;
}

static inline bool enx_user_write(u64 to, const void *from, size_t size)
{
	return !copy_to_user_nofault(u64_to_user_ptr(to), from, size);
}

#endif
