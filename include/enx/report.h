/* SPDX-License-Identifier: MIT */
/*
 * The line that reports a violation. The module writes it to the kernel log, or
 * the library to standard error if there is no module.
 */
#ifndef ENX_REPORT_H
#define ENX_REPORT_H

#include <enx/settings.h>
#include <enx/text.h>

#define ENX_REPORT_START "enx: violation"
/* The room for an escaped path or unit name, with its NUL. */
#define ENX_REPORT_NAME_SIZE 320

/* The fields that come before `reason=`. */
struct enx_report_head {
	__u32 check; /* one ENX_CHECK_* */
	const char *action;
	int pid;
	const char *exe, *unit; /* escaped; `unit` may be empty */
	const char *syscall;
};

static inline const char *enx_check_word(__u32 check)
{
#define X(word, bit)        \
	if (check == (bit)) \
		return word;
	ENX_CHECK_WORDS(X)
#undef X
	return "";
}

/* It begins and ends with a space. */
static inline void enx_report_add_head(struct enx_text *text,
				       const struct enx_report_head *head)
{
	enx_text_add(text, " check=");
	enx_text_add(text, enx_check_word(head->check));
	enx_text_add(text, " action=");
	enx_text_add(text, head->action);
	enx_text_add(text, " pid=");
	enx_text_number(text, head->pid, 10);
	enx_text_add(text, " exe=\"");
	enx_text_add(text, head->exe);
	if (*head->unit) {
		enx_text_add(text, "\" unit=\"");
		enx_text_add(text, head->unit);
	}
	enx_text_add(text, "\" syscall=");
	enx_text_add(text, head->syscall);
	enx_text_add(text, " ");
}

#endif
