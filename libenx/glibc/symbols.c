// SPDX-License-Identifier: MIT
#include "symbols.h"

const void *enx_symbols_table(uint64_t bias, const Elf64_Dyn *entry,
			      int64_t tag)
{
	while (entry->d_tag && entry->d_tag != tag)
		entry++;
	if (!entry->d_tag)
		return NULL;
	/* The loader adds the bias in place, where it can write. */
	return (const void *)(entry->d_un.d_ptr +
			      (entry->d_un.d_ptr < bias ? bias : 0));
}

/* The last symbol ends the chain that starts last. */
static uint32_t count_by_gnu_hash(const uint32_t *hashes)
{
	const uint32_t *buckets = hashes + 4 + 2UL * hashes[2];
	uint32_t last = 0;

	for (uint32_t i = 0; i < hashes[0]; i++)
		last = buckets[i] > last ? buckets[i] : last;
	if (!last)
		return 0;
	while (!(buckets[hashes[0] + last - hashes[1]] & 1))
		last++;
	return last + 1;
}

const Elf64_Dyn *enx_symbols_dynamic(const struct enx_object *object)
{
	const Elf64_Phdr *phdrs = object->phdrs;

	for (uint32_t i = 0; i < object->phdr_count; i++)
		if (phdrs[i].p_type == PT_DYNAMIC)
			return (const void *)(object->bias + phdrs[i].p_vaddr);
	return NULL;
}

uint64_t enx_symbols_value(const Elf64_Dyn *entry, int64_t tag)
{
	while (entry->d_tag && entry->d_tag != tag)
		entry++;
	return entry->d_tag ? entry->d_un.d_val : 0;
}

bool enx_symbols_relocate_text(const struct enx_object *object)
{
	const Elf64_Dyn *entry = enx_symbols_dynamic(object);

	for (; entry && entry->d_tag; entry++)
		if (entry->d_tag == DT_TEXTREL ||
		    (entry->d_tag == DT_FLAGS &&
		     entry->d_un.d_val & DF_TEXTREL))
			return true;
	return false;
}

bool enx_symbols_find(const struct enx_object *object,
		      struct enx_symbols *symbols)
{
	const Elf64_Dyn *dynamic = enx_symbols_dynamic(object);
	const uint32_t *hashes, *gnu_hashes;
	uint64_t bias = object->bias;

	if (!dynamic)
		return false;
	hashes = enx_symbols_table(bias, dynamic, DT_HASH);
	gnu_hashes = enx_symbols_table(bias, dynamic, DT_GNU_HASH);
	*symbols = (struct enx_symbols){
		enx_symbols_table(bias, dynamic, DT_SYMTAB),
		enx_symbols_table(bias, dynamic, DT_STRTAB),
		hashes	   ? hashes[1] :
		gnu_hashes ? count_by_gnu_hash(gnu_hashes) :
			     0
	};
	return symbols->list && symbols->names && symbols->count;
}
