/* SPDX-License-Identifier: MIT */
/*
 * For a program that wants to vouch for its own data. Under enx, a sealed value
 * that has changed when a guarded call uses it is a violation. Without enx
 * these functions only test one pointer, and there is no library to link.
 *
 * A call uses sealed data if an argument, or an entry of a new program's argv,
 * points into it. It also uses a sealed pointer or 32-bit number that has an
 * argument's value. Unseal data before you change or free it, and before the
 * function returns whose variable it is.
 */
#ifndef ENX_SEAL_H
#define ENX_SEAL_H

#include <stddef.h>

/* At one time, in one process. */
#define ENX_SEAL_MAX_COUNT 1024
#define ENX_SEAL_MAX_BYTES (256 << 10)

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__x86_64__) && defined(__linux__) && !defined(__ILP32__)
/* libenx.so has this, and the variable enx_can_seal. Use the functions below.
 */
__attribute__((weak, visibility("default"))) int
enx_seal_request(const void *start, size_t length, int seals);

static __inline__ int enx_seal_if_present(const void *start, size_t length,
					  int seals)
{
	const void *present;
	int result;

	/* In C, a program that is not position-independent would link this as
	 * 0. */
	__asm__(".weak enx_can_seal\n\t"
		"{movq enx_can_seal@GOTPCREL(%%rip), %0|mov %0, QWORD PTR enx_can_seal@GOTPCREL[rip]}"
		: "=r"(present));
	if (!present)
		return 0;
	result = enx_seal_request(start, length, seals);
	/* No tail call, through which a pointer to the caller could seal too.
	 */
	__asm__ __volatile__("" : "+r"(result));
	return result;
}
#else
#define enx_seal_if_present(start, length, seals) \
	((void)(start), (void)(length), 0)
#endif

/*
 * Takes a copy of the bytes, in place of any seal that they overlap. Gives 0,
 * or -1 with errno set: ENOMEM past the limits, or EPERM once the program has
 * its own seccomp filter. It takes the loader's lock and clears dlerror(), so
 * it is not for a signal handler.
 */
static __inline__ int enx_seal(const void *pointer, size_t length)
{
	return enx_seal_if_present(pointer, length, 1);
}

/* Ends every seal that overlaps the bytes. Otherwise as enx_seal(). */
static __inline__ int enx_unseal(const void *pointer, size_t length)
{
	return enx_seal_if_present(pointer, length, 0);
}

#ifdef __cplusplus
}
#endif

#endif
