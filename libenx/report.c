// SPDX-License-Identifier: MIT
#include "report.h"

#include <signal.h>

#include <enx/guarded.h>

#include "loaded.h"
#include "message.h"
#include "tables.h"

/* The most that a frame takes: a name of escapes, an offset and ",...". */
#define FRAME_TEXT 72
#define PROGRAM_TEXT 384

struct listing {
	struct enx_walk walk;
	struct enx_text *text;
	const char *separator; /* NULL once the text is full */
};

static const char *const reasons[] = {
#define X(name, word) [ENX_FAULT_##name] = (word),
	ENX_FAULTS(X)
#undef X
};

/* The module lets one thread of a process echo at a time. */
static char echo_stack[2 * ENX_PAGE] __attribute__((aligned(16)));

/* Never an absolute address: the log would give the layout away. */
static void add_frame(struct enx_text *text, uint64_t ip)
{
	struct enx_object scratch;
	const struct enx_object *object = enx_space_find(&enx_tables.space, ip);
	size_t size = text->size;

	if (!object || object->flags & ENX_OBJECT_LATE)
		object = enx_loaded_identify(ip, object, &scratch);
	if (!object) {
		enx_text_add(text, "[unknown]+0x");
		enx_text_number(text, ip % ENX_PAGE, 16);
		return;
	}
	if (enx_text_room(text) > sizeof(object->name) + 4)
		text->size = text->length + sizeof(object->name) + 4;
	enx_text_escape(text, object->name, " ,=");
	text->size = size;
	enx_text_add(text, "+0x");
	enx_text_number(text, ip - object->bias, 16);
}

static void list_frame(struct enx_walk *walk, uint64_t ip)
{
	struct listing *listing = (struct listing *)walk;

	if (!listing->separator)
		return;
	enx_text_add(listing->text, listing->separator);
	if (enx_text_room(listing->text) < FRAME_TEXT) {
		enx_text_add(listing->text, "...");
		listing->separator = NULL;
	} else {
		add_frame(listing->text, ip);
		listing->separator = ",";
	}
}

void enx_report_describe(const struct enx_walk *failed, struct enx_text *text)
{
	struct listing listing = { *failed, text, " frames=" };

	enx_text_add(text, "reason=");
	enx_text_add(text, reasons[failed->fault]);
	enx_text_add(text, " frame=");
	add_frame(text, failed->last_ip);
	if (failed->jit_like)
		enx_text_add(text, " hint=ENX_JIT=1");
	listing.walk.visit = list_frame;
	enx_walk(&listing.walk);
}

static void write_line(const struct enx_walk *failed, int number, bool audit)
{
	char line[ENX_LINE_SIZE];
	struct enx_text text = enx_text_in(line, PROGRAM_TEXT);

	enx_text_add(&text, "enx: violation check=stack action=");
	enx_text_add(&text, audit ? "audit pid=" : "kill pid=");
	enx_text_number(&text, enx_sys(SYS_getpid), 10);
	enx_text_add(&text, " exe=");
	enx_text_quote(&text, enx_tables.program);
	text.size = sizeof(line) - 1;
	enx_text_add(&text, " syscall=");
	enx_text_add(&text, enx_guarded_name(number));
	enx_text_add(&text, " ");
	enx_report_describe(failed, &text);
	line[text.length] = '\n';
	enx_message_write(line, text.length + 1);
}

static void tell_module(const struct enx_walk *failed, int number)
{
	char tail[ENX_REPORT_SIZE];
	struct enx_text text = enx_text_in(tail, sizeof(tail));

	enx_report_describe(failed, &text);
	enx_request(ENX_OP_REPORT, tail, text.length, number);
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
	bool audit = enx_tables.settings.audit & ENX_CHECK_STACK;
	uint64_t mask;

	/* The filter might kill for the report, which audit mode never does. */
	if (audit && enx_is_sandboxed())
		return;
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
