// SPDX-License-Identifier: MIT
/*
 * Usage: rebuilt COMMAND PATH
 * A daemon with a table of handlers. REBUILT changes a function, which moves
 * the others, and adds a handler. Any other command stands for a swapped
 * pointer.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FUNCTION static __attribute__((noinline))

FUNCTION void serve(const char *path)
{
#ifdef REBUILT
	fprintf(stderr, "%s", getenv("GREETING") ?: "");
#endif
	close(open(path, O_RDONLY));
}

FUNCTION void administer(const char *path)
{
	close(open(path, O_RDONLY | O_NOCTTY));
}

#ifdef REBUILT
FUNCTION void serve_anew(const char *path)
{
	close(open(path, O_RDONLY | O_CLOEXEC));
}
#endif

FUNCTION void set_mode(int mode)
{
	close(open("/", O_RDONLY | (mode & O_NOCTTY)));
}

static const struct {
	const char *name;
	void (*run)(const char *path);
} handlers[] = {
	{ "serve", serve },
#ifdef REBUILT
	{ "new", serve_anew },
#endif
	{ NULL, NULL },
};

static void (*volatile handler)(const char *path);

FUNCTION void dispatch(const char *path)
{
	handler(path);
	handler = NULL;
}

int main(int argc, char **argv)
{
	const char *marker = getenv("MARKER");

	handler = administer;
	if (argc > 1 && !strcmp(argv[1], "confuse"))
		handler = (void (*)(const char *))(void (*)(void))set_mode;
	for (volatile size_t i = 0; argc == 3 && handlers[i].name; i++)
		if (!strcmp(handlers[i].name, argv[1]))
			handler = handlers[i].run;
	dispatch(argv[argc - 1]);
	return !marker || mkdir(marker, 0755);
}
