// SPDX-License-Identifier: MIT
#include "message.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "process.h"

#define PATIENCE_NS 500000000

bool enx_message_possible(void)
{
	return enx_process()->errors.number &&
	       enx_inode_equal(enx_process()->errors,
			       enx_sys_inode(STDERR_FILENO, ""));
}

void enx_message_write(const char *line, size_t length)
{
	struct pollfd out = { .fd = STDERR_FILENO, .events = POLLOUT };
	struct timespec patience = { .tv_nsec = PATIENCE_NS };

	if (!enx_message_possible())
		return;
	enx_sys(SYS_ppoll, &out, 1, &patience);
	if (out.revents == POLLOUT)
		enx_sys(SYS_write, STDERR_FILENO, line, length);
}

void enx_message(const char *subject, const char *quoted, const char *why)
{
	char line[512];
	struct enx_text text = enx_text_in(line, sizeof(line) / 2);

	enx_text_add(&text, "enx: ");
	enx_text_add(&text, subject);
	enx_text_add(&text, " ");
	enx_text_quote(&text, quoted);
	text.size = sizeof(line);
	enx_text_add(&text, ": ");
	enx_text_add(&text, why);
	enx_text_add(&text, "\n");
	enx_message_write(line, text.length);
}

_Noreturn void enx_message_fatal(const char *subject, const char *quoted,
				 const char *why)
{
	enx_message(subject, quoted, why);
	enx_sys(SYS_exit_group, 127);
	__builtin_trap();
}
