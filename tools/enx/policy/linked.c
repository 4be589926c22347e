// SPDX-License-Identifier: MIT
#include "linked.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <enx/store.h>

#include "tools/common/deps.h"
#include "tools/common/store.h"
#include "tools/enx/base/options.h"
#include "tools/enx/base/maps.h"
#include "tools/enx/base/program.h"
#include "symbols.h"

#define LOADER "/ld-linux-x86-64.so.2"

static bool add_file(const char *path, enx_paths *files)
{
	struct enx_elf elf;

	enx_paths_add(files, path);
	enx_program_inspect(path, &elf);
	if (*elf.interpreter && !g_str_has_suffix(elf.interpreter, LOADER)) {
		enx_complain(
			path,
			"its loader is not glibc's; use a static build, or one for glibc");
		return false;
	}
	return !elf.needs_libraries || enx_deps_list(path, files);
}

/* A plugin may count on another having been loaded, wherever that lies. */
static bool add_plugins(const GPtrArray *paths, enx_paths *files)
{
	g_autofree char *usual = g_strdup(g_getenv("LD_LIBRARY_PATH"));
	g_autoptr(GString) places = g_string_new(usual);
	bool found = true;

	for (guint i = 0; paths && i < paths->len; i++) {
		g_autofree char *directory =
			g_path_get_dirname(paths->pdata[i]);

		g_string_append_printf(places, "%s%s", places->len ? ":" : "",
				       directory);
	}
	setenv("LD_LIBRARY_PATH", places->str, true);
	for (guint i = 0; found && paths && i < paths->len; i++)
		found = add_file(paths->pdata[i], files);
	setenv("LD_LIBRARY_PATH", usual ?: "", true);
	return found;
}

static bool list_files(const struct enx_recipe *recipe, enx_paths *files)
{
	for (char **file = recipe->files; file && *file; file++)
		enx_paths_add(files, *file);
	if ((!recipe->files && !add_file(recipe->program, files)) ||
	    !add_plugins(recipe->plugins, files))
		return false;
	if (!recipe->start_up && getauxval(AT_SYSINFO_EHDR))
		enx_paths_add(files, ENX_STORE_VDSO);
	return true;
}

static void enter_exports(struct enx_round *round, uint32_t part)
{
	const struct enx_map *map = &round->link->parts[part].map;
	const struct enx_export *exports =
		enx_map_table(map, ENX_TABLE_EXPORTS);

	for (uint32_t i = 0; i < enx_map_count(map, ENX_TABLE_EXPORTS); i++)
		if (exports[i].name)
			enx_link_enter(round, part, exports[i].function);
}

static void add_roots(struct enx_linked *linked,
		      const struct enx_recipe *recipe, const char *path,
		      const struct enx_map *map)
{
	uint32_t part = enx_link_find(&linked->link, map);

	linked->paths[part] = path;
	if (!strcmp(path, recipe->program)) {
		linked->program = part;
		enx_link_enter(&linked->round, part, map->header->entry);
	}
	if (recipe->plugins &&
	    g_ptr_array_find_with_equal_func(recipe->plugins, path, g_str_equal,
					     NULL))
		enter_exports(&linked->round, part);
}

static void add_start_up(struct enx_linked *linked)
{
	for (uint32_t i = 0; i < linked->link.part_count; i++)
		if (g_str_has_suffix(linked->paths[i], LOADER))
			enx_link_enter(&linked->round, i,
				       linked->link.parts[i].map.header->entry);
	enx_link_run(&linked->round);
}

static struct enx_linked *join(const struct enx_recipe *recipe,
			       const enx_paths *files,
			       const struct enx_map *maps)
{
	struct enx_linked *linked = g_new0(struct enx_linked, 1);
	struct enx_link *link = &linked->link;

	link->part_room = files->count;
	for (size_t i = 0; i < files->count; i++)
		link->word_room += enx_link_words(&maps[i]);
	link->parts = g_new0(struct enx_part, link->part_room);
	link->reach = g_malloc0(enx_reach_size(link->word_room));
	for (size_t i = 0; i < files->count; i++)
		enx_link_add(link, &maps[i]);
	linked->key = enx_link_settle(link, maps);
	linked->paths = g_new0(const char *, link->part_room);
	linked->round = (struct enx_round){
		link, g_new(struct enx_step, enx_link_size(link)), 0
	};
	for (size_t i = 0; i < files->count; i++)
		add_roots(linked, recipe, files->items[i], &maps[i]);
	enx_link_run(&linked->round);
	linked->runs_programs =
		enx_calls_hold(&link->reach->calls, SYS_execve) ||
		enx_calls_hold(&link->reach->calls, SYS_execveat);
	if (recipe->start_up)
		add_start_up(linked);
	return linked;
}

