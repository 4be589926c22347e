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
static bool run_analyser(const char *const *argv, const char *path,
			 char **output)
{
	g_autoptr(GError) error = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, output,
			  NULL, &status, &error))
		enx_complain(path, "%s; install enx again", error->message);
	else if (WIFSIGNALED(status))
		enx_complain(path, "enx-disasm was killed by signal %d",
			     WTERMSIG(status));
	return !error && !status;
}

static bool analyse(const char *store, const char *path)
{
	return run_analyser((const char *[]){ enx_place_analyser(), "--no-deps",
					      "--store", store, "--", path,
					      NULL },
			    path, NULL);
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
	for (guint i = 0; i < missing->len; i++) {
		if (!quiet)
			enx_complain(missing->pdata[i], "analysing, %u of %u",
				     i + 1, missing->len);
		if (analyse(store, missing->pdata[i]))
			harvest.analysed++;
		else
			harvest.failed++;
	}
	for (guint i = 0; i < files->len && !strcmp(store, ENX_STORE_SYSTEM);
	     i++)
		link_when_settled(fd, files->pdata[i], began);
	close(fd);
	return harvest;
}
