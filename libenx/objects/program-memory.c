// SPDX-License-Identifier: MIT
#include "program-memory.h"

#include <sys/resource.h>

#include <enx/text.h>

#include "libenx/base/sys.h"
#include "store.h"

extern ENX_HIDDEN const char __ehdr_start[], _end[]; /* NOLINT: the linker's */

struct pass {
	bool locks; /* or else it only adds up */
	bool on_fault;
	uint64_t total;
	/* The line of /proc/self/maps so far, and which of its fields is next.
	 */
	uint64_t bounds[2];
	int field;
};

/* As for mlockall, it does not matter that some pages cannot be brought in. */
static void take(struct pass *pass, uint64_t start, uint64_t end)
{
	if (start >= end)
		return;
	pass->total += end - start;
	if (pass->locks)
		enx_sys(SYS_mlock2, start, end - start,
			pass->on_fault ? MLOCK_ONFAULT : 0);
}

/* The kernel may have merged one of ours with a neighbour. */
static void see_mapping(struct pass *pass, uint64_t start, uint64_t end)
{
	uint64_t ours = (uint64_t)__ehdr_start,
		 ours_end = ((uint64_t)_end + ENX_PAGE - 1) & -ENX_PAGE;

	if ((int64_t)start < 0 ||
	    enx_store_overlaps((struct enx_range){ start, end }))
		return;
	take(pass, start, end < ours ? end : ours);
	take(pass, start > ours_end ? start : ours_end, end);
}

static void see_byte(struct pass *pass, char c)
{
	if (c == '\n') {
		see_mapping(pass, pass->bounds[0], pass->bounds[1]);
		pass->bounds[0] = pass->bounds[1] = pass->field = 0;
	} else if (c == '-' || c == ' ') {
		pass->field++;
	} else if (pass->field < 2) {
		pass->bounds[pass->field] = pass->bounds[pass->field] << 4 |
					    (enx_text_digit(c) & 15);
	}
}

static bool run(struct pass *pass)
{
	int fd = enx_sys_open(AT_FDCWD, "/proc/thread-self/maps", O_RDONLY);
	char buffer[512] = "";
	long got;

	if (fd < 0)
		return false;
	while ((got = enx_sys(SYS_read, fd, buffer, sizeof(buffer))) > 0)
		for (long i = 0; i < got; i++)
			see_byte(pass, buffer[i]);
	enx_sys(SYS_close, fd);
	return !got;
}

bool enx_program_memory_lock(bool on_fault)
{
	struct rlimit limit = { 0 };
	struct pass sum = { 0 };

	enx_sys(SYS_prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit);
	return run(&sum) && sum.total <= limit.rlim_cur &&
	       run(&(struct pass){ .locks = true, .on_fault = on_fault });
}
