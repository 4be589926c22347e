// SPDX-License-Identifier: MIT
/*
 * The entry point passes main to __libc_start_main, which passes it to a
 * helper, which calls it. With a libc that does otherwise nothing is recorded,
 * and a walk goes through those frames as through any others.
 */
#include "main-frames.h"

#include "edge.h"

/* The map's end marker if the function has no site. */
static const struct enx_site *first_site(const struct enx_object *object,
					 uint32_t index)
{
	const struct enx_map *map = &object->map;
	const struct enx_function *function = enx_map_function(map, index);
	const struct enx_site *site =
		function && function->offset < object->size ?
			enx_map_seek_site(map, function->offset + 1UL, false) :
			NULL;

	return site ?: map->sites + map->site_count - 1;
}

/* The one thing that a register holds at a site, or NULL. */
static const struct enx_argument *only_row(const struct enx_object *object,
					   const struct enx_site *site, int reg)
{
	uint32_t count;
	const struct enx_argument *row =
		enx_map_arguments(&object->map, site->offset, reg, &count);

	return count == 1 ? row : NULL;
}

/* The function's first site at which `reg` holds its own first argument. */
static const struct enx_site *hands_on(const struct enx_object *object,
				       uint32_t function, int reg)
{
	for (const struct enx_site *site = first_site(object, function);
	     site->offset != UINT32_MAX && site->function == function; site++) {
		const struct enx_argument *row = only_row(object, site, reg);

		if (row && row->kind == ENX_ARGUMENT_FROM_CALLER &&
		    row->from == ENX_RDI && site->words != ENX_SITE_BY_RULE)
			return site;
	}
	return NULL;
}

static uint32_t find_main(const struct enx_object *program,
			  const struct enx_site *entry)
{
	const struct enx_map *map = &program->map;
	const struct enx_argument *main = only_row(program, entry, ENX_RDI);
	const struct enx_row *row;

	if (!main || entry->kind != ENX_SITE_IMPORT ||
	    entry->callee != enx_map_name("__libc_start_main"))
		return ENX_MAP_NONE;
	row = enx_map_row(map, main->value - map->header->code_start);
	return row ? row->function : ENX_MAP_NONE;
}

void enx_main_frames_find(struct enx_space *space)
{
	const struct enx_object *program = space->program, *libc = space->libc;
	const struct enx_site *entry, *starter, *helper;
	const struct enx_export *export;
	uint32_t probe = 0, main;

	if (!program || !libc)
		return;
	entry = first_site(program, program->map.header->entry);
	main = find_main(program, entry);
	if (!enx_is_plainly_taken(program, main) ||
	    entry->rule >= program->map.rule_count)
		return;
	export = enx_map_next_export(&libc->map, entry->callee, &probe);
	starter = export ? hands_on(libc, export->function, ENX_RDI) : NULL;
	if (!starter || starter->kind != ENX_SITE_DIRECT)
		return;
	helper = hands_on(libc, starter->callee, ENX_RSP);
	if (!helper || helper->kind != ENX_SITE_INDIRECT)
		return;
	space->main_frames = (struct enx_main_frames){
		{ program, main },
		{ libc->start + helper->offset, libc->start + starter->offset,
		  program->start + entry->offset },
		{ helper->words * 8UL + 8, starter->words * 8UL + 8 },
		&program->map.rules[entry->rule]
	};
}
