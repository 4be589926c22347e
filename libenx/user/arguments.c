// SPDX-License-Identifier: MIT
#include "arguments.h"

#include "libenx/base/sys.h"
#include "libenx/checks/stack.h"
#include "libenx/objects/list.h"

bool enx_user_can_read(const struct enx_user_call *call, uint64_t address,
		       size_t size)
{
	const struct enx_space *space = enx_objects_space();
	uint64_t sp = call->regs[ENX_RSP], last = address + size - 8;

	/* Most lie in the caller's frame. */
	if (address >= sp && address < enx_check_stack_extent(sp).end - size &&
	    address - sp < ENX_PAGE)
		return true;
	return space->readable(address) &&
	       ((address ^ (last + 7)) < ENX_PAGE || space->readable(last));
}

bool enx_user_copy_in(struct enx_user_call *call, uint64_t address, size_t size)
{
	if (!enx_user_can_read(call, address, size)) {
		enx_user_answer(call, -EFAULT);
		return false;
	}
	__builtin_memcpy(call->copy, (const void *)address, size);
	return true;
}
