// SPDX-License-Identifier: MIT
#include "analyse.h"

#include "arguments.h"
#include "described.h"
#include "emit.h"
#include "events.h"
#include "findable.h"
#include "gaps.h"
#include "graph.h"
#include "mentions.h"
#include "pins.h"
#include "roots.h"
#include "tails.h"

const char *enx_analyse(const void *data, size_t size,
			struct enx_map_header **map)
{
	struct enx_program program;
	const char *error = enx_program_open(&program, data, size);

	*map = NULL;
	if (!error) {
		enx_described_find(&program);
		enx_gaps_find(&program);
		vec_sort(&program.spans);
		vec_sort(&program.calls);
		enx_roots_mark(&program);
		enx_mentions_complete(&program);
		enx_tails_close(&program);
		enx_pins_find(&program);
		enx_arguments_find(&program);
		enx_graph_build(&program);
		enx_findable_mark(&program);
		enx_events_build(&program);
		error = enx_emit(&program, map);
	}
	enx_program_close(&program);
	return error;
}
