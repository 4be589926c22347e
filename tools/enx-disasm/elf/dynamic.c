// SPDX-License-Identifier: MIT
/*
 * Symbols and relocations. libelf finds these through section headers only,
 * so the dynamic ones are read the way the loader reads them.
 */
#include "dynamic.h"

#include <gelf.h>
#include <string.h>

#include <enx/map.h>

struct dynamic {
	struct enx_image *image;
	uint64_t tag[DT_NUM];
	uint64_t gnu_hash;
};

static void read_tags(struct dynamic *dynamic)
{
	const Elf64_Phdr *phdr = enx_image_phdr(dynamic->image, PT_DYNAMIC);
	Elf64_Dyn entry;

	if (!phdr)
		return;
	for (uint64_t at = phdr->p_vaddr;
	     enx_image_read(dynamic->image, at, &entry, sizeof(entry)) &&
	     entry.d_tag != DT_NULL;
	     at += sizeof(entry)) {
		if (entry.d_tag == DT_GNU_HASH)
			dynamic->gnu_hash = entry.d_un.d_ptr;
		else if ((uint64_t)entry.d_tag < DT_NUM)
			dynamic->tag[entry.d_tag] = entry.d_un.d_val;
	}
}

/* Returns the symbol's name, or NULL if there is no such symbol. */
static const char *read_symbol(const struct dynamic *dynamic, uint64_t index,
			       Elf64_Sym *symbol)
{
	const uint8_t *name;
	size_t left;

	if (!dynamic->tag[DT_SYMTAB] ||
	    !enx_image_read(dynamic->image,
			    dynamic->tag[DT_SYMTAB] + index * sizeof(*symbol),
			    symbol, sizeof(*symbol)))
		return NULL;
	name = enx_image_bytes(dynamic->image,
			       dynamic->tag[DT_STRTAB] + symbol->st_name,
			       &left);
	return name && memchr(name, 0, left) ? (const char *)name : NULL;
}

/* The last chain of a GNU hash table ends at the last symbol. */
static uint64_t count_by_gnu_hash(const struct enx_image *image, uint64_t at)
{
	struct {
		uint32_t buckets, first, bloom_words, shift;
	} header;
	uint64_t last = 0;
	uint32_t word;

	if (!enx_image_read(image, at, &header, sizeof(header)))
		return 0;
	at += sizeof(header) + header.bloom_words * 8ULL;
	for (uint32_t i = 0; i < header.buckets; i++, at += 4) {
		if (!enx_image_read(image, at, &word, 4))
			return 0;
		if (word > last)
			last = word;
	}
	if (last < header.first)
		return header.first;
	while (enx_image_read(image, at + (last - header.first) * 4, &word,
			      4) &&
	       !(word & 1))
		last++;
	return last + 1;
}

static uint64_t count_symbols(const struct dynamic *dynamic)
{
	uint32_t count = 0;

	if (dynamic->gnu_hash)
		return count_by_gnu_hash(dynamic->image, dynamic->gnu_hash);
	if (dynamic->tag[DT_HASH])
		enx_image_read(dynamic->image, dynamic->tag[DT_HASH] + 4,
			       &count, 4);
	return count;
}

static void add_if_constant(struct enx_image *image, const Elf64_Sym *symbol)
{
	if (enx_image_is_relro(image, symbol->st_value))
		vec_push(&image->constants,
			 { symbol->st_value,
			   symbol->st_value + symbol->st_size });
}

static void add_symbol(struct enx_image *image, const Elf64_Sym *symbol,
		       const char *name, bool dynamic)
{
	uint8_t type = ELF64_ST_TYPE(symbol->st_info);
	bool global = ELF64_ST_BIND(symbol->st_info) != STB_LOCAL;

	if (type == STT_OBJECT)
		add_if_constant(image, symbol);
	if (dynamic && symbol->st_shndx != SHN_UNDEF) {
		image->is_glibc |= !strcmp(name, "__libc_early_init");
		if (type == STT_OBJECT ||
		    (type == STT_NOTYPE &&
		     !enx_image_is_code(image, symbol->st_value)))
			vec_push(&image->variables, symbol->st_value);
	}
	if (symbol->st_shndx == SHN_UNDEF || type == STT_TLS ||
	    type == STT_SECTION || !enx_image_is_code(image, symbol->st_value))
		return;
	vec_push(&image->symbols,
		 { symbol->st_value, name, type, dynamic && global });
}

static void read_dynamic_symbols(const struct dynamic *dynamic)
{
	uint64_t count = count_symbols(dynamic);
	const char *name;
	Elf64_Sym symbol;

	for (uint64_t i = 1;
	     i < count && (name = read_symbol(dynamic, i, &symbol)); i++)
		add_symbol(dynamic->image, &symbol, name, true);
}

static void read_static_symbols(struct enx_image *image)
{
	Elf_Scn *section = NULL;
	Elf64_Shdr shdr;
	Elf64_Sym symbol;
	Elf_Data *data;

	do {
		section = elf_nextscn(image->elf, section);
		if (!section || !gelf_getshdr(section, &shdr))
			return;
	} while (shdr.sh_type != SHT_SYMTAB);

	data = elf_getdata(section, NULL);
	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		const char *name =
			elf_strptr(image->elf, shdr.sh_link, symbol.st_name);

		if (name)
			add_symbol(image, &symbol, name, false);
	}
}

