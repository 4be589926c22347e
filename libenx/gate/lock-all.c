// SPDX-License-Identifier: MIT
#include "lock-all.h"

#include "libenx/base/read-only.h"
#include "libenx/base/sys.h"
#include "libenx/glibc/next.h"
#include "update.h"

static __typeof__(mlockall) *next_mlockall ENX_FIXED;

void enx_lock_all_start(void)
{
	next_mlockall = enx_next_definition("mlockall", NULL);
}

ENX_EXPORT int mlockall(int flags)
{
	__typeof__(mlockall) *next =
		next_mlockall ?:
			(__typeof__(next))enx_next_definition("mlockall", NULL);
	int error = errno, failed = next(flags);

	if (failed && errno == ENOMEM && enx_is_started()) {
		bool locked = enx_update_for_locking(flags);

		errno = locked ? error : ENOMEM;
		if (locked)
			failed = flags & MCL_FUTURE ?
					 next(flags & ~MCL_CURRENT) :
					 0;
	}
	if (!failed && flags & MCL_FUTURE)
		enx_sys_expect_locking();
	return failed;
}
