// SPDX-License-Identifier: MIT
#include "per-program.h"

#include <sys/auxv.h>

#include <enx/settings.h>

#include "core/profile/profile-text.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"

static const char *const names[] = {
#define X(key, name) name "=",
	ENX_PROGRAM_SETTINGS(X)
#undef X
};

#define NAME_COUNT (sizeof(names) / sizeof(*names))

static char words[ENX_MAX_PER_PROGRAM + 1];
static char *own[NAME_COUNT + 1];

static _Noreturn void refuse(const char *text, const char *why)
{
	enx_message_fatal("ENX_PER_PROGRAM", text, why);
}

/* Decodes the word at `*from` to `to`, moves past it, and gives its end. */
static char *decode(const char **from, char *to)
{
	const char *at = *from;

	for (; (unsigned char)*at > ' '; at++) {
		int high = *at == '%' ? enx_text_digit(at[1]) : -1;
		int low = high < 0 ? -1 : enx_text_digit(at[2]);

		if (*at == '%' && (low < 0 || !(high | low)))
			refuse(*from, "a % needs two hexadecimal digits");
		*to++ = *at == '%' ? (char)(high << 4 | low) : *at;
		at += *at == '%' ? 2 : 0;
	}
	*from = at;
	*to = '\0';
	return to + 1;
}

/* By any link to it. A script is the file that was started. */
static bool is_this_program(const char *path)
{
	struct enx_inode file = enx_sys_inode(AT_FDCWD, path);
	const char *started = (const char *)getauxval(AT_EXECFN);

	return file.number &&
	       (enx_inode_equal(file, enx_sys_inode(AT_FDCWD,
						    enx_process()->program)) ||
		enx_inode_equal(file, enx_sys_inode(AT_FDCWD, started)));
}

/* `seen` has a bit for each name that the program has had. */
static void vet(const char *variable, uint32_t *seen)
{
	size_t i = 0;

	while (i < NAME_COUNT && !enx_text_after(variable, names[i]))
		i++;
	if (i == NAME_COUNT)
		refuse(variable, "that cannot be set for one program");
	if (*seen & 1U << i)
		refuse(variable, "it is set twice for one program");
	*seen |= 1U << i;
}

void enx_per_program_start(const char *value, uint32_t *digest,
			   uint32_t *position)
{
	uint32_t programs = 0, seen = 0;
	char *next = words, **last = own;
	size_t length = 0;

	while (value[length])
		if (++length > ENX_MAX_PER_PROGRAM)
			refuse(value, ENX_PER_PROGRAM_TOO_LONG);
	if (length)
		*digest = enx_profile_digest(value, length);
	while (*value) {
		char *word = next;

		if ((unsigned char)*value <= ' ') {
			value++;
			continue;
		}
		next = decode(&value, word);
		if (*word == '/') {
			programs++;
			seen = 0;
			if (!*position && is_this_program(word))
				*position = programs;
			continue;
		}
		if (!programs)
			refuse(word,
			       "expected a program's absolute path first");
		vet(word, &seen);
		if (*position == programs)
			*last++ = word;
	}
}

char *const *enx_per_program(void)
{
	return own;
}
