/* SPDX-License-Identifier: MIT */
/* The functions of wrappers.def, for the tools. */
#ifndef COMMON_WRAPPED_H
#define COMMON_WRAPPED_H

static const struct enx_wrapped {
	const char *name, *kinds;
} enx_wrapped[] = {
#define DIRECT(function, call, kinds) { #function, kinds },
#define VALIDATE(function, call, kinds) { #function, kinds },
#define VERSIONS(function, call, kinds, old, current) { #function, kinds },
#define HOOK(function, hook) { #function, "" },
#define GUARD(call, kinds)
#include "wrappers.def"
#undef DIRECT
#undef VALIDATE
#undef VERSIONS
#undef HOOK
#undef GUARD
};

#endif
