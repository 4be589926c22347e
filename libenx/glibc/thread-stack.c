// SPDX-License-Identifier: MIT
#include "thread-stack.h"

#include "libenx/base/read-only.h"

#define THREAD_WORDS 256

/* Three neighbours in glibc's struct pthread. */
struct thread_stack {
	uint64_t start, size, guard;
};

extern void *__libc_stack_end; /* NOLINT: glibc's name */

static uint32_t offset ENX_FIXED; /* of those three, or 0 */

/* glibc gives the first thread a stack from 0 up to __libc_stack_end. */
void enx_thread_stack_start(void)
{
	const uint64_t *thread = __builtin_thread_pointer();

	for (uint32_t i = 1; i < THREAD_WORDS; i++) {
		if (!thread[i] && thread[i + 1] == (uint64_t)__libc_stack_end) {
			offset = i * sizeof(*thread);
			return;
		}
	}
}

struct enx_range enx_thread_stack(void)
{
	const struct thread_stack *stack =
		(const void *)((const char *)__builtin_thread_pointer() +
			       offset);

	if (!offset || !stack->start)
		return (struct enx_range){ 0, 0 };
	return (struct enx_range){ stack->start + stack->guard,
				   stack->start + stack->size };
}
