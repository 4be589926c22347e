/* SPDX-License-Identifier: MIT */
/* Many small cases in one program, each run by its name. */
#ifndef TESTS_CASE_H
#define TESTS_CASE_H

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* The status of a case that could not be set up or saw a wrong result. */
#define CASE_BROKEN 99

#define NOINLINE __attribute__((noinline))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PAGE 4096UL

#define CHECK(condition)                                                      \
	do {                                                                  \
		if (!(condition))                                             \
			err(CASE_BROKEN, "%s:%d: not %s", __FILE__, __LINE__, \
			    #condition);                                      \
	} while (0)

struct test_case {
	const char *name;
	void (*run)(void);
};

#define CASE(name)                                                         \
	static void case_##name(void);                                     \
	static const struct test_case entry_##name                         \
		__attribute__((used, section("cases"))) = { #name,         \
							    case_##name }; \
	static void case_##name(void)

extern const struct test_case first_case[] __asm__("__start_cases");
extern const struct test_case end_of_cases[] __asm__("__stop_cases");

static inline const struct test_case *find_case(const char *name)
{
	for (const struct test_case *at = first_case; at < end_of_cases; at++)
		if (!strcmp(at->name, name))
			return at;
	errx(CASE_BROKEN, "no case is called %s", name);
}

static inline int list_cases(void)
{
	for (const struct test_case *at = first_case; at < end_of_cases; at++)
		puts(at->name);
	return 0;
}

/* A file in the directory of `program`. The next call overwrites the name. */
static inline const char *beside(const char *program, const char *name)
{
	static char path[PATH_MAX];
	const char *slash = strrchr(program, '/');

	CHECK(slash);
	snprintf(path, sizeof(path), "%.*s/%s", (int)(slash - program), program,
		 name);
	return path;
}

#endif
