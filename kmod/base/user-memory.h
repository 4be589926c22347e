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

/* Quicker, for a few whole words. Some may be written although it fails. */
static __always_inline bool enx_user_write_words(u64 to, const void *from,
						 size_t size)
{
	u64 __user *words = u64_to_user_ptr(to);
	bool written = false;

	pagefault_disable();
	if (user_write_access_begin(words, size)) {
#pragma GCC unroll 8
		for (size_t i = 0; i < size / sizeof(u64); i++)
			unsafe_put_user(((const u64 *)from)[i], &words[i], end);
		written = true;
end:
		user_write_access_end();
	}
	pagefault_enable();
	return written;
}

#endif
