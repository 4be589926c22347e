/* SPDX-License-Identifier: MIT */
/* The words of the ENX_* variables, which a unit's settings share. */
#ifndef ENX_SETTINGS_H
#define ENX_SETTINGS_H

#include <enx/abi.h>

/* X(word, its bit) */
#define ENX_CHECK_WORDS(X)                  \
	X("stack", ENX_CHECK_STACK)         \
	X("origin", ENX_CHECK_ORIGIN)       \
	X("nonce", ENX_CHECK_NONCE)         \
	X("allowlist", ENX_CHECK_ALLOWLIST) \
	X("calltype", ENX_CHECK_CALLTYPE)   \
	X("args", ENX_CHECK_ARGS)           \
	X("flow", ENX_CHECK_FLOW)           \
	X("mtd", ENX_CHECK_MTD)

#define ENX_UNKNOWN_CHECK \
	"unknown check; there are stack, origin, nonce, allowlist, calltype, args, flow and mtd"
#define ENX_MTD_NEEDS_NONCE "mtd is built on nonce; keep both, or neither"
#define ENX_UNKNOWN_ERRNO "expected kill, or an error's name such as EPERM"
#define ENX_MAX_ERRNO 200
/* The second names of errors, which strerrorname_np() never gives. */
#define ENX_ERRNO_ALIASES                                   \
	{ "EDEADLOCK", EDEADLOCK }, { "ENOTSUP", ENOTSUP }, \
	{                                                   \
		"EWOULDBLOCK", EWOULDBLOCK                  \
	}
struct enx_errno_alias {
	const char *name;
	int error;
};
/* In pairs, of which the second means yes. */
#define ENX_FLAG_WORDS "no", "yes", "false", "true", "off", "on", "0", "1"
#define ENX_FLAG_WORD_COUNT 8
#define ENX_UNKNOWN_FLAG "expected yes or no"
#define ENX_UNKNOWN_REQUIREMENT "expected user, kernel or full"
#define ENX_UNKNOWN_BACKEND "expected auto, module, user or wrappers"

/* Why these settings can never give full protection, or NULL. */
static inline const char *enx_settings_reduce(int jit, int switches,
					      __u32 checks, __u32 audit)
{
	if (jit)
		return "jit reduces protection; drop one of the two";
	if (switches)
		return "switch-stacks reduces protection; drop one of the two";
	if (ENX_CHECKS_DEFAULT & ~checks ||
	    (ENX_CHECKS_DEFAULT & audit && checks & ~audit))
		return "a default check is dropped or only reports; drop one of the two";
	return (const char *)0;
}

enum enx_children {
	ENX_CHILDREN_UNSET,
	ENX_CHILDREN_NONE,
	ENX_CHILDREN_INHERIT,
	ENX_CHILDREN_ALL,
	ENX_CHILDREN_HELPERS,
	ENX_CHILDREN_COUNT
};

#define ENX_CHILDREN_WORDS "", "none", "inherit", "all", "helpers"
#define ENX_UNKNOWN_CHILDREN "expected none, inherit, helpers or all"
/*
 * login, sshd, su and cron set this for a user's programs. One whose value is
 * not its daemon's belongs to a user's session, and is no helper.
 */
#define ENX_SESSION_VARIABLE "LOGNAME"

/* What becomes of a call through a pointer to a function of another type. */
enum enx_types {
	ENX_TYPES_AUDIT,
	ENX_TYPES_ENFORCE,
	ENX_TYPES_OFF,
	ENX_TYPES_COUNT
};

#define ENX_TYPES_WORDS "audit", "enforce", "off"
#define ENX_UNKNOWN_TYPES "expected audit, enforce or off"

/* X(a unit's key, its variable): what can be set for one program. */
#define ENX_PROGRAM_SETTINGS(X)                 \
	X("mode", "ENX_MODE")                   \
	X("jit", "ENX_JIT")                     \
	X("switch-stacks", "ENX_SWITCH_STACKS") \
	X("checks", "ENX_CHECKS")               \
	X("audit", "ENX_AUDIT")                 \
	X("syscalls", "ENX_SYSCALLS")           \
	X("errno", "ENX_ERRNO")                 \
	X("mtd", "ENX_MTD")                     \
	X("profile", "ENX_PROFILE")
#define ENX_MAX_PER_PROGRAM 8192
#define ENX_PER_PROGRAM_TOO_LONG "the settings for single programs pass 8 KiB"

/* From the strongest to the weakest. */
enum enx_backend_kind {
	ENX_BACKEND_AUTO,
	ENX_BACKEND_MODULE,
	ENX_BACKEND_USER,
	ENX_BACKEND_WRAPPERS,
	ENX_BACKEND_COUNT
};

#define ENX_BACKEND_WORDS "auto", "module", "user", "wrappers"

/* The layers of the `user` back end. */
#define ENX_LAYER_PATCHES 0x1
#define ENX_LAYER_DISPATCH 0x2
#define ENX_LAYER_FILTER 0x4
#define ENX_LAYER_SEALS 0x8
#define ENX_LAYER_WORDS "patches", "dispatch", "filter", "seals"

#define ENX_MAX_ALLOWED 256
#define ENX_ID_DIGITS 16

#endif
