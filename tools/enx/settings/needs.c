// SPDX-License-Identifier: MIT
#include "needs.h"

#include <dlfcn.h>
#include <errno.h>
#include <fts.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <unistd.h>

#include <enx/store.h>

#include "config-file.h"
#include "programs.h"
#include "tools/common/message.h"
#include "tools/common/deps.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/program.h"
#include "tools/enx/systemd/manager.h"
#include "tools/enx/base/task.h"

void enx_needs_init(struct enx_needs *needs)
{
	*needs = (struct enx_needs){ g_ptr_array_new(),
				     g_hash_table_new(g_str_hash, g_str_equal),
				     g_ptr_array_new(), false };
}

/* Takes over `path`. */
static void keep(struct enx_needs *needs, char *path)
{
	g_hash_table_add(needs->known, path);
	g_ptr_array_add(needs->files, path);
}

/* Gives the real path if it is new, and has code. */
static const char *add_alone(struct enx_needs *needs, const char *path,
			     struct enx_elf *elf)
{
	char *real = realpath(path, NULL);

	if (!real || g_hash_table_contains(needs->known, real) ||
	    !enx_program_inspect(real, elf) || !elf->native) {
		free(real);
		return NULL;
	}
	keep(needs, real);
	return real;
}

static void keep_program(struct enx_needs *needs, const char *path,
			 const enx_paths *libraries)
{
	g_autoptr(GStrvBuilder) files = g_strv_builder_new();

	g_strv_builder_add(files, path);
	vec_for_each(library, libraries)
		g_strv_builder_add(files, *library);
	g_ptr_array_add(needs->programs, g_strv_builder_end(files));
}

/* The loader lists the libraries, so it is not shown another user's file. */
static bool add_file(struct enx_needs *needs, const char *path)
{
	struct enx_elf elf;
	const char *real = add_alone(needs, path, &elf);
	enx_paths libraries = { 0 };
	struct stat st;

	if (real && elf.needs_libraries && !stat(real, &st) &&
	    enx_store_trusts(&st, geteuid()))
		needs->failed |= !enx_deps_list(real, &libraries);
	if (libraries.count && !elf.library)
		keep_program(needs, real, &libraries);
	vec_for_each(library, &libraries) {
		add_alone(needs, *library, &elf);
		free(*library);
	}
	free(libraries.items);
	return real;
}

