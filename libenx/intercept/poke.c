// SPDX-License-Identifier: MIT
#include "poke.h"

#include "libenx/base/sys.h"

static bool protect(struct enx_range pages, int extra)
{
	return !enx_sys(SYS_mprotect, pages.start, pages.end - pages.start,
			PROT_READ | PROT_EXEC | extra);
}

bool enx_poke_begin(struct enx_poker *poker, struct enx_range range)
{
	*poker = (struct enx_poker){ { range.start & -ENX_PAGE, range.end },
				     -1 };
	if (protect(poker->pages, PROT_WRITE))
		return true;
	poker->memory =
		enx_sys_open(AT_FDCWD, "/proc/thread-self/mem", O_WRONLY);
	return poker->memory >= 0;
}

bool enx_poke(const struct enx_poker *poker, uint64_t address,
	      const void *bytes, size_t size)
{
	if (poker->memory >= 0)
		return enx_sys(SYS_pwrite64, poker->memory, bytes, size,
			       address) == (long)size;
	__builtin_memcpy((void *)address, bytes, size);
	return true;
}

void enx_poke_end(const struct enx_poker *poker)
{
	if (poker->memory >= 0)
		enx_sys(SYS_close, poker->memory);
	else
		protect(poker->pages, 0);
}
