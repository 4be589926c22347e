/* SPDX-License-Identifier: MIT */
/* Sets of system calls, and the words that name them. Freestanding. */
#ifndef ENX_CALLS_H
#define ENX_CALLS_H

#include <stdbool.h>

#include <enx/call-names.h>
#include <enx/map.h>

#define ENX_CALL_NAME_SIZE 32

struct enx_calls {
	uint64_t bits[ENX_MAP_CALLS / 64];
};

static inline void enx_calls_add(struct enx_calls *calls, uint32_t number)
{
	if (number < ENX_MAP_CALLS)
		calls->bits[number / 64] |= 1ULL << number % 64;
}

static inline void enx_calls_join(struct enx_calls *calls,
				  const struct enx_calls *more)
{
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++)
		calls->bits[i] |= more->bits[i];
}

static inline bool enx_calls_hold(const struct enx_calls *calls,
				  uint32_t number)
{
	return calls->bits[number / 64] >> number % 64 & 1;
}

static inline const char *enx_call_word_end(const char *word)
{
	while (*word != ' ')
		word++;
	return word;
}

/* Letter case aside, whether `listed` is `text` and then `end`. */
static inline bool enx_call_word_is(const char *listed, const char *text,
				    size_t length, char end)
{
	for (; length; length--, listed++, text++)
		if (*listed == ' ' || *listed != (*text >= 'A' && *text <= 'Z' ?
							  *text + 'a' - 'A' :
							  *text))
			return false;
	return *listed == end;
}

/* -1 if no call has this name. */
static inline int enx_call_number(const char *name, size_t length)
{
	int number = 0;

	if (length >= ENX_CALL_NAME_SIZE)
		return -1;
	for (const char *at = enx_call_names; *at;
	     at = enx_call_word_end(at) + 1, number++) {
		if (*at == '|')
			number = ENX_CALLS_COMMON - 1;
		else if (enx_call_word_is(at, name, length, ' '))
			return number;
	}
	return -1;
}

static inline bool enx_calls_add_word(struct enx_calls *calls, const char *word,
				      size_t length);

static inline bool enx_calls_add_group(struct enx_calls *calls,
				       const char *name, size_t length)
{
	bool inside = false;

	for (const char *at = enx_call_groups, *end; *at; at = end + 1) {
		end = enx_call_word_end(at);
		if (end[-1] != ':' && inside)
			enx_calls_add_word(calls, at, end - at);
		else if (inside)
			break;
		else
			inside = enx_call_word_is(at, name, length, ':');
	}
	return inside;
}

/* A word is a call's name or number, or a group. False if it is none. */
static inline bool enx_calls_add_word(struct enx_calls *calls, const char *word,
				      size_t length)
{
	uint32_t number = 0;
	size_t digits = 0;

	if (length && *word == '@')
		return enx_calls_add_group(calls, word, length);
	while (digits < length && number < ENX_MAP_CALLS &&
	       word[digits] >= '0' && word[digits] <= '9')
		number = number * 10 + word[digits++] - '0';
	if (!length || digits < length)
		number = enx_call_number(word, length);
	enx_calls_add(calls, number);
	return number < ENX_MAP_CALLS;
}

/* What the operator has changed about a program's table. */
struct enx_narrowing {
	struct enx_calls added, removed;
	uint32_t error; /* for a removed call, or 0 to kill */
};

static inline bool enx_calls_are_none(const struct enx_calls *calls)
{
	for (int i = 0; i < ENX_MAP_CALLS / 64; i++)
		if (calls->bits[i])
			return false;
	return true;
}

/* 0 if nothing is changed. A running process shows it, so it stays as it is. */
static inline uint32_t
enx_narrowing_digest(const struct enx_narrowing *narrowing)
{
	uint64_t digest = narrowing->error;

	for (int i = 0; i < ENX_MAP_CALLS / 64; i++) {
		digest = (digest ^ digest >> 32 ^ narrowing->added.bits[i]) *
			 0x9e3779b97f4a7c15ULL;
		digest = (digest ^ digest >> 32 ^ narrowing->removed.bits[i]) *
			 0x9e3779b97f4a7c15ULL;
	}
	return digest >> 32;
}

/* Applies +WORD or -WORD, which overrides those before it. NULL, or the fault.
 */
static inline const char *enx_narrowing_apply(struct enx_narrowing *narrowing,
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

/* The same for ENX_MTD, where a word with no sign adds. */
static inline const char *enx_picks_apply(struct enx_narrowing *picks,
					  const char *word, size_t length)
{
	char added[2 * ENX_CALL_NAME_SIZE] = "+";
	size_t size = 1;

	if (*word == '+' || *word == '-')
		return enx_narrowing_apply(picks, word, length);
	while (length-- && size < sizeof(added))
		added[size++] = *word++;
	return enx_narrowing_apply(picks, added, size);
}

#endif
