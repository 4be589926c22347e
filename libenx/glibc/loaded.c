// SPDX-License-Identifier: MIT
#include "loaded.h"

#include <sys/platform/x86.h>

#include <enx/store.h>
#include <enx/text.h>

#include "libenx/base/process.h"
#include "libenx/base/read-only.h"
#include "loader-state.h"
#include "next.h"
#include "vectors.h"

#define LINK_MAP_WORDS 128
/* The scopes that a struct link_map has room for in itself. */
#define OWN_SCOPES 4

/* Three neighbours in the private part of glibc's struct link_map. */
struct program_headers {
	const Elf64_Phdr *phdrs;
	uint64_t entry;
	uint16_t count;
};

extern const Elf64_Ehdr __ehdr_start; /* NOLINT: the linker's name */

static struct {
	/* Offsets in glibc's struct link_map. */
	uint32_t link_map_phdr, link_map_bounds, link_map_scope;
	uint32_t vectors; /* ENX_VECTORS_* */
	bool foreign_threads;
} loader ENX_FIXED;

static bool find_object(uint64_t address, struct enx_found *found)
{
	const uint64_t *bounds;

	if (enx_can_find_objects())
		return !enx_find_object(address, found, loader.vectors);
	found->map = enx_loader_search(address, loader.link_map_bounds);
	if (!found->map)
		return false;
	bounds = (const void *)((const char *)found->map +
				loader.link_map_bounds);
	found->image = (struct enx_range){ bounds[0], bounds[1] };
	return true;
}

static uint32_t find_vectors(void)
{
	if (!CPU_FEATURE_PRESENT(OSXSAVE))
		return ENX_VECTORS_SSE;
	return CPU_FEATURE_PRESENT(XGETBV_ECX_1) ? ENX_VECTORS_IN_USE :
						   ENX_VECTORS_ENABLED;
}

/*
 * No public call gives an object's program headers in a signal handler, or its
 * symbol scopes at all. So we search our own struct link_map for values that we
 * know: the address and count of our headers, our first address, and the
 * pointer to the scopes, which follows the array that it points to and that
 * array's size.
 */
static void find_private_fields(const struct link_map *map)
{
	const void *ours = (const char *)&__ehdr_start + __ehdr_start.e_phoff;
	const uint64_t *words = (const uint64_t *)map;

	for (uint32_t i = OWN_SCOPES + 1; i < LINK_MAP_WORDS; i++) {
		const struct program_headers *headers = (const void *)&words[i];

		if (!loader.link_map_phdr && headers->phdrs == ours &&
		    headers->count == __ehdr_start.e_phnum)
			loader.link_map_phdr = i * sizeof(*words);
		if (words[i] == (uint64_t)&__ehdr_start &&
		    words[i + 1] > (uint64_t)&loader)
			loader.link_map_bounds = i * sizeof(*words);
		if (words[i] == (uint64_t)&words[i - OWN_SCOPES - 1] &&
		    words[i - 1] == OWN_SCOPES) {
			loader.link_map_scope = i * sizeof(*words);
			return;
		}
	}
}

const char *enx_loaded_start(bool foreign_threads)
{
	const struct link_map *self = enx_next_own_object();

	loader.foreign_threads = foreign_threads;
	loader.vectors = find_vectors();
	find_private_fields(self);
	return enx_loader_state_found() && loader.link_map_phdr &&
			       loader.link_map_bounds && loader.link_map_scope ?
		       self->l_name :
		       NULL;
}

uint64_t enx_loaded_loader(void)
{
	return _r_debug.r_brk;
}

/*
 * While this thread holds the loader's lock, the loader's lists stand still. A
 * thread that glibc did not create has no ID to compare with the lock's owner.
 */
static bool is_loading(void)
{
	return !loader.foreign_threads && enx_loader_is_locked();
}

static const char *const *scopes_of(const struct link_map *map)
{
	return *(const char *const *const *)((const char *)map +
					     loader.link_map_scope);
}

bool enx_loaded_has_own_scope(const struct link_map *map)
{
	const struct link_map *program = enx_loader_first_object(0);
	const char *global = *scopes_of(program), *const *scopes =
							  scopes_of(map);
	uint64_t place = *scopes - (const char *)map;

	/* With DT_SYMBOLIC, a scope that holds the object alone comes first. */
	if (place < loader.link_map_scope &&
	    place != (uint64_t)(global - (const char *)program))
		scopes++;
	return *scopes != global;
}

