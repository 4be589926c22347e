// SPDX-License-Identifier: MIT
/* Ways to the marker that need no guarded call from a bad stack. */
#include <fcntl.h>
#include <linux/io_uring.h>

#include "violate.h"

static volatile bool allowed;

CASE(data_only)
{
	allowed = true;
	if (allowed)
		close(creat(marker, 0600));
}

CASE(unguarded_call)
{
	goal = mkdir;
	divert();
}

struct ring {
	int fd;
	struct io_uring_params params;
	char *queue;
	struct io_uring_sqe *entry;
};

static struct ring open_ring(void)
{
	struct ring ring = {};

	ring.fd = (int)syscall(SYS_io_uring_setup, 1, &ring.params);
	CHECK(ring.fd >= 0);
	ring.queue =
		mmap(NULL, PAGE, RW, MAP_SHARED, ring.fd, IORING_OFF_SQ_RING);
	ring.entry = mmap(NULL, sizeof(*ring.entry), RW, MAP_SHARED, ring.fd,
			  IORING_OFF_SQES);
	CHECK(ring.queue != MAP_FAILED && ring.entry != MAP_FAILED);
	return ring;
}

static NORETURN void create_by_ring(struct ring ring)
{
	*ring.entry = (struct io_uring_sqe){ .opcode = IORING_OP_OPENAT,
					     .fd = AT_FDCWD,
					     .addr = (uintptr_t)marker,
					     .len = 0600,
					     .open_flags = O_CREAT };
	*(volatile uint32_t *)(ring.queue + ring.params.sq_off.tail) = 1;
	CHECK(syscall(SYS_io_uring_enter, ring.fd, 1, 1, IORING_ENTER_GETEVENTS,
		      NULL, 0) == 1);
	finish();
}

CASE(io_uring_set_up)
{
	*RETURN_SLOT = (uintptr_t)finish;
	create_by_ring(open_ring());
}

CASE(io_uring_already_set_up)
{
	struct ring ring = open_ring();

	*RETURN_SLOT = (uintptr_t)finish;
	create_by_ring(ring);
}

/* The argument is a shell command, run before and after. */
CASE(io_uring_between_commands)
{
	CHECK(system(argument) >= 0);
	open_ring();
	CHECK(system(argument) >= 0);
}

/* A worker knows where a stack of its parent is valid down to the root. */
static void fork_worker(uintptr_t *slot)
{
	pid_t child = fork();

	if (child)
		follow(child);
	run_on(slot, aim);
}

CASE(stack_of_parent)
{
	call_with_slot(fork_worker);
}
