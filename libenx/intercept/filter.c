// SPDX-License-Identifier: MIT
#include "filter.h"

#include <asm/hwcap2.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <sys/auxv.h>
#include <sys/random.h>

#include <enx/syscall-numbers.h>

#include "libenx/base/sys.h"
#include "libenx/config/settings.h"

/* Filters pile up across exec, and later programs need room for their own. */
#define MAX_INHERITED 16
/* PR_GET_SECCOMP ignores its argument. With this one, our newest filter tells
 * their count as an error. */
#define COUNT_QUESTION 0x3f786e65
#define COUNT_BASE 4000
#define MAX_NUMBER 512
#define MAX_SIZE ((MAX_NUMBER + 128) * sizeof(struct sock_filter))
/* Bounds in one search tree. A conditional jump goes 255 instructions at most.
 */
#define MAX_TREE 64
#define SECRET_BITS 46

#define FIELD(name) offsetof(struct seccomp_data, name)
#define LOAD(offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define IF_EQUAL(value, yes, no) \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, yes, no)
#define IF_AT_LEAST(value, yes, no) \
	BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, value, yes, no)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

/* What the library asks for where it has no secret: to report, and to end. */
static const uint16_t own_calls[] = {
	__NR_rt_sigprocmask, __NR_rt_sigreturn, __NR_restart_syscall,
	__NR_getpid,	     __NR_kill,		__NR_exit_group,
	__NR_newfstatat,     __NR_ppoll,	__NR_write
};
/* Unguarded calls with six arguments, which leave no register for the secret.
 */
static const uint16_t full_calls[] = {
	__NR_sendto,	      __NR_recvfrom,
	__NR_futex,	      __NR_mbind,
	__NR_pselect6,	      __NR_splice,
	__NR_move_pages,      __NR_epoll_pwait,
	__NR_epoll_pwait2,    __NR_process_vm_readv,
	__NR_copy_file_range, __NR_preadv2,
	__NR_pwritev2,	      __NR_io_getevents,
	__NR_io_pgetevents,   __NR_io_uring_enter,
	__NR_futex_wait,      __NR_getxattrat
};

bool enx_user_filter_inherited(void)
{
	return enx_sys(SYS_prctl, PR_GET_SECCOMP);
}

/* Only enx's own count, as a hardened unit starts with dozens of others. */
static uint32_t count_inherited(void)
{
	long answer = enx_sys(SYS_prctl, PR_GET_SECCOMP, COUNT_QUESTION);

	return answer < -COUNT_BASE ? -answer - COUNT_BASE : 0;
}

static struct sock_filter *add(struct sock_filter *at,
			       const struct sock_filter *more, size_t size)
{
	__builtin_memcpy(at, more, size);
	return at + size / sizeof(*at);
}

/*
 * A binary search among bounds[low] to bounds[high - 1]. It ends at `allow` if
 * an odd number of all bounds lie at or below the call's number, and otherwise
 * just after that.
 */
static const struct sock_filter *search(struct sock_filter *at,
					const uint16_t *bounds, uint32_t low,
					uint32_t high,
					const struct sock_filter *allow)
{
	uint32_t middle = (low + high) / 2;
	const struct sock_filter *below, *above;

	if (low == high)
		return low % 2 ? allow : allow + 1;
	below = search(at + 1, bounds, low, middle, allow);
	above = search(at + 1 + middle - low, bounds, middle + 1, high, allow);
	*at = (struct sock_filter)IF_AT_LEAST(bounds[middle], above - at - 1,
					      below - at - 1);
	return at;
}

/* Lists each number that is treated otherwise than the one before it. */
static uint32_t find_bounds(uint16_t bounds[MAX_NUMBER + 1])
{
	uint32_t count = 0;

	for (uint32_t number = 0; number <= MAX_NUMBER; number++)
		if ((number < MAX_NUMBER &&
		     enx_calls_hold(&enx_user.unfiltered, number)) != count % 2)
			bounds[count++] = number;
	return count;
}