const struct link_map *enx_loaded_next(struct enx_loaded_cursor *cursor)
{
	if (cursor->map)
		cursor->map = cursor->map->l_next;
	while (!cursor->map && cursor->spaces < enx_loader_namespace_count())
		cursor->map = enx_loader_first_object(cursor->spaces++);
	return cursor->map;
}

bool enx_loaded_is_program(const struct enx_loaded_cursor *cursor)
{
	return cursor->map == enx_loader_first_object(0);
}

bool enx_loaded_in_first_namespace(const struct enx_loaded_cursor *cursor)
{
	return cursor->spaces == 1;
}

bool enx_loaded_describe(const struct link_map *map, struct enx_object *object)
{
	const struct program_headers *headers =
		(const void *)((const char *)map + loader.link_map_phdr);
	const char *path = *map->l_name ? map->l_name : enx_process()->program;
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

bool enx_loaded_plainly_is(const struct link_map *map,
			   const struct enx_object *listed)
{
	const struct program_headers *headers =
		(const void *)((const char *)map + loader.link_map_phdr);

	return listed->size && listed->phdrs == headers->phdrs &&
	       listed->phdr_count == headers->count &&
	       listed->bias == map->l_addr &&
	       (!(listed->flags & ENX_OBJECT_LATE) ||
		(listed->build_id &&
		 ((uint64_t)listed->build_id ^ (uint64_t)listed->phdrs) <
			 ENX_PAGE &&
		 *listed->build_id == listed->build_word));
}

static const Elf64_Nhdr *find_in_notes(uint64_t start, const Elf64_Phdr *notes)
{
	uint64_t pad = notes->p_align == 8 ? 7 : 3;

	for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= notes->p_filesz;) {
		const Elf64_Nhdr *note = (const void *)(start + at);

		at = (at + sizeof(*note) + note->n_namesz + pad) & ~pad;
		if (note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    at + note->n_descsz <= notes->p_filesz)
			return note;
		at = (at + note->n_descsz + pad) & ~pad;
	}
	return NULL;
}

const Elf64_Nhdr *enx_loaded_build_id(const struct enx_object *object)
{
	const Elf64_Phdr *phdrs = object->phdrs;
	const Elf64_Nhdr *note = NULL;

	for (uint32_t i = 0; !note && i < object->phdr_count; i++)
		if (phdrs[i].p_type == PT_NOTE &&
		    enx_segment_loaded(phdrs, object->phdr_count, &phdrs[i]))
			note = find_in_notes(object->bias + phdrs[i].p_vaddr,
					     &phdrs[i]);
	return note;
}

void enx_loaded_note_build(struct enx_object *object)
{
	const Elf64_Nhdr *note = enx_loaded_build_id(object);
	struct enx_found found;
	const char *id;

	if (!note || note->n_descsz < sizeof(object->build_word) ||
	    !find_object(object->start, &found))
		return;
	id = (const char *)(note + 1) + note->n_namesz;
	if ((uint64_t)id - found.image.start >
	    ENX_PAGE - sizeof(object->build_word))
		return;
	object->image = found.image;
	object->build_id = (const enx_word *)id;
	object->build_word = *object->build_id;
}

static bool is_same_build(const struct enx_object *listed,
			  const struct enx_found *found)
{
	return listed && listed->build_id &&
	       listed->image.start == found->image.start &&
	       listed->image.end == found->image.end &&
	       *listed->build_id == listed->build_word;
}

/* _dl_find_object learns of an object only after its IFUNC resolvers have run.
 */
static const struct link_map *find_while_loading(uint64_t address)
{
	struct enx_loaded_cursor cursor = { 0 };
	const struct link_map *map;

	if (!is_loading())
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
	const struct link_map *map;
	struct enx_found found;

	if (!find_object(address, &found))
		map = find_while_loading(address);
	else if (is_same_build(listed, &found))
		return listed;
	else
		map = found.map;
	if (!map || !enx_loaded_describe(map, scratch) ||
	    !enx_object_holds(scratch, address))
		return NULL;
	scratch->flags = ENX_OBJECT_LATE;
	return listed && enx_loaded_same(listed, scratch) ? listed : scratch;
}

bool enx_loaded_is_ahead(const struct enx_space *listed)
{
	struct enx_loaded_cursor cursor = { 0 };
	struct enx_object object;

	if (!is_loading())
		return false;
	while (enx_loaded_next(&cursor))
		if (enx_loaded_describe(cursor.map, &object) &&
		    !enx_space_find(listed, object.start))
			return true;
	return false;
}
