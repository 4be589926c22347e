// SPDX-License-Identifier: MIT
#include "findable.h"

/* A function's tails are closed already, unless it has too many to list. */
static void mark(struct enx_program *program, uint32_t index, bool *wild)
{
	struct enx_function *functions = program->functions.items;

	if (index >= program->functions.count ||
	    functions[index].flags & ENX_FUNCTION_FINDABLE)
		return;
	functions[index].flags |= ENX_FUNCTION_FINDABLE;
	*wild |= functions[index].flags & ENX_FUNCTION_WILD;
	for (uint32_t i = 0; i < functions[index].locals; i++)
		functions[program->tails.items[functions[index].first + i]]
			.flags |= ENX_FUNCTION_FINDABLE;
}

void enx_findable_mark(struct enx_program *program)
{
	bool wild = false;

	vec_for_each(export, &program->exports)
		mark(program, export->function, &wild);
	vec_for_each(edge, &program->edges)
		if ((*edge & ENX_EDGE_KIND) == ENX_EDGE_NODE &&
		    *edge & ENX_EDGE_TAKES)
			mark(program, *edge & ENX_EDGE_INDEX, &wild);
	vec_for_each(function, &program->functions)
		if (wild && function->flags & ENX_FUNCTION_JUMPED_TO)
			function->flags |= ENX_FUNCTION_FINDABLE;
}
