// SPDX-License-Identifier: MIT
#include "task.h"

#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "files.h"

#define PF_RANDOMIZE 0x400000

/* In /proc/PID/stat, counted from the state. */
enum {
	STATE,
	PARENT,
	FLAGS = 6,
	THREADS = 17,
	STARTED = 19
};

static char *drop_deleted(char *path)
{
	if (path && g_str_has_suffix(path, " (deleted)"))
		*strrchr(path, ' ') = '\0';
	return path;
}

static bool has_memory(const char *directory)
{
	g_autofree char *sizes = enx_file_read("%s/statm", directory);

	return sizes && *sizes != '0';
}

pid_t enx_task_living(pid_t pid)
{
	g_autofree char *own = g_strdup_printf("/proc/%d", pid);
	g_autofree char *pattern = g_strconcat(own, "/task/*", NULL);
	g_auto(GStrv) threads = has_memory(own) ? NULL : enx_file_glob(pattern);

	for (char **thread = threads; thread && *thread; thread++)
		if (has_memory(*thread))
			return strtol(strrchr(*thread, '/') + 1, NULL, 10);
	return pid;
}

bool enx_task_read(pid_t pid, struct enx_task *task)
{
	g_autofree char *text = enx_file_read("/proc/%d/stat", pid);
	g_autofree char *link =
		g_strdup_printf("/proc/%d/exe", enx_task_living(pid));
	char *start = text ? strchr(text, '(') : NULL;
	char *end = start ? strrchr(start, ')') : NULL;
	g_auto(GStrv) fields = g_strsplit(end ? end + 2 : "", " ", 0);

	/* The first thread is a zombie too while the others run on. */
	if (!end || g_strv_length(fields) <= STARTED ||
	    (strchr("ZX", *fields[STATE]) &&
	     strtol(fields[THREADS], NULL, 10) < 2))
		return false;
	*task = (struct enx_task){
		.pid = pid,
		.parent = strtol(fields[PARENT], NULL, 10),
		.started = strtoull(fields[STARTED], NULL, 10),
		.randomised = strtoul(fields[FLAGS], NULL, 10) & PF_RANDOMIZE,
		.exe = drop_deleted(g_file_read_link(link, NULL)),
	};
	*end = '\0';
	g_strlcpy(task->name, start + 1, sizeof(task->name));
	return true;
}

double enx_task_age(const struct enx_task *task)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec + now.tv_nsec / 1e9 -
	       (double)task->started / sysconf(_SC_CLK_TCK);
}

static bool is_script(const char *path)
{
	char magic[3] = "";
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
				     !access(path, X_OK) ?
			     fopen(path, "re") :
			     NULL;
	bool script = file && fgets(magic, sizeof(magic), file) &&
		      !strcmp(magic, "#!");

	if (file)
		fclose(file);
	return script;
}

/* As the library tells: see runs_script() in libenx/exec/children.c. */
bool enx_task_runs_script(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
	g_autofree char *line = NULL;
	gsize size = 0, at = 0;

	g_file_get_contents(path, &line, &size, NULL);
	for (int i = 0; i < 3 && at < size; i++, at += strlen(line + at) + 1)
		if (i && is_script(line + at))
			return true;
	return false;
}

char **enx_task_files(pid_t pid)
{
	g_auto(GStrv) lines =
		enx_file_lines("/proc/%d/maps", enx_task_living(pid));
	g_autoptr(GStrvBuilder) files = g_strv_builder_new();

	for (char **line = lines; *line; line++) {
		const char *mode = strchr(*line, ' ');
		char *path = strchr(*line, '/');

		if (mode && path && mode[3] == 'x')
			g_strv_builder_add(files, drop_deleted(path));
	}
	return g_strv_builder_end(files);
}

static void add_members(GArray *pids, const char *directory)
{
	g_auto(GStrv) lines = enx_file_lines("%s/cgroup.procs", directory);

	for (char **line = lines; *line; line++) {
		pid_t pid = strtol(*line, NULL, 10);

		if (pid > 0 && pid != getpid())
			g_array_append_val(pids, pid);
	}
}

GArray *enx_task_list(const char *cgroup)
{
	/* The second is systemd's own tree, where the first version is in use.
	 */
	g_autofree char *top =
		g_strconcat(access("/sys/fs/cgroup/cgroup.controllers", F_OK) ?
				    "/sys/fs/cgroup/systemd" :
				    "/sys/fs/cgroup",
			    cgroup, NULL);
	FTS *tree = cgroup && *cgroup ?
			    fts_open((char *[]){ top, NULL },
				     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT,
				     NULL) :
			    NULL;
	GArray *pids = g_array_new(false, false, sizeof(pid_t));

	for (FTSENT *entry; tree && (entry = fts_read(tree));)
		if (entry->fts_info == FTS_D)
			add_members(pids, entry->fts_path);
	if (tree)
		fts_close(tree);
	return pids;
}
