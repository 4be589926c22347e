// SPDX-License-Identifier: MIT
#include "call-names.h"

#include "call-groups.h"

/* By number. The build generates the lines from <enx/syscall-numbers.h>. */
static const char names[][ENX_CALL_NAME_SIZE] = {
#include <call-names.inc>
};

static const char *word_end(const char *word)
{
	while (*word != ' ')
		word++;
	return word;
}

static char to_lower(char c)
{
	return c >= 'A' && c <= 'Z' ? c + 'a' - 'A' : c;
}

/* Letter case aside, whether `listed` is `text` and then `end`. */
static bool word_is(const char *listed, const char *text, size_t length,
		    char end)
{
	for (; length; length--, listed++, text++)
		if (!*listed || *listed == ' ' || *listed != to_lower(*text))
			return false;
	return *listed == end;
}

int enx_call_number(const char *name, size_t length)
{
	for (size_t i = 0; length && i < sizeof(names) / sizeof(*names); i++)
		if (word_is(names[i], name, length, '\0'))
			return (int)i;
	return -1;
}

const char *enx_call_name(uint32_t number)
{
	return number < sizeof(names) / sizeof(*names) && *names[number] ?
		       names[number] :
		       NULL;
}

static bool add_group(struct enx_calls *calls, const char *name, size_t length)
{
	bool inside = false;

	for (const char *at = enx_call_groups, *end; *at; at = end + 1) {
		end = word_end(at);
		if (end[-1] != ':' && inside)
			enx_calls_add_word(calls, at, end - at);
		else if (inside)
			break;
		else
			inside = word_is(at, name, length, ':');
	}
	return inside;
}

bool enx_calls_add_word(struct enx_calls *calls, const char *word,
			size_t length)
{
	uint32_t number = 0;
	size_t digits = 0;

	if (length && *word == '@')
		return add_group(calls, word, length);
	while (digits < length && number < ENX_MAP_CALLS &&
	       word[digits] >= '0' && word[digits] <= '9')
		number = number * 10 + word[digits++] - '0';
	if (!length || digits < length)
		number = enx_call_number(word, length);
	enx_calls_add(calls, number);
	return number < ENX_MAP_CALLS;
}

const char *enx_narrowing_apply(struct enx_narrowing *narrowing,
				const char *word, size_t length)
{
	struct enx_calls *to =
		*word == '+' ? &narrowing->added : &narrowing->removed;
	struct enx_calls *from =
		*word == '+' ? &narrowing->removed : &narrowing->added;
	struct enx_calls named = { 0 };

	if (*word != '+' && *word != '-')
		return "each call or @group needs a + or a -";
	if (!enx_calls_add_word(&named, word + 1, length - 1))
		return "unknown call or @group; see systemd-analyze syscall-filter";
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++) {
		to->bits[i] |= named.bits[i];
		from->bits[i] &= ~named.bits[i];
	}
	return NULL;
}

const char *enx_picks_apply(struct enx_narrowing *picks, const char *word,
			    size_t length)
{
	char added[2 * ENX_CALL_NAME_SIZE] = "+";
	size_t size = 1;

	if (*word == '+' || *word == '-')
		return enx_narrowing_apply(picks, word, length);
	while (length-- && size < sizeof(added))
		added[size++] = *word++;
	return enx_narrowing_apply(picks, added, size);
}
