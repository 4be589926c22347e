// SPDX-License-Identifier: MIT
/* This runs in vfork's child too. */
#include "args.h"

#include <paths.h>
#include <unistd.h>

#include "libenx/backend/backend.h"
#include "libenx/base/hints.h"
#include "libenx/base/path.h"
#include "libenx/base/read-only.h"
#include "libenx/base/wrapper-ids.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/report/report.h"

#define MAX_GUARDED 512

enum outcome {
	MISSING,
	UNLISTED,
	LISTED
};

/* By system call: a "-" for syscall()'s number, and then the call's kinds. */
static char call_kinds[MAX_GUARDED][ENX_MAX_ARGUMENTS + 2] ENX_FIXED_LARGE;

static void note_kinds(int number, const char *kinds)
{
	struct enx_text text =
		enx_text_in(call_kinds[number], sizeof(*call_kinds));

	enx_text_add(&text, "-");
	enx_text_add(&text, kinds);
}

void enx_check_args_start(void)
{
#define ENX_CALL_KINDS(function, call, kinds)    \
	if (!__builtin_strcmp(#function, #call)) \
		note_kinds(__NR_##call, kinds);
#include <enx/call-kinds.h>
}

const char *enx_check_args_of_call(uint32_t number)
{
	return number < MAX_GUARDED ? call_kinds[number] + 1 : "";
}

const char *enx_check_args_of_syscall(uint32_t number)
{
	return call_kinds[number];
}

/*
 * The redirect path cannot see what a new process is to run, as libc has
 * repacked the arguments by then. And a report would void the wrapper path's
 * nonce, so one that does not kill has to come before the authorisation.
 */
bool enx_check_args_come_first(int number, bool authorises)
{
	const struct enx_faults *faults = enx_faults();

	if (enx_fault_is_in(faults->ignored, ENX_FAULT_WRONG_ARGUMENT) ||
	    !enx_backend_can()->sees_guarded)
		return false;
	if (authorises)
		return enx_fault_is_in(faults->audited,
				       ENX_FAULT_WRONG_ARGUMENT);
	return number == SYS_clone3 || number == SYS_execve ||
	       number == SYS_execveat;
}

/*
 * A back end that checks programs does so once the process has become one, so a
 * wrapper's earlier refusal is still of use. But a fault that only reports
 * needs no second line, and under a filter the back end alone can act safely.
 */
bool enx_check_args_sees_programs(bool sandboxed)
{
	const struct enx_faults *faults = enx_faults();
	bool by_backend = enx_backend_can()->checks_programs;

	if (enx_is_learning() || (sandboxed && by_backend))
		return !sandboxed;
	return !enx_fault_is_in(
		faults->ignored |
			(by_backend || sandboxed ? faults->audited : 0),
		ENX_FAULT_UNLISTED_PROGRAM);
}

void enx_check_args_fill(struct enx_rules *rules)
{
	const struct enx_profile *profile = enx_profile();

	if (!profile || !enx_backend_can()->checks_programs ||
	    enx_fault_is_in(enx_faults()->ignored, ENX_FAULT_UNLISTED_PROGRAM))
		return;
	rules->programs = profile->text.paths;
	rules->programs_size = profile->text.paths_size;
	rules->audit_programs = enx_fault_is_in(enx_faults()->audited,
						ENX_FAULT_UNLISTED_PROGRAM);
}

static bool is_listed(const char *path)
{
	const struct enx_profile *profile = enx_profile();

	return !profile || enx_profile_lists(profile->text.paths,
					     profile->text.paths_size, path);
}

/* Under a filter, an error may be the filter's and say nothing of the file. */
static bool exists(int directory, const char *path)
{
	struct stat st = { 0 };
	long error = enx_sys(SYS_newfstatat, directory, path, &st,
			     directory == AT_FDCWD ? 0 : AT_EMPTY_PATH);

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
	if (!path || !exists(AT_FDCWD, path))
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

void enx_check_args_program(struct enx_walk *walk, uint32_t wrapper)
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
	case ENX_WRAPPER_pidfd_spawnp:
		searches = true;
		__attribute__((fallthrough));
	case ENX_WRAPPER_posix_spawn:
	case ENX_WRAPPER_posix_spawn_old:
	case ENX_WRAPPER_pidfd_spawn:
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

/* As the kernel names a program that is given relative to a descriptor. */
static __attribute__((noinline)) void
check_relative(struct enx_walk *walk, int directory, const char *path)
{
	char name[PATH_MAX];
	struct enx_text text = enx_text_in(name, sizeof(name));

	enx_text_add(&text, "/dev/fd/");
	enx_text_number(&text, directory, 10);
	enx_text_add(&text, *path ? "/" : "");
	enx_text_add(&text, path);
	enx_learn_program(name);
	if (!is_listed(name))
		refuse(walk, name);
}

void enx_check_args_exec(struct enx_walk *walk, int directory, const char *path)
{
	bool sandboxed = enx_is_sandboxed();

	if (!path || !enx_check_args_sees_programs(sandboxed))
		return;
	/* A search of PATH goes on past a program that it may not run. */
	if (!sandboxed &&
	    enx_sys(SYS_faccessat, directory, path, X_OK) == -EACCES)
		return;
	if (directory != AT_FDCWD && !exists(directory, path))
		return;
	if (directory != AT_FDCWD && *path != '/')
		check_relative(walk, directory, path);
	else if (try_path(path) == UNLISTED)
		refuse(walk, path);
}
