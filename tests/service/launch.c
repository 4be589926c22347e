// SPDX-License-Identifier: MIT
/*
 * Usage: launch ROUTE clean|keep|login|real-ids fork|become PROGRAM ARGUMENT
 * Starts a program by one of libc's routes, with a clean environment or its
 * own, and from a child or in its own place. `login` is a clean one with a
 * user's name, and `real-ids` its own with the real IDs changed. With one
 * argument, prints that it ran, whether enx is active in it, its IDs and its
 * environment; if that argument is `stay`, it only stays.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <enx/status.h>

static int describe(const char *argument)
{
	const struct enx_status *status = dlsym(RTLD_DEFAULT, "enx_status");

	printf("argument=%s\nactive=%u\n", argument, status && status->active);
	printf("ids=%u %u %u %u\n", getuid(), geteuid(), getgid(), getegid());
	for (char **variable = environ; *variable; variable++)
		puts(*variable);
	return 0;
}

static int reap(pid_t child)
{
	int status;

	return waitpid(child, &status, 0) < 0 || status;
}

static int use_shell(bool piped, char **argv)
{
	char *command;
	FILE *pipe;

	if (asprintf(&command, "'%s' '%s'", argv[0], argv[1]) < 0)
		return 1;
	if (!piped)
		return system(command) != 0;
	pipe = popen(command, "w");
	return !pipe || pclose(pipe);
}

static int start(const char *route, char **argv, char **envp)
{
	const char *path = argv[0];
	pid_t child;

	if (!strcmp(route, "posix_spawn"))
		return posix_spawn(&child, path, NULL, NULL, argv, envp) ||
		       reap(child);
	if (!strcmp(route, "posix_spawnp"))
		return posix_spawnp(&child, path, NULL, NULL, argv, envp) ||
		       reap(child);
	if (!strcmp(route, "vfork")) {
		child = vfork();
		if (!child)
			_exit(execve(path, argv, envp));
		return reap(child);
	}
	if (!strcmp(route, "execve"))
		execve(path, argv, envp);
	else if (!strcmp(route, "execvpe"))
		execvpe(path, argv, envp);
	else if (!strcmp(route, "execle"))
		execle(path, path, argv[1], NULL, envp);
	else if (!strcmp(route, "execveat"))
		execveat(AT_FDCWD, path, argv, envp, 0);
	else if (!strcmp(route, "fexecve"))
		fexecve(open(path, O_RDONLY | O_CLOEXEC), argv, envp);

	environ = envp;
	if (!strcmp(route, "system") || !strcmp(route, "popen"))
		return use_shell(*route == 'p', argv);
	if (!strcmp(route, "execv"))
		execv(path, argv);
	else if (!strcmp(route, "execvp"))
		execvp(path, argv);
	else if (!strcmp(route, "execl"))
		execl(path, path, argv[1], NULL);
	else if (!strcmp(route, "execlp"))
		execlp(path, path, argv[1], NULL);
	err(1, "%s", route);
}

int main(int argc, char **argv)
{
	static char *clean[] = { "KEPT=yes", NULL, NULL };
	pid_t child;

	while (argc == 2 && !strcmp(argv[1], "stay"))
		pause();
	if (argc == 2)
		return describe(argv[1]);
	if (argc != 6)
		errx(2, "wrong number of arguments");
	if (!strcmp(argv[3], "fork") && (child = fork()))
		return reap(child);
	if (!strcmp(argv[2], "real-ids") &&
	    (setregid(14, -1) || setreuid(13, -1)))
		err(1, "real-ids");
	if (!strcmp(argv[2], "login"))
		clean[1] = "LOGNAME=ann";
	return start(argv[1], argv + 4,
		     clean[1] || !strcmp(argv[2], "clean") ? clean : environ);
}