/*
 * This looks at nothing but the number, so the kernel answers it from its
 * cache. The time to install a filter follows its length.
 */
static struct sock_filter *allow_unfiltered(struct sock_filter *start)
{
	const struct sock_filter head[] = { LOAD(FIELD(arch)),
					    IF_EQUAL(AUDIT_ARCH_X86_64, 1, 0),
					    BPF_STMT(BPF_JMP | BPF_JA, 0),
					    LOAD(FIELD(nr)) };
	const struct sock_filter tail[] = { RETURN(SECCOMP_RET_ALLOW),
					    BPF_STMT(BPF_JMP | BPF_JA, 0) };
	struct sock_filter *at = add(start, head, sizeof(head));
	uint16_t bounds[MAX_NUMBER + 1];
	uint32_t count = find_bounds(bounds);

	for (uint32_t low = 0; low < count; low += MAX_TREE) {
		uint32_t size = count - low < MAX_TREE ? count - low : MAX_TREE;

		if (low + size < count)
			*at++ = (struct sock_filter)IF_AT_LEAST(
				bounds[low + size], size + 2, 0);
		search(at, bounds, low, low + size, at + size);
		at = add(at + size, tail, sizeof(tail));
	}
	for (struct sock_filter *jump = start; jump < at; jump++)
		if (jump->code == (BPF_JMP | BPF_JA))
			jump->k = at - jump - 1;
	return at;
}

static struct sock_filter *tell_count(struct sock_filter *at, uint32_t count)
{
	const struct sock_filter tests[] = {
		LOAD(FIELD(nr)),
		IF_EQUAL(__NR_prctl, 0, 5),
		LOAD(FIELD(args[0])),
		IF_EQUAL(PR_GET_SECCOMP, 0, 3),
		LOAD(FIELD(args[1])),
		IF_EQUAL(COUNT_QUESTION, 0, 1),
		RETURN(SECCOMP_RET_ERRNO | (COUNT_BASE + count)),
	};

	return add(at, tests, sizeof(tests));
}

/* The comments give each instruction's place, as jumps count from the next. */
static struct sock_filter *demand_secret(struct sock_filter *at,
					 uint64_t secret)
{
	const struct sock_filter tests[] = {
		/* 0 */ LOAD(FIELD(instruction_pointer) + 4),
		/* 1 */ IF_EQUAL(enx_route.call >> 32, 0, 18),
		/* 2 */ LOAD(FIELD(instruction_pointer)),
		/* 3 */
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, (uint32_t)-ENX_PAGE),
		/* 4 */ IF_EQUAL((uint32_t)enx_route.call, 0, 15),
		/* 5 */ LOAD(FIELD(arch)),
		/* 6 */ IF_EQUAL(AUDIT_ARCH_X86_64, 0, 14),
		/* 7 */ LOAD(FIELD(nr)),
		/* 8 */ IF_EQUAL(__NR_mmap, 6, 0),
		/* 9 */ IF_EQUAL(__NR_process_vm_writev, 7, 0),
		/* 10 */ IF_EQUAL(__NR_setxattrat, 6, 0),
		/* 11 */ LOAD(FIELD(args[5]) + 4),
		/* 12 */ IF_EQUAL(secret >> 32, 0, 8),
		/* 13 */ LOAD(FIELD(args[5])),
		/* 14 */ BPF_STMT(BPF_JMP | BPF_JA, 4),
		/* 15 */ LOAD(FIELD(args[4]) + 4),
		/* 16 */ BPF_STMT(BPF_JMP | BPF_JA, 2),
		/* 17 */ LOAD(FIELD(args[0]) + 4),
		/* 18 */ BPF_STMT(BPF_JMP | BPF_JA, 0),
		/* 19 */ IF_EQUAL((uint32_t)secret, 0, 1),
		/* 20 */ RETURN(SECCOMP_RET_ALLOW),
		/* 21 */ RETURN(SECCOMP_RET_TRAP | ENX_FILTER_TAG),
	};

	return add(at, tests, sizeof(tests));
}

