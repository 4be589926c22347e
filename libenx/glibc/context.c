// SPDX-License-Identifier: MIT
#include "context.h"

#include <stdarg.h>
#include <sys/auxv.h>
#include <ucontext.h>

#include <enx/store.h>

#include "core/space/space.h"
#include "libenx/base/read-only.h"
#include "next.h"

#define IN_REGISTERS 6

static __typeof__(makecontext) *next_makecontext ENX_FIXED;
static uint64_t key ENX_FIXED;

uint64_t enx_context_start(void)
{
	next_makecontext = enx_next_definition("makecontext", NULL);
	/* Hashed, as those bytes are also the stack protector's. */
	key = XXH3_64bits((void *)getauxval(AT_RANDOM), 16);
	return key;
}

/*
 * glibc lays out a stack that is shorter than the real one. The arguments that
 * do not fit in registers, the link to the next context and the mark go above.
 */
ENX_EXPORT void makecontext(ucontext_t *context, void (*function)(void),
			    int count, ...)
{
	__typeof__(makecontext) *next = next_makecontext;
	size_t extra = count > IN_REGISTERS ? count - IN_REGISTERS : 0;
	size_t reserved = extra * 8 + sizeof(struct enx_context_mark);
	greg_t *regs = context->uc_mcontext.gregs;
	uint64_t first[IN_REGISTERS] = { 0 }, *sp;
	struct enx_context_mark *mark;
	va_list arguments;

	if (!next)
		next = enx_next_definition("makecontext", NULL);
	va_start(arguments, count);
	for (int i = 0; i < count && i < IN_REGISTERS; i++)
		first[i] = va_arg(arguments, uint64_t);
	context->uc_stack.ss_size -= reserved;
	next(context, function, count - (int)extra, first[0], first[1],
	     first[2], first[3], first[4], first[5]);
	context->uc_stack.ss_size += reserved;

	sp = (uint64_t *)regs[REG_RSP] + 1;
	for (size_t i = 0; i < extra; i++)
		sp[i] = va_arg(arguments, uint64_t);
	va_end(arguments);
	sp[extra] = (uint64_t)context->uc_link;
	regs[REG_RBX] = (greg_t)&sp[extra];

	mark = (struct enx_context_mark *)&sp[extra + 1];
	mark->sp = (uint64_t)sp;
	mark->seal = enx_context_seal(key, (uint64_t)mark, mark->sp);
}
