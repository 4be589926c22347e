// SPDX-License-Identifier: MIT
#include "prospects.h"

#include <string.h>

#include "cause.h"
#include "record.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/program.h"
#include "tools/enx/settings/programs.h"
#include "tools/enx/settings/shipped.h"
#include "tools/enx/systemd/obstacles.h"

struct prospects {
	const struct enx_health *health;
	json_object *needs, *obstacles;
	GHashTable *seen; /* paths of programs */
	bool impossible;
};

/* A compiled regex needs no setting, and looks the same from here. */
static bool generates_code(pid_t pid)
{
	g_autofree char *maps =
		enx_file_read("/proc/%d/maps", enx_task_living(pid));

	return maps && g_regex_match_simple("^\\S+ ..x. \\S+ 00:00 0 *$", maps,
					    G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static bool has_ring(pid_t pid)
{
	g_auto(GStrv) links = enx_task_descriptors(pid);

	for (char **link = links; *link; link++) {
		g_autofree char *target = g_file_read_link(*link, NULL);

		if (!g_strcmp0(target, "anon_inode:[io_uring]"))
			return true;
	}
	return false;
}

static void need(const struct prospects *prospects,
		 const struct enx_member *member, const char *setting,
		 const char *why)
{
	json_object *record = enx_add_record(prospects->needs);

	enx_put_text(record, "setting", setting);
	enx_put_text(record, "program",
		     member->daemon ? NULL : member->task.exe);
	enx_put_text(record, "why", why);
}

static void obstruct(struct prospects *prospects, const char *program,
		     const char *why, bool whole)
{
	json_object *record = enx_add_record(prospects->obstacles);

	enx_put_text(record, "obstacle", why);
	enx_put_text(record, "program", program);
	prospects->impossible |= whole;
}

static void find_needs(const struct prospects *prospects,
		       const struct enx_member *member)
{
	const struct enx_config *all = &prospects->health->config;
	struct enx_config config = enx_programs_resolve(
		all, enx_programs_find(all, member->task.exe));
	g_autofree char *exe = g_strdup_printf(
		"/proc/%d/exe", enx_task_living(member->task.pid));
	struct enx_elf elf;

	if (!config.jit && enx_program_inspect(exe, &elf) && elf.go)
		need(prospects, member, "jit=yes", "it is written in Go");
	else if (!config.jit && generates_code(member->task.pid))
		need(prospects, member, "jit=yes",
		     "perhaps: it has generated code, which may only be regexes; an audit tells");
	if (!strstr(config.syscalls, "-io_uring_setup") &&
	    !(config.accepted & ENX_RELAXED(IO_URING)) &&
	    has_ring(member->task.pid))
		need(prospects, member, "accept=io-uring",
		     "it uses io_uring; or refuse that, with syscalls=-io_uring_setup and errno=ENOSYS");
}

static void examine(struct prospects *prospects,
		    const struct enx_member *member)
{
	const struct enx_member *first = prospects->health->census.first;
	const char *cause =
		member->protection.active ?
			NULL :
			enx_cause_in_loader(&member->task,
					    member == first ? NULL :
							      &first->task);

	if (cause && strstr(cause, "align-ids")) {
		if (!prospects->health->config.align_ids &&
		    g_hash_table_add(prospects->seen, "align-ids"))
			need(prospects, member, "align-ids=yes",
			     "it starts itself with differing IDs");
	} else if (g_hash_table_add(prospects->seen, member->task.exe)) {
		if (cause)
			obstruct(prospects, member->task.exe, cause,
				 member == first);
		else
			find_needs(prospects, member);
	}
}

void enx_prospects_put(json_object *record, struct enx_health *health)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	struct prospects prospects = { health, json_object_new_array(),
				       json_object_new_array(), seen, false };
	const struct enx_unit *unit = enx_unit_find(health->service->name);
	const struct enx_member *first = health->census.first;
	g_autofree char *obstacle = unit ? enx_unit_obstacle(unit) :
					   g_strdup("it has no unit file");

	enx_shipped_apply(health->service->name, &health->config,
			  prospects.needs);
	if (obstacle)
		obstruct(&prospects, NULL, obstacle, true);
	enx_for_each_member(member, &health->census)
		if (member->task.exe &&
		    !enx_task_is_session(&member->task, &first->task))
			examine(&prospects, member);
	enx_put_text(record, "unit", health->service->name);
	enx_put_text(record, "protectable",
		     prospects.impossible			   ? "no" :
		     json_object_array_length(prospects.obstacles) ? "partly" :
								     "yes");
	enx_put_flag(record, "enabled", health->enabled);
	enx_put_text(record, "state", enx_state_words[health->census.state]);
	enx_put_text(record, "mode", enx_record_mode(health));
	enx_put_text(record, "program", first->task.exe);
	json_object_object_add(record, "needs", prospects.needs);
	json_object_object_add(record, "obstacles", prospects.obstacles);
}
