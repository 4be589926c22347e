// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <enx/store.h>

#include "tools/common/store.h"
#include "commands.h"
#include "tools/enx/settings/needs.h"
#include "tools/enx/base/output.h"

#define DAY 86400
#define USUAL_DAYS "30"

static const char usage[] =
	"Usage: enx gc [--days N] [--store DIR] [--dry-run] [--json]\n"
	"\n"
	"Deletes the maps that no enabled unit needs, and that nothing has read or\n"
	"written for N days (" USUAL_DAYS
	" by default). A map is built again when it is needed.\n"
	"\n"
	"Exit status: 0 if done, 1 if a file could not be deleted, 2 for a mistake.\n";

struct sweep {
	const char *path;
	DIR *store;
	GHashTable *needed, *gone; /* names */
	time_t cutoff;
	bool dry_run, failed;
	int64_t kept, bytes;
};

/* A unit that cannot be read might need any map. */
static void find_needed(struct sweep *sweep)
{
	g_auto(GStrv) units = enx_unit_list_enabled();
	char name[ENX_STORE_NAME_SIZE];
	struct enx_needs needs;
	struct enx_input input;

	enx_needs_init(&needs);
	for (char **unit = units; *unit; unit++)
		enx_needs_add_named(&needs, *unit, false);
	if (needs.failed)
		enx_quit(EXIT_FAILURE, sweep->path,
			 "nothing was deleted, as a unit's needs are unknown");
	if (*units)
		enx_needs_add_common(&needs);
	for (guint i = 0; i < needs.files->len; i++) {
		if (!enx_input_open(&input, needs.files->pdata[i])) {
			enx_store_name(name, enx_input_digest(&input), ".map");
			g_hash_table_add(sweep->needed, g_strdup(name));
		}
		enx_input_close(&input);
	}
}

static bool is_ours(const char *name, const char *suffix)
{
	return strspn(name, "0123456789abcdef") == 32 &&
	       !strcmp(name + 32, suffix);
}

static bool discard(struct sweep *sweep, const char *name)
{
	if (sweep->dry_run || !unlinkat(dirfd(sweep->store), name, 0))
		return true;
	enx_complain(sweep->path, "cannot delete %s: %s", name,
		     strerror(errno));
	sweep->failed = true;
	return false;
}

static void sweep_file(struct sweep *sweep, const char *name)
{
	struct stat st;

	if (fstatat(dirfd(sweep->store), name, &st, AT_SYMLINK_NOFOLLOW))
		return;
	if (is_ours(name, ".new") && st.st_mtime < time(NULL) - DAY)
		discard(sweep, name);
	if ((is_ours(name, ".link") || is_ours(name, ".flow")) &&
	    MAX(st.st_atime, st.st_mtime) <= sweep->cutoff)
		discard(sweep, name);
	if (!is_ours(name, ".map"))
		return;
	if (g_hash_table_contains(sweep->needed, name) ||
	    MAX(st.st_atime, st.st_mtime) > sweep->cutoff ||
	    !discard(sweep, name)) {
		sweep->kept++;
	} else {
		g_hash_table_add(sweep->gone, g_strdup(name));
		sweep->bytes += st.st_size;
	}
}

static void sweep_link(struct sweep *sweep, const char *name)
{
	if (is_ours(name, ".id") &&
	    faccessat(dirfd(sweep->store), name, F_OK, 0))
		discard(sweep, name);
}

static void sweep_store(struct sweep *sweep)
{
	const struct dirent *entry;

	sweep->store = opendir(sweep->path);
	if (!sweep->store && errno == ENOENT)
		return;
	if (!sweep->store || (!sweep->dry_run && access(sweep->path, W_OK)))
		enx_quit(EXIT_USAGE, sweep->path,
			 "%s; run enx as the store's owner", strerror(errno));
	if (!strcmp(sweep->path, ENX_STORE_SYSTEM))
		find_needed(sweep);
	while ((entry = readdir(sweep->store)))
		sweep_file(sweep, entry->d_name);
	rewinddir(sweep->store);
	while ((entry = readdir(sweep->store)))
		sweep_link(sweep, entry->d_name);
	closedir(sweep->store);
}

int enx_gc_command(int argc, char **argv)
{
	gboolean dry_run = false, json = false;
	char *age = NULL, *store = NULL;
	const GOptionEntry options[] = {
		ENX_VALUE("days", &age),
		ENX_VALUE("store", &store),
		ENX_FLAG("dry-run", &dry_run),
		ENX_FLAG("json", &json),
		{ 0 },
	};
	json_object *report = json_object_new_object();
	struct sweep sweep;
	guint64 days;

	enx_options_parse(argc, argv,
			  &(struct enx_syntax){ usage, options, 0, 0,
						"it takes only options",
						false });
	if (!g_ascii_string_to_unsigned(age ?: USUAL_DAYS, 10, 0, 100000, &days,
					NULL))
		enx_quit(EXIT_USAGE, "--days",
			 "expected a whole number from 0 to 100000");
	store = store ?: enx_store_default();
	if (!store || !*store)
		enx_quit(EXIT_USAGE, "no store",
			 "set HOME or ENX_STORE, or use --store");
	sweep = (struct sweep){
		.path = g_canonicalize_filename(store, NULL),
		.needed = g_hash_table_new(g_str_hash, g_str_equal),
		.gone = g_hash_table_new(g_str_hash, g_str_equal),
		.cutoff = time(NULL) - (time_t)days * DAY,
		.dry_run = dry_run,
	};
	sweep_store(&sweep);

	enx_put_text(report, "store", sweep.path);
	enx_put_number(report, "deleted", g_hash_table_size(sweep.gone));
	enx_put_number(report, "bytes", sweep.bytes);
	enx_put_number(report, "kept", sweep.kept);
	enx_print(report, json);
	return sweep.failed;
}
