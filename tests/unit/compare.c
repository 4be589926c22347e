// SPDX-License-Identifier: MIT
/*
 * Linked into a copy of libenx.so, in front of the walker. Each walk appends a
 * line to the file $WALKS: "same FRAMES", or "differs" and where.
 */
#include <stdio.h>
#include <stdlib.h>

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include "libenx/base/sys.h"
#include "core/walk/walk.h"

/* NOLINTBEGIN: the linker's names */
bool __real_enx_walk(struct enx_walk *walk);
bool __wrap_enx_walk(struct enx_walk *walk);
/* NOLINTEND */

struct comparison {
	struct enx_walk walk;
	unw_cursor_t cursor;
	int left; /* what unw_step last said */
	unsigned int frames;
	uint64_t ours, theirs; /* the first pair that differs */
};

/* libunwind calls wrapped functions itself. */
static __thread bool comparing;
static const char *path;

static uint64_t current(struct comparison *both, unw_regnum_t reg)
{
	unw_word_t value = 0;

	if (both->left > 0)
		unw_get_reg(&both->cursor, reg, &value);
	return value;
}

static void compare_frame(struct enx_walk *walk, uint64_t ip)
{
	struct comparison *both = (struct comparison *)walk;

	if (both->ours == both->theirs) {
		both->ours = ip;
		both->theirs = current(both, UNW_REG_IP);
		both->frames++;
	}
	if (both->left > 0)
		both->left = unw_step(&both->cursor);
}

static void record(struct comparison *both)
{
	long fd = enx_sys(SYS_open, path, O_WRONLY | O_APPEND | O_CREAT, 0666);
	char line[96];
	int length;

	if (both->ours == both->theirs && !current(both, UNW_REG_IP))
		length = sprintf(line, "same %u\n", both->frames);
	else
		length = sprintf(line, "differs at frame %u: %#lx, not %#lx\n",
				 both->frames, both->ours, both->theirs);
	enx_sys(SYS_write, fd, line, length);
	enx_sys(SYS_close, fd);
}

bool __wrap_enx_walk(struct enx_walk *walk) /* NOLINT: the linker's name */
{
	struct comparison both = { .walk = *walk, .left = 1 };
	int error = errno;
	unw_context_t context;

	if (comparing)
		return __real_enx_walk(walk);
	comparing = true;
	path = path ?: getenv("WALKS");
	unw_getcontext(&context);
	unw_init_local(&both.cursor, &context);
	while (both.left > 0 &&
	       current(&both, UNW_REG_SP) != walk->regs[ENX_RSP])
		both.left = unw_step(&both.cursor);
	both.walk.visit = compare_frame;
	__real_enx_walk(&both.walk);
	record(&both);
	errno = error;
	comparing = false;
	return __real_enx_walk(walk);
}
