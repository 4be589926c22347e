/* SPDX-License-Identifier: MIT */
/* Processes, services and the module as enx status reports them. */
#ifndef TOOL_RECORD_H
#define TOOL_RECORD_H

#include "tools/enx/base/output.h"
#include "survey.h"

extern const char *const enx_state_words[];

/* The name of the field that counts a relaxation. The caller frees it. */
char *enx_record_counter(enum enx_relaxation which);

void enx_record_process(json_object *record, const struct enx_member *process);
void enx_record_service(json_object *record, const struct enx_service *service,
			const struct enx_survey *survey);
void enx_record_module(json_object *record);

#endif
