/* SPDX-License-Identifier: MIT */
/* Reads the words by which settings and profiles name system calls. */
#ifndef CORE_CALL_NAMES_H
#define CORE_CALL_NAMES_H

#include <enx/calls.h>

#define ENX_CALL_NAME_SIZE 32
/* From here on, every architecture gives a new call the same number. */
#define ENX_FIRST_COMMON_CALL 424

/* Letter case is ignored. -1 if no call has this name. */
int enx_call_number(const char *name, size_t length);
/* NULL if no call has this number. */
const char *enx_call_name(uint32_t number);
/* A word is a call's name or number, or an @group. False if it is none. */
bool enx_calls_add_word(struct enx_calls *calls, const char *word,
			size_t length);

/* Applies +WORD or -WORD, which overrides those before it. NULL, or the fault.
 */
const char *enx_narrowing_apply(struct enx_narrowing *narrowing,
				const char *word, size_t length);
/* The same for ENX_MTD, where a word with no sign adds. */
const char *enx_picks_apply(struct enx_narrowing *picks, const char *word,
			    size_t length);

#endif
