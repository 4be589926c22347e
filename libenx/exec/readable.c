// SPDX-License-Identifier: MIT
#include "readable.h"

#include "libenx/base/hints.h"
#include "libenx/base/sys.h"

/* `known` is the last byte of a page that has been found readable, or 0. */
static bool reaches(const void *byte, uint64_t *known)
{
	uint64_t last = (uint64_t)byte | (ENX_PAGE - 1);

	if (last == *known || enx_is_sandboxed())
		return true;
	*known = last;
	return enx_sys_can_read(last - 7);
}

static bool reaches_string(const char *string, uint64_t *known)
{
	for (; reaches(string, known); string++)
		if (!*string)
			return true;
	return false;
}

bool enx_is_readable_string(const char *string)
{
	return reaches_string(string, &(uint64_t){ 0 });
}

bool enx_is_readable_list(char *const *list)
{
	uint64_t of_list = 0, of_strings = 0;

	for (; list; list++) {
		if (!reaches(list, &of_list) ||
		    !reaches((const char *)(list + 1) - 1, &of_list))
			return false;
		if (!*list)
			break;
		if (!reaches_string(*list, &of_strings))
			return false;
	}
	return true;
}