static void add_below(struct enx_needs *needs, const char *directory,
		      bool libraries)
{
	FTS *tree = fts_open((char *[]){ (char *)directory, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	struct enx_elf elf;

	for (FTSENT *entry; tree && (entry = fts_read(tree));) {
		if (entry->fts_errno) {
			enx_complain(entry->fts_path, "%s",
				     strerror(entry->fts_errno));
			needs->failed = true;
		} else if (entry->fts_info == FTS_D && entry->fts_level == 1 &&
			   !libraries &&
			   g_strv_contains((const char *[]){ "proc", "sys",
							     "dev", NULL },
					   entry->fts_name)) {
			fts_set(tree, entry, FTS_SKIP);
		} else if (entry->fts_info == FTS_F && libraries) {
			add_file(needs, entry->fts_path);
		} else if (entry->fts_info == FTS_F) {
			add_alone(needs, entry->fts_path, &elf);
		}
	}
	if (tree)
		fts_close(tree);
}

void enx_needs_add_tree(struct enx_needs *needs, const char *directory)
{
	add_below(needs, directory, false);
}

void enx_needs_add_path(struct enx_needs *needs, const char *path)
{
	g_autofree char *program = enx_program_resolve(path);
	struct enx_elf elf;

	if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
		add_below(needs, path, true);
	} else if (enx_program_inspect(program, &elf) && elf.native) {
		add_file(needs, program);
	} else {
		enx_complain(path, "%s",
			     access(program, R_OK) ?
				     strerror(errno) :
				     "not an x86-64 program or library");
		needs->failed = true;
	}
}

/* They lie beside libc, whose directory differs between distributions. */
static GStrv find_name_services(void)
{
	g_autofree char *directory = NULL;
	g_autofree char *pattern = NULL;
	Dl_info libc = { .dli_fname = "" };

	dladdr(gnu_get_libc_version(), &libc);
	directory = g_path_get_dirname(libc.dli_fname);
	pattern = g_build_filename(directory, "libnss_*.so.2", NULL);
	return enx_file_glob(pattern);
}

void enx_needs_add_common(struct enx_needs *needs)
{
	g_auto(GStrv) services = find_name_services();

	keep(needs, g_strdup(ENX_STORE_VDSO));
	add_file(needs, enx_place_library());
	for (char **path = services; *path; path++)
		add_file(needs, *path);
}

/* A launcher's arguments may name the daemon. */
static void add_commands(struct enx_needs *needs, const GPtrArray *commands)
{
	for (guint i = 0; i < commands->len; i++) {
		char **words = commands->pdata[i];
		g_autofree char *file = enx_unit_program(words);
		g_autofree char *program =
			file ? enx_program_resolve(file) : NULL;

		if (program)
			add_file(needs, program);
		while (*++words)
			if (**words == '/')
				add_file(needs, *words);
	}
}

/* Keeps in `found` the files that nothing else has led to. */
static void add_each(struct enx_needs *needs, char **paths, GString *found)
{
	for (; *paths; paths++)
		if (**paths == '/' && add_file(needs, *paths) && found)
			g_string_append_printf(found, "%s\n", *paths);
}

static void add_running(struct enx_needs *needs,
			const struct enx_service *service, GString *found)
{
	g_autoptr(GArray) pids = enx_task_list(service->cgroup);
	struct enx_task main, task;

	if (!enx_task_read(service->main, &main))
		main.exe = NULL;
	for (guint i = 0; i < pids->len; i++) {
		g_auto(GStrv) files = NULL;

		/* What a login shell runs is no part of the service. */
		if (!enx_task_read(g_array_index(pids, pid_t, i), &task) ||
		    (main.exe && enx_task_is_session(&task, &main)))
			continue;
		files = enx_task_files(task.pid);
		add_each(needs, (char *[]){ task.exe, NULL }, found);
		add_each(needs, files, found);
	}
}

/* No unit file names a launcher's daemon, or a daemon's plugins. */
static void add_seen(struct enx_needs *needs, const char *name, bool remember)
{
	g_autofree char *template = enx_unit_template(name);
	g_autofree char *path = g_strconcat(ENX_STORE_SYSTEM "/",
					    template ?: name, ".files", NULL);
	g_autoptr(GArray) services =
		enx_systemd_runs() ? enx_systemd_services(name) : NULL;
	g_autofree char *before = enx_file_read("%s", path);
	g_auto(GStrv) lines = g_strsplit(before ?: "", "\n", 0);
	g_autoptr(GString) found = g_string_new(NULL);

	add_each(needs, lines, found);
	if (services)
		enx_for_each_service(service, services)
			add_running(needs, service, found);
	if (remember && strcmp(found->str, before ?: "") != 0)
		needs->failed |= !enx_file_replace(path, found->str);
}

static void add_own(struct enx_needs *needs, const struct enx_unit *unit,
		    const struct enx_config *config, bool remember)
{
	g_auto(GStrv) preloads = g_strsplit_set(
		g_environ_getenv(unit->environment, "LD_PRELOAD") ?: "", " :",
		0);

	add_commands(needs, unit->starts);
	add_commands(needs, unit->helpers);
	add_each(needs, preloads, NULL);
	for (guint i = 0; i < config->prepare->len; i++)
		enx_needs_add_path(needs, config->prepare->pdata[i]);
	for (guint i = 0; i < config->programs->len; i++) {
		const struct enx_program_config *program =
			config->programs->pdata[i];

		add_file(needs, program->path);
	}
	if (enx_config_needs_module(config) || unit->early ||
	    config->audit_after_change)
		add_file(needs, enx_place_self());
	add_seen(needs, unit->name, remember);
}

void enx_needs_add_unit(struct enx_needs *needs, const struct enx_unit *unit,
			const struct enx_config *config, bool remember)
{
	const char *search =
		g_environ_getenv(unit->environment, "LD_LIBRARY_PATH");
	struct enx_needs own;

	/* On its own, so that what it remembers does not rest on another unit.
	 */
	enx_needs_init(&own);
	setenv("LD_LIBRARY_PATH", search ?: "", true);
	add_own(&own, unit, config, remember);
	unsetenv("LD_LIBRARY_PATH");
	for (guint i = 0; i < own.files->len; i++)
		if (!g_hash_table_contains(needs->known, own.files->pdata[i]))
			keep(needs, own.files->pdata[i]);
	g_ptr_array_extend(needs->programs, own.programs, NULL, NULL);
	needs->failed |= own.failed;
}

void enx_needs_add_named(struct enx_needs *needs, const char *name,
			 bool remember)
{
	const struct enx_unit *unit = enx_unit_open(name);
	struct enx_config config;

	needs->failed |= !unit || !enx_config_of(unit->name, &config);
	if (unit)
		enx_needs_add_unit(needs, unit, &config, remember);
}
