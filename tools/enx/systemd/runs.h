/* SPDX-License-Identifier: MIT */
/* When a service has run, by what systemd has put in the journal. */
#ifndef TOOL_RUNS_H
#define TOOL_RUNS_H

#include <stdbool.h>
#include <stdint.h>

struct enx_runs {
	int64_t starts, reloads;
	uint64_t length; /* in microseconds, of the runs that began in the time
			  */
};

/* Of a unit, or of all of a template's instances. `running` is its state now.
 */
struct enx_runs enx_runs_read(const char *unit, uint64_t since, bool running);
/* Whether systemd has ever built its maps, as its drop-in has it do at a start.
 */
bool enx_runs_were_prepared(const char *unit);

#endif
