// SPDX-License-Identifier: MIT
/* This runs in vfork's child too. */
#include "programs.h"

#include <paths.h>
#include <unistd.h>

#include "learn.h"
#include "report.h"
#include "tables.h"

enum outcome {
	MISSING,
	UNLISTED,
	LISTED
};

static bool is_listed(const char *path)
{
	const struct enx_profile *profile = enx_tables.profile;

	return !profile || enx_profile_lists(profile->text.paths,
					     profile->text.paths_size, path);
}

/* Under a filter, an error may be the filter's and say nothing of the file. */
static bool exists(const char *path)
{
	struct stat st = { 0 };
	long error = enx_sys(SYS_newfstatat, AT_FDCWD, path, &st, 0);

	if (error)
		return enx_is_sandboxed() && error != -ENOENT &&
		       error != -ENOTDIR;
	return S_ISREG(st.st_mode) && st.st_mode & 0111;
}

/* Under the program's own filter, a listed path costs no system call. */
static enum outcome try_path(const char *path)
{
	if (path && enx_is_sandboxed() && is_listed(path))
		return LISTED;
	if (!path || !exists(path))
		return MISSING;
	enx_learn_program(path);
	return is_listed(path) ? LISTED : UNLISTED;
}

static const char *search_path(void)
{
	for (char **at = environ; at && *at; at++)
		if (enx_text_after(*at, "PATH="))
			return enx_text_after(*at, "PATH=");
	return "/bin:/usr/bin";
}

/* Puts the path in one directory of the list. Gives the rest, or NULL. */
static const char *join(const char *list, const char *name, char path[PATH_MAX])
{
	struct enx_text text = enx_text_in(path, PATH_MAX);

	for (; *list && *list != ':'; list++)
		enx_text_add(&text, (const char[]){ *list, '\0' });
	enx_text_add(&text, text.length ? "/" : "");
	enx_text_add(&text, name);
	return *list ? list + 1 : NULL;
}

static void refuse(struct enx_walk *walk, const char *path)
{
	walk->fault = ENX_FAULT_UNLISTED_PROGRAM;
	walk->last_ip = walk->regs[ENX_RIP];
	walk->program = path;
	enx_report_violation(walk, SYS_execve);
}

/* The first that exists may be one that the process cannot run, so any will do.
 */
static __attribute__((noinline)) void search(struct enx_walk *walk,
					     const char *name)
{
	const char *first = NULL, *next;
	char path[PATH_MAX];

	for (next = search_path(); next && enx_is_sandboxed();) {
		next = join(next, name, path);
		if (is_listed(path))
			return;
	}
	for (const char *list = search_path(); list; list = next) {
		enum outcome outcome;

		next = join(list, name, path);
		outcome = try_path(path);
		if (outcome == LISTED)
			return;
		if (outcome == UNLISTED && !first)
			first = list;
	}
	if (first) {
		join(first, name, path);
		refuse(walk, path);
	}
}

void enx_programs_check(struct enx_walk *walk, uint32_t wrapper)
{
	const char *path = (const char *)walk->regs[ENX_RDI];
	bool searches = false;

	switch (wrapper) {
	case ENX_WRAPPER_execlp:
	case ENX_WRAPPER_execvp:
	case ENX_WRAPPER_execvpe:
		searches = true;
		break;
	case ENX_WRAPPER_execve:
	case ENX_WRAPPER_execv:
	case ENX_WRAPPER_execl:
	case ENX_WRAPPER_execle:
		break;
	case ENX_WRAPPER_posix_spawnp:
	case ENX_WRAPPER_posix_spawnp_old:
		searches = true;
		__attribute__((fallthrough));
	case ENX_WRAPPER_posix_spawn:
	case ENX_WRAPPER_posix_spawn_old:
		path = (const char *)walk->regs[ENX_RSI];
		break;
	case ENX_WRAPPER_system:
	case ENX_WRAPPER___libc_system:
	case ENX_WRAPPER_popen:
	case ENX_WRAPPER__IO_popen:
		path = _PATH_BSHELL;
		break;
	default:
		return;
	}
	if (searches && path && enx_text_basename(path) == path)
		search(walk, path);
	else if (try_path(path) == UNLISTED)
		refuse(walk, path);
}
