// SPDX-License-Identifier: MIT
#include "arguments-fastpath.h"

uint32_t enx_arguments_find_jump(const struct enx_level *at,
				 struct enx_callee callee)
{
	const struct enx_map *map = &callee.object->map;
	const struct enx_export *export = NULL;
	const struct enx_function *target = NULL;
	const struct enx_argument *row;
	uint32_t probe = 0, count;

	if (at->site->kind == ENX_SITE_IMPORT)
		export = enx_map_next_export(map, at->site->callee, &probe);
	if (export)
		target = enx_map_function(map, export->function);
	else if (at->site->kind == ENX_SITE_DIRECT &&
		 at->object == callee.object)
		target = enx_map_function(map, at->site->callee);
	if (!target)
		return 0;
	row = enx_map_arguments(map, target->offset, ENX_RIP, &count);
	for (; count-- && row->kind == ENX_ARGUMENT_TAIL; row++)
		if (row->value == callee.id)
			return row->set <= callee.object->size ? row->set : 0;
	return 0;
}
