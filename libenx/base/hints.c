// SPDX-License-Identifier: MIT
#include "hints.h"

#include <enx/guarded.h>

struct enx_hints enx_hints;

void enx_hints_see_call(int number, uint64_t a, uint64_t b, uint64_t c)
{
	if (enx_installs_filter(number, a, b, c))
		__atomic_store_n(&enx_hints.sandboxed, 1, __ATOMIC_SEQ_CST);
}
