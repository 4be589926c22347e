// SPDX-License-Identifier: MIT
/* Its host cannot make a directory without it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>

int plugin_idle(const char *path);
int plugin_make(const char *path);
int plugin_trap(const char *path);
int plugin_look_up(const char *path);

int plugin_idle(const char *path)
{
#ifdef BROKEN
	int defined_nowhere(const char *name);

	return defined_nowhere(path);
#else
	return !path;
#endif
}

int plugin_make(const char *path)
{
	return mkdir(path, 0700);
}

int plugin_trap(const char *path)
{
	long result = SYS_mkdir;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(path), "S"(0700L)
			 : "rcx", "r11", "memory");
	return (int)result;
}

int plugin_look_up(const char *path)
{
	static const char *volatile name = "mkdir";
	int (*make)(const char *, mode_t) = dlsym(RTLD_DEFAULT, name);

	return make(path, 0700);
}

#ifdef BARE
/* With no _init, this runs before the library has heard of the object. */
static __attribute__((constructor)) void start(void)
{
	plugin_trap(getenv("MARKER"));
}
#endif
