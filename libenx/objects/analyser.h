/* SPDX-License-Identifier: MIT */
/* Runs enx-disasm, unseen by the program. */
#ifndef LIBENX_ANALYSER_H
#define LIBENX_ANALYSER_H

#include <stddef.h>

void enx_analyser_start(const char *library);
/*
 * Gives an unchecked map of the file that is open as `fd`, in pages of its own,
 * or NULL. The caller blocks signals.
 */
void *enx_analyser_run(const char *path, int fd, size_t *size);

#endif
