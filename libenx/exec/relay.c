// SPDX-License-Identifier: MIT
/*
 * None of these may end in a tail call: execl's caller cannot reach execve
 * without a frame in between, and the walk knows it. rules.mk sees to that.
 */
#include "relay.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "children.h"
#include "libenx/base/read-only.h"
#include "libenx/base/wrapper-ids.h"

static uint64_t functions[ENX_WRAPPER_COUNT] ENX_FIXED_LARGE;

#define NEXT(function, wrapper) ((__typeof__(function) *)functions[wrapper])

struct start {
	int wrapper; /* whose target does the work */
	const char *path;
	char *const *argv;
	int fd, flags;
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

static int run_exec(const void *context, char *const *envp)
{
	const struct start *start = context;

	if (start->wrapper == ENX_WRAPPER_fexecve)
		return NEXT(fexecve, start->wrapper)(start->fd, start->argv,
						     envp);
	if (start->wrapper == ENX_WRAPPER_execveat)
		return NEXT(execveat, start->wrapper)(start->fd, start->path,
						      start->argv, envp,
						      start->flags);
	return NEXT(execve, start->wrapper)(start->path, start->argv, envp);
}

static int run_spawn(const void *context, char *const *envp)
{
	const struct start *start = context;

	return NEXT(posix_spawn,
		    start->wrapper)(start->pid, start->path, start->actions,
				    start->attributes, start->argv, envp);
}

static int exec(const struct start *start, char *const *envp)
{
	return enx_children_run(start->path, true, envp, run_exec, start);
}

static int exec_path(int wrapper, const char *path, char *const *argv,
		     char *const *envp)
{
	return exec(&(struct start){ .wrapper = wrapper,
				     .path = path,
				     .argv = argv },
		    envp);
}

static size_t count_arguments(const char *first, va_list list)
{
	size_t count = 0;
	va_list rest;

	va_copy(rest, list);
	for (; first; first = va_arg(rest, const char *))
		count++;
	va_end(rest);
	return count;
}

static int exec_list(int wrapper, const char *path, const char *first,
		     va_list list, bool ends_in_envp)
{
	const char *argv[count_arguments(first, list) + 1], **next = argv;

	for (; (*next++ = first); first = va_arg(list, const char *))
		;
	return exec_path(wrapper, path, (char *const *)argv,
			 ends_in_envp ? va_arg(list, char **) : environ);
}

static int relay_execve(const char *path, char *const *argv, char *const *envp)
{
	return exec_path(ENX_WRAPPER_execve, path, argv, envp);
}

static int relay_execv(const char *path, char *const *argv)
{
	return exec_path(ENX_WRAPPER_execve, path, argv, environ);
}

static int relay_execvpe(const char *file, char *const *argv, char *const *envp)
{
	return exec_path(ENX_WRAPPER_execvpe, file, argv, envp);
}

static int relay_execvp(const char *file, char *const *argv)
{
	return exec_path(ENX_WRAPPER_execvpe, file, argv, environ);
}

static int relay_execveat(int fd, const char *path, char *const *argv,
			  char *const *envp, int flags)
{
	return exec(&(struct start){ .wrapper = ENX_WRAPPER_execveat,
				     .fd = fd,
				     .path = path,
				     .argv = argv,
				     .flags = flags },
		    envp);
}

static int relay_fexecve(int fd, char *const *argv, char *const *envp)
{
	return exec(&(struct start){ .wrapper = ENX_WRAPPER_fexecve,
				     .fd = fd,
				     .argv = argv },
		    envp);
}

#define RELAY_LIST(name, worker, ends_in_envp)                              \
	static int relay_##name(const char *path, const char *first, ...)   \
	{                                                                   \
		va_list list;                                               \
		int result;                                                 \
                                                                            \
		va_start(list, first);                                      \
		result = exec_list(ENX_WRAPPER_##worker, path, first, list, \
				   ends_in_envp);                           \
		va_end(list);                                               \
		return result;                                              \
	}

RELAY_LIST(execl, execve, false)
RELAY_LIST(execle, execve, true)
RELAY_LIST(execlp, execvpe, false)

static int spawn(const struct start *start, char *const *envp)
{
	return enx_children_run(start->path, false, envp, run_spawn, start);
}

#define RELAY_SPAWN(name)                                                     \
	static int relay_##name(pid_t *pid, const char *path,                 \
				const posix_spawn_file_actions_t *actions,    \
				const posix_spawnattr_t *attributes,          \
				char *const *argv, char *const *envp)         \
	{                                                                     \
		return spawn(&(struct start){ ENX_WRAPPER_##name, path, argv, \
					      0, 0, pid, actions,             \
					      attributes },                   \
			     envp);                                           \
	}

RELAY_SPAWN(posix_spawn)
RELAY_SPAWN(posix_spawn_old)
RELAY_SPAWN(posix_spawnp)
RELAY_SPAWN(posix_spawnp_old)
RELAY_SPAWN(pidfd_spawn)
RELAY_SPAWN(pidfd_spawnp)

/* These two take no environment, and other threads may be using `environ`. */
static int relay_system(const char *command)
{
	char buffer[enx_children_command_size(command) + 1];
	struct enx_text text = enx_text_in(buffer, sizeof(buffer));

	if (sizeof(buffer) > 1)
		enx_children_command(&text, command);
	return NEXT(system, ENX_WRAPPER_system)(text.length ? buffer : command);
}

static FILE *relay_popen(const char *command, const char *mode)
{
	char buffer[enx_children_command_size(command) + 1];
	struct enx_text text = enx_text_in(buffer, sizeof(buffer));

	if (sizeof(buffer) > 1)
		enx_children_command(&text, command);
	return NEXT(popen, ENX_WRAPPER_popen)(text.length ? buffer : command,
					      mode);
}

uint64_t enx_relay_insert(int wrapper, uint64_t address)
{
#define RELAY(name)                        \
	if (wrapper == ENX_WRAPPER_##name) \
	return (uint64_t)relay_##name

	functions[wrapper] = address;
	RELAY(execve);
	RELAY(execv);
	RELAY(execvpe);
	RELAY(execvp);
	RELAY(execveat);
	RELAY(fexecve);
	RELAY(execl);
	RELAY(execle);
	RELAY(execlp);
	RELAY(posix_spawn);
	RELAY(posix_spawn_old);
	RELAY(posix_spawnp);
	RELAY(posix_spawnp_old);
	RELAY(pidfd_spawn);
	RELAY(pidfd_spawnp);
	RELAY(system);
	RELAY(popen);
	return address;
}
