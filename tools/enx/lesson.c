// SPDX-License-Identifier: MIT
#include "lesson.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "files.h"
#include "profile.h"

/* A child may run as any user. So all can write it, but only by its name. */
void enx_lesson_begin(struct enx_lesson *lesson, const char *parent)
{
	uint64_t secret[2];
	int fd = -1;

	lesson->directory = g_build_filename(parent, "enx-learn-XXXXXX", NULL);
	if (getrandom(secret, sizeof(secret), 0) != sizeof(secret) ||
	    !g_mkdtemp(lesson->directory) || chmod(lesson->directory, 0711))
		enx_quit(EXIT_FAILURE, lesson->directory, "%s",
			 strerror(errno));
	lesson->path = g_strdup_printf("%s/%016lx%016lx", lesson->directory,
				       secret[0], secret[1]);
	fd = open(lesson->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	/* A full disk would otherwise kill a process that writes to it. */
	if (fd >= 0 && !fchmod(fd, 0666) &&
	    !(errno = posix_fallocate(fd, 0, sizeof(*lesson->learning))))
		lesson->learning = mmap(NULL, sizeof(*lesson->learning),
					PROT_READ, MAP_SHARED, fd, 0);
	if (!lesson->learning || lesson->learning == MAP_FAILED) {
		enx_complain(lesson->directory, "%s", strerror(errno));
		unlink(lesson->path);
		rmdir(lesson->directory);
		exit(EXIT_FAILURE);
	}
	close(fd);
}

/* A line that a dying process left unfinished has no newline. */
static char **read_lines(const struct enx_learning *learning)
{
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
			    "^(exec|object|edge|jit) [ -~]*\n$", line,
			    G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
			g_strv_builder_add(lines, g_strchomp(line));
	}
	return g_strv_builder_end(lines);
}

bool enx_lesson_end(struct enx_lesson *lesson, const char *profile)
{
	const struct enx_learning *learning = lesson->learning;
	g_auto(GStrv) lines = read_lines(learning);
	g_autofree char *merged = NULL;
	struct enx_profile_file old;
	const char *fault = enx_profile_read(profile, false, &old);
	int added;

	unlink(lesson->path);
	rmdir(lesson->directory);
	if (!learning->processes)
		fault = "no process was protected, so nothing was learned; see enx doctor";
	if (learning->used > sizeof(learning->text) ||
	    learning->key_count > ENX_LEARNING_KEYS / 2)
		fault = "one run can learn 8 MiB at most; learn less at a time";
	if (fault) {
		enx_complain(profile, "%s", fault);
		return false;
	}
	added = enx_profile_merge(old.text, lines, &merged);
	if (added < 0 || (added && !enx_file_replace(profile, merged)))
		return false;
	if (learning->enrolled < learning->processes)
		enx_complain(
			profile,
			"warning: without the module, most walks go unseen; learn again with it before you use these edges with it");
	enx_complain(profile, "%d lines added", added);
	return true;
}
