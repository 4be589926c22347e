// SPDX-License-Identifier: MIT
#include "switching.h"

/* glibc takes the addresses of many functions that an attacker would like. */
static bool is_programs(const struct enx_space *space, struct enx_callee frame)
{
	return frame.object && frame.object != space->libc &&
	       !(frame.object->flags & ENX_OBJECT_SELF) &&
	       (frame.object->flags &
		(ENX_OBJECT_ENTRY | ENX_OBJECT_PROGRAM)) != ENX_OBJECT_ENTRY;
}

bool enx_switching_can_start(const struct enx_space *space,
			     struct enx_callee function)
{
	return is_programs(space, function) && enx_callee_is_taken(function);
}

void enx_switching_see(struct enx_switching *seen,
		       const struct enx_space *space, struct enx_callee frame,
		       bool own_stack)
{
	const struct enx_function *function;

	if (!is_programs(space, frame))
		return;
	function = enx_map_function(&frame.object->map, frame.id);
	seen->resumable |=
		function && function->flags & (ENX_FUNCTION_SWITCHES |
					       ENX_FUNCTION_RESUMABLE);
	seen->entered |= !own_stack && enx_callee_is_taken(frame);
}

/* These can be had by changing a pointer, with no hold on the stack. */
static bool is_about_callee(enum enx_fault fault)
{
	return fault == ENX_FAULT_WRONG_CALLEE ||
	       fault == ENX_FAULT_NOT_TAKEN ||
	       fault == ENX_FAULT_WRONG_POINTER ||
	       fault == ENX_FAULT_NOT_CALLABLE ||
	       fault == ENX_FAULT_DIRECT_ONLY;
}

bool enx_switching_explains(struct enx_switching seen,
			    const struct enx_walk *walk, enum enx_fault fault,
			    struct enx_callee below, bool own_stack)
{
	const struct enx_space *space = walk->space;

	if (seen.resumable ||
	    (seen.entered && !own_stack && !is_about_callee(fault)))
		return true;
	/* The return address of an injected call can be any instruction's. */
	return (fault == ENX_FAULT_NO_CALL || fault == ENX_FAULT_WRONG_CALLEE ||
		fault == ENX_FAULT_UNKNOWN_CODE) &&
	       enx_switching_can_start(space, below) &&
	       space->may_be_injected &&
	       space->may_be_injected(walk, below.object);
}
