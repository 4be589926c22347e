/* SPDX-License-Identifier: MIT */
/* Reads a subcommand's options, and ends the process over a mistake. */
#ifndef TOOL_OPTIONS_H
#define TOOL_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>

#include "tools/common/message.h"

#define ENX_FLAG(name, variable)                               \
	{                                                      \
		.long_name = (name), .arg = G_OPTION_ARG_NONE, \
		.arg_data = (variable)                         \
	}
#define ENX_VALUE(name, variable)                                  \
	{                                                          \
		.long_name = (name), .arg = G_OPTION_ARG_FILENAME, \
		.arg_data = (variable)                             \
	}

struct enx_syntax {
	const char *usage;
	const GOptionEntry *options;
	int least, most; /* operands */
	const char *operands; /* what to say if their number is wrong */
	bool options_first;
};

/* Gives the operands. Ends the process after --help or a mistake. */
char **enx_options_parse(int argc, char **argv,
			 const struct enx_syntax *syntax);

/* Complains, and ends the process with `status`. */
#define enx_quit(status, ...) (enx_complain(__VA_ARGS__), exit(status))

#endif
