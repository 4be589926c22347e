/* SPDX-License-Identifier: MIT */
/* wrappers.def as a table, in the order of the stubs in stubs.S. */
#ifndef LIBENX_WRAPPERS_H
#define LIBENX_WRAPPERS_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#include <enx/arguments.h>

#define ENX_EXPORT __attribute__((visibility("default")))

enum {
#define DIRECT(function, call, kinds) ENX_WRAPPER_##function,
#define VALIDATE(function, call, kinds) ENX_WRAPPER_##function,
#define VERSIONS(function, call, kinds, old, current) \
	ENX_WRAPPER_##function##_old, ENX_WRAPPER_##function,
#define HOOK(function, hook) ENX_WRAPPER_##function,
#define GUARD(call, kinds)
#include "../wrappers.def"
#undef DIRECT
#undef VALIDATE
#undef VERSIONS
#undef HOOK
#undef GUARD
	ENX_WRAPPER_COUNT
};

#define ENX_NO_CALL (-1)

struct enx_wrapper {
	/* Not pointers, for the sake of early.h. */
	char name[32];
	char version[16]; /* empty for the default one */
	/* Gives the guarded call that the arguments ask for, or ENX_NO_CALL. */
	int (*hook)(uint64_t *regs);
	int number;
	bool direct;
	char kinds[ENX_MAX_ARGUMENTS + 1];
};

/* What a wrapper stands in front of, in this process. */
struct enx_target {
	uint64_t address;
	uint64_t relayed; /* what `address` was, if that is now a relay */
	bool authorises;
	/* The rest is for one that does, so that the gate looks nowhere else.
	 */
	bool at_once; /* there is nothing to check before the authorisation */
	char kinds[ENX_MAX_ARGUMENTS + 1];
	uint8_t unlisted; /* enum enx_unlisted */
	uint32_t number, ignored;
	struct enx_binding binding;
} __attribute__((aligned(128)));

/* The next definitions of what the library wraps in C. */
struct enx_libc {
	void *(*dlsym)(void *handle, const char *name);
	void *(*dlvsym)(void *handle, const char *name, const char *version);
	int (*dlclose)(void *handle);
	void (*makecontext)(ucontext_t *context, void (*function)(void),
			    int count, ...);
	const struct enx_object *object;
};

extern const struct enx_wrapper enx_wrappers[ENX_WRAPPER_COUNT];

/* The definition after ours. Works before start-up too. */
void *enx_wrappers_next(const char *name, const char *version);
void enx_wrappers_start(void);
/*
 * Settles which wrappers ask for a nonce, once the objects are listed. False if
 * the module refuses.
 */
bool enx_wrappers_choose_ways(uint64_t in_libc);

int enx_hook_syscall(uint64_t *regs);
int enx_hook_prctl(uint64_t *regs);
int enx_hook_dlsym(uint64_t *regs);

#endif
