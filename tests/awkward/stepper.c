// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

#include "probe.h"

#define TRAP_FLAG 0x100

/* trap-flag.S */
void set_trap_flag(long on);

/* An open-addressed set of the instructions so far. */
static uintptr_t seen[1 << 16];
static size_t seen_count;
static size_t steps_left = SIZE_MAX;

static void step(int number, siginfo_t *info, void *context)
{
	uintptr_t ip = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	size_t slot = ip * 40503 % COUNT(seen);

	(void)number, (void)info;
	if (!--steps_left)
		((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &=
			~TRAP_FLAG;
	for (; seen[slot]; slot = (slot + 1) % COUNT(seen))
		if (seen[slot] == ip)
			return;
	seen[slot] = ip;
	CHECK(++seen_count < COUNT(seen));
	probe();
}

NOINLINE void start_stepping(void)
{
	struct sigaction action = { .sa_sigaction = step,
				    .sa_flags = SA_SIGINFO };

	CHECK(!sigaction(SIGTRAP, &action, NULL));
	set_trap_flag(1);
}

void limit_steps(size_t count)
{
	steps_left = count;
}

NOINLINE void stop_stepping(void)
{
	set_trap_flag(0);
	CHECK(seen_count > 10);
}

int stepped_in_object(const void *address)
{
	Dl_info object, other;

	CHECK(dladdr(address, &object));
	for (size_t i = 0; i < COUNT(seen); i++)
		if (seen[i] && dladdr((void *)seen[i], &other) &&
		    other.dli_fbase == object.dli_fbase)
			return 1;
	return 0;
}
