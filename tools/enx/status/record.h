/* SPDX-License-Identifier: MIT */
/* Processes, services and the module as enx status reports them. */
#ifndef TOOL_RECORD_H
#define TOOL_RECORD_H

#include "tools/enx/base/output.h"
#include "health.h"

extern const char *const enx_state_words[];

/* The name of the field that counts a relaxation. The caller frees it. */
char *enx_record_counter(enum enx_relaxation which);

void enx_record_process(json_object *record, const struct enx_member *process);
void enx_record_service(json_object *record, const struct enx_health *health);
/* "relaxations", and a counter for each. */
void enx_record_relaxations(json_object *record, unsigned int set,
			    const uint64_t *counts);
/* Adds the module's counts for one process to the record's. */
void enx_record_tallies(json_object *record, pid_t pid);
/* The mode that it runs in, or else the one that it would. NULL if neither. */
const char *enx_record_mode(const struct enx_health *health);
void enx_record_module(json_object *record);

#endif