struct enx_linked *enx_linked_new(const struct enx_recipe *recipe)
{
	g_autofree char *usual = enx_store_default();
	struct enx_linked *linked = NULL;
	struct enx_map *maps;
	size_t count = 0;
	enx_paths files = { 0 };

	if (!list_files(recipe, &files))
		return NULL;
	maps = g_new0(struct enx_map, files.count);
	while (count < files.count &&
	       enx_maps_get(recipe->store ?:
				    usual ?:
					    ENX_STORE_SYSTEM,
			    files.items[count], &maps[count]))
		count++;
	if (count == files.count)
		linked = join(recipe, &files, maps);
	g_free(maps);
	return linked;
}

static void keep(struct enx_linked *linked, const char *store)
{
	const struct enx_reach *reach = linked->link.reach;
	g_autofree char *path = NULL;
	char name[ENX_STORE_NAME_SIZE];

	enx_link_seal(&linked->link, linked->key);
	enx_store_name(name, linked->key, ".link");
	path = g_build_filename(store, name, NULL);
	g_file_set_contents_full(path, (const char *)reach,
				 (gssize)enx_reach_size(reach->word_count),
				 G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL);
}

void enx_linked_prepare(const char *store, const GPtrArray *programs)
{
	for (guint i = 0; i < programs->len; i++) {
		char **files = programs->pdata[i];
		struct enx_linked *linked = enx_linked_new(&(struct enx_recipe){
			.store = store, .program = *files, .files = files });

		if (!linked)
			continue;
		keep(linked, store);
		g_free(linked->round.steps);
	}
}

void enx_linked_sort(char **operands, GPtrArray *programs, GPtrArray *plugins)
{
	for (char **operand = operands; *operand; operand++) {
		g_autofree char *found =
			strchr(*operand, '/') || !access(*operand, F_OK) ?
				NULL :
				g_find_program_in_path(*operand);
		char *path = enx_program_resolve(found ?: *operand);
		struct enx_elf elf;

		if (access(path, R_OK))
			enx_quit(EXIT_USAGE, path, "%s", strerror(errno));
		if (!enx_program_inspect(path, &elf) || !elf.native)
			enx_quit(EXIT_USAGE, path,
				 "not an x86-64 program or library");
		if (elf.library && operand == operands)
			enx_quit(
				EXIT_USAGE, path,
				"it is a library; name the program that loads it first");
		g_ptr_array_add(elf.library ? plugins : programs, path);
	}
}

const char *enx_linked_user(const struct enx_linked *linked,
			    const char *const *names)
{
	for (; *names; names++)
		for (uint32_t i = 0; i < linked->link.part_count; i++)
			if (enx_link_imports(&linked->link, i,
					     enx_map_name(*names)))
				return linked->paths[i];
	return NULL;
}

uint64_t enx_linked_address(const struct enx_linked *linked, uint32_t part,
			    uint32_t offset)
{
	return linked->link.parts[part].map.header->code_start + offset;
}

bool enx_linked_runs(const struct enx_linked *linked, uint32_t part,
		     uint32_t offset)
{
	const struct enx_row *row =
		enx_map_row(&linked->link.parts[part].map, offset);

	return row && enx_link_has_function(&linked->link, part, row->function);
}

void enx_linked_put_place(json_object *record, const char *key,
			  const struct enx_linked *linked, uint32_t part,
			  uint32_t offset, bool after)
{
	uint64_t address = enx_linked_address(linked, part, offset);
	const char *path = linked->paths[part];
	g_autofree char *place =
		g_strdup_printf("%s+0x%" PRIx64, basename(path), address);

	enx_put_text(record, key, place);
	enx_symbols_put(record, path, address, after);
}
