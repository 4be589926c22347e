// SPDX-License-Identifier: MIT
#include "report.h"

#include <signal.h>

#include <enx/guarded.h>

#include "finding.h"
#include "message.h"
#include "site.h"
#include "tables.h"

#define PROGRAM_TEXT 384
#define OWN_LINES 10

/* The module lets one thread of a process echo at a time. */
static char echo_stack[2 * ENX_PAGE] __attribute__((aligned(16)));

/* How often the process has met this site. It decides only what is printed. */
static uint64_t count_sighting(uint64_t id)
{
	static struct {
		uint64_t id, count;
	} seen[64];
	__auto_type slot = &seen[id % 64];

	if (__atomic_exchange_n(&slot->id, id, __ATOMIC_RELAXED) != id)
		__atomic_store_n(&slot->count, 0, __ATOMIC_RELAXED);
	return __atomic_add_fetch(&slot->count, 1, __ATOMIC_RELAXED);
}

/* After its first lines, a violation gets one whenever its count doubles. */
static bool start_line(struct enx_text *text, const struct enx_walk *failed)
{
	uint64_t count =
		count_sighting(failed->fault == ENX_FAULT_UNLISTED_PROGRAM ?
				       enx_map_name(failed->program) :
				       enx_site_id(failed, failed->fault));
	uint64_t multiple = count / OWN_LINES;

	if (count <= OWN_LINES) {
		enx_text_add(text, "enx: violation");
		return true;
	}
	enx_text_add(text, "enx: repeated times=");
	enx_text_number(text, count / 2, 10);
	return !(count % OWN_LINES) && !(multiple & (multiple - 1));
}

static const char *name_check(uint32_t check)
{
#define X(word, bit)        \
	if (check == (bit)) \
		return word;
	ENX_CHECK_WORDS(X)
#undef X
	return "";
}

static bool is_audited(const struct enx_walk *failed)
{
	return enx_tables.faults.audited & ENX_FAULT_BIT(failed->fault);
}

uint32_t enx_report_size(const struct enx_walk *failed, uint32_t size)
{
	if (enx_tables.old_module)
		return size;
	return ENX_REPORT(size, enx_fault_check(failed->fault)) |
	       (is_audited(failed) ? ENX_REPORT_ONLY : 0);
}

static void write_line(const struct enx_walk *failed, int number, bool audit)
{
	char line[ENX_LINE_SIZE];
	struct enx_text text = enx_text_in(line, PROGRAM_TEXT);

	if (!start_line(&text, failed))
		return;
	enx_text_add(&text, " check=");
	enx_text_add(&text, name_check(enx_fault_check(failed->fault)));
	enx_text_add(&text, " action=");
	enx_text_add(&text, audit ? "audit pid=" : "kill pid=");
	enx_text_number(&text, enx_sys(SYS_getpid), 10);
	enx_text_add(&text, " exe=");
	enx_text_quote(&text, enx_tables.program);
	text.size = sizeof(line) - 1;
	enx_text_add(&text, " syscall=");
	enx_text_add(&text, enx_guarded_name(number));
	enx_text_add(&text, " ");
	enx_finding_describe(failed, &text);
	line[text.length] = '\n';
	enx_message_write(line, text.length + 1);
}

/* Whatever the module answers, the caller goes on to kill if it has to. */
static void tell_module(const struct enx_walk *failed, int number)
{
	char tail[ENX_REPORT_SIZE];
	struct enx_text text = enx_text_in(tail, sizeof(tail));

	enx_finding_describe(failed, &text);
	enx_request(ENX_OP_REPORT, tail, enx_report_size(failed, text.length),
		    number);
}

static _Noreturn void die(void)
{
	enx_sys(SYS_kill, enx_sys(SYS_getpid), SIGKILL);
	/* A filter can refuse that, and a namespace's PID 1 ignores it. */
	enx_sys(SYS_exit_group, 128 + SIGKILL);
	__builtin_trap();
}

void enx_report_violation(const struct enx_walk *failed, int number)
{
	bool audit = is_audited(failed);
	uint64_t mask;

	/* The filter might kill for the report, which audit mode never does. */
	if (audit && enx_is_sandboxed())
		return;
	/* The module kills in that one call, which filters tend to allow. */
	if (enx_is_sandboxed() && enx_tables.status.enrolled) {
		tell_module(failed, number);
		die();
	}
	mask = enx_sys_block(UINT64_MAX);
	if (enx_tables.status.enrolled)
		tell_module(failed, number);
	else
		write_line(failed, number, audit);
	if (!audit)
		die();
	enx_sys_block(mask);
}

_Noreturn void enx_report_echo(void)
{
	char line[ENX_LINE_SIZE];
	long length;

	/* The module can only write to a page that is present. */
	__builtin_memset(line, 0, sizeof(line));
	length = enx_request(ENX_OP_FETCH, line);
	if (length > 0)
		enx_message_write(line, length);
	enx_request(ENX_OP_ECHOED);
	__builtin_trap();
}

uint64_t enx_report_echo_sp(void)
{
	return (uint64_t)echo_stack + sizeof(echo_stack) - 8;
}
