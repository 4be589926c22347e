/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls that would change code, or the library's sealed tables. */
#ifndef KMOD_CHANGES_H
#define KMOD_CHANGES_H

#include "kmod/call/call.h"

enum enx_outcome enx_memory_check(struct enx_call *call);
/* For a call that the table allows, as one that it refuses makes no ring. */
enum enx_outcome enx_memory_note_ring(struct enx_call *call);
/* Whether those two look at calls with this number. */
bool enx_memory_watches(u32 number);
/* Whether they look only because the call could write to /proc/self/mem. */
bool enx_memory_is_write(u32 number);

#endif
