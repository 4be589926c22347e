/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls that would change code, or the library's sealed tables. */
#ifndef KMOD_MEMORY_H
#define KMOD_MEMORY_H

#include "call.h"

enum enx_outcome enx_memory_check(struct enx_call *call);
/* Whether that looks at any call with this number. */
bool enx_memory_watches(u32 number);

#endif
