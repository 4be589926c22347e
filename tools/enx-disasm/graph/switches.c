// SPDX-License-Identifier: MIT
#include "switches.h"

static bool saves_context(uint32_t name)
{
	static const char *const names[] = { "setjmp",	   "_setjmp",
					     "sigsetjmp",  "__sigsetjmp",
					     "getcontext", "swapcontext" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (name == enx_map_name(names[i]))
			return true;
	return false;
}

static void follow_tails(struct enx_program *program)
{
	for (size_t i = 0; i < program->functions.count; i++) {
		struct enx_function *function = &program->functions.items[i];

		for (uint32_t j = 0; j < function->locals; j++) {
			const struct enx_routine *tail =
				&program->routines
					 .items[program->tails.items
							[function->first + j]];

			function->flags |= tail->flags & ENX_FUNCTION_SWITCHES;
			program->routines.items[i].resumes |= tail->resumes;
		}
	}
}

static bool is_local(const struct enx_program *program,
		     const struct enx_call *call)
{
	return call->kind == ENX_SITE_DIRECT &&
	       call->callee.value < program->functions.count;
}

static bool can_return_again(const struct enx_program *program,
			     const struct enx_call *call)
{
	if (call->kind == ENX_SITE_IMPORT)
		return saves_context(call->callee.value);
	return is_local(program, call) &&
	       program->routines.items[call->callee.value].resumes;
}

/* A coroutine library may leave the saving to a helper, which then returns. */
static void mark_savers(struct enx_program *program)
{
	struct enx_function *functions = program->functions.items;
	bool *saves = enx_alloc(program->functions.count, sizeof(*saves));

	vec_for_each(call, &program->calls)
		saves[call->function] |= can_return_again(program, call);
	vec_for_each(call, &program->calls)
		if (saves[call->function] ||
		    (is_local(program, call) && saves[call->callee.value]))
			functions[call->function].flags |=
				ENX_FUNCTION_RESUMABLE;
	free(saves);
}

void enx_switches_mark(struct enx_program *program)
{
	follow_tails(program);
	/* It saves contexts only to unwind to them. */
	if (program->image.is_glibc)
		return;
	mark_savers(program);
	/*
	 * greenlet and its kin copy slices of the thread's stack, and then
	 * slide the stack pointer. They call that code through pointers, so a
	 * slice can begin in any of their functions.
	 */
	vec_for_each(function, &program->functions)
		if (program->slides_stack)
			function->flags |= ENX_FUNCTION_RESUMABLE;
}
