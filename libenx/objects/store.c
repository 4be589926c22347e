// SPDX-License-Identifier: MIT
#include "store.h"

#include <sys/resource.h>

#include <enx/store.h>

#include "analyser.h"
#include "libenx/backend/backend.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/config/settings.h"

#define MAPS_DISTANCE (64UL << 30)

/* Never unmapped, as another thread may be walking by it. */
struct kept_map {
	struct enx_digest identity; /* of the file that it was found for */
	const struct enx_map_header *header;
};

static struct kept_map maps[ENX_MAX_MAPS] ENX_TABLE_LARGE;
static uint32_t map_count ENX_TABLE;

/* During start-up, the first store and a descriptor for it. */
static struct {
	const char *path;
	int fd;
	bool ran_ahead;
} held ENX_FIXED;

struct wanted {
	struct enx_draft draft;
	struct enx_object *object;
	struct enx_digest identity, content;
	bool content_known;
};

static bool describes(const struct enx_map_header *map,
		      const struct wanted *wanted)
{
	const struct enx_object *object = wanted->object;

	return map->head == object->head &&
	       map->code_start == object->start - object->bias &&
	       map->code_size == object->size &&
	       (!wanted->content_known ||
		enx_digests_equal(map->content, wanted->content));
}

void enx_store_begin_update(struct enx_draft draft)
{
	enx_draft_copy(draft, maps, map_count * sizeof(*maps));
}

bool enx_store_overlaps(struct enx_range range)
{
	for (uint32_t i = 0; i < map_count; i++) {
		uint64_t start = (uint64_t)maps[i].header;

		if (start < range.end &&
		    range.start < start + maps[i].header->size)
			return true;
	}
	return false;
}

static bool reuse(const struct wanted *wanted)
{
	const struct kept_map *kept = enx_draft_of(wanted->draft, maps[0]);

	for (uint32_t left = *enx_draft_of(wanted->draft, map_count); left;
	     left--, kept++) {
		if ((wanted->content_known ||
		     enx_digests_equal(kept->identity, wanted->identity)) &&
		    describes(kept->header, wanted)) {
			enx_map_point(&wanted->object->map, kept->header);
			return true;
		}
	}
	return false;
}

/* Takes over `data`, which is read-only. */
static bool keep(const struct wanted *wanted, void *data, size_t size,
		 long stamp)
{
	uint32_t *count = enx_draft_of(wanted->draft, map_count);
	struct enx_map map;

	if (enx_map_open_stamped(&map, data, size, stamp) ||
	    !describes(map.header, wanted) ||
	    !enx_backend()->seal(data, size)) {
		enx_sys(SYS_munmap, data, size);
		return false;
	}
	(*enx_draft_of(wanted->draft, maps))[(*count)++] =
		(struct kept_map){ wanted->identity, map.header };
	wanted->object->map = map;
	return true;
}

/* It is checked only once nothing can change it. */
static bool keep_copy(const struct wanted *wanted, void *data, size_t size)
{
	if (!enx_sys(SYS_mprotect, data, size, PROT_READ))
		return keep(wanted, data, size, 0);
	enx_sys(SYS_munmap, data, size);
	return false;
}

/*
 * Maps lie far below the libraries. Among those, they would fill the holes that
 * the program expects to find around its own mappings.
 */
static uint64_t place_for(struct enx_draft draft, size_t size)
{
	uint32_t count = *enx_draft_of(draft, map_count);
	uint64_t above =
		count ? (uint64_t)(*enx_draft_of(draft, maps))[count - 1]
				.header :
			((uint64_t)maps & -ENX_PAGE) - MAPS_DISTANCE;

	return (uint64_t)maps > 2 * MAPS_DISTANCE ? (above - size) & -ENX_PAGE :
						    0;
}

