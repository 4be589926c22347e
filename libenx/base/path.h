/* SPDX-License-Identifier: MIT */
#ifndef LIBENX_PATH_H
#define LIBENX_PATH_H

#include <linux/limits.h>

#include <enx/text.h>

#include "sys.h"

/*
 * Makes `first` absolute, as the program may change directory, and adds `rest`.
 * Leaves `path` empty if that does not fit.
 */
static inline bool enx_path_join(char path[PATH_MAX], const char *first,
				 const char *rest)
{
	struct enx_text text = enx_text_in(path, PATH_MAX);

	if (*first != '/') {
		long size = enx_sys(SYS_getcwd, path, PATH_MAX);

		if (size > 0) {
			text.length = size - 1;
			enx_text_add(&text, "/");
		}
	}
	enx_text_add(&text, first);
	enx_text_add(&text, rest);
	if (!enx_text_room(&text))
		*path = '\0';
	return *path;
}

#endif
