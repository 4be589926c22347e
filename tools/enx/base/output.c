// SPDX-License-Identifier: MIT
#include "output.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static json_object *new_text(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return json_object_new_string(valid);
}

void enx_put_text(json_object *record, const char *key, const char *text)
{
	if (text)
		json_object_object_add(record, key, new_text(text));
}

void enx_put_number(json_object *record, const char *key, int64_t number)
{
	json_object_object_add(record, key, json_object_new_int64(number));
}

void enx_put_flag(json_object *record, const char *key, bool flag)
{
	json_object_object_add(record, key, json_object_new_boolean(flag));
}

json_object *enx_put_list(json_object *record, const char *key)
{
	json_object *list = json_object_new_array();

	json_object_object_add(record, key, list);
	return list;
}

json_object *enx_put_record(json_object *record, const char *key)
{
	json_object *inner = json_object_new_object();

	json_object_object_add(record, key, inner);
	return inner;
}

void enx_put_counted(json_object *report, const char *key, const char *name,
		     json_object *list)
{
	json_object *record = enx_put_record(report, key);

	enx_put_number(record, "count",
		       (int64_t)json_object_array_length(list));
	json_object_object_add(record, name, list);
}

void enx_add_text(json_object *list, const char *text)
{
	json_object_array_add(list, new_text(text));
}

void enx_add_once(json_object *list, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	enx_for_each(item, list)
		if (!strcmp(json_object_get_string(item), valid))
			return;
	enx_add_text(list, valid);
}

json_object *enx_add_record(json_object *list)
{
	json_object *record = json_object_new_object();

	json_object_array_add(list, record);
	return record;
}

const char *enx_get_text(json_object *record, const char *key)
{
	return json_object_get_string(json_object_object_get(record, key)) ?:
									     "";
}

static void print_escaped(const char *text, const char *also)
{
	for (; *text; text++)
		printf(g_ascii_isprint(*text) && !strchr(also, *text) ?
			       "%c" :
			       "\\x%02x",
		       (unsigned char)*text);
}

void enx_print_plain(const char *text)
{
	print_escaped(text, "");
}

void enx_print_word(const char *word)
{
	static const char *const good[] = { "full", "ok", NULL };
	static const char *const fair[] = { "reduced", "stopped", "warn",
					    NULL };
	const char *plain = g_getenv("NO_COLOR");
	int colour = g_strv_contains(good, word) ? 32 :
		     g_strv_contains(fair, word) ? 33 :
						   31;

	if (isatty(STDOUT_FILENO) && !(plain && *plain) &&
	    g_strcmp0(g_getenv("TERM"), "dumb"))
		printf("\033[%dm%s\033[0m", colour, word);
	else
		fputs(word, stdout);
}

static void print_value(json_object *value)
{
	const char *text = json_object_get_string(value);
	const char *quote = !*text || strpbrk(text, " ,=") ? "\"" : "";

	fputs(quote, stdout);
	print_escaped(text, "\"\\");
	fputs(quote, stdout);
}

/* An empty list counts as one of records, so that it prints nothing. */
static bool holds_records(json_object *value)
{
	return json_object_is_type(value, json_type_array) &&
	       !json_object_is_type(json_object_array_get_idx(value, 0),
				    json_type_string);
}

static bool is_record(json_object *value)
{
	return json_object_is_type(value, json_type_object);
}

static void print_field(const char *key, json_object *value)
{
	printf("%s=", key);
	if (!strcmp(key, "state")) {
		enx_print_word(json_object_get_string(value));
	} else if (json_object_is_type(value, json_type_array)) {
		enx_for_each(item, value) {
			fputs(item_index ? "," : "", stdout);
			print_value(item);
		}
	} else {
		print_value(value);
	}
}

static void print_record(json_object *record, int depth)
{
	json_object_iter field;
	int printed = 0;

	json_object_object_foreachC(record, field) {
		if (!holds_records(field.val) && !is_record(field.val)) {
			printf("%*s", printed++ ? 1 : 2 * depth, "");
			print_field(field.key, field.val);
		}
	}
	if (printed)
		putchar('\n');
	json_object_object_foreachC(record, field) {
		if (holds_records(field.val)) {
			enx_for_each(item, field.val)
				print_record(item, depth + !!printed);
		} else if (is_record(field.val)) {
			printf("%*s%s:\n", 2 * depth, "", field.key);
			print_record(field.val, depth + 1);
		}
	}
}

void enx_print(json_object *record, bool json)
{
	if (json)
		puts(json_object_to_json_string_ext(
			record, JSON_C_TO_STRING_PRETTY |
					JSON_C_TO_STRING_SPACED |
					JSON_C_TO_STRING_NOSLASHESCAPE));
	else
		print_record(record, 0);
}

void enx_print_line(json_object *record)
{
	puts(json_object_to_json_string_ext(record,
					    JSON_C_TO_STRING_NOSLASHESCAPE));
	fflush(stdout);
}
