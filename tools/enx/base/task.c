// SPDX-License-Identifier: MIT
#include "task.h"

#include <elf.h>
#include <fts.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <enx/settings.h>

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

static char *read_bytes(pid_t pid, const char *name, gsize *size)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%d/%s", enx_task_living(pid), name);
	char *bytes = NULL;

	*size = 0;
	g_file_get_contents(path, &bytes, size, NULL);
	return bytes;
}

static char **read_strings(pid_t pid, const char *name)
{
	g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
	gsize size;
	g_autofree char *bytes = read_bytes(pid, name, &size);

	for (gsize at = 0; at < size; at += strlen(bytes + at) + 1)
		g_strv_builder_add(strings, bytes + at);
	return g_strv_builder_end(strings);
}

/* As the library tells: see runs_script() in libenx/exec/children.c. */
bool enx_task_runs_script(pid_t pid)
{
	g_auto(GStrv) words = read_strings(pid, "cmdline");

	for (int i = 0; i < 3 && words[i]; i++)
		if (i && is_script(words[i]))
			return true;
	return false;
}

char **enx_task_environment(pid_t pid)
{
	return read_strings(pid, "environ");
}

/* PAM's mark is the surer sign, but the library can only go by the variable. */
bool enx_task_is_session(const struct enx_task *task,
			 const struct enx_task *daemon)
{
	g_autofree char *login = enx_file_read("/proc/%d/loginuid", task->pid);
	g_autofree char *usual =
		enx_file_read("/proc/%d/loginuid", daemon->pid);
	g_auto(GStrv) own = enx_task_environment(task->pid);
	g_auto(GStrv) daemons = enx_task_environment(daemon->pid);
	const char *user = g_environ_getenv(own, ENX_SESSION_VARIABLE);

	if (!g_strcmp0(task->exe, daemon->exe))
		return false;
	return (login && usual && strcmp(login, usual) != 0) ||
	       (user &&
		g_strcmp0(user,
			  g_environ_getenv(daemons, ENX_SESSION_VARIABLE)));
}

uint64_t enx_task_auxiliary(pid_t pid, uint64_t type)
{
	gsize size;
	g_autofree Elf64_auxv_t *vector =
		(void *)read_bytes(pid, "auxv", &size);

	for (gsize i = 0; i < size / sizeof(*vector); i++)
		if (vector[i].a_type == type)
			return vector[i].a_un.a_val;
	return 0;
}

char **enx_task_descriptors(pid_t pid)
{
	g_autofree char *pattern =
		g_strdup_printf("/proc/%d/fd/*", enx_task_living(pid));

	return enx_file_glob(pattern);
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
