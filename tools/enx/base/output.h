/* SPDX-License-Identifier: MIT */
/* Reports. Each is built as JSON, and printed as that or as key=value lines. */
#ifndef TOOL_OUTPUT_H
#define TOOL_OUTPUT_H

#include <glib.h>
#include <json-c/json.h>
#include <stdbool.h>

/* A NULL text is left out. */
void enx_put_text(json_object *record, const char *key, const char *text);
void enx_put_number(json_object *record, const char *key, int64_t number);
void enx_put_flag(json_object *record, const char *key, bool flag);
/* Gives the new, empty list. */
json_object *enx_put_list(json_object *record, const char *key);
/* Gives the new, empty record. */
json_object *enx_put_record(json_object *record, const char *key);
/* Adds a record of a list's "count", and the list as `name`. */
void enx_put_counted(json_object *report, const char *key, const char *name,
		     json_object *list);
void enx_add_text(json_object *list, const char *text);
/* The same, unless the list has it already. */
void enx_add_once(json_object *list, const char *text);
/* Gives the new, empty record. */
json_object *enx_add_record(json_object *list);

/* "" if there is none. */
const char *enx_get_text(json_object *record, const char *key);
#define enx_for_each(item, list)                                            \
	for (size_t item##_index = 0;                                       \
	     (list) && item##_index < json_object_array_length(list);       \
	     item##_index++)                                                \
		for (json_object * (item) =                                 \
			     json_object_array_get_idx(list, item##_index); \
		     (item); (item) = NULL)

/* As text, a record is one line, and those in its lists follow, indented. */
void enx_print(json_object *record, bool json);
/* As JSON on one line, at once. */
void enx_print_line(json_object *record);
/* A state or a verdict, in its colour on a terminal. */
void enx_print_word(const char *word);
/* With all but printable ASCII as \xNN. */
void enx_print_plain(const char *text);

#endif
