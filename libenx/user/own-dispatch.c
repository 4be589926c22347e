// SPDX-License-Identifier: MIT
#include "own-dispatch.h"

#include <linux/prctl.h>

#include "libenx/base/sys.h"
#include "memory.h"
#include "libenx/intercept/state.h"

#define MAX_THREADS 1024

/* Whoever writes here can keep calls from being made, and cannot pass any. */
static struct setting {
	uint64_t owner; /* 0 if it is free */
	struct enx_range exempt;
	const volatile char *selector;
} settings[MAX_THREADS];
static uint32_t used;

/* A new thread or process starts with dispatch off. */
static uint64_t this_thread(void)
{
	return enx_sys(SYS_getpid) << 32 | enx_sys(SYS_gettid);
}

static struct setting *find(uint64_t owner)
{
	uint32_t count = __atomic_load_n(&used, __ATOMIC_RELAXED);

	for (uint32_t i = 0; i < count && i < MAX_THREADS; i++)
		if (__atomic_load_n(&settings[i].owner, __ATOMIC_RELAXED) ==
		    owner)
			return &settings[i];
	return NULL;
}

static struct setting *claim(uint64_t owner)
{
	for (uint32_t i = 0; i < MAX_THREADS; i++) {
		uint64_t nobody = 0;

		if (i >= __atomic_load_n(&used, __ATOMIC_RELAXED) &&
		    !__atomic_fetch_add(&used, 1, __ATOMIC_RELAXED))
			enx_user_see_all_calls();
		if (__atomic_compare_exchange_n(&settings[i].owner, &nobody,
						owner, false, __ATOMIC_ACQUIRE,
						__ATOMIC_RELAXED))
			return &settings[i];
	}
	return NULL;
}

static void release(struct setting *setting)
{
	if (setting)
		__atomic_store_n(&setting->owner, 0, __ATOMIC_RELEASE);
}

static long set(uint64_t mode, struct enx_range exempt, uint64_t selector)
{
	uint64_t owner = this_thread();
	struct setting *setting = find(owner);

	if (mode == PR_SYS_DISPATCH_OFF &&
	    !(exempt.start | exempt.end | selector)) {
		release(setting);
		return 0;
	}
	if (mode != PR_SYS_DISPATCH_ON ||
	    (exempt.start && exempt.end <= exempt.start))
		return -EINVAL;
	if (selector >= 1UL << 47)
		return -EFAULT;
	setting = setting ?: claim(owner);
	if (!setting)
		return -ENOMEM;
	setting->exempt = exempt;
	setting->selector = (const char *)selector;
	return 0;
}

void enx_user_own_dispatch_set(struct enx_user_call *call)
{
	const uint64_t *argument = call->arguments;

	enx_user_answer(call,
			set(argument[1],
			    (struct enx_range){ argument[2],
						argument[2] + argument[3] },
			    argument[4]));
}

bool enx_user_own_dispatch_takes(const struct enx_user_call *call)
{
	struct setting *setting = __atomic_load_n(&used, __ATOMIC_RELAXED) ?
					  find(this_thread()) :
					  NULL;

	if (!setting)
		return false;
	if (!enx_range_has(setting->exempt, call->regs[ENX_RIP]) &&
	    (!setting->selector ||
	     *setting->selector != SYSCALL_DISPATCH_FILTER_ALLOW))
		return true;
	if (call->number == __NR_exit)
		release(setting);
	return false;
}
