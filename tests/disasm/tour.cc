// SPDX-License-Identifier: MIT
// Short trips through code whose frames are unusual, to be single-stepped.
#include <cmath>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdexcept>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

alignas(16) static char stack[256 * 1024];
static volatile int count;

static NOINLINE void visit()
{
	count = count + 1;
}

static NOINLINE void realigned(int size)
{
	alignas(64) volatile char block[64];
	auto *more = static_cast<volatile char *>(alloca(size));

	block[0] = more[0] = 1;
	visit();
	(void)block[0];
}

static void libc()
{
	char text[64];
	timespec now;

	snprintf(text, sizeof(text), "%s %g %d", "x",
		 strtod("1.5e300", nullptr) * sin(count + 1), count);
	qsort(text, strlen(text), 1,
	      [](const void *a, const void *b) { return memcmp(a, b, 1); });
	clock_gettime(CLOCK_MONOTONIC, &now);
	time(nullptr);
	realigned(count + 100);
}

static void jumps()
{
	static sigjmp_buf place;

	if (!sigsetjmp(place, 1))
		[]() NOINLINE { siglongjmp(place, 1); }();
	visit();
}

static void contexts()
{
	static ucontext_t outer, inner;

	getcontext(&inner);
	inner.uc_stack = { stack, 0, sizeof(stack) };
	inner.uc_link = &outer;
	makecontext(
		&inner,
		[] {
			swapcontext(&inner, &outer);
			visit();
		},
		0);
	swapcontext(&outer, &inner);
	swapcontext(&outer, &inner);
}

static void children()
{
	pthread_t thread;

	if (!vfork())
		_exit(0);
	wait(nullptr);
	clone([](void *) { return 0; }, stack + sizeof(stack), SIGCHLD,
	      nullptr);
	wait(nullptr);
	pthread_create(
		&thread, nullptr,
		[](void *) -> void * {
			visit();
			return nullptr;
		},
		nullptr);
	pthread_join(thread, nullptr);
}

static void plugin()
{
	void *library = dlopen("libz.so.1", RTLD_LAZY);

	if (library && !dlclose(library))
		visit();
}

static NOINLINE void thrower()
{
	struct guard {
		~guard()
		{
			visit();
		}
	} cleanup;

	throw std::runtime_error("");
}

static void exceptions()
{
	try {
		thrower();
	} catch (const std::exception &) {
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)();
	} trips[] = { { "libc", libc },		{ "jumps", jumps },
		      { "contexts", contexts }, { "children", children },
		      { "plugin", plugin },	{ "exceptions", exceptions } };

	for (const auto &trip : trips)
		if (argc == 2 && !strcmp(argv[1], trip.name))
			trip.run();
	return count == 1 ? 0 : 1;
}
