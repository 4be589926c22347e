// SPDX-License-Identifier: MIT
#include "sensitive.h"

#include <gelf.h>
#include <inttypes.h>
#include <string.h>

#include "tools/common/wrapped.h"
#include "tools/common/input.h"

/* Bytes of a string that are shown. */
#define MAX_STRING 256

struct part {
	const struct enx_linked *linked;
	uint32_t index;
	const struct enx_map *map;
	Elf *elf;
};

static void put_call_types(json_object *report, const struct enx_link *link)
{
	json_object *record = enx_put_record(report, "calltype");
	json_object *lists[] = { NULL, NULL, NULL };

	lists[ENX_NOT_CALLABLE] = enx_put_list(record, "not_callable");
	lists[ENX_DIRECTLY_CALLABLE] = enx_put_list(record, "direct");
	lists[ENX_INDIRECTLY_CALLABLE] = enx_put_list(record, "indirect");
	for (size_t i = 0; i < G_N_ELEMENTS(enx_wrapped); i++)
		enx_add_text(lists[enx_link_call_type(
				     link, enx_map_name(enx_wrapped[i].name))],
			     enx_wrapped[i].name);
}

static void put_targets(json_object *report, const struct enx_linked *linked)
{
	json_object *list = enx_put_list(report, "indirect_targets");

	for (uint32_t part = 0; part < linked->link.part_count; part++) {
		uint32_t functions =
				 enx_map_count(&linked->link.parts[part].map,
					       ENX_TABLE_FUNCTIONS),
			 count = 0;
		const uint64_t *taken = enx_link_taken(&linked->link, part);
		json_object *record = enx_add_record(list);

		for (uint32_t i = 0; i < functions; i++)
			count += taken[i / 64] >> i % 64 & 1;
		enx_put_text(record, "object", basename(linked->paths[part]));
		enx_put_number(record, "count", count);
		enx_put_number(record, "functions", functions);
	}
}

/* The text at an address, if that is read-only. Or NULL. */
static char *read_string(Elf *elf, uint64_t address)
{
	size_t size = 0;
	const char *file = elf_rawfile(elf, &size);
	GElf_Phdr load;

	for (int i = 0; gelf_getphdr(elf, i, &load); i++) {
		uint64_t at = load.p_offset + address - load.p_vaddr;

		if (load.p_type == PT_LOAD && !(load.p_flags & PF_W) &&
		    address - load.p_vaddr < load.p_filesz && at < size)
			return g_strndup(file + at, MIN(size - at, MAX_STRING));
	}
	return NULL;
}

static char *name_value(const struct part *part, const struct enx_argument *row)
{
	const Elf64_Ehdr *header = elf64_getehdr(part->elf);
	bool fixed = header && header->e_type == ET_EXEC;
	char *text = row->kind == ENX_ARGUMENT_ADDRESS || fixed ?
			     read_string(part->elf, row->value) :
			     NULL;

	return text  ?:
		       g_strdup_printf("%s0x%x",
				       row->kind == ENX_ARGUMENT_ADDRESS ? "&" :
									   "",
				       row->value);
}

static int index_of(int reg, bool of_system_call)
{
	int index = 0;

	while (index < 5 && enx_argument_register(index, of_system_call) != reg)
		index++;
	return index + 1;
}

static void put_callee(json_object *record, const struct enx_site *site)
{
	for (size_t i = 0; site && site->kind == ENX_SITE_IMPORT &&
			   i < G_N_ELEMENTS(enx_wrapped);
	     i++)
		if (enx_map_name(enx_wrapped[i].name) == site->callee)
			enx_put_text(record, "function", enx_wrapped[i].name);
}

static void add_argument(json_object *sites, const struct part *part,
			 const struct enx_argument *rows, uint32_t count)
{
	const struct enx_site *site = enx_map_site(part->map, rows->offset);
	json_object *record = enx_add_record(sites), *values;

	enx_linked_put_place(record, "site", part->linked, part->index,
			     rows->offset, true);
	put_callee(record, site);
	enx_put_number(
		record, "argument",
		index_of(rows->reg, site && site->kind == ENX_SITE_SYSCALL));
	values = enx_put_list(record, "values");
	for (const struct enx_argument *row = rows; row < rows + count; row++) {
		g_autofree char *value = row->kind == ENX_ARGUMENT_FROM_CALLER ?
						 NULL :
						 name_value(part, row);

		if (value)
			enx_add_text(values, value);
		else
			enx_put_number(record, "from_callers_argument",
				       index_of(row->from, false));
	}
}

static void add_arguments(json_object *sites, const struct enx_linked *linked,
			  uint32_t index)
{
	struct part part = { linked, index, &linked->link.parts[index].map,
			     NULL };
	const struct enx_argument *row =
		enx_map_table(part.map, ENX_TABLE_ARGUMENTS);
	const struct enx_argument *end =
		row + enx_map_count(part.map, ENX_TABLE_ARGUMENTS);
	struct enx_input input;
	uint32_t count;

	elf_version(EV_CURRENT);
	if (!enx_input_open(&input, linked->paths[index]))
		part.elf = elf_memory((char *)input.data, input.size);
	for (; part.elf && row < end; row += MAX(count, 1)) {
		enx_map_arguments(part.map, row->offset, row->reg, &count);
		if (row->reg != ENX_RIP && row->reg != ENX_RSP &&
		    enx_linked_runs(linked, index, row->offset - 1))
			add_argument(sites, &part, row, MIN(count, end - row));
	}
	elf_end(part.elf);
	enx_input_close(&input);
}

void enx_sensitive_describe(json_object *report,
			    const struct enx_linked *linked)
{
	json_object *sites = json_object_new_array();

	put_call_types(report, &linked->link);
	put_targets(report, linked);
	for (uint32_t part = 0; part < linked->link.part_count; part++)
		add_arguments(sites, linked, part);
	enx_put_counted(report, "args", "sites", sites);
}
