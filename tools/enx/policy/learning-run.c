// SPDX-License-Identifier: MIT
#include "learning-run.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/enx/base/options.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/profile.h"
#include "tools/enx/base/syscalls.h"
#include "lessons.h"

/* A child may run as any user. So all can write it, but only by its name. */
void enx_learning_run_begin(struct enx_learning_run *run, const char *parent)
{
	size_t size = sizeof(*run->learning) +
		      run->flows * sizeof(*run->learning->flows);
	uint64_t secret[2];
	int fd = -1;

	run->directory = g_build_filename(parent, "enx-learn-XXXXXX", NULL);
	if (getrandom(secret, sizeof(secret), 0) != sizeof(secret) ||
	    !g_mkdtemp(run->directory) || chmod(run->directory, 0711))
		enx_quit(EXIT_FAILURE, run->directory, "%s", strerror(errno));
	run->path = g_strdup_printf("%s/%016lx%016lx", run->directory,
				    secret[0], secret[1]);
	fd = open(run->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	/* A full disk would otherwise kill a process that writes to it. */
	if (fd >= 0 && !fchmod(fd, 0666) &&
	    !(errno = posix_fallocate(fd, 0, (off_t)size)))
		run->learning = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	if (!run->learning || run->learning == MAP_FAILED) {
		enx_complain(run->directory, "%s", strerror(errno));
		unlink(run->path);
		rmdir(run->directory);
		exit(EXIT_FAILURE);
	}
	close(fd);
}

static void add_steps(GStrvBuilder *lines, const struct enx_learned_flow *flow)
{
	g_autofree char *program =
		g_strndup(flow->program, sizeof(flow->program));

	if (!g_regex_match_simple("^ [!-~]+$", program,
				  G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
		return;
	for (uint32_t state = 0; state < ENX_FLOW_ANY; state++) {
		for (uint32_t number = 0; number < ENX_FLOW_FREE; number++) {
			g_autofree char *from = NULL, *to = NULL, *line = NULL;

			if (!flow->steps[state][number])
				continue;
			from = enx_syscalls_state(state);
			to = enx_syscalls_state(number);
			line = g_strdup_printf("flow%s %s %s", program, from,
					       to);
			g_strv_builder_add(lines, line);
		}
	}
}

/* A line that a dying process left unfinished has no newline. */
static char **read_lines(const struct enx_learning_run *run)
{
	const struct enx_learning *learning = run->learning;
	size_t size = MIN(learning->used, sizeof(learning->text));
	g_autoptr(GStrvBuilder) lines = g_strv_builder_new();

	for (size_t at = 0; at < size; at++) {
		g_autofree char *line =
			learning->text[at] ?
				g_strndup(learning->text + at,
					  strnlen(learning->text + at,
						  size - at)) :
				NULL;

		if (!line)
			continue;
		at += strlen(line);
		if (strchr(line, '\n') &&
		    g_regex_match_simple(
			    "^(exec|object|edge|jit|switch-stacks|hook|allow|file|value) [ -~]*\n$",
			    line, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
			g_strv_builder_add(lines, g_strchomp(line));
	}
	for (unsigned int i = 0; i < run->flows; i++)
		add_steps(lines, &learning->flows[i]);
	return g_strv_builder_end(lines);
}

static void warn_of_exemptions(const char *profile, const char *added)
{
	if (g_regex_match_simple("^(hook|allow) ", added,
				 G_REGEX_RAW | G_REGEX_MULTILINE, 0))
		enx_complain(
			profile,
			"warning: the new hook and allow lines let pass what enx would take for an attack; read them before you use the profile");
}

bool enx_learning_run_end(struct enx_learning_run *run, const char *profile)
{
	const struct enx_learning *learning = run->learning;
	g_auto(GStrv) notes = read_lines(run), lines = NULL;
	g_autofree char *merged = NULL;
	struct enx_profile_file old;
	const char *fault = enx_profile_read(profile, false, &old);
	int added;

	unlink(run->path);
	rmdir(run->directory);
	if (!learning->processes)
		fault = "no process was protected, so nothing was learned; see enx doctor";
	if (learning->used > sizeof(learning->text) ||
	    learning->key_count > ENX_LEARNING_KEYS / 2)
		fault = "one run can learn 8 MiB at most; learn less at a time";
	if (learning->flows_lost)
		fault = "one run can learn the flow of 128 programs at most; learn less at a time";
	if (fault) {
		enx_complain(profile, "%s", fault);
		return false;
	}
	lines = enx_lessons_draw(notes, old.text);
	added = enx_profile_merge(old.text, lines, &merged);
	if (added < 0 || (added && !enx_file_replace(profile, merged)))
		return false;
	if (learning->seeing_all < learning->processes)
		enx_complain(
			profile,
			"warning: with the wrappers back end, most walks go unseen; learn again with the module or the user back end before you use these edges with either");
	if (learning->value_count > ENX_LEARNING_VALUES)
		enx_complain(
			profile,
			"warning: one run learns 16,384 arguments at most; learn again for the rest");
	warn_of_exemptions(profile, merged + strlen(old.text ?: ""));
	enx_complain(profile, "%d lines added", added);
	return true;
}
