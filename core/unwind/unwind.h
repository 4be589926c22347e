/* SPDX-License-Identifier: MIT */
/*
 * Stands in for a map, from an object's code and unwind data in memory.
 * It reads nothing outside the object's segments.
 */
#ifndef CORE_UNWIND_H
#define CORE_UNWIND_H

#include "core/space/space.h"

/*
 * ENX_SITE_INDIRECT after any call, ENX_SITE_SYSCALL or ENX_SITE_SIGRETURN, as
 * far as the bytes around `address` can tell; otherwise -1.
 */
int enx_unwind_site_kind(const struct enx_object *object, uint64_t address);

/*
 * False if there is no rule that a struct enx_rule can hold. An outermost
 * frame comes back as ENX_RULE_THREAD.
 */
bool enx_unwind_rule(const struct enx_object *object, uint64_t address,
		     struct enx_rule *rule);

#endif
