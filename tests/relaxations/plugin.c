// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <ucontext.h>

#include "../awkward/probe.h"

void plugin_call(void (*body)(void));
void plugin_coroutine(void);
void *plugin_look_up(const char *name);

void plugin_call(void (*body)(void))
{
#ifdef BROKEN
	void defined_nowhere(void);

	defined_nowhere();
#endif
	body();
}

void plugin_coroutine(void)
{
	static char stack[16 * PAGE];
	ucontext_t caller, coroutine;

	CHECK(!getcontext(&coroutine));
	coroutine.uc_stack = (stack_t){ stack, 0, sizeof(stack) };
	coroutine.uc_link = &caller;
	makecontext(&coroutine, probe, 0);
	CHECK(!swapcontext(&caller, &coroutine));
}

void *plugin_look_up(const char *name)
{
	return dlsym(RTLD_DEFAULT, name);
}
