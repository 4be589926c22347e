// SPDX-License-Identifier: MIT
#include "jump-table.h"

#include "tools/enx-disasm/elf/dynamic.h"

static uint64_t read_entry(const struct enx_image *image,
			   struct enx_value table, uint64_t at)
{
	int32_t offset;

	if (table.kind == ENX_VALUE_POINTER)
		return enx_dynamic_pointer(image, at);
	if (!enx_image_read(image, at, &offset, sizeof(offset)))
		return 0;
	return table.number + table.origin + offset;
}

void enx_table_read(struct enx_program *program, struct enx_value table,
		    enx_addresses *targets)
{
	const enx_addresses *references = &program->references;
	size_t rank = vec_rank(references, table.number + 1);
	uint64_t end =
		rank < references->count ? references->items[rank] : UINT64_MAX;
	unsigned int size =
		table.kind == ENX_VALUE_POINTER || table.wide ? 8 : 4;

	targets->count = 0;
	if (!table.number ||
	    (table.kind != ENX_VALUE_POINTER && table.kind != ENX_VALUE_CASE))
		return;
	for (uint64_t at = table.number;
	     at < end && enx_program_spend(program, 1); at += size) {
		uint64_t target = read_entry(&program->image, table, at);

		/*
		 * An unreachable case may point just past the end of the code.
		 */
		if (!target ||
		    (!enx_image_in_text(&program->image, target) &&
		     !enx_image_in_text(&program->image, target - 1)))
			break;
		if (!targets->count || *vec_last(targets) != target)
			vec_push(targets, target);
	}
}
