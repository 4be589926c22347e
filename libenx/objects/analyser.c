// SPDX-License-Identifier: MIT
/*
 * A process that has run exec always ends with a SIGCHLD, so the analyser is
 * the child of a go-between that never does. The go-between shares our memory
 * but not our descriptors, so no fork in another thread can inherit the pipe.
 */
#include "analyser.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <enx/store.h>

#include "libenx/base/message.h"
#include "libenx/base/path.h"
#include "libenx/base/process.h"
#include "libenx/base/read-only.h"
#include "libenx/config/settings.h"
#include "libenx/glibc/loaded.h"

#ifndef ENX_BINDIR
#define ENX_BINDIR "/usr/bin"
#endif

#define STACK_SIZE (4 * ENX_PAGE)
/* Arguments. Any further file is analysed when its turn comes. */
#define MAX_AHEAD 256

struct job {
	const char **argv;
	int file, pipe[2];
	bool quiet;
	char *stacks;
	/* The result. */
	bool started;
	int status;
	void *map;
	size_t size;
};

static char analyser[PATH_MAX] ENX_FIXED_LARGE;
static uint64_t program_mask;

static bool try_path(const char *library, const char *relative)
{
	char *path = analyser;
	struct enx_text text = { path, 0, PATH_MAX };

	enx_path_join(path, library, "");
	text.length = enx_text_basename(path) - path;
	enx_text_add(&text, relative);
	return enx_sys_inode(AT_FDCWD, path).number;
}

void enx_analyser_start(const char *library)
{
	if (!try_path(library, "enx-disasm") &&
	    !try_path(library, "../bin/enx-disasm"))
		enx_path_join(analyser, ENX_BINDIR, "/enx-disasm");
}

/* Returns when the child has ended or run exec. */
static long start(int (*function)(struct job *), struct job *job,
		  char *stack_end, int signal)
{
	uint64_t *sp = (uint64_t *)stack_end - 3;

	sp[0] = (uint64_t)enx_sys_child;
	sp[1] = (uint64_t)function;
	sp[2] = (uint64_t)job;
	return enx_sys(SYS_clone, CLONE_VM | CLONE_VFORK | signal, sp);
}

static int become_analyser(struct job *job)
{
	static const char *const environment[] = { NULL };
	/* Out of the way first: with none open, ours can be 0, 1 or 2. */
	long file = enx_sys(SYS_fcntl, job->file, F_DUPFD_CLOEXEC, 3);
	long out = enx_sys(SYS_fcntl, job->pipe[1], F_DUPFD_CLOEXEC, 3);

	enx_sys(SYS_dup2, file, STDIN_FILENO);
	enx_sys(SYS_dup2, out, STDOUT_FILENO);
	/* Writes to a descriptor that is open for reading go nowhere. */
	if (job->quiet)
		enx_sys(SYS_dup2, STDIN_FILENO, STDERR_FILENO);
	job->started = true;
	enx_sys(SYS_execve, job->argv[0], job->argv, environment);
	job->started = false;
	return 127;
}

static void receive(struct job *job)
{
	struct enx_map_header header = { 0 }, *map;

	if (!enx_sys_read(job->pipe[0], &header, sizeof(header)) ||
	    header.size < sizeof(header) || header.size > ENX_MAP_MAX_SIZE)
		return;
	map = enx_sys_allocate(header.size);
	if (!map)
		return;
	*map = header;
	if (enx_sys_read(job->pipe[0], map + 1, header.size - sizeof(header))) {
		job->map = map;
		job->size = header.size;
	} else {
		enx_sys(SYS_munmap, map, header.size);
	}
}

static int go_between(struct job *job)
{
	static const uint64_t default_action[4];
	long pid;

	enx_sys(SYS_rt_sigaction, SIGCHLD, default_action, 0, 8);
	if (enx_sys(SYS_pipe2, job->pipe, O_CLOEXEC))
		return 1;
	pid = start(become_analyser, job, job->stacks + STACK_SIZE, SIGCHLD);
	if (pid < 0)
		return 1;
	enx_sys(SYS_close, job->pipe[1]);
	receive(job);
	enx_sys(SYS_close, job->pipe[0]);
	enx_sys(SYS_wait4, pid, &job->status);
	return 0;
}

