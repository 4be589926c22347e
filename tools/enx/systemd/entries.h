/* SPDX-License-Identifier: MIT */
/* The system journal's entries. */
#ifndef TOOL_ENTRIES_H
#define TOOL_ENTRIES_H

#include <systemd/sd-journal.h>

/* NULL if there is none, or it may not be read. */
sd_journal *enx_entries_open(void);
void enx_entries_match(sd_journal *journal, const char *field,
		       const char *value);
/* Of the current entry, or NULL. */
char *enx_entry_field(sd_journal *journal, const char *name);

#endif
