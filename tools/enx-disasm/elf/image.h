/* SPDX-License-Identifier: MIT */
/* An ELF file as the loader sees it. Every address is a p_vaddr. */
#ifndef DISASM_IMAGE_H
#define DISASM_IMAGE_H

#include <libelf.h>
#include <stdbool.h>

#include "tools/common/vec.h"

#define ENX_IMAGE_MAX_LOADS 256

struct enx_range {
	uint64_t start, end;
};

typedef VEC(struct enx_range) enx_ranges;

enum enx_slot_kind {
	ENX_SLOT_POINTER, /* starts out as `value`, or as `name` if it has one
			   */
	ENX_SLOT_IMPORT, /* a GOT entry for `name`; `value` is its lazy stub */
	ENX_SLOT_IFUNC, /* whatever the resolver at `value` returns */
};

/* A word that the loader relocates. */
struct enx_slot {
	uint64_t address;
	uint64_t value;
	const char *name;
	enum enx_slot_kind kind;
};

struct enx_symbol {
	uint64_t address;
	const char *name;
	uint8_t type;
	bool exported;
};

struct enx_image {
	const uint8_t *data;
	size_t size;
	Elf *elf;
	Elf64_Ehdr header;
	VEC(Elf64_Phdr) phdrs, loads;
	uint64_t code_start, code_end;
	/*
	 * Where code is worth looking for: the executable sections, if known.
	 */
	VEC(struct enx_range) text;
	struct enx_range got; /* empty if there are no section headers */

	VEC(struct enx_slot) slots; /* by address */
	struct enx_index slot_index;
	VEC(struct enx_symbol) symbols; /* those defined in code */
	enx_addresses variables; /* those that it exports */
	enx_ranges constants; /* variables that end up read-only, by address */
	enx_addresses initialisers; /* and finalisers */
	uint64_t plt_got;
	bool needs_libraries;
	bool binds_now;
	bool copies_constants; /* the loader fills some from a library's */
	bool makes_contexts;
	bool is_glibc;
};

/* NULL, or why a file that starts like this cannot be analysed. */
const char *enx_image_identify(const void *data, size_t size);

/* NULL, or the cause of failure. Close the image in either case. */
const char *enx_image_open(struct enx_image *image, const void *data,
			   size_t size);
void enx_image_close(struct enx_image *image);

/* Where the section is loaded; empty if there is none. */
struct enx_range enx_image_section(const struct enx_image *image,
				   const char *name);
const Elf64_Phdr *enx_image_phdr(const struct enx_image *image, uint32_t type);

/* The segment whose file bytes hold `address`. */
const Elf64_Phdr *enx_image_load(const struct enx_image *image,
				 uint64_t address);

/* The file bytes at `address`, and how many are left in their segment. */
const uint8_t *enx_image_bytes(const struct enx_image *image, uint64_t address,
			       size_t *left);
bool enx_image_read(const struct enx_image *image, uint64_t address, void *out,
		    size_t size);
bool enx_image_is_code(const struct enx_image *image, uint64_t address);
bool enx_image_in_text(const struct enx_image *image, uint64_t address);

/* Whether the word becomes read-only once the loader has relocated it. */
static inline bool enx_image_is_relro(const struct enx_image *image,
				      uint64_t address)
{
	const Elf64_Phdr *fixed = enx_image_phdr(image, PT_GNU_RELRO);

	return fixed && address - fixed->p_vaddr < fixed->p_filesz;
}

/* Not position-independent, so that any number may be an address. */
static inline bool enx_image_is_fixed(const struct enx_image *image)
{
	return image->header.e_type == ET_EXEC;
}

#endif
