// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/enx/change/change.h"
#include "tools/enx/settings/dropin.h"
#include "tools/enx/base/files.h"
#include "tools/enx/policy/launch.h"
#include "tools/enx/policy/learning-run.h"
#include "tools/enx/base/module.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/profile.h"
#include "tools/enx/change/rollout.h"

static const char usage[] =
	"Usage: enx learn [--flow] [--output FILE] -- COMMAND [ARGUMENT...]\n"
	"       enx learn [--flow] [--output FILE] [--seconds N] UNIT\n"
	"\n"
	"Runs a command or a service in audit mode, and adds what it does to a profile:\n"
	"the programs that it starts, its indirect calls, whether it generates code or\n"
	"switches stacks, and what else it does that would be taken for an attack.\n"
	"A service is restarted now, and again as it was when learning ends.\n"
	"\n"
	"  --flow         record the order of system calls too; this needs the module\n"
	"  --output FILE  by default ./COMMAND.profile, or " ENX_SETTINGS_DIRECTORY
	"/UNIT.profile\n"
	"  --seconds N    how long a service learns; by default, until interrupted\n"
	"\n"
	"Exit status: the command's, or 0; 1 if the profile was not written, 2 for a mistake.\n";

/* Sorts after the usual drop-in, and is gone after a reboot. */
#define LEARNING_DROP_IN "/run/systemd/system/%s.d/zzz-enx-learn.conf"

/* Before any time goes into learning. */
static void insist_on_profile(const char *path)
{
	g_autofree char *directory = g_path_get_dirname(path);
	struct enx_profile_file old;
	const char *fault = enx_profile_read(path, false, &old);

	if (fault)
		enx_quit(EXIT_FAILURE, path, "%s", fault);
	if (g_mkdir_with_parents(directory, 0755) || access(directory, W_OK))
		enx_quit(EXIT_FAILURE, directory, "%s", strerror(errno));
}

/* Gives the mask as it was. */
static sigset_t hold_signals(sigset_t *held)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT,
				       SIGCHLD };
	sigset_t old;

	sigemptyset(held);
	for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
		sigaddset(held, signals[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, held, &old);
	return old;
}

