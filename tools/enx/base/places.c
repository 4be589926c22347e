// SPDX-License-Identifier: MIT
#include "places.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/common/deps.h"

#ifndef ENX_BINDIR
#define ENX_BINDIR "/usr/bin"
#define ENX_LIBDIR "/usr/lib"
#endif

const char *enx_place_self(void)
{
	static char *path;

	if (!path)
		path = realpath("/proc/self/exe", NULL);
	return path ?: ENX_BINDIR "/enx";
}

const char *enx_place_analyser(void)
{
	static char *path;

	if (!path)
		path = g_canonicalize_filename("../enx-disasm",
					       enx_place_self());
	return path;
}

const char *enx_place_library(void)
{
	static char *path;

	if (!path)
		path = enx_deps_library();
	return path ?: ENX_LIBDIR "/libenx.so";
}

const char *enx_place_library_fault(void)
{
	const char *path = enx_place_library();
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *code;
	bool sound;

	if (fd < 0)
		return "it is missing or unreadable; install enx again";
	code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	sound = code != MAP_FAILED && lseek(fd, 0, SEEK_END) > 0 &&
		!memcmp(code, "\177ELF", 4);
	close(fd);
	if (code != MAP_FAILED)
		munmap((void *)code, 1);
	if (strpbrk(path, " :$"))
		return "LD_PRELOAD cannot hold a space, a colon or a $; install enx elsewhere";
	return sound ? NULL :
		       "it is damaged, or its file system is noexec; install enx again";
}

char *enx_place_preload(const char *others)
{
	g_auto(GStrv) entries = g_strsplit_set(others ?: "", " :", 0);
	GString *list = g_string_new(enx_place_library());

	for (char **entry = entries; *entry; entry++)
		if (**entry && strcmp(basename(*entry), "libenx.so") != 0)
			g_string_append_printf(list, " %s", *entry);
	return g_string_free(list, false);
}
