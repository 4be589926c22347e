// SPDX-License-Identifier: MIT
#include "handlers.h"

#include "slice.h"
#include "tools/enx-disasm/x86/decode.h"

#define MIN_HANDLERS 2
#define MAX_HANDLERS 512

/* The one source of a register, if it is of that kind. */
static bool find_source(struct enx_program *program, uint64_t at, int reg,
			enum enx_source_kind kind, struct enx_source *found)
{
	enx_sources sources = { 0 };
	bool sole;

	if (reg < ENX_RIP)
		enx_slice_surely(program, at, reg, &sources);
	sole = sources.count == 1 && sources.items->kind == kind;
	if (sole)
		*found = *sources.items;
	free(sources.items);
	return sole;
}

static struct enx_range find_table(struct enx_program *program, uint64_t at,
				   const struct enx_operand *element)
{
	const enx_ranges *constants = &program->image.constants;
	struct enx_range none = { 0 }, table;
	struct enx_source base;
	size_t rank;

	if (element->kind != ENX_OPERAND_MEMORY ||
	    element->index == ENX_NO_REGISTER)
		return none;
	if (!find_source(program, at, element->reg, ENX_SOURCE_ADDRESS,
			 &base) &&
	    (element->scale != 1 || !find_source(program, at, element->index,
						 ENX_SOURCE_ADDRESS, &base)))
		return none;
	rank = vec_rank(constants, base.value);
	if (rank == constants->count)
		return none;
	/* A compiler may offset the base, and it then says nothing of the
	 * table. */
	table = constants->items[rank];
	return table.start == base.value &&
			       element->value < table.end - table.start ?
		       table :
		       none;
}

struct enx_range enx_handlers_find(struct enx_program *program, uint64_t at)
{
	const struct enx_image *image = &program->image;
	struct enx_range none = { 0 }, table, slots;
	struct enx_source load;
	struct enx_insn insn;

	if (!image->constants.count || enx_image_is_fixed(image) ||
	    program->far_addresses || !enx_insn_decode(image, at, &insn))
		return none;
	if (!enx_operand_is_register(&insn.dst))
		table = find_table(program, at, &insn.dst);
	else if (find_source(program, at, insn.dst.reg, ENX_SOURCE_ELEMENT,
			     &load) &&
		 enx_insn_decode(image, load.at, &insn))
		table = find_table(program, load.at, &insn.src);
	else
		return none;
	slots = (struct enx_range){ vec_rank(&image->slots, table.start),
				    vec_rank(&image->slots, table.end) };
	return slots.end - slots.start >= MIN_HANDLERS &&
			       slots.end - slots.start <= MAX_HANDLERS ?
		       slots :
		       none;
}
