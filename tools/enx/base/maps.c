// SPDX-License-Identifier: MIT
#include "maps.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <enx/store.h>

#include "tools/common/message.h"
#include "tools/common/store.h"
#include "places.h"

static bool is_stored(int store, const char *path)
{
	struct enx_map_header *map = NULL;
	struct enx_input input;
	bool stored;

	if (!enx_input_open(&input, path))
		map = enx_store_find(store, &input);
	stored = map;
	if (map)
		enx_store_link(store, &input, map);
	enx_input_close(&input);
	free(map);
	return stored;
}

/* The analyser gives its own reason, if it lives. */
static bool has_succeeded(const char *path, const GError *error, int status)
{
	if (error)
		enx_complain(path, "%s; install enx again", error->message);
	else if (WIFSIGNALED(status))
		enx_complain(path, "enx-disasm was killed by signal %d",
			     WTERMSIG(status));
	return !error && !status;
}

static bool run_analyser(const char *const *argv, const char *path,
			 char **output)
{
	g_autoptr(GError) error = NULL;
	int status = 0;

	g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, output, NULL,
		     &status, &error);
	return has_succeeded(path, error, status);
}

/* `running` has the path of each analyser, by its process ID. */
static void start_analyser(GHashTable *running, const char *store, char *path)
{
	const char *argv[] = { enx_place_analyser(),
			       "--no-deps",
			       "--store",
			       store,
			       "--",
			       path,
			       NULL };
	g_autoptr(GError) error = NULL;
	GPid pid = 0;

	g_spawn_async(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
		      NULL, NULL, &pid, &error);
	if (has_succeeded(path, error, 0))
		g_hash_table_insert(running, GINT_TO_POINTER(pid), path);
}

/* Waits until no more than `left` are running. Gives how many succeeded. */
static guint await_analysers(GHashTable *running, guint left)
{
	guint succeeded = 0;
	int status;
	pid_t pid;

	while (g_hash_table_size(running) > left && (pid = wait(&status)) > 0) {
		const char *path =
			g_hash_table_lookup(running, GINT_TO_POINTER(pid));

		succeeded += path && has_succeeded(path, NULL, status);
		g_hash_table_remove(running, GINT_TO_POINTER(pid));
	}
	return succeeded;
}

static guint analyse_all(const char *store, const GPtrArray *paths, bool quiet)
{
	g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
	guint most = MIN(g_get_num_processors(), ENX_STORE_MAX_ANALYSERS);
	guint analysed = 0;

	for (guint i = 0; i < paths->len; i++) {
		analysed += await_analysers(running, most - 1);
		if (!quiet)
			enx_complain(paths->pdata[i], "analysing, %u of %u",
				     i + 1, paths->len);
		start_analyser(running, store, paths->pdata[i]);
	}
	return analysed + await_analysers(running, 0);
}

static struct enx_map_header *find_in(const char *store, const char *path)
{
	struct enx_map_header *map = NULL;
	struct enx_input input;
	int fd;

	if (access(store, F_OK) || enx_store_open(store, &fd))
		return NULL;
	if (!enx_input_open(&input, path))
		map = enx_store_find(fd, &input);
	enx_input_close(&input);
	close(fd);
	return map;
}

bool enx_maps_get(const char *store, const char *path, struct enx_map *map)
{
	static GHashTable *known;
	struct enx_map_header *header;
	const char *argv[] = { enx_place_analyser(),
			       "--emit",
			       "--optional-store",
			       "--store",
			       store,
			       "--",
			       path,
			       NULL };
	const char *error;

	if (!known)
		known = g_hash_table_new(g_str_hash, g_str_equal);
	header = g_hash_table_lookup(known, path) ?:
			 find_in(store, path)	  ?:
			 find_in(ENX_STORE_SYSTEM, path);
	if (!header && !run_analyser(argv, path, (char **)&header))
		return false;
	error = enx_map_open(map, header, header->size);
	if (error)
		enx_complain(path, "%s; install enx again", error);
	else
		g_hash_table_insert(known, g_strdup(path), header);
	return !error;
}

/*
 * A file that has only just been installed gets no link, and every start would
 * have to read it. One whose time lies in the future is not waited for.
 */
static void link_when_settled(int store, const char *path, time_t began)
{
	struct stat st;

	if (stat(path, &st) || enx_store_settled(&st, began) ||
	    st.st_ctime > time(NULL))
		return;
	while (!enx_store_settled(&st, time(NULL)))
		g_usleep(G_USEC_PER_SEC / 10);
	is_stored(store, path);
}

struct enx_harvest enx_maps_prepare(const char *store, const GPtrArray *files,
				    bool quiet)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new();
	struct enx_harvest harvest = { 0 };
	time_t began = time(NULL);
	const char *error;
	int fd;

	error = enx_store_open(store, &fd);
	if (error) {
		enx_complain(store, "cannot use this store: %s; see enx doctor",
			     error);
		return (struct enx_harvest){ .failed = files->len };
	}
	for (guint i = 0; i < files->len; i++)
		if (!is_stored(fd, files->pdata[i]))
			g_ptr_array_add(missing, files->pdata[i]);
	harvest.analysed = analyse_all(store, missing, quiet);
	harvest.failed = missing->len - harvest.analysed;
	for (guint i = 0; i < files->len && !strcmp(store, ENX_STORE_SYSTEM);
	     i++)
		link_when_settled(fd, files->pdata[i], began);
	close(fd);
	return harvest;
}
