/* SPDX-License-Identifier: MIT */
/* A loaded object's dynamic symbols. It needs no relocation to have been done.
 */
#ifndef LIBENX_SYMBOLS_H
#define LIBENX_SYMBOLS_H

#include <elf.h>

#include "core/space/space.h"

struct enx_symbols {
	const Elf64_Sym *list;
	const char *names;
	uint32_t count;
};

/* The object's dynamic section, or NULL. */
const Elf64_Dyn *enx_symbols_dynamic(const struct enx_object *object);
/* The number in one of its entries, or 0. */
uint64_t enx_symbols_value(const Elf64_Dyn *entry, int64_t tag);
/* Whether the loader writes to the object's code as it relocates it. */
bool enx_symbols_relocate_text(const struct enx_object *object);
/* What an entry of the dynamic section points to, or NULL. */
const void *enx_symbols_table(uint64_t bias, const Elf64_Dyn *entry,
			      int64_t tag);
/* The caller holds the loader's lock. False if nothing says how many they are.
 */
bool enx_symbols_find(const struct enx_object *object,
		      struct enx_symbols *symbols);

#endif
