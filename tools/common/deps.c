// SPDX-License-Identifier: MIT
#include "deps.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "message.h"

/* Always the system's: a file's own interpreter could be any program. */
#define LOADER "/lib64/ld-linux-x86-64.so.2"

void enx_paths_add(enx_paths *paths, const char *path)
{
	vec_for_each(known, paths)
		if (!strcmp(*known, path))
			return;
	vec_push(paths,
		 memcpy(enx_alloc(strlen(path) + 1, 1), path, strlen(path)));
}

/* Returns the loader's output and error messages, or NULL with errno set. */
static FILE *start_loader(char *path, pid_t *pid)
{
	char *argv[] = { LOADER, path, NULL };
	/* Nothing is run. Unlike --list, it goes on past a missing library. */
	char *envp[] = { "LD_TRACE_LOADED_OBJECTS=1", NULL, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], error;

	for (char **variable = environ; *variable; variable++)
		if (!strncmp(*variable, "LD_LIBRARY_PATH=", 16))
			envp[1] = *variable;
	if (pipe2(ends, O_CLOEXEC))
		return NULL;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	error = posix_spawn(pid, LOADER, &actions, NULL, argv, envp);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!error)
		return fdopen(ends[0], "r");
	close(ends[0]);
	errno = error;
	return NULL;
}

/* "\tNAME => PATH (0xADDRESS)", "\tPATH (0xADDRESS)" or a complaint. */
static bool read_line(const char *file, char *line, enx_paths *paths)
{
	char *arrow = strstr(line, " => "), *address = strrchr(line, '(');

	line[strcspn(line, "\n")] = '\0';
	if (*line != '\t') {
		enx_complain(file, "the loader says: %s", line);
		return false;
	}
	if (arrow && !strcmp(arrow, " => not found")) {
		*arrow = '\0';
		enx_complain(file, "needs %s, which the loader cannot find",
			     line + 1);
		return false;
	}
	if (address && !strncmp(address - 1, " (0x", 4)) {
		address[-1] = '\0';
		line = arrow && arrow < address - 4 ? arrow + 4 : line + 1;
		/* The vDSO has a name but no file. */
		if (strcmp(line, "linux-vdso.so.1") != 0)
			enx_paths_add(paths, line);
	}
	return true;
}

bool enx_deps_list(const char *path, enx_paths *paths)
{
	/* As for a running program, $ORIGIN is where the links lead. */
	char *real = realpath(path, NULL), *line = NULL;
	bool found = true;
	size_t size = 0;
	int status = 0;
	pid_t pid;
	FILE *output = real ? start_loader(real, &pid) : NULL;

	if (!output) {
		enx_complain(path, "cannot run " LOADER ": %s",
			     strerror(errno));
		free(real);
		return false;
	}
	while (getline(&line, &size, output) > 0)
		found &= read_line(path, line, paths);
	fclose(output);
	waitpid(pid, &status, 0);
	if (found && status)
		enx_complain(path, "the loader cannot list its libraries");
	free(line);
	free(real);
	return found && !status;
}

char *enx_deps_library(void)
{
	static const char *const places[] = { "libenx.so", "../lib/libenx.so" };
	char *self = realpath("/proc/self/exe", NULL), *found = NULL;
	const char *directory = self ? dirname(self) : NULL;
	char path[PATH_MAX];

	for (size_t i = 0;
	     directory && !found && i < sizeof(places) / sizeof(*places); i++) {
		snprintf(path, sizeof(path), "%s/%s", directory, places[i]);
		found = realpath(path, NULL);
	}
	free(self);
	return found;
}
