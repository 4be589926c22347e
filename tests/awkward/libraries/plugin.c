// SPDX-License-Identifier: MIT
/* A plugin that makes guarded calls at every stage of its life. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "../probe.h"

#ifndef NUMBER
#define NUMBER 1
#endif

/* Large enough that the loader's allocation of it is an mmap. */
static __thread volatile char scratch[1 << 20];

static void open_files(void)
{
	int fd = open("/", O_RDONLY);
	FILE *file;

	CHECK(fd >= 0 && !close(fd));
	file = fopen("/missing", "r");
	CHECK(!file);
}

static __attribute__((constructor)) void construct(void)
{
	open_files();
}

static __attribute__((destructor)) void destruct(void)
{
	open_files();
}

static int number(void)
{
	probe();
	return NUMBER;
}

/* Runs while the object is relocated, and so before its imports are bound. */
static int (*resolve(void))(void)
{
	long result = SYS_fchmod;

#ifdef RESOLVER
	__asm__ volatile("syscall" : "+a"(result) : "D"(-1) : "rcx", "r11");
#endif
	return result ? number : NULL;
}

static int chosen_number(void) __attribute__((ifunc("resolve")));

int plugin_run(void)
{
	scratch[0]++;
	return chosen_number();
}

void plugin_call(void (*body)(void))
{
	body();
	scratch[0]++;
}

void *plugin_load(const char *name)
{
	void *volatile plugin = dlopen(name, RTLD_LAZY);

	return plugin;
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

#ifdef UNDEFINED_SYMBOL
void undefined(void);

void plugin_unused(void)
{
	undefined();
}
#endif

#ifdef TEXT_RELOCATIONS
__asm__(".text; movabs $plugin_run, %rax; ret");
#endif
