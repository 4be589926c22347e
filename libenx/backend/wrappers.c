// SPDX-License-Identifier: MIT
#include "wrappers.h"

#include <enx/guarded.h>
#include <enx/report.h>

#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/base/read-only.h"

/* How many lines a violation gets before its repeats are summed up. */
#define OWN_LINES 10

static struct enx_client library ENX_FIXED;
static char escaped_program[ENX_REPORT_NAME_SIZE] ENX_FIXED;

static bool enrol(const struct enx_client *client,
		  struct enx_abilities *abilities)
{
	struct enx_text name =
		enx_text_in(escaped_program, sizeof(escaped_program));

	enx_text_escape(&name, enx_process()->program, "");
	library = *client;
	*abilities = (struct enx_abilities){
		.reports_by_check = true,
		.offered = ENX_CHECKS_DEFAULT,
		.relaxed = ENX_RELAXED(NO_MODULE),
	};
	return true;
}

/* The relaxation no-module stands for all that these four leave undone. */
static bool seal(const void *start, size_t size)
{
	(void)start, (void)size;
	return true;
}

static bool set_policy(const struct enx_rules *rules)
{
	(void)rules;
	return true;
}

static bool authorise(struct enx_authorisation *plan)
{
	(void)plan;
	return false;
}

static bool commit(struct enx_commit state)
{
	(void)state;
	return true;
}

static void update(void)
{
	library.update(true);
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

static void report(const struct enx_violation *violation)
{
	char line[ENX_LINE_SIZE];
	struct enx_text text = enx_text_in(line, sizeof(line) - 1);

	if (!start_line(&text, violation->key))
		return;
	enx_report_add_head(
		&text, &(struct enx_report_head){
			       .check = enx_fault_check(violation->walk->fault),
			       .action = violation->audit ? "audit" : "kill",
			       .pid = (int)enx_sys(SYS_getpid),
			       .exe = escaped_program,
			       .unit = "",
			       .syscall = enx_guarded_name(violation->number),
		       });
	library.describe(violation->walk, &text);
	line[text.length] = '\n';
	enx_message_write(line, text.length + 1);
}

const struct enx_backend enx_backend_wrappers = {
	.enrol = enrol,
	.seal = seal,
	.set_policy = set_policy,
	.authorise = authorise,
	.report = report,
	.update = update,
	.commit = commit,
};
