// SPDX-License-Identifier: MIT
/* What the gate has to leave as it found it. */
#include <enx/abi.h>

#include "awkward.h"

/* Carry, parity, adjust, zero, sign and overflow. */
#define STATUS_FLAGS 0x8d5
#define DIRECTION_FLAG 0x400
/* For a wrapper's frames. */
#define STACK_ALLOWANCE 1024

struct machine {
	long rax, rbx, rdx, rsi, rdi, rbp, r8, r9, r10, r12_to_r15[4];
	char vectors[16][32];
	long flags;
	long red_zone[16];
} before, after;

/* snippets.S. Each loads `before`, runs one instruction and stores `after`. */
void around_syscall(void);
void around_fchmod(void);
void around_syscall_at(void *sp);

#define KEPT(field) \
	CHECK(!memcmp(&before.field, &after.field, sizeof(before.field)))

static void prepare(long flags)
{
	static int fd;

	if (!fd)
		fd = creat("file", 0600);
	for (size_t i = 0; i < sizeof(before); i++)
		((unsigned char *)&before)[i] = random();
	before.rax = SYS_fchmod;
	before.rdi = fd;
	before.rsi = 0644;
	before.flags = flags;
	errno = EDOM;
}

static void check_system_call(void)
{
	static const long flags[] = { 0, STATUS_FLAGS | DIRECTION_FLAG, 0x41 };

	for (size_t i = 0; i < COUNT(flags); i++) {
		prepare(flags[i]);
		around_syscall();
		CHECK(errno == EDOM);
		after.flags &= STATUS_FLAGS | DIRECTION_FLAG;
		before.rax = 0;
		CHECK(!memcmp(&before, &after, sizeof(before)));
	}
}

static void check_wrapper(void)
{
	prepare(0);
	around_fchmod();
	CHECK(errno == EDOM && !(int)after.rax);
	KEPT(rbx);
	KEPT(rbp);
	KEPT(r12_to_r15);
	KEPT(vectors);
}

static void check_both(void)
{
	check_system_call();
	check_wrapper();
}

CASE(registers)
{
	check_both();
}

/* A signal frame takes the walker off its usual path. */
static void in_handler(deed *body)
{
	on_signal(SIGUSR1, (sighandler_t)body, 0);
	raise(SIGUSR1);
}

static void check_in_handler(void)
{
	in_handler(check_both);
}

CASE(registers_in_handler)
{
	check_in_handler();
}

/* glibc's search for an object takes other paths as the list grows. */
static void below_each_plugin(deed *body)
{
	static const char *const names[] = { "plugin.so", "other.so",
					     "no-build-id.so" };
	void (*calls[COUNT(names)])(deed *);

	for (size_t i = 0; i < COUNT(names); i++) {
		calls[i] = dlsym(load(names[i], RTLD_NOW), "plugin_call");
		for (size_t j = 0; j <= i; j++)
			calls[j](body);
	}
}

CASE(registers_below_plugin)
{
	below_each_plugin(check_both);
	below_each_plugin(check_in_handler);
}

#define STORM_SIGNALS 2000
#define LOW_ROOM (2 * PAGE)

static char *lowest; /* of the thread's stack, above a guard page */

static void do_nothing(void)
{
}

static void check_call_at(char *sp, long flags)
{
	prepare(flags);
	memset(before.red_zone, 0, sizeof(before.red_zone));
	around_syscall_at(sp);
	after.flags &= STATUS_FLAGS | DIRECTION_FLAG;
	before.rax = 0;
	CHECK(errno == EDOM && !memcmp(&before, &after, sizeof(before)));
}

static void *call_at_end_of_stack(void *unused)
{
	stack_t other = { guarded_memory(STACK_SIZE), 0, STACK_SIZE };
	static char pattern[2 * LOW_ROOM];
	sigset_t none;

	memset(pattern, 'P', sizeof(pattern));
	memcpy(lowest, pattern, sizeof(pattern));
	CHECK(!sigaltstack(&other, NULL) && !sigemptyset(&none));
	CHECK(!pthread_sigmask(SIG_SETMASK, &none, NULL));
	start_storm(do_nothing, SA_ONSTACK | SA_RESTART);
	for (int i = 0; i < 200 || signals_so_far() < STORM_SIGNALS; i++)
		check_call_at(lowest + i % 2 * LOW_ROOM,
			      i % 3 ? STATUS_FLAGS | DIRECTION_FLAG : 0);
	stop_storm();
	CHECK(!memcmp(lowest, pattern, sizeof(pattern)));
	return unused;
}

/* As a goroutine's does. Every other call has room below it, to show any write.
 */
CASE(stack_that_ends_at_rsp)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t alarm;

	lowest = guarded_memory(STACK_SIZE);
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	CHECK(!pthread_sigmask(SIG_BLOCK, &alarm, NULL));
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, lowest, STACK_SIZE);
	CHECK(!pthread_create(&thread, &attributes, call_at_end_of_stack,
			      NULL));
	join(thread);
}

static char *own_frame;

/* A collector scans from here up, and a handler may need much room. */
static void check_on_own_stack(void)
{
	CHECK((size_t)(own_frame - (char *)__builtin_frame_address(0)) <
	      STACK_SIZE);
}

CASE(handlers_stay_on_own_stack)
{
	own_frame = __builtin_frame_address(0);
	start_storm(check_on_own_stack, SA_RESTART);
	while (signals_so_far() < STORM_SIGNALS)
		check_system_call();
	stop_storm();
}

static void call_wrapper(void)
{
	fchmod(-1, 0);
}

static void call_kernel(void)
{
	mknodat(-1, "none", 0, 0);
}

static pthread_barrier_t all_deep;

static void call_kernel_often(void)
{
	pthread_barrier_wait(&all_deep);
	for (int i = 0; i < 2; i++)
		CHECK(mknodat(-1, "none", 0, 0) && errno == EBADF);
}

static void call_from_far_down(void)
{
	descend(20000, call_kernel_often);
}

/* Their walks are long, so they are preempted in the gate. */
CASE(more_threads_than_gate_stacks)
{
	pthread_t threads[ENX_MAX_GATE_STACKS + 32];

	CHECK(!pthread_barrier_init(&all_deep, NULL, COUNT(threads)));
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(call_from_far_down);
	for (size_t i = 0; i < COUNT(threads); i++)
		join(threads[i]);
}

/* Hand-written code forgets the alignment, and libc's thin functions let it. */
static void call_misaligned(void)
{
	call_lower_down(call_wrapper,
			(char *)__builtin_frame_address(0) - 1032);
}

static void call_misaligned_in_handler(void)
{
	in_handler(call_misaligned);
}

CASE(misaligned_stack)
{
	call_misaligned();
	below_each_plugin(call_misaligned_in_handler);
}

static NOINLINE size_t stack_used_by(deed *call)
{
	volatile char *sp;
	size_t used = 4 * PAGE;

	call();
	__asm__ volatile("mov %%rsp, %0" : "=r"(sp));
	for (size_t i = 1; i <= used; i++)
		sp[-i] = 'P';
	call();
	while (sp[-used] == 'P')
		used--;
	return used;
}

CASE(stack_use)
{
	size_t first = stack_used_by(call_wrapper);
	size_t second = stack_used_by(call_kernel);
	/* That back end's gate also steps over the red zone, and saves more. */
	size_t allowed =
		STACK_ALLOWANCE +
		(strcmp(getenv("ENX_BACKEND") ?: "", "user") ? 0 : 256);

	if (first > allowed || second > allowed)
		errx(CASE_BROKEN, "the ways in take %zu and %zu bytes", first,
		     second);
}
