/* SPDX-License-Identifier: MIT */
/* Runs enx-disasm, unseen by the program. */
#ifndef LIBENX_ANALYSER_H
#define LIBENX_ANALYSER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void enx_analyser_start(const char *library);
/*
 * Gives an unchecked map of the file that is open as `fd`, in pages of its own,
 * or NULL. The caller blocks signals.
 */
void *enx_analyser_run(const char *path, int fd, size_t *size);
/*
 * Has all the loaded objects that lack a map analysed side by side, for the
 * store. False if there would be no gain.
 */
bool enx_analyser_run_ahead(bool (*is_stored)(const char *path));
/* The signals that the program itself has blocked. */
void enx_analyser_note_mask(uint64_t mask);

#endif
