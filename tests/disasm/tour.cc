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
#include <x86intrin.h>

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

// Loading takes a million steps, so the stepper waits meanwhile.
static void *load(const char *name)
{
	auto flags = __readeflags();

	__writeeflags(0);
	void *library = dlopen(name, RTLD_LAZY);
	__writeeflags(flags);
	return library;
}

template <typename... Args>
static void *call(void *library, const char *name, Args... args)
{
	auto function =
		reinterpret_cast<void *(*)(Args...)>(dlsym(library, name));

	return function(args...);
}

static void assembly()
{
	void *gmp = load("libgmp.so.10"), *crypto = load("libcrypto.so.3");
	static unsigned long a[16], b[16], out[64];
	unsigned char key[256];

	memset(a, 0x35, sizeof(a));
	memset(b, 0x97, sizeof(b));
	for (long size = 4; size < 8; size++)
		call(gmp, "__gmpn_mullo_basecase", out, a, b, size);
	call(crypto, "AES_set_encrypt_key", a, 128, key);
	call(crypto, "AES_cbc_encrypt", a, out, 40L, key, b, 1);
	call(crypto, "SHA512_Init", out);
	call(crypto, "SHA512_Update", out, a, sizeof(a));

	// With six words, the frame's size depends on the modulus.
	void *number = call(crypto, "BN_bin2bn", a, 48, nullptr);
	void *modulus = call(crypto, "BN_bin2bn", b, 48, nullptr);
	void *scratch = call(crypto, "BN_CTX_new"),
	     *form = call(crypto, "BN_MONT_CTX_new");

	call(crypto, "BN_MONT_CTX_set", form, modulus, scratch);
	call(crypto, "BN_mod_mul_montgomery", number, number, number, form,
	     scratch);
	visit();
}

// Nothing says how large this frame is.
extern "C" void unknowable();
asm(".pushsection .text\n"
    "unknowable: mov %rsp, %rax; and $8, %eax; sub %rax, %rsp; nop; add %rax, %rsp; ret\n"
    ".popsection");

static void plugin()
{
	void *library = load("libgmp.so.10");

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
	} trips[] = {
		{ "libc", libc },	  { "jumps", jumps },
		{ "contexts", contexts }, { "children", children },
		{ "plugin", plugin },	  { "exceptions", exceptions },
		{ "assembly", assembly }, { "unknowable", unknowable },
	};

	for (const auto &trip : trips)
		if (argc == 2 && !strcmp(argv[1], trip.name))
			trip.run();
	return count == 1 ? 0 : 1;
}
