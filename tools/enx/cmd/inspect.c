// SPDX-License-Identifier: MIT
#include <string.h>

#include "commands.h"
#include "tools/enx/policy/order-report.h"
#include "tools/enx/policy/linked.h"
#include "tools/enx/policy/sensitive.h"
#include "tools/enx/policy/surface.h"
#include "tools/enx/base/syscalls.h"
#include "core/calls/call-names.h"

static const char usage[] =
	"Usage: enx inspect [--json | --dot] [--why CALL | --surface] [--profile FILE] PROGRAM [PLUGIN...]\n"
	"\n"
	"Shows the system calls that a program can reach, the numbers that each syscall\n"
	"instruction can issue, the sites whose numbers are not all known, how each\n"
	"sensitive function may be called, the arguments that are held to values, and how\n"
	"many functions each call through a pointer can reach.\n"
	"\n"
	"  --why CALL      show a chain of functions that puts CALL in the table\n"
	"  --surface       list the calls through a pointer that can lead to exec,\n"
	"                  system or mprotect\n"
	"  --dot           print which call can follow which, for Graphviz\n"
	"  --profile FILE  take that order from a profile\n"
	"\n"
	"Exit status: 0 if done, 1 if not or if CALL is not in the table, 2 for a mistake.\n";

/* Adds a site's numbers. Gives the next site's first pin. */
static const struct enx_pin *
read_site(const struct enx_linked *linked, const struct enx_pin *pin,
	  const struct enx_pin *end, struct enx_calls *numbers, bool *resolved)
{
	struct enx_calls passed;

	*resolved = true;
	for (uint32_t offset = pin->offset; pin < end && pin->offset == offset;
	     pin++) {
		enx_calls_add(numbers, pin->number);
		if (pin->number == ENX_PIN_PASSED) {
			*resolved &= enx_link_passed(&linked->link, &passed);
			enx_calls_join(numbers, &passed);
		} else {
			*resolved &= pin->number < ENX_MAP_CALLS;
		}
	}
	return pin;
}

static void add_sites(json_object *sites, json_object *unresolved,
		      const struct enx_linked *linked, uint32_t part)
{
	const struct enx_map *map = &linked->link.parts[part].map;
	const struct enx_pin *next = enx_map_table(map, ENX_TABLE_PINS);
	const struct enx_pin *end = next + enx_map_count(map, ENX_TABLE_PINS);

	while (next < end) {
		const struct enx_pin *pin = next;
		bool caller = pin->number == ENX_PIN_CALLER, resolved;
		struct enx_calls numbers = { 0 };
		json_object *record;

		next = read_site(linked, pin, end, &numbers, &resolved);
		if (!enx_linked_runs(linked, part, pin->offset - !caller))
			continue;
		record = enx_add_record(resolved ? sites : unresolved);
		enx_linked_put_place(record, "site", linked, part, pin->offset,
				     !caller);
		if (!resolved)
			enx_put_text(record, "kind",
				     caller ? "argument" : "instruction");
		enx_syscalls_put(record, "syscalls", &numbers);
	}
}

static void describe(json_object *report, const struct enx_linked *linked)
{
	json_object *objects = enx_put_list(report, "objects");
	json_object *table = enx_put_record(report, "allowlist");
	json_object *sites = json_object_new_array(),
		    *unresolved = json_object_new_array();

	/* The count comes first. */
	enx_put_number(table, "count", 0);
	enx_put_number(table, "count",
		       enx_syscalls_put(table, "syscalls",
					&linked->link.reach->calls));
	for (uint32_t part = 0; part < linked->link.part_count; part++) {
		enx_add_text(objects, linked->paths[part]);
		add_sites(sites, unresolved, linked, part);
	}
	enx_put_counted(report, "pins", "sites", sites);
	enx_put_counted(report, "unresolved", "sites", unresolved);
	enx_sensitive_describe(report, linked);
}

static void add_chain(json_object *chain, const struct enx_linked *linked,
		      uint32_t last)
{
	g_autoptr(GSList) steps = NULL;

	for (uint32_t at = last; at != ENX_MAP_NONE;
	     at = linked->round.steps[at].cause)
		steps = g_slist_prepend(steps, &linked->round.steps[at]);
	for (const GSList *at = steps; at; at = at->next) {
		const struct enx_step *step = at->data;
		const struct enx_function *function = enx_map_function(
			&linked->link.parts[step->part].map, step->node);

		if (function)
			enx_linked_put_place(enx_add_record(chain), "function",
					     linked, step->part,
					     function->offset, false);
		else
			enx_put_text(enx_add_record(chain), "data",
				     basename(linked->paths[step->part]));
	}
}

static bool explain(json_object *report, const struct enx_linked *linked,
		    const char *name, uint32_t number)
{
	bool listed = enx_calls_hold(&linked->link.reach->calls, number);
	uint32_t step;

	enx_put_text(report, "syscall", name);
	enx_put_flag(report, "allowed", listed);
	step = enx_link_cause(&linked->round, number);
	add_chain(enx_put_list(report, "chain"), linked, step);
	return listed;
}

int enx_inspect_command(int argc, char **argv)
{
	gboolean json = false, dot = false, surface = false;
	char *why = NULL, *profile = NULL;
	const GOptionEntry options[] = {
		ENX_FLAG("json", &json),	ENX_FLAG("dot", &dot),
		ENX_FLAG("surface", &surface),	ENX_VALUE("why", &why),
		ENX_VALUE("profile", &profile), { 0 }
	};
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, INT_MAX,
				      "name a program", false });
	int number = why ? enx_call_number(why, strlen(why)) : 0;
	GPtrArray *programs = g_ptr_array_new(), *plugins = g_ptr_array_new();
	json_object *report = json_object_new_object();
	const struct enx_linked *linked;
	bool done = true;

	if (dot && (json || why))
		enx_quit(EXIT_USAGE, "--dot",
			 "it goes with neither --json nor --why");
	if (surface && (dot || why))
		enx_quit(EXIT_USAGE, "--surface",
			 "it goes with neither --dot nor --why");
	if (number < 0)
		enx_quit(EXIT_USAGE, why, "no system call has that name");
	enx_linked_sort(operands, programs, plugins);
	if (programs->len > 1)
		enx_quit(
			EXIT_USAGE, programs->pdata[1],
			"each program has a table of its own; name one, and its plugins");
	linked = enx_linked_new(&(struct enx_recipe){
		.program = programs->pdata[0], .plugins = plugins });
	if (!linked)
		return EXIT_FAILURE;
	enx_put_text(report, "program", programs->pdata[0]);
	if (why) {
		done = explain(report, linked, why, number);
	} else if (surface) {
		enx_surface_describe(report, linked, true);
	} else {
		g_autofree struct enx_graph *graph =
			enx_flow_find(linked, programs->pdata[0], profile);

		if (dot) {
			enx_flow_draw(graph);
			return EXIT_SUCCESS;
		}
		describe(report, linked);
		enx_surface_describe(report, linked, false);
		enx_flow_describe(report, graph);
	}
	enx_print(report, json);
	return !done;
}
