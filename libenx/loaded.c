// SPDX-License-Identifier: MIT
#include "loaded.h"

#include <dlfcn.h>

#include <enx/store.h>

#include "tables.h"
#include "text.h"

#define LINK_MAP_WORDS 128

/* Three neighbours in the private part of glibc's struct link_map. */
struct program_headers {
	const Elf64_Phdr *phdrs;
	uint64_t entry;
	uint16_t count;
};

extern const Elf64_Ehdr __ehdr_start; /* NOLINT: the linker's name */

__thread bool enx_loading;

/* _dl_find_object, for a caller that keeps vector registers. In vectors.S. */
int enx_find_object(uint64_t address, struct dl_find_object *found);

static const struct link_map *find_link_map(uint64_t address)
{
	struct dl_find_object found;

	return enx_find_object(address, &found) ? NULL : found.dlfo_link_map;
}

/* No public call gives program headers in a signal handler. We know our own. */
bool enx_loaded_start(void)
{
	const void *ours = (const char *)&__ehdr_start + __ehdr_start.e_phoff;
	const char *map = (const char *)find_link_map((uint64_t)ours);

	enx_tables.namespaces = enx_wrappers_next("_r_debug", NULL);
	for (uint32_t at = 0; map && at < LINK_MAP_WORDS * 8; at += 8) {
		const struct program_headers *headers =
			(const void *)(map + at);

		if (headers->phdrs == ours &&
		    headers->count == __ehdr_start.e_phnum) {
			enx_tables.link_map_phdr = at;
			return enx_tables.namespaces;
		}
	}
	return false;
}

const struct link_map *enx_loaded_next(struct enx_loaded_cursor *cursor)
{
	if (!cursor->space) {
		cursor->space = enx_tables.namespaces;
		cursor->map = cursor->space->base.r_map;
	} else {
		cursor->map = cursor->map->l_next;
	}
	while (!cursor->map && cursor->space->base.r_version > 1 &&
	       cursor->space->r_next) {
		cursor->space = cursor->space->r_next;
		cursor->map = cursor->space->base.r_map;
	}
	return cursor->map;
}

bool enx_loaded_describe(const struct link_map *map, struct enx_object *object)
{
	const struct program_headers *headers =
		(const void *)((const char *)map + enx_tables.link_map_phdr);
	const char *path = *map->l_name ? map->l_name : enx_tables.program;
	uint64_t start = UINT64_MAX, end = 0;
	struct enx_text name;

	for (uint32_t i = 0; i < headers->count; i++) {
		const Elf64_Phdr *load = &headers->phdrs[i];

		if (load->p_type != PT_LOAD || !(load->p_flags & PF_X))
			continue;
		if (load->p_vaddr < start)
			start = load->p_vaddr;
		if (load->p_vaddr + load->p_memsz > end)
			end = load->p_vaddr + load->p_memsz;
	}
	if (end <= start || end - start > UINT32_MAX)
		return false;

	*object = (struct enx_object){
		.start = map->l_addr + start,
		.size = end - start,
		.bias = map->l_addr,
		.head = enx_digest_head(headers->phdrs, headers->count,
					map->l_addr, true),
		.phdrs = headers->phdrs,
		.phdr_count = headers->count,
	};
	name = enx_text_in(object->name, sizeof(object->name));
	enx_text_add(&name, enx_text_basename(path));
	return true;
}

/*
 * _dl_find_object learns of an object only after its IFUNC resolvers have run.
 * The thread that runs them holds the loader's lock, so the lists stand still.
 */
static const struct link_map *find_while_loading(uint64_t address)
{
	struct enx_loaded_cursor cursor = { 0 };
	const struct link_map *map;

	if (enx_tables.settings.jit || !enx_loading)
		return NULL;
	while ((map = enx_loaded_next(&cursor)))
		if (map->l_addr <= address && address < (uint64_t)map->l_ld)
			break;
	return map;
}

const struct enx_object *enx_loaded_identify(uint64_t address,
					     const struct enx_object *listed,
					     struct enx_object *scratch)
{
	const struct link_map *map = find_link_map(address);

	if (!map)
		map = find_while_loading(address);
	if (!map || !enx_loaded_describe(map, scratch) ||
	    !enx_object_holds(scratch, address))
		return NULL;
	scratch->flags = ENX_OBJECT_LATE;
	return listed && enx_loaded_same(listed, scratch) ? listed : scratch;
}

bool enx_loaded_is_ahead(void)
{
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;

	if (enx_tables.settings.jit || !enx_loading)
		return false;
	while (enx_loaded_next(&cursor))
		if (enx_loaded_describe(cursor.map, &object) &&
		    !enx_space_find(&enx_tables.space, object.start))
			return true;
	return false;
}
