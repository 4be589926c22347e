/* SPDX-License-Identifier: MIT */
/*
 * What has happened in a service since the machine booted, in processes that
 * have ended too. The module keeps this. Without it, the journal has a part.
 */
#ifndef TOOL_LEDGER_H
#define TOOL_LEDGER_H

#include "census.h"
#include "tools/enx/base/output.h"

struct enx_ledger {
	bool from_module, from_journal;
	int64_t kills, audits;
	uint64_t last_kill; /* in microseconds since the epoch, or 0 */
	/* The rest is from the module alone. */
	uint64_t switched; /* when root switched it to audit, or 0 */
	/* These three count only processes that have ended. */
	int64_t unprotected, calls;
	uint64_t relaxed[ENX_RELAXATION_COUNT];
	json_object *programs; /* a list of paths */
};

/* The module's, for a unit or for all of a template's instances. */
struct enx_ledger enx_ledger_read(const char *unit);
/* The same, or the journal's if the service does not use the module. */
struct enx_ledger enx_ledger_of(const char *service,
				const struct enx_census *census);
/* The unit, or those of a template's instances, that the module has seen. */
char **enx_ledger_list(const char *unit);
/* Switches such a one to audit, or ends that. Gives 0 or an errno. */
int enx_ledger_switch(const char *service, bool audit);

#endif
