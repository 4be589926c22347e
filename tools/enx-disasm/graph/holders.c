// SPDX-License-Identifier: MIT
#include "holders.h"

#include <gelf.h>

#include "tools/enx-disasm/program/mentions.h"
#include "tools/enx-disasm/elf/dynamic.h"
#include "tools/enx-disasm/x86/decode.h"

#define TABLE_ALIGNMENT 16
#define MIN_POOL 4 /* words */

static bool is_null(const struct enx_image *image, uint64_t address)
{
	uint64_t word = 1;

	enx_image_read(image, address, &word, sizeof(word));
	return !word && !enx_dynamic_slot(image, address);
}

/* Something refers to it, it is aligned as an object is, and padding adjoins.
 */
static void add_if_start(const struct enx_image *image, const Elf64_Phdr *fixed,
			 uint64_t address, enx_addresses *starts)
{
	if (address - fixed->p_vaddr < fixed->p_filesz &&
	    address % TABLE_ALIGNMENT == 0 &&
	    (is_null(image, address - 8) || is_null(image, address)))
		vec_push(starts, address);
}

static void add_sections(const struct enx_image *image, const Elf64_Phdr *fixed,
			 enx_addresses *starts)
{
	Elf_Scn *section = NULL;
	Elf64_Shdr shdr;

	while ((section = elf_nextscn(image->elf, section)) &&
	       gelf_getshdr(section, &shdr))
		if (shdr.sh_addr - fixed->p_vaddr < fixed->p_filesz)
			vec_push(starts, shdr.sh_addr);
}

static bool holds_only_methods(struct enx_program *program,
			       struct enx_range range)
{
	const struct enx_image *image = &program->image;

	for (uint64_t at = range.start; at < range.end; at += 8) {
		const struct enx_slot *slot = enx_dynamic_slot(image, at);

		if (!enx_program_spend(program, 1) ||
		    (slot ? slot->kind != ENX_SLOT_POINTER ||
				     !enx_image_in_text(image, slot->value) :
			    !is_null(image, at)))
			return false;
	}
	return true;
}

/* Whether code loads the word into a vector register, and has no other use for
 * it. */
static bool is_pooled(struct enx_program *program, uint64_t address)
{
	struct enx_insn load;

	enx_for_each_mention(mention, program, address)
		if (mention->kind != ENX_MENTION_READ ||
		    !enx_program_spend(program, 1) ||
		    !enx_insn_decode(&program->image,
				     enx_mention_from(program, mention),
				     &load) ||
		    load.dst.kind != ENX_OPERAND_OTHER || load.stores)
			return false;
	return enx_mentions_exist(program, address);
}

static bool points_into_code(const struct enx_image *image, uint64_t start,
			     uint64_t end)
{
	for (uint64_t at = start; at < end; at += 8)
		if (enx_image_in_text(image, enx_dynamic_pointer(image, at)))
			return true;
	return false;
}

/*
 * To store two pointers at once, gcc 14 keeps them among its constants. Such a
 * pool leads nowhere but from the instructions that read it. One with no
 * pointer to code may be a variable that is copied whole.
 */
static void find_pools(struct enx_program *program, const Elf64_Phdr *fixed,
		       enx_addresses *pools, enx_addresses *starts)
{
	uint64_t end = 0;

	vec_for_each(slot, &program->image.slots) {
		if (slot->address < end || slot->kind != ENX_SLOT_POINTER ||
		    slot->address - fixed->p_vaddr >= fixed->p_filesz)
			continue;
		for (end = slot->address; is_pooled(program, end);)
			end += 8;
		if (end - slot->address < MIN_POOL * 8UL ||
		    !points_into_code(&program->image, slot->address, end))
			continue;
		vec_push(pools, slot->address);
		vec_push(starts, slot->address);
		vec_push(starts, end);
	}
}

static void find_methods(struct enx_program *program, enx_ranges *tables)
{
	const struct enx_image *image = &program->image;
	const Elf64_Phdr *fixed = enx_image_phdr(image, PT_GNU_RELRO);
	enx_addresses starts = { 0 }, pools = { 0 };

	if (!fixed)
		return;
	vec_for_each(slot, &image->slots)
		add_if_start(image, fixed, slot->value, &starts);
	vec_for_each(variable, &image->variables)
		add_if_start(image, fixed, *variable, &starts);
	vec_for_each(mention, &program->mentions)
		if (mention->kind == ENX_MENTION_TAKE ||
		    mention->kind == ENX_MENTION_PASS)
			add_if_start(image, fixed, mention->to, &starts);
	add_sections(image, fixed, &starts);
	find_pools(program, fixed, &pools, &starts);
	enx_addresses_settle(&starts);
	for (size_t i = 1; i < starts.count; i++) {
		struct enx_range range = { starts.items[i - 1],
					   starts.items[i] };

		if (enx_addresses_hold(&pools, range.start) ||
		    (enx_mentions_exist(program, range.start) &&
		     holds_only_methods(program, range)))
			vec_push(tables, range);
	}
	free(starts.items);
	free(pools.items);
}

static void add_section(const struct enx_image *image, const char *name,
			enx_ranges *holders)
{
	struct enx_range section = enx_image_section(image, name);

	if (section.start < section.end &&
	    (!holders->count || vec_last(holders)->end <= section.start))
		vec_push(holders, section);
}

void enx_holders_find(struct enx_program *program, enx_ranges *holders)
{
	const struct enx_image *image = &program->image;

	if (image->is_glibc) {
		find_methods(program, holders);
		return;
	}
	/* These refer to data in ways that leave no mention. */
	if (enx_image_is_fixed(image) || program->far_addresses ||
	    enx_image_section(image, ".gcc_except_table").end)
		return;
	add_section(image, ".data.rel.ro", holders);
	add_section(image, ".data", holders);
}
