// SPDX-License-Identifier: MIT
#include "stacks.h"

#include "tables.h"

/* The kernel keeps at least this much below the first stack for it alone. */
#define MAIN_STACK_GAP (128UL << 20)
#define THREAD_WORDS 256

/* Three neighbours in glibc's struct pthread. */
struct thread_stack {
	uint64_t start, size, guard;
};

extern void *__libc_stack_end; /* NOLINT: glibc's name */

/* glibc gives the first thread a stack from 0 up to __libc_stack_end. */
void enx_stacks_start(void)
{
	const uint64_t *thread = __builtin_thread_pointer();

	for (uint32_t i = 1; i < THREAD_WORDS; i++) {
		if (!thread[i] && thread[i + 1] == (uint64_t)__libc_stack_end) {
			enx_tables.thread_stack = i * sizeof(*thread);
			return;
		}
	}
}

struct enx_range enx_stacks_own(uint64_t sp)
{
	uint64_t entry = enx_tables.space.entry_sp;
	uint64_t here = (uint64_t)__builtin_frame_address(0);
	const struct thread_stack *stack;

	if (entry - sp < MAIN_STACK_GAP) {
		if (entry - here < MAIN_STACK_GAP && here <= sp)
			return (struct enx_range){ here, entry + 16 };
		if (enx_stacks_readable(sp) == ENX_READABLE)
			return (struct enx_range){ sp & -ENX_PAGE, entry + 16 };
	}
	stack = (const void *)((const char *)__builtin_thread_pointer() +
			       enx_tables.thread_stack);
	if (enx_tables.thread_stack && stack->start &&
	    sp - stack->start - stack->guard < stack->size - stack->guard)
		return (struct enx_range){ stack->start + stack->guard,
					   stack->start + stack->size };
	return (struct enx_range){ 0, 0 };
}

/*
 * The kernel reads the new mask before it finds that `how` is invalid. That
 * call would void a nonce, or trip a filter.
 */
enum enx_readable enx_stacks_readable(uint64_t address)
{
	if (enx_needs_nonces() || enx_is_sandboxed())
		return ENX_UNPROBED;
	return enx_sys(SYS_rt_sigprocmask, -1, address, 0, 8) == -EFAULT ?
		       ENX_UNREADABLE :
		       ENX_READABLE;
}