static uint64_t word_at(const struct enx_image *image, uint64_t address)
{
	uint64_t word = 0;

	enx_image_read(image, address, &word, sizeof(word));
	return word;
}

static void add_relocation(const struct dynamic *dynamic,
			   const Elf64_Rela *rela)
{
	struct enx_image *image = dynamic->image;
	struct enx_slot slot = { .address = rela->r_offset,
				 .value = rela->r_addend };
	uint32_t type = ELF64_R_TYPE(rela->r_info);
	Elf64_Sym symbol;
	const char *name =
		read_symbol(dynamic, ELF64_R_SYM(rela->r_info), &symbol);

	if (name && !strcmp(name, "makecontext"))
		image->makes_contexts = true;
	if (type == R_X86_64_COPY && enx_image_is_relro(image, slot.address))
		image->copies_constants = true;
	if (type == R_X86_64_IRELATIVE) {
		slot.kind = ENX_SLOT_IFUNC;
	} else if (name &&
		   (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)) {
		slot.kind = ENX_SLOT_IMPORT;
		slot.name = name;
		slot.value = type == R_X86_64_JUMP_SLOT ?
				     word_at(image, slot.address) :
				     0;
	} else if (name && type == R_X86_64_64) {
		slot.value = symbol.st_shndx ? slot.value + symbol.st_value : 0;
		slot.name = *name ? name : NULL;
	} else if (type != R_X86_64_RELATIVE) {
		return;
	}
	vec_push(&image->slots, slot);
}

static void read_rela(const struct dynamic *dynamic, int table, int size)
{
	Elf64_Rela rela;

	for (uint64_t at = 0;
	     at < dynamic->tag[size] &&
	     enx_image_read(dynamic->image, dynamic->tag[table] + at, &rela,
			    sizeof(rela));
	     at += sizeof(rela))
		add_relocation(dynamic, &rela);
}

/* An even entry is an address; an odd one is a bitmap of the next 63 words. */
static void read_relr(const struct dynamic *dynamic)
{
	struct enx_image *image = dynamic->image;
	uint64_t entry, next = 0;

	for (uint64_t at = 0;
	     at < dynamic->tag[DT_RELRSZ] &&
	     image->slots.count < image->size / 8 &&
	     enx_image_read(image, dynamic->tag[DT_RELR] + at, &entry, 8);
	     at += 8) {
		uint64_t address = entry & 1 ? next : entry;

		next = address + (entry & 1 ? 63 * 8 : 8);
		for (uint64_t bits = entry & 1 ? entry >> 1 : 1; bits;
		     bits >>= 1, address += 8)
			if (bits & 1)
				vec_push(&image->slots,
					 { .address = address,
					   .value = word_at(image, address) });
	}
}

static void read_array(const struct dynamic *dynamic, int table, int size)
{
	struct enx_image *image = dynamic->image;

	for (uint64_t at = 0; at < dynamic->tag[size] &&
			      enx_image_load(image, dynamic->tag[table] + at);
	     at += 8)
		vec_push(&image->initialisers,
			 enx_dynamic_pointer(image, dynamic->tag[table] + at));
}

void enx_dynamic_read(struct enx_image *image)
{
	struct dynamic dynamic = { .image = image };

	read_tags(&dynamic);
	image->plt_got = dynamic.tag[DT_PLTGOT];
	image->needs_libraries = dynamic.tag[DT_NEEDED];
	image->binds_now = dynamic.tag[DT_FLAGS] & DF_BIND_NOW;
	read_dynamic_symbols(&dynamic);
	read_static_symbols(image);
	vec_sort(&image->constants);

	read_rela(&dynamic, DT_RELA, DT_RELASZ);
	read_rela(&dynamic, DT_JMPREL, DT_PLTRELSZ);
	read_relr(&dynamic);
	vec_sort(&image->slots);
	if (image->slots.count)
		vec_index(&image->slot_index, &image->slots,
			  vec_last(&image->slots)->address);

	vec_push(&image->initialisers, dynamic.tag[DT_INIT]);
	vec_push(&image->initialisers, dynamic.tag[DT_FINI]);
	read_array(&dynamic, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
	read_array(&dynamic, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
	read_array(&dynamic, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
}

const struct enx_slot *enx_dynamic_slot(const struct enx_image *image,
					uint64_t address)
{
	size_t rank;

	if (address < image->slot_index.start)
		return NULL;
	rank = vec_rank_by(&image->slot_index, &image->slots, address);
	if (rank == image->slots.count ||
	    image->slots.items[rank].address != address)
		return NULL;
	return &image->slots.items[rank];
}

uint64_t enx_dynamic_pointer(const struct enx_image *image, uint64_t address)
{
	const struct enx_slot *slot = enx_dynamic_slot(image, address);

	if (slot)
		return slot->kind == ENX_SLOT_POINTER ? slot->value : 0;
	return enx_image_is_fixed(image) ? word_at(image, address) : 0;
}