/* Hands on each signal that a terminal has not sent to the command itself. */
static int run_command(const char *path, char **command)
{
	sigset_t held, old = hold_signals(&held);
	posix_spawnattr_t attributes;
	siginfo_t info;
	int status = 0;
	pid_t child;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &old);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	errno = posix_spawn(&child, path, NULL, &attributes, command, environ);
	if (errno) {
		enx_complain(path, "%s", strerror(errno));
		return ENX_EXIT_CANNOT_RUN;
	}
	while (!waitpid(child, &status, WNOHANG))
		if (sigwaitinfo(&held, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(child, info.si_signo);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int learn_command(char **command, const char *output,
			 struct enx_learning_run learning_run)
{
	g_autofree char *path = enx_launch_prepare(*command);
	g_autofree char *usual =
		g_strconcat(basename(path), ENX_PROFILE_SUFFIX, NULL);
	g_autofree char *parent =
		g_canonicalize_filename(g_get_tmp_dir(), NULL);
	int status;

	insist_on_profile(output ?: usual);
	enx_learning_run_begin(&learning_run, parent);
	setenv("ENX_MODE", "audit", true);
	setenv("ENX_LEARN", learning_run.path, true);
	unsetenv("ENX_JIT");
	unsetenv("ENX_SWITCH_STACKS");
	if (learning_run.flows)
		setenv("ENX_CHECKS",
		       g_strconcat(g_getenv("ENX_CHECKS") ?: "", ",+flow",
				   NULL),
		       true);
	status = run_command(path, command);
	return enx_learning_run_end(&learning_run, output ?: usual) ?
		       status :
		       EXIT_FAILURE;
}

/* Any user can read what a unit says itself, so the file's name is elsewhere.
 */
static bool write_drop_in(const char *path, const char *secret,
			  const struct enx_unit *unit,
			  const struct enx_config *config,
			  const struct enx_learning_run *learning_run)
{
	g_autofree char *usual = enx_dropin_render(unit, config);
	g_autofree char *variable =
		g_strdup_printf("ENX_LEARN=%s\n", learning_run->path);
	g_autofree char *text = g_strdup_printf(
		"%sEnvironmentFile=-%s\nReadWritePaths=-%s\n",
		strchr(usual, '\n') + 1, secret, learning_run->directory);
	g_autofree char *fault = NULL;

	if (!g_file_set_contents_full(secret, variable, -1,
				      G_FILE_SET_CONTENTS_NONE, 0600, NULL))
		fault = g_strdup("cannot write below /run");
	else if (!enx_file_replace(path, text))
		return false;
	else
		fault = enx_systemd_do("daemon-reload", NULL);
	if (fault)
		enx_complain(unit->name, "%s", fault);
	return !fault;
}

static bool restart_all(const GArray *services)
{
	enx_for_each_service(service, services) {
		g_autofree char *fault =
			enx_systemd_do("restart", service->name);

		if (fault) {
			enx_complain(service->name, "%s", fault);
			return false;
		}
	}
	return true;
}

static void wait_for_end(const sigset_t *held, guint64 seconds)
{
	const struct timespec time = { .tv_sec = (time_t)seconds };
	sigset_t ends = *held;

	sigdelset(&ends, SIGCHLD);
	while (sigtimedwait(&ends, NULL, seconds ? &time : NULL) < 0 &&
	       errno == EINTR)
		;
}

static bool put_back(const char *drop_in, const GArray *services)
{
	bool done = enx_file_replace(drop_in, NULL);

	g_free(enx_systemd_do("daemon-reload", NULL));
	enx_for_each_service(service, services) {
		if (enx_rollout_undo(service))
			continue;
		enx_complain(service->name,
			     "it did not come back as it was; see journalctl");
		done = false;
	}
	return done;
}

static int learn_unit(const char *name, const char *output, guint64 seconds,
		      struct enx_learning_run learning_run)
{
	g_autofree char *usual = NULL, *drop_in = NULL, *secret = NULL;
	struct enx_change change = { 0 };
	struct enx_config config;
	GArray *services;
	sigset_t held;
	bool done;

	enx_change_begin(&change, name);
	name = change.unit->name;
	if (!enx_systemd_runs())
		enx_quit(EXIT_USAGE, name,
			 "systemd is not running; name a command after --");
	usual = enx_unit_profile_path(name);
	insist_on_profile(output ?: usual);
	services = enx_systemd_services(name);
	if (!services || !enx_config_of(name, &config))
		return EXIT_FAILURE;
	config.audit = true;
	config.jit = config.switches = false;
	config.checks |= learning_run.flows ? ENX_CHECK_FLOW : 0;
	enx_rollout_prepare(change.unit, &config);

	hold_signals(&held);
	enx_learning_run_begin(&learning_run, "/run");
	drop_in = g_strdup_printf(LEARNING_DROP_IN, name);
	secret = g_build_filename(learning_run.directory, "environment", NULL);
	done = write_drop_in(drop_in, secret, change.unit, &config,
			     &learning_run) &&
	       restart_all(services);
	/* Learning can take days, and other units need not wait for it. */
	close(change.lock);
	if (done) {
		enx_complain(name, "learning, in audit mode; use it%s",
			     seconds ? "" : ", then press Ctrl-C");
		wait_for_end(&held, seconds);
	}
	done &= put_back(drop_in, services);
	unlink(secret);
	return !(enx_learning_run_end(&learning_run, output ?: usual) && done);
}

int enx_learn_command(int argc, char **argv)
{
	bool separated = g_strv_contains((const char *const *)argv, "--");
	gboolean flow = false;
	char *output = NULL, *time = NULL;
	const GOptionEntry options[] = { ENX_FLAG("flow", &flow),
					 ENX_VALUE("output", &output),
					 ENX_VALUE("seconds", &time),
					 { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){
			usage, options, 1, separated ? INT_MAX : 1,
			"name one unit, or a command after --", separated });
	struct enx_learning_run learning_run = {
		.flows = flow ? ENX_LEARNING_FLOWS : 0
	};
	guint64 seconds = 0;

	if (flow && !enx_module_is_loaded())
		enx_quit(
			EXIT_FAILURE, "--flow",
			"only the module sees every call, and it is not loaded; see enx doctor");
	if (time &&
	    (separated ||
	     !g_ascii_string_to_unsigned(time, 10, 1, INT_MAX, &seconds, NULL)))
		enx_quit(EXIT_USAGE, "--seconds",
			 "expected a whole number above 0, and a unit");
	if (separated || strchr(*operands, '/'))
		return learn_command(operands, output, learning_run);
	return learn_unit(*operands, output, seconds, learning_run);
}
