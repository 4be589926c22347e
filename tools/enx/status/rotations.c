// SPDX-License-Identifier: MIT
#include "rotations.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/enx/base/files.h"
#include "tools/enx/base/task.h"

void enx_rotations_find_logs(pid_t pid, GHashTable *logs)
{
	g_auto(GStrv) links = enx_task_descriptors(pid);

	for (char **link = links; *link; link++) {
		g_autofree char *facts =
			enx_file_read("/proc/%d/fdinfo/%s",
				      enx_task_living(pid), basename(*link));
		g_autofree char *path = g_file_read_link(*link, NULL);
		const char *flags = facts ? strstr(facts, "flags:") : NULL;

		if (path && flags &&
		    strtol(flags + strlen("flags:"), NULL, 8) & O_APPEND &&
		    g_file_test(path, G_FILE_TEST_IS_REGULAR))
			g_hash_table_add(logs, g_steal_pointer(&path));
	}
}

static bool is_after(struct timespec time, uint64_t since)
{
	return (uint64_t)time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000 >=
	       since;
}

/*
 * A copy that was last written in the time stands for one rotation. One that
 * has only been renamed shows no more than that there was some.
 */
int enx_rotations_count(const char *log, uint64_t since)
{
	g_autofree char *directory = g_path_get_dirname(log);
	g_autoptr(GDir) list = g_dir_open(directory, 0, NULL);
	const char *own = basename(log), *name;
	bool renamed = false;
	int written = 0;
	struct stat st;

	while (list && (name = g_dir_read_name(list))) {
		g_autofree char *path = g_build_filename(directory, name, NULL);

		if (!g_str_has_prefix(name, own) ||
		    !g_regex_match_simple("^[.-][0-9][0-9-]*(\\.\\w+)?$",
					  name + strlen(own), G_REGEX_RAW, 0) ||
		    stat(path, &st))
			continue;
		written += is_after(st.st_mtim, since);
		renamed |= is_after(st.st_ctim, since);
	}
	return written ?: renamed;
}
