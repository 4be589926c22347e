// SPDX-License-Identifier: MIT
#include "own-report.h"

#include "core/calls/call-names.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"

/* How many lines a violation gets before its repeats are summed up. */
#define OWN_LINES 10

static char escaped_program[ENX_REPORT_NAME_SIZE] ENX_FIXED;

void enx_own_report_start(void)
{
	struct enx_text name =
		enx_text_in(escaped_program, sizeof(escaped_program));

	enx_text_escape(&name, enx_process()->program, "");
}

/* How often the process has met this one. It decides only what is printed. */
static uint64_t count_sighting(uint64_t key)
{
	static struct {
		uint64_t key, count;
	} seen[64];
	__auto_type slot = &seen[key % 64];

	if (__atomic_exchange_n(&slot->key, key, __ATOMIC_RELAXED) != key)
		__atomic_store_n(&slot->count, 0, __ATOMIC_RELAXED);
	return __atomic_add_fetch(&slot->count, 1, __ATOMIC_RELAXED);
}

/* After its first lines, a violation gets one whenever its count doubles. */
static bool start_line(struct enx_text *text, uint64_t key)
{
	uint64_t count = count_sighting(key), multiple = count / OWN_LINES;

	if (count <= OWN_LINES) {
		enx_text_add(text, ENX_REPORT_START);
		return true;
	}
	enx_text_add(text, "enx: repeated times=");
	enx_text_number(text, count / 2, 10);
	return !(count % OWN_LINES) && !(multiple & (multiple - 1));
}

bool enx_own_report_begin(struct enx_text *line, struct enx_report_head head,
			  uint64_t key)
{
	if (!start_line(line, key))
		return false;
	head.pid = (int)enx_sys(SYS_getpid);
	head.exe = escaped_program;
	head.unit = "";
	enx_report_add_head(line, &head);
	return true;
}

void enx_own_report_end(struct enx_text *line)
{
	line->start[line->length] = '\n';
	enx_message_write(line->start, line->length + 1);
}

void enx_own_report_walk(const struct enx_violation *violation,
			 void (*describe)(const struct enx_walk *failed,
					  struct enx_text *text))
{
	char line[ENX_LINE_SIZE];
	struct enx_text text = enx_text_in(line, sizeof(line) - 1);
	struct enx_report_head head = {
		.check = enx_fault_check(violation->walk->fault),
		.action = violation->audit ? "audit" : "kill",
		.syscall = enx_call_name(violation->number) ?: "unknown",
	};

	if (!enx_own_report_begin(&text, head, violation->key))
		return;
	describe(violation->walk, &text);
	enx_own_report_end(&text);
}
