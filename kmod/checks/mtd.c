// SPDX-License-Identifier: GPL-2.0-only
#include "mtd.h"

int enx_mtd_pick(struct enx_process *process, u64 address)
{
	DECLARE_BITMAP(more, ENX_FLOW_CALLS);

	if (rcu_access_pointer(process->pins))
		return -EBUSY;
	if (!enx_user_read(more, address, sizeof(more)))
		return -EFAULT;
	bitmap_or(process->image.picked, process->image.picked, more,
		  ENX_FLOW_CALLS);
	return 0;
}
