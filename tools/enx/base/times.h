/* SPDX-License-Identifier: MIT */
/* Points in time, in microseconds since the epoch. */
#ifndef TOOL_TIMES_H
#define TOOL_TIMES_H

#include <stdint.h>

#include "output.h"

/* "90m", "2d", a date, or a date and a time. Ends the process over a mistake.
 */
uint64_t enx_time_parse(const char *option, const char *text);
uint64_t enx_time_of_boot(void);
/* When the file was last written, or 0 if there is none. */
uint64_t enx_time_of_file(const char *path);
/* In ISO 8601, as local time. 0 is left out. */
void enx_put_time(json_object *record, const char *key, uint64_t time);

#endif
