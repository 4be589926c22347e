// SPDX-License-Identifier: MIT
/* What the gate has to leave as it found it. */
#include "awkward.h"

/* Carry, parity, adjust, zero, sign and overflow. */
#define STATUS_FLAGS 0x8d5
#define DIRECTION_FLAG 0x400
/* The red zone, the module's answer and the gate's frames, with a margin. */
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

static void call_wrapper(void)
{
	fchmod(-1, 0);
}

static void call_kernel(void)
{
	mknodat(-1, "none", 0, 0);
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

	if (first > STACK_ALLOWANCE || second > STACK_ALLOWANCE)
		errx(CASE_BROKEN, "the ways in take %zu and %zu bytes", first,
		     second);
}
