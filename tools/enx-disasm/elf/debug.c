// SPDX-License-Identifier: MIT
#include "debug.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/debug-file.h"

#define MAX_FILE (256UL << 20)
#define MAX_NESTING 16
#define LANG_C17 0x2c

bool enx_debug_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(
		       dwarf_attr_integrate(die, DW_AT_type, &attribute),
		       type) &&
	       !dwarf_peel_type(type, type);
}

static void add_variable(struct enx_debug *debug, Dwarf_Die *variable)
{
	Dwarf_Attribute location, address;
	Dwarf_Addr start;
	Dwarf_Word size;
	Dwarf_Die type;
	size_t length;
	Dwarf_Op *op;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &op, &length) || length != 1)
		return;
	start = op->number;
	if (op->atom != DW_OP_addr &&
	    (op->atom != DW_OP_addrx ||
	     dwarf_getlocation_attr(&location, op, &address) ||
	     dwarf_formaddr(&address, &start)))
		return;
	if (start && enx_debug_type(variable, &type) &&
	    !dwarf_aggregate_size(&type, &size))
		vec_push(&debug->variables, { start, start + size, type });
}

static void add_function(struct enx_debug *debug, Dwarf_Die *function)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
		if (start)
			vec_push(&debug->functions, { start, end, *function });
}

static void add_scope(struct enx_debug *debug, Dwarf_Die *scope, int nesting)
{
	Dwarf_Die child;

	enx_for_each_child(child, scope) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable)
			add_variable(debug, &child);
		if (tag == DW_TAG_subprogram)
			add_function(debug, &child);
		if ((tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
		    nesting < MAX_NESTING)
			add_scope(debug, &child, nesting + 1);
	}
}

static bool is_c(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language == DW_LANG_C89 || language == DW_LANG_C ||
	       language == DW_LANG_C99 || language == DW_LANG_C11 ||
	       language == LANG_C17;
}

static bool has_own_dwarf(Elf *elf)
{
	Elf_Scn *section = NULL;
	Elf64_Shdr shdr;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) &&
	       (section = elf_nextscn(elf, section)) &&
	       gelf_getshdr(section, &shdr))
		if (!strcmp(elf_strptr(elf, names, shdr.sh_name) ?: "",
			    ".debug_info"))
			return true;
	return false;
}

/* libdw writes to a file in memory as it decompresses, so it gets a copy. */
static bool open_file(struct enx_debug *debug, const struct enx_image *image)
{
	bool own = has_own_dwarf(image->elf);
	int fd = own ? -1 : enx_debug_file_open(image->elf);

	if (own && image->size <= MAX_FILE) {
		debug->copy = memcpy(enx_alloc(image->size, 1), image->data,
				     image->size);
		debug->elf = elf_memory(debug->copy, image->size);
	}
	if (fd < 0)
		return own;
	if (lseek(fd, 0, SEEK_END) <= (off_t)MAX_FILE) {
		debug->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
		elf_cntl(debug->elf, ELF_C_FDREAD);
	}
	close(fd);
	return true;
}

bool enx_debug_open(struct enx_debug *debug, const struct enx_image *image)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die top;

	*debug = (struct enx_debug){ 0 };
	if (!open_file(debug, image))
		return false;
	if (debug->elf)
		debug->dwarf = dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL);
	while (debug->dwarf && !dwarf_get_units(debug->dwarf, unit, &unit, NULL,
						NULL, &top, NULL))
		if (top.addr && is_c(&top))
			add_scope(debug, &top, 0);
	vec_sort(&debug->functions);
	vec_sort(&debug->variables);
	return true;
}

void enx_debug_close(struct enx_debug *debug)
{
	free(debug->functions.items);
	free(debug->variables.items);
	dwarf_end(debug->dwarf);
	elf_end(debug->elf);
	free(debug->copy);
}

struct enx_described *enx_debug_find(const enx_descriptions *list,
				     uint64_t address)
{
	size_t rank = vec_rank(list, address + 1);
	struct enx_described *found = rank ? &list->items[rank - 1] : NULL;

	return found && address < found->end &&
			       (rank == 1 || found[-1].start != found->start) ?
		       found :
		       NULL;
}
