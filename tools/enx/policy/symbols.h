/* SPDX-License-Identifier: MIT */
/* Turns a report's frames into files and symbols. */
#ifndef TOOL_SYMBOLS_H
#define TOOL_SYMBOLS_H

#include "tools/enx/systemd/journal.h"
#include "tools/enx/base/output.h"

/*
 * The file on this machine that a frame, OBJECT+OFFSET, lay in. NULL if it is
 * unknown or has been replaced.
 */
const char *enx_symbols_file(const struct enx_violation *violation,
			     const char *frame);
/* Adds "symbol" and "source" for an address in a file, if they are known. */
void enx_symbols_put(json_object *record, const char *path, uint64_t address,
		     bool after_call);
/* Adds the lists "frames" and "objects". */
void enx_symbols_describe(json_object *record,
			  const struct enx_violation *violation);

#endif
