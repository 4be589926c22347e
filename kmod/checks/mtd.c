// SPDX-License-Identifier: GPL-2.0-only
#include "mtd.h"

#include <linux/nospec.h>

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

bool enx_mtd_has_picked(const struct enx_call *call)
{
	return call->setup->checks & ENX_CHECK_MTD &&
	       call->number < ENX_FLOW_CALLS &&
	       test_bit(array_index_nospec(call->number, ENX_FLOW_CALLS),
			call->process->image.picked);
}
