// SPDX-License-Identifier: MIT
#include "labels.h"

/* NULL unless a function starts there. */
static struct enx_label *label_at(struct enx_program *program, uint64_t address)
{
	uint32_t function = enx_program_function_at(program, address);

	if (function >= program->functions.count ||
	    program->functions.items[function].offset !=
		    address - program->image.code_start)
		return NULL;
	return &program->labels.items[function];
}

/* Of several names the lowest counts, as the order of symbols may change. */
static void name_functions(struct enx_program *program)
{
	vec_for_each(symbol, &program->image.symbols) {
		struct enx_label *label = label_at(program, symbol->address);
		uint32_t name = label && symbol->name ?
					enx_map_symbol(symbol->name) :
					0;

		if (name && (!label->symbol || name < label->symbol))
			label->symbol = name;
	}
}

static void find_tables(struct enx_program *program)
{
	const enx_ranges *constants = &program->image.constants;

	vec_for_each(slot, &program->image.slots) {
		size_t rank = vec_rank(constants, slot->address + 1);
		struct enx_label *label;

		if (!rank || slot->address >= constants->items[rank - 1].end ||
		    slot->kind != ENX_SLOT_POINTER)
			continue;
		label = label_at(program, slot->value);
		if (label && !label->table)
			label->table = rank;
	}
}

void enx_labels_find(struct enx_program *program)
{
	while (program->labels.count < program->functions.count)
		vec_push(&program->labels, { 0 });
	name_functions(program);
	find_tables(program);
}
