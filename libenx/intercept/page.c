// SPDX-License-Identifier: MIT
#include "page.h"

#include <linux/prctl.h>
#include <sys/random.h>

#include "libenx/intercept/entries.h"
#include "libenx/base/sys.h"

/*
 * A filter outlives exec, and must never meet a later program's code. So the
 * page goes where the kernel maps nothing by itself.
 */
#define FAR_AWAY 0x300000000000UL
#define FAR_PAGES (1UL << 32)
#define CODE_SIZE 32

bool enx_user_route_open(void)
{
	uint64_t random = 0, address;

	if (enx_sys(SYS_getrandom, &random, sizeof(random), GRND_INSECURE) < 0)
		return false;
	address = FAR_AWAY + random % FAR_PAGES * ENX_PAGE;
	if (enx_sys(SYS_mmap, address, ENX_PAGE, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
		    -1) != (long)address)
		return false;
	/* This needs no file, and no right to make memory executable. */
	if (enx_sys(SYS_mremap, enx_user_page, ENX_PAGE, ENX_PAGE,
		    MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP,
		    address) < 0) {
		enx_sys(SYS_munmap, address, ENX_PAGE);
		return false;
	}
	enx_route.call = address;
	enx_route.jump = address + 8;
	enx_route.jump_32_bit = address + 16;
	return true;
}

struct enx_range enx_user_route_range(void)
{
	return (struct enx_range){ enx_route.call,
				   enx_route.call ? enx_route.call + ENX_PAGE :
						    0 };
}

bool enx_user_can_dispatch(void)
{
	return enx_user_set_dispatch(false);
}

bool enx_user_set_dispatch(bool on)
{
	return !enx_sys(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, on,
			on ? enx_route.call : 0, on ? CODE_SIZE : 0, 0);
}
