// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/message.h"
#include "commands.h"

const char enx_tool_name[] = "enx";

static const struct command {
	const char *name, *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "status", "say whether a process is protected", enx_status_command },
	{ 0 },
};

static void print_usage(FILE *out)
{
	fputs("Usage: enx COMMAND [ARGUMENT...]\n\n", out);
	for (const struct command *at = commands; at->name; at++)
		fprintf(out, "  %-8s  %s\n", at->name, at->summary);
	fputs("\nEach command takes --help.\n", out);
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
	for (const struct command *at = commands; at->name; at++)
		if (!strcmp(*argv, at->name))
			return at->run(argc, argv);
	enx_complain(*argv, "no such command; try --help");
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status = dispatch(argc - 1, argv + 1);

	if (!fflush(stdout) && !ferror(stdout))
		return status;
	enx_complain("standard output", "%s", strerror(errno));
	return EXIT_USAGE;
}