/*
 * In a chroot the path leads to some other file. After unshare, our child would
 * become the first process of the program's new namespace, and end it.
 */
static bool may_start(void)
{
	return enx_inode_equal(enx_process()->root,
			       enx_sys_inode(AT_FDCWD, "/")) &&
	       enx_inode_equal(
		       enx_sys_inode(AT_FDCWD, "/proc/thread-self/ns/pid"),
		       enx_sys_inode(AT_FDCWD,
				     "/proc/thread-self/ns/pid_for_children"));
}

/* These names mean another file, or none, in another process. */
static bool is_private(const char *path)
{
	return enx_text_after(path, "/proc/") ||
	       enx_text_after(path, "/dev/fd/");
}

static void set_arguments(struct job *job, const char *path)
{
	const struct enx_settings *settings = enx_settings();
	const char **argument = job->argv;

	*argument++ = analyser;
	*argument++ = "--emit";
	if (*settings->store) {
		*argument++ = "--store";
		*argument++ = settings->store;
		/* It may have dropped the right to store maps. */
		if (!settings->store_named || enx_is_started())
			*argument++ = "--optional-store";
	}
	*argument++ = "--";
	*argument = is_private(path) ? "/proc/self/fd/0" : path;
}

/* The analyser has given its own reason for any other failure. */
static void explain(const struct job *job, const char *path)
{
	static bool told;
	char why[64];
	struct enx_text text = enx_text_in(why, sizeof(why));

	if (WIFSIGNALED(job->status)) {
		enx_text_add(&text, "enx-disasm was killed by signal ");
		enx_text_number(&text, WTERMSIG(job->status), 10);
		enx_message("no map for", path, why);
	} else if (!job->started && !enx_is_started() && !told) {
		told = true;
		enx_message("cannot start", analyser,
			    "protection is reduced for want of maps");
	}
}

void enx_analyser_note_mask(uint64_t mask)
{
	program_mask = mask;
}

/* No handler may run in an update, but these two may end the process. */
static uint64_t let_signals_through(void)
{
	static const int signals[] = { SIGINT, SIGTERM };
	uint64_t mask = UINT64_MAX;

	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
		struct enx_action action = { 0 };

		if (!enx_sys(SYS_rt_sigaction, signals[i], NULL, &action, 8) &&
		    action.handler == (uint64_t)SIG_DFL)
			mask &= program_mask | ~(1UL << (signals[i] - 1));
	}
	return enx_sys_block(mask);
}

/* False if it may not be started. */
static bool run(struct job *job)
{
	uint64_t mask;
	long pid;

	job->quiet = !enx_message_possible();
	job->stacks = may_start() ? enx_sys_allocate(2 * STACK_SIZE) : NULL;
	if (!job->stacks)
		return false;
	mask = let_signals_through();
	pid = start(go_between, job, job->stacks + 2 * STACK_SIZE, 0);
	if (pid > 0)
		enx_sys(SYS_wait4, pid, NULL, __WCLONE);
	enx_sys_block(mask);
	enx_sys(SYS_munmap, job->stacks, 2 * STACK_SIZE);
	return true;
}

void *enx_analyser_run(const char *path, int fd, size_t *size)
{
	const char *argv[8] = { NULL };
	struct job job = { .argv = argv, .file = fd };

	set_arguments(&job, path);
	if (run(&job) && !job.map)
		explain(&job, path);
	*size = job.size;
	return job.map;
}

bool enx_analyser_run_ahead(bool (*is_stored)(const char *path))
{
	const char *argv[MAX_AHEAD + 1] = { analyser,  "--ahead",
					    "--store", enx_settings()->store,
					    "--",      ENX_STORE_VDSO };
	const char **next = argv + 6;
	struct job job = { .argv = argv, .file = -1 };
	struct enx_loaded_cursor cursor = { 0 };

	while (next < argv + MAX_AHEAD && enx_loaded_next(&cursor)) {
		const char *path = *cursor.map->l_name ? cursor.map->l_name :
							 enx_process()->program;

		if (!is_private(path) && enx_text_basename(path) != path &&
		    !is_stored(path))
			*next++ = path;
	}
	return next > argv + 7 && *enx_settings()->store && run(&job);
}
