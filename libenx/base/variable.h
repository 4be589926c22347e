/* SPDX-License-Identifier: MIT */
/* getenv(), for any list of variables. */
#ifndef LIBENX_VARIABLE_H
#define LIBENX_VARIABLE_H

#include <enx/text.h>

/* The first value of that name, or NULL. `list` may be NULL. */
static inline const char *enx_variable(char *const *list, const char *name)
{
	for (; list && *list; list++) {
		const char *rest = enx_text_after(*list, name);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}

#endif