/* The process could write to any file but root's, so those are copied. */
static bool load(const struct wanted *wanted, int fd, const struct stat *st)
{
	size_t size = st->st_size;
	uint64_t place = place_for(wanted->draft, size);
	void *data;

	if (size > ENX_MAP_MAX_SIZE)
		return false;
	if (!st->st_uid) {
		data = enx_sys_map_near(place, size, PROT_READ, MAP_SHARED, fd);
		return data && keep(wanted, data, size, st->st_mtim.tv_nsec);
	}
	data = enx_sys_map_near(place, size, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
	if (!data)
		return false;
	/* A short read leaves a map that fails its checksum. */
	enx_sys_read(fd, data, size);
	return keep_copy(wanted, data, size);
}

static int open_store(const char *store, bool to_write)
{
	int directory = enx_sys_open(AT_FDCWD, store, O_PATH | O_DIRECTORY);
	struct stat st;

	if (directory < 0 || (enx_sys_stat(directory, "", &st) &&
			      enx_store_trusts(&st, enx_process()->user) &&
			      (!to_write || st.st_uid == enx_process()->user)))
		return directory;
	enx_sys(SYS_close, directory);
	return -1;
}

const char *enx_store_to_read(int index)
{
	const struct enx_settings *settings = enx_settings();
	/* Root's own store is the system's. */
	bool system_first = !settings->store_named && enx_process()->user;

	if (index < system_first)
		return ENX_STORE_SYSTEM;
	return index == system_first ? settings->store : NULL;
}

void enx_store_hold(void)
{
	held.fd = open_store(enx_store_to_read(0), false);
	held.path = held.fd < 0 ? NULL : enx_store_to_read(0);
}

void enx_store_release(void)
{
	if (held.path)
		enx_sys(SYS_close, held.fd);
	held.path = NULL;
}

static int open_file(const char *store, const char *name, int flags,
		     struct stat *st)
{
	bool is_held = store == held.path && !(flags & O_CREAT);
	int directory = is_held ? held.fd : open_store(store, flags & O_CREAT);
	int fd;

	if (directory < 0)
		return -1;
	fd = enx_sys_open(directory, name, flags);
	if (!is_held)
		enx_sys(SYS_close, directory);
	if (fd >= 0 && !(enx_sys_stat(fd, "", st) && S_ISREG(st->st_mode) &&
			 enx_store_trusts(st, enx_process()->user))) {
		enx_sys(SYS_close, fd);
		return -1;
	}
	return fd;
}

bool enx_store_read(const char *store, const char *name, void *data,
		    size_t size)
{
	struct stat st;
	int fd = open_file(store, name, O_RDONLY, &st);
	bool whole;

	if (fd < 0)
		return false;
	whole = enx_sys_read(fd, data, size);
	enx_sys(SYS_close, fd);
	return whole;
}

void enx_store_write(const char *name, const void *data, size_t size)
{
	struct rlimit limit = { 0 };
	struct stat st;
	int fd;

	/* Writing past this limit would raise a signal. */
	enx_sys(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
	if (limit.rlim_cur < size)
		return;
	fd = open_file(enx_settings()->store, name,
		       O_WRONLY | O_CREAT | O_NOFOLLOW, &st);
	if (fd < 0)
		return;
	enx_sys(SYS_write, fd, data, size);
	enx_sys(SYS_close, fd);
}

static bool look_in(const struct wanted *wanted, const char *store)
{
	char name[ENX_STORE_NAME_SIZE];
	struct stat st;
	bool found;
	int fd;

	if (wanted->content_known)
		enx_store_name(name, wanted->content, ".map");
	else
		enx_store_name(name, wanted->identity, ".id");
	fd = open_file(store, name, O_RDONLY, &st);
	if (fd < 0)
		return false;
	found = load(wanted, fd, &st);
	enx_sys(SYS_close, fd);
	return found;
}

/* True if there is nothing more to try. */
static bool look_up(const struct wanted *wanted)
{
	const char *store;

	if (reuse(wanted) ||
	    *enx_draft_of(wanted->draft, map_count) == ENX_MAX_MAPS)
		return true;
	for (int i = 0; (store = enx_store_to_read(i)); i++)
		if (look_in(wanted, store))
			return true;
	return false;
}

/* Gives where the map lies afterwards. */
static void *move_apart(const struct wanted *wanted, void *data, size_t size)
{
	void *room =
		enx_sys_map_near(place_for(wanted->draft, size), size,
				 PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	if (!room)
		return data;
	if (enx_sys(SYS_mremap, data, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
		    room) > 0)
		return room;
	enx_sys(SYS_munmap, room, size);
	return data;
}

static bool is_stored(const char *path)
{
	char name[ENX_STORE_NAME_SIZE];
	const char *store;
	struct stat st;
	int fd = -1;

	if (!enx_sys_stat(AT_FDCWD, path, &st))
		return true;
	enx_store_name(name, enx_digest_identity(&st), ".id");
	for (int i = 0; fd < 0 && (store = enx_store_to_read(i)); i++)
		fd = open_file(store, name, O_RDONLY, &st);
	return fd >= 0 && !enx_sys(SYS_close, fd);
}

/* If one object of a new process lacks a map, others most likely do too. */
static bool run_ahead(void)
{
	if (enx_is_started() || held.ran_ahead)
		return false;
	held.ran_ahead = true;
	return enx_analyser_run_ahead(is_stored);
}

static void find_by_content(struct wanted *wanted, const char *path, int fd)
{
	size_t size;
	void *data;

	wanted->content_known = true;
	if (look_up(wanted) || (run_ahead() && look_up(wanted)))
		return;
	data = enx_analyser_run(path, fd, &size);
	if (data && !keep_copy(wanted, move_apart(wanted, data, size), size))
		enx_message(
			"no map for", path,
			"enx-disasm is from another release, or the file has changed");
}

static bool is_image_of(const struct enx_object *object, const char *file,
			size_t size)
{
	const Elf64_Ehdr *header = (const void *)file;
	size_t count = object->phdr_count;
	const Elf64_Phdr *phdrs;

	if (size < sizeof(*header) || header->e_phnum != count ||
	    header->e_phoff > size ||
	    count * sizeof(*phdrs) > size - header->e_phoff)
		return false;
	phdrs = (const void *)(file + header->e_phoff);
	for (size_t i = 0; i < count; i++)
		if (phdrs[i].p_type == PT_LOAD && phdrs[i].p_filesz &&
		    (phdrs[i].p_offset > size ||
		     phdrs[i].p_filesz > size - phdrs[i].p_offset))
			return false;
	return enx_digest_head(phdrs, count, (uintptr_t)file, false) ==
	       object->head;
}

static bool find_for_file(struct wanted wanted, const char *path, int fd)
{
	struct stat st;
	bool matches;
	void *file;

	if (!enx_sys_stat(fd, "", &st) || !S_ISREG(st.st_mode))
		return false;
	/* A private mapping has a tracer's uprobes in it, but some FUSE files
	 * have no other. */
	file = enx_sys_map(st.st_size, PROT_READ, MAP_SHARED, fd) ?:
		       enx_sys_map(st.st_size, PROT_READ, MAP_PRIVATE, fd);
	if (!file)
		return false;
	matches = is_image_of(wanted.object, file, st.st_size);
	if (matches)
		wanted.content = enx_digest_content(file, st.st_size);
	enx_sys(SYS_munmap, file, st.st_size);
	/* With no link in a store, its timestamps may be too fresh to go by. */
	wanted.identity = wanted.content;
	if (matches)
		find_by_content(&wanted, path, fd);
	return matches;
}

bool enx_store_find(struct enx_draft draft, struct enx_object *object,
		    const char *path)
{
	struct wanted wanted = { .draft = draft, .object = object };
	struct stat st;
	bool matches;
	int fd;

	if (!enx_sys_stat(AT_FDCWD, path, &st) || !S_ISREG(st.st_mode))
		return false;
	wanted.identity = enx_digest_identity(&st);
	if (look_up(&wanted))
		return true;
	fd = enx_sys_open(AT_FDCWD, path, O_RDONLY);
	if (fd < 0)
		return false;
	matches = find_for_file(wanted, path, fd);
	enx_sys(SYS_close, fd);
	return matches;
}

void enx_store_find_vdso(struct enx_draft draft, struct enx_object *object,
			 const Elf64_Ehdr *vdso)
{
	struct wanted wanted = {
		.draft = draft,
		.object = object,
		.content = enx_digest_content(vdso, enx_vdso_size(vdso)),
	};

	find_by_content(&wanted, ENX_STORE_VDSO, -1);
}
