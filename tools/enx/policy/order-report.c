// SPDX-License-Identifier: MIT
#include "order-report.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "core/link/call-order.h"
#include "tools/enx/base/options.h"
#include "tools/enx/base/profile.h"
#include "tools/enx/base/syscalls.h"

static void add_key(void *keys, uint64_t key)
{
	g_hash_table_add(keys, GSIZE_TO_POINTER(key));
}

static void recall(struct enx_graph *graph, uint32_t program, const char *path)
{
	g_autofree struct enx_profile_text *profile =
		g_new0(struct enx_profile_text, 1);
	g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
	struct enx_profile_file file;
	const char *fault = enx_profile_read(path, true, &file);

	if (fault)
		enx_quit(EXIT_FAILURE, path, "%s", fault);
	profile->add = add_key;
	profile->context = keys;
	enx_profile_parse(profile, file.text, strlen(file.text));
	for (uint32_t state = 0; state < ENX_FLOW_CALLS; state++) {
		for (uint32_t number = 0; number < ENX_FLOW_FREE; number++) {
			if (!g_hash_table_contains(
				    keys, GSIZE_TO_POINTER(enx_profile_step_key(
						  program, state, number))))
				continue;
			enx_flow_add(&graph->flow, state, number);
			graph->learned = true;
		}
	}
	g_free(file.text);
}

struct enx_graph *enx_flow_find(const struct enx_linked *linked,
				const char *program, const char *profile)
{
	struct enx_graph *graph = g_new0(struct enx_graph, 1);
	g_autofree void *room = NULL;

	graph->table = linked->link.reach->calls;
	for (uint32_t part = 0; profile && part < linked->link.part_count;
	     part++)
		if (!strcmp(linked->paths[part], program))
			recall(graph,
			       linked->link.parts[part].map.header->content.low,
			       profile);
	if (!graph->learned) {
		room = g_malloc0(enx_order_room(&linked->link));
		enx_order_solve(&linked->link, linked->link.part_count, room,
				&graph->flow);
	}
	return graph;
}

/* They are in no row, and are no states. */
static bool comes_anywhere(const struct enx_graph *graph, uint32_t number)
{
	return (number == SYS_futex || number == SYS_rt_sigreturn) &&
	       enx_calls_hold(&graph->table, number);
}

void enx_flow_describe(json_object *report, const struct enx_graph *graph)
{
	json_object *record = enx_put_record(report, "flow");
	unsigned int states = 0, transitions = 0;
	char mean[G_ASCII_DTOSTR_BUF_SIZE];

	for (uint32_t state = 0; state < ENX_FLOW_FREE; state++) {
		unsigned int own = 0, shared = 0;

		for (uint32_t number = 0; number < ENX_FLOW_FREE; number++) {
			own += enx_flow_has(&graph->flow, state, number);
			shared += comes_anywhere(graph, number);
		}
		states += own > 0;
		transitions += own ? own + shared : 0;
	}
	g_ascii_formatd(mean, sizeof(mean), "%.1f",
			states ? (double)transitions / states : 0);
	enx_put_text(record, "source", graph->learned ? "learned" : "analysed");
	enx_put_number(record, "states", states);
	enx_put_number(record, "transitions", transitions);
	json_object_object_add(
		record, "mean_transitions",
		json_object_new_double_s(g_ascii_strtod(mean, NULL), mean));
}

void enx_flow_draw(const struct enx_graph *graph)
{
	puts("digraph flow {");
	for (uint32_t state = 0; state < ENX_FLOW_ANY; state++) {
		for (uint32_t number = 0;
		     state != ENX_FLOW_FREE && number < ENX_FLOW_FREE;
		     number++) {
			g_autofree char *from = NULL, *to = NULL;

			if (!enx_flow_has(&graph->flow, state, number))
				continue;
			from = enx_syscalls_state(state);
			to = enx_syscalls_state(number);
			printf("\t\"%s\" -> \"%s\";\n", from, to);
		}
	}
	puts("}");
}
