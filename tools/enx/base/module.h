/* SPDX-License-Identifier: MIT */
/* The kernel module: the one that is loaded, and those that are installed. */
#ifndef TOOL_MODULE_H
#define TOOL_MODULE_H

#include <stdbool.h>

struct enx_module {
	char *path, *version, *source, *signer; /* any may be NULL */
};

bool enx_module_is_loaded(void);
/* Whether it lets processes enrol, which it does after its self-test. */
bool enx_module_is_ready(void);
/* NULL if it is not loaded, or too old to say. */
char *enx_module_version(void);
/* The word on the kernel's command line that keeps it out, or NULL. */
char *enx_module_switch(void);

/* A NULL `release` is the running kernel. */
bool enx_module_find(const char *release, struct enx_module *module);
/* The installed module is not the loaded one. */
bool enx_module_awaits_reboot(void);

#endif
