// SPDX-License-Identifier: MIT
#include "image.h"

#include <gelf.h>
#include <string.h>

#include <enx/map.h>

const char *enx_image_identify(const void *data, size_t size)
{
	Elf64_Ehdr header;

	if (!size)
		return "the file is empty";
	if (size >= 2 && !memcmp(data, "#!", 2))
		return "a script, not an ELF file; analyse its interpreter";
	if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0)
		return "not an ELF file";
	if (size < sizeof(header))
		return "the ELF header is truncated";
	memcpy(&header, data, sizeof(header));
	if (header.e_ident[EI_CLASS] == ELFCLASS32)
		return "a 32-bit ELF file; only x86-64 is supported";
	if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    header.e_machine != EM_X86_64)
		return "an ELF file for another architecture; only x86-64 is supported";
	if (header.e_type == ET_REL)
		return "a relocatable object; link it first";
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
		return "neither a program nor a shared library";
	return NULL;
}

static const char *add_load(struct enx_image *image, const Elf64_Phdr *load)
{
	const Elf64_Phdr *last =
		image->loads.count ? vec_last(&image->loads) : NULL;

	if (load->p_offset > image->size ||
	    load->p_filesz > image->size - load->p_offset)
		return "the file is truncated: a segment lies past its end";
	if (load->p_vaddr > INT64_MAX)
		return "a segment lies outside user space";
	if (last && load->p_vaddr < last->p_vaddr + last->p_filesz)
		return "the segments overlap or are out of order";
	if (image->loads.count == ENX_IMAGE_MAX_LOADS)
		return "more than 256 loadable segments";
	vec_push(&image->loads, *load);

	if (load->p_flags & PF_X) {
		if (!image->code_end)
			image->code_start = load->p_vaddr;
		image->code_end = load->p_vaddr + load->p_filesz;
	}
	if (image->code_end - image->code_start > ENX_MAP_MAX_CODE)
		return "the code spans more than 1 GiB";
	return NULL;
}

static const char *read_segments(struct enx_image *image)
{
	const Elf64_Ehdr *header = &image->header;

	if (header->e_phentsize != sizeof(Elf64_Phdr))
		return "the program headers have the wrong size";
	for (int i = 0; i < header->e_phnum; i++) {
		const char *error;
		Elf64_Phdr phdr;

		if (!gelf_getphdr(image->elf, i, &phdr))
			return "the program headers are truncated";
		vec_push(&image->phdrs, phdr);
		if (phdr.p_type != PT_LOAD || !phdr.p_filesz)
			continue;
		error = add_load(image, &phdr);
		if (error)
			return error;
	}
	return image->loads.count ? NULL : "no loadable segment";
}

static void find_text(struct enx_image *image)
{
	Elf_Scn *section = NULL;
	Elf64_Shdr shdr;
	size_t left;

	while ((section = elf_nextscn(image->elf, section)) &&
	       gelf_getshdr(section, &shdr)) {
		if (!(shdr.sh_flags & SHF_EXECINSTR) ||
		    !enx_image_is_code(image, shdr.sh_addr) ||
		    !enx_image_bytes(image, shdr.sh_addr, &left) ||
		    shdr.sh_size > left)
			continue;
		if (shdr.sh_size)
			vec_push(&image->text,
				 { shdr.sh_addr, shdr.sh_addr + shdr.sh_size });
	}
	vec_sort(&image->text);
	for (size_t i = 1; i < image->text.count; i++)
		if (image->text.items[i].start < image->text.items[i - 1].end)
			image->text.count = 0;
	if (image->text.count)
		return;
	vec_for_each(load, &image->loads)
		if (load->p_flags & PF_X)
			vec_push(&image->text,
				 { load->p_vaddr,
				   load->p_vaddr + load->p_filesz });
}

const char *enx_image_open(struct enx_image *image, const void *data,
			   size_t size)
{
	const char *error = enx_image_identify(data, size);

	*image = (struct enx_image){ .data = data, .size = size };
	if (error)
		return error;
	memcpy(&image->header, data, sizeof(image->header));
	elf_version(EV_CURRENT);
	image->elf = elf_memory((char *)data, size);
	if (!image->elf || elf_kind(image->elf) != ELF_K_ELF)
		return "the ELF header is damaged";
	error = read_segments(image);
	if (error)
		return error;
	find_text(image);
	image->got = enx_image_section(image, ".got");
	return NULL;
}

void enx_image_close(struct enx_image *image)
{
	free(image->initialisers.items);
	free(image->constants.items);
	free(image->variables.items);
	free(image->symbols.items);
	free(image->slot_index.ranks.items);
	free(image->slots.items);
	free(image->text.items);
	free(image->loads.items);
	free(image->phdrs.items);
	elf_end(image->elf);
}

struct enx_range enx_image_section(const struct enx_image *image,
				   const char *name)
{
	Elf_Scn *section = NULL;
	Elf64_Shdr shdr;
	size_t names;

	while (!elf_getshdrstrndx(image->elf, &names) &&
	       (section = elf_nextscn(image->elf, section)) &&
	       gelf_getshdr(section, &shdr)) {
		const char *found = elf_strptr(image->elf, names, shdr.sh_name);

		if (found && !strcmp(found, name))
			return (struct enx_range){
				shdr.sh_addr, shdr.sh_addr + shdr.sh_size
			};
	}
	return (struct enx_range){ 0 };
}

const Elf64_Phdr *enx_image_phdr(const struct enx_image *image, uint32_t type)
{
	vec_for_each(phdr, &image->phdrs)
		if (phdr->p_type == type)
			return phdr;
	return NULL;
}

const Elf64_Phdr *enx_image_load(const struct enx_image *image,
				 uint64_t address)
{
	vec_for_each(load, &image->loads)
		if (address - load->p_vaddr < load->p_filesz)
			return load;
	return NULL;
}

const uint8_t *enx_image_bytes(const struct enx_image *image, uint64_t address,
			       size_t *left)
{
	const Elf64_Phdr *load = enx_image_load(image, address);

	*left = 0;
	if (!load)
		return NULL;
	*left = load->p_filesz - (address - load->p_vaddr);
	return image->data + load->p_offset + (address - load->p_vaddr);
}

bool enx_image_read(const struct enx_image *image, uint64_t address, void *out,
		    size_t size)
{
	size_t left;
	const uint8_t *bytes = enx_image_bytes(image, address, &left);

	if (!bytes || left < size)
		return false;
	memcpy(out, bytes, size);
	return true;
}

bool enx_image_is_code(const struct enx_image *image, uint64_t address)
{
	const Elf64_Phdr *load = enx_image_load(image, address);

	return load && (load->p_flags & PF_X);
}

bool enx_image_in_text(const struct enx_image *image, uint64_t address)
{
	size_t rank = vec_rank(&image->text, address + 1);

	return rank && address < image->text.items[rank - 1].end;
}
