// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "options.h"

char **enx_options_parse(int argc, char **argv, const struct enx_syntax *syntax)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	static char *none[] = { NULL };
	const char *command = *argv;
	char **operands = none;
	GError *error = NULL;
	gboolean help = false;
	const GOptionEntry common[] = {
		{ .long_name = "help", .short_name = 'h', .arg_data = &help },
		{ .long_name = G_OPTION_REMAINING,
		  .arg = G_OPTION_ARG_FILENAME_ARRAY,
		  .arg_data = &operands },
		{ 0 },
	};
	int count;

	g_option_context_set_help_enabled(context, false);
	g_option_context_set_strict_posix(context, syntax->options_first);
	g_option_context_add_main_entries(context, common, NULL);
	g_option_context_add_main_entries(context, syntax->options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		enx_quit(EXIT_USAGE, command, "%s; try --help", error->message);
	if (help)
		exit(fputs(syntax->usage, stdout) < 0 || fflush(stdout));
	count = g_strv_length(operands);
	if (count < syntax->least || count > syntax->most)
		enx_quit(EXIT_USAGE, command, "%s; try --help",
			 syntax->operands);
	return operands;
}
