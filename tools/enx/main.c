// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <enx/version.h>

#include "tools/enx/cmd/commands.h"

static const struct command {
	const char *name, *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
#define X(name, summary) { #name, summary, enx_##name##_command },
	ENX_COMMANDS(X)
#undef X
		{ 0 },
};

static void print_usage(FILE *out)
{
	fputs("Usage: enx COMMAND [ARGUMENT...]\n\n", out);
	for (const struct command *at = commands; at->name; at++)
		fprintf(out, "  %-8s  %s\n", at->name, at->summary);
	fputs("\nEach command takes --help. The manual is enx(8).\n", out);
}

static int start(const struct command *command, int argc, char **argv)
{
	/* A command that is run gets these as they were. */
	if (command->run != enx_run_command) {
		umask(022);
		unsetenv("LD_PRELOAD");
		unsetenv("DEBUGINFOD_URLS");
	}
	return command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
	if (!argc) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(*argv, "--help") || !strcmp(*argv, "-h")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(*argv, "--version"))
		return puts("enx " ENX_VERSION) < 0;
	for (const struct command *at = commands; at->name; at++)
		if (!strcmp(*argv, at->name))
			return start(at, argc, argv);
	enx_complain(*argv, "no such command; try --help");
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status;

	enx_tool_name = "enx";
	status = dispatch(argc - 1, argv + 1);
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	enx_complain("standard output", "%s", strerror(errno));
	return EXIT_USAGE;
}
