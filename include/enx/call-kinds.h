/* SPDX-License-Identifier: MIT */
/*
 * Expands ENX_CALL_KINDS(function, call, kinds) for each line of wrappers.def
 * that has kinds. A system call's own are where the first two are the same.
 */
#undef DIRECT
#undef VALIDATE
#undef VERSIONS
#undef HOOK
#undef GUARD
#define DIRECT(function, call, kinds) ENX_CALL_KINDS(function, call, kinds)
#define VALIDATE(function, call, kinds) ENX_CALL_KINDS(function, call, kinds)
#define VERSIONS(function, call, kinds, old, current)
#define HOOK(function, hook)
#define GUARD(call, kinds) ENX_CALL_KINDS(call, call, kinds)
#include "wrappers.def"
#undef DIRECT
#undef VALIDATE
#undef VERSIONS
#undef HOOK
#undef GUARD
#undef ENX_CALL_KINDS
