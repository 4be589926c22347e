/* SPDX-License-Identifier: MIT */
/* Each wrapper's position in wrappers.def, by which the gate knows it. */
#ifndef LIBENX_WRAPPER_IDS_H
#define LIBENX_WRAPPER_IDS_H

enum {
#define DIRECT(function, call, kinds) ENX_WRAPPER_##function,
#define VALIDATE(function, call, kinds) ENX_WRAPPER_##function,
#define VERSIONS(function, call, kinds, old, current) \
	ENX_WRAPPER_##function##_old, ENX_WRAPPER_##function,
#define HOOK(function, hook) ENX_WRAPPER_##function,
#define GUARD(call, kinds)
#include "wrappers.def"
#undef DIRECT
#undef VALIDATE
#undef VERSIONS
#undef HOOK
#undef GUARD
	ENX_WRAPPER_COUNT
};

#endif
