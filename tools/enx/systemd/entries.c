// SPDX-License-Identifier: MIT
#include "entries.h"

#include <glib.h>
#include <string.h>

char *enx_entry_field(sd_journal *journal, const char *name)
{
	size_t size, skip = strlen(name) + 1;
	const void *data;

	return sd_journal_get_data(journal, name, &data, &size) < 0 ?
		       NULL :
		       g_strndup((const char *)data + skip, size - skip);
}

void enx_entries_match(sd_journal *journal, const char *field,
		       const char *value)
{
	g_autofree char *term = g_strconcat(field, "=", value, NULL);

	sd_journal_add_match(journal, term, 0);
}

/* Without the right, the journal only looks empty. */
sd_journal *enx_entries_open(void)
{
	sd_journal *journal = NULL;

	if (sd_journal_open(&journal,
			    SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM) >= 0 &&
	    sd_journal_next(journal) > 0)
		return journal;
	sd_journal_close(journal);
	return NULL;
}
