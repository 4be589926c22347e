/* SPDX-License-Identifier: MIT */
/* What kind of program a file is. */
#ifndef TOOL_PROGRAM_H
#define TOOL_PROGRAM_H

#include <stdbool.h>

struct enx_elf {
	bool native; /* an x86-64 program or library */
	bool position_independent;
	bool needs_libraries;
	bool go; /* it was built by Go */
	bool library; /* rather than a program */
	char interpreter[256];
	char build_id[129];
};

/* False if it is no ELF file. */
bool enx_program_inspect(const char *path, struct enx_elf *elf);
/* The file itself, or for a script the program that ends up running it. */
char *enx_program_resolve(const char *path);
/* NULL, or why the library cannot be preloaded into it, with the cure. */
const char *enx_program_obstacle(const char *path);

#endif