static __attribute__((noinline)) bool install(struct sock_filter *code,
					      uint32_t count)
{
	struct sock_fprog program = { .filter = code };
	uint64_t secret = 0;

	if (enx_sys(SYS_getrandom, &secret, sizeof(secret), GRND_INSECURE) < 0)
		return false;
	secret = secret % (1UL << SECRET_BITS) | 1;
	program.len = demand_secret(tell_count(allow_unfiltered(code), count),
				    secret) -
		      code;
	/* More filters allow prctl than seccomp. */
	if (enx_sys(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		return false;
	__asm__ volatile("wrgsbase %0; movq %0, %%xmm15" : : "r"(secret));
	return true;
}

/* Overwrites what install() has left below the stack pointer. */
static __attribute__((noinline)) void wipe_stack(void)
{
	char used[2048];

	__builtin_memset(used, 0, sizeof(used));
	__asm__ volatile("" : : "r"(used) : "memory");
}

bool enx_user_filter_install(const struct enx_calls *plain)
{
	uint32_t inherited = count_inherited();
	struct sock_filter *code;

	if (enx_settings()->no_new_privs)
		enx_sys(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
	if (!(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) ||
	    inherited >= MAX_INHERITED)
		return false;
	enx_user.unfiltered = *plain;
	for (size_t i = 0; i < sizeof(own_calls) / sizeof(*own_calls); i++)
		enx_calls_add(&enx_user.unfiltered, own_calls[i]);
	for (size_t i = 0; i < sizeof(full_calls) / sizeof(*full_calls); i++)
		enx_calls_add(&enx_user.unfiltered, full_calls[i]);
	code = enx_sys_allocate(MAX_SIZE);
	if (!code)
		return false;
	enx_route.has_secret = install(code, inherited + 1);
	enx_sys(SYS_munmap, code, MAX_SIZE);
	wipe_stack();
	return enx_route.has_secret;
}

void enx_user_filter_mark(struct enx_user_call *call)
{
	uint32_t number = call->number;

	if (!enx_route.has_secret ||
	    (number < MAX_NUMBER &&
	     enx_calls_hold(&enx_user.unfiltered, number)))
		return;
	if (number == __NR_mmap) {
		call->arguments[4] = (uint32_t)call->arguments[4];
		call->how |= ENX_HOW_SECRET_IN_R8;
	} else if (number == __NR_process_vm_writev ||
		   number == __NR_setxattrat) {
		call->arguments[0] = (uint32_t)call->arguments[0];
		call->how |= ENX_HOW_SECRET_IN_RDI;
	} else {
		call->how |= ENX_HOW_SECRET_IN_R9;
	}
}

void enx_user_filter_make_strict(struct enx_user_call *call)
{
	static const struct sock_filter code[] = {
		LOAD(FIELD(arch)),
		IF_EQUAL(AUDIT_ARCH_X86_64, 0, 5),
		LOAD(FIELD(nr)),
		IF_EQUAL(__NR_read, 4, 0),
		IF_EQUAL(__NR_write, 3, 0),
		IF_EQUAL(__NR_exit, 2, 0),
		IF_EQUAL(__NR_rt_sigreturn, 1, 0),
		RETURN(SECCOMP_RET_KILL_THREAD),
		RETURN(SECCOMP_RET_ALLOW),
	};
	static const struct sock_fprog program = { sizeof(code) / sizeof(*code),
						   (struct sock_filter *)code };

	/* Such a thread can never run exec. */
	enx_sys(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1);
	call->number = __NR_prctl;
	call->arguments[0] = PR_SET_SECCOMP;
	call->arguments[1] = SECCOMP_MODE_FILTER;
	call->arguments[2] = (uint64_t)&program;
}
