// SPDX-License-Identifier: MIT
#include "files.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/message.h"

static char *read_formatted(const char *format, va_list arguments)
{
	g_autofree char *path = g_strdup_vprintf(format, arguments);
	char *text = NULL;

	/* GLib's error has no errno in it. */
	if (!access(path, R_OK))
		g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

char *enx_file_read(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = read_formatted(format, arguments);
	va_end(arguments);
	return text;
}

char **enx_file_lines(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = read_formatted(format, arguments);
	va_end(arguments);
	return g_strsplit(text ? g_strchomp(text) : "", "\n", 0);
}

char **enx_file_glob(const char *pattern)
{
	glob_t found = { 0 };
	char **paths = glob(pattern, GLOB_NOESCAPE, NULL, &found) ?
			       g_new0(char *, 1) :
			       g_strdupv(found.gl_pathv);

	globfree(&found);
	return paths;
}

char *enx_file_sign(const char *body)
{
	g_autofree char *sum =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, body, -1);

	return g_strdup_printf(
		"# Written by enx, which leaves it alone once it is edited. %.16s\n%s",
		sum, body);
}

bool enx_file_is_unedited(const char *text)
{
	const char *body = strchr(text, '\n');
	g_autofree char *expected = body ? enx_file_sign(body + 1) : NULL;

	return !g_strcmp0(text, expected);
}

/* The file stays behind its links, with its owner and mode. */
static bool write_file(const char *path, const char *text)
{
	g_autofree char *real = realpath(path, NULL);
	g_autoptr(GError) error = NULL;
	struct stat old;
	bool existed = !stat(path, &old);

	if (!g_file_set_contents_full(real ?: path, text, -1,
				      G_FILE_SET_CONTENTS_CONSISTENT |
					      G_FILE_SET_CONTENTS_DURABLE,
				      existed ? old.st_mode & 0777 : 0644,
				      &error)) {
		enx_complain(path, "%s", error->message);
		return false;
	}
	if (existed && chown(path, old.st_uid, old.st_gid))
		enx_complain(path, "cannot keep its owner: %s",
			     strerror(errno));
	return true;
}

bool enx_file_replace(const char *path, const char *text)
{
	g_autofree char *directory = g_path_get_dirname(path);

	if (text && !g_mkdir_with_parents(directory, 0755))
		return write_file(path, text);
	if (!text && (!unlink(path) || errno == ENOENT)) {
		if (g_str_has_suffix(directory, ".d"))
			rmdir(directory);
		return true;
	}
	enx_complain(path, "%s", strerror(errno));
	return false;
}
