// SPDX-License-Identifier: MIT
#include "analyse.h"

#include "tools/enx-disasm/graph/arguments.h"
#include "tools/enx-disasm/frames/described.h"
#include "tools/enx-disasm/output/emit.h"
#include "tools/enx-disasm/program/events.h"
#include "tools/enx-disasm/graph/findable.h"
#include "tools/enx-disasm/frames/gaps.h"
#include "tools/enx-disasm/graph/graph.h"
#include "tools/enx-disasm/graph/hooks.h"
#include "tools/enx-disasm/graph/labels.h"
#include "tools/enx-disasm/program/mentions.h"
#include "tools/enx-disasm/graph/pins.h"
#include "tools/enx-disasm/frames/roots.h"
#include "tools/enx-disasm/graph/switches.h"
#include "tools/enx-disasm/graph/tails.h"
#include "tools/enx-disasm/tags/tagging.h"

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
		vec_index(&program.span_index, &program.spans,
			  program.image.code_end);
		vec_sort(&program.calls);
		enx_roots_mark(&program);
		enx_mentions_complete(&program);
		enx_tails_close(&program);
		enx_switches_mark(&program);
		enx_pins_find(&program);
		enx_hooks_find(&program);
		enx_arguments_find(&program);
		enx_graph_build(&program);
		enx_findable_mark(&program);
		enx_labels_find(&program);
		enx_tagging_run(&program);
		enx_events_build(&program);
		error = enx_emit(&program, map);
	}
	enx_program_close(&program);
	return error;
}
