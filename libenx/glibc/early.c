// SPDX-License-Identifier: MIT
#include "early.h"

#include <link.h>

#include <enx/text.h>

#include "libenx/base/sys.h"
#include "symbols.h"

#define HIDDEN_VERSION 0x8000

static const void *const volatile anchor = (const void *)&anchor;

bool enx_early(void)
{
	return anchor != &anchor;
}

static void *look_up(uint64_t bias, const Elf64_Dyn *dynamic, const char *name)
{
	const uint32_t *hashes = enx_symbols_table(bias, dynamic, DT_GNU_HASH),
		       *buckets;
	const Elf64_Sym *symbols = enx_symbols_table(bias, dynamic, DT_SYMTAB);
	const Elf64_Versym *versions =
		enx_symbols_table(bias, dynamic, DT_VERSYM);
	const char *names = enx_symbols_table(bias, dynamic, DT_STRTAB);
	uint32_t hash = 5381;

	if (!hashes || !hashes[0] || !symbols || !names)
		return NULL;
	for (const char *at = name; *at; at++)
		hash = hash * 33 + *at;
	buckets = hashes + 4 + 2UL * hashes[2];
	for (uint32_t i = buckets[hash % hashes[0]]; i; i++) {
		const char *rest =
			enx_text_after(names + symbols[i].st_name, name);

		if (rest && !*rest && symbols[i].st_shndx &&
		    !(versions && versions[i] & HIDDEN_VERSION))
			return (void *)(bias + symbols[i].st_value);
		if (buckets[hashes[0] + i - hashes[1]] & 1)
			break;
	}
	return NULL;
}

/* Run as a command, the loader is what the kernel takes for the program. */
static const Elf64_Ehdr *find_loader(void)
{
	int fd = enx_sys_open(AT_FDCWD, "/proc/self/auxv", O_RDONLY);
	Elf64_auxv_t entry = { 0 };
	uint64_t loader = 0, program = 0;

	while (enx_sys_read(fd, &entry, sizeof(entry))) {
		if (entry.a_type == AT_BASE)
			loader = entry.a_un.a_val;
		if (entry.a_type == AT_PHDR)
			program = entry.a_un.a_val & -ENX_PAGE;
	}
	enx_sys(SYS_close, fd);
	return (const void *)(loader ?: program);
}

static const struct link_map *first_object(void)
{
	const Elf64_Ehdr *loader = find_loader();
	uint64_t bias = (uint64_t)loader;
	const struct r_debug *debug = NULL;

	for (int i = 0; loader && i < loader->e_phnum; i++) {
		const Elf64_Phdr *header =
			(const Elf64_Phdr *)(bias + loader->e_phoff) + i;

		if (header->p_type == PT_DYNAMIC)
			debug = look_up(bias, (void *)(bias + header->p_vaddr),
					"_r_debug");
	}
	return debug ? debug->r_map : NULL;
}

void *enx_early_after(const struct link_map *map, const char *name)
{
	void *found = NULL;

	while (!found && map && (map = map->l_next))
		found = look_up(map->l_addr, map->l_ld, name);
	return found;
}

const struct link_map *enx_early_own_object(const struct link_map *map)
{
	const Elf64_Dyn *ours;

	__asm__("lea _DYNAMIC(%%rip), %0" : "=r"(ours));
	while (map && map->l_ld != ours)
		map = map->l_next;
	return map;
}

void *enx_early_next(const char *name)
{
	return enx_early_after(enx_early_own_object(first_object()), name);
}
