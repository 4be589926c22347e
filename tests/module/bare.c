// SPDX-License-Identifier: MIT
#include <err.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "bare.h"

_Static_assert(offsetof(struct enx_answer, number) == 48, "see sites.S");

extern const char bare_gate[], bare_touch[], bare_echo[], bare_retry[];
extern const char bare_authorise_site[], bare_update_site[], bare_raw_site[];
/* NOLINTNEXTLINE: glibc's name for the stack pointer at entry */
extern void *__libc_stack_end;

static _Alignas(16) char echo_stack[4 * PAGE];

void (*bare_on_echo)(void);
volatile int bare_redirects, bare_gate_is_shut;
volatile struct bare_flips bare_gate_flips;

void bare_fetch_line(void)
{
	char line[ENX_LINE_SIZE] = "";

	if (bare_on_echo)
		bare_on_echo();
	else
		from_raw(ENX_OP_FETCH, (long)line, 0, 0);
	from_raw(ENX_OP_ECHOED, 0, 0, 0);
}

struct enx_enrolment bare_enrolment(__u32 checks, __u32 audit)
{
	return (struct enx_enrolment){
		.version = ENX_ABI_VERSION,
		.checks = checks,
		.audit = audit,
		.entry_sp = (__u64)__libc_stack_end,
		.gate = (__u64)bare_gate,
		.touch = (__u64)bare_touch,
		.echo = (__u64)bare_echo,
		.authorise_site = (__u64)bare_authorise_site,
		.update_site = (__u64)bare_update_site,
		.raw_site = (__u64)bare_raw_site,
		.echo_sp = (__u64)echo_stack + sizeof(echo_stack),
		.libc = (__u64)gnu_get_libc_version,
		.loader = _r_debug.r_brk,
	};
}

long bare_enrol(const struct enx_enrolment *enrolment)
{
	return from_raw(ENX_OP_ENROL, (long)enrolment, sizeof(*enrolment), 0);
}

struct enx_extension bare_extension(__u32 stacks)
{
	static _Alignas(16) char room[ENX_MAX_GATE_STACKS][ENX_MIN_GATE_STACK];

	return (struct enx_extension){ .stack_count = stacks,
				       .stacks = (__u64)room,
				       .stack_size = sizeof(*room),
				       .retry = (__u64)bare_retry };
}

long bare_extend(const struct enx_extension *extension)
{
	return from_raw(ENX_OP_EXTEND, (long)extension, sizeof(*extension), 0);
}

void *bare_map(size_t size, int protection, int fd)
{
	int flags = MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0);
	void *pages = mmap(NULL, size, protection, flags, fd, 0);

	if (pages == MAP_FAILED)
		err(2, "mmap");
	return pages;
}

long bare_untrusted_call(long number)
{
	static const unsigned char code[] = {
		0x89, 0xf8, /* mov %edi, %eax */
		0x0f, 0x05, /* syscall */
		0xc3, /* ret */
	};
	static void *page;

	if (!page)
		page = memcpy(
			bare_map(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, -1),
			code, sizeof(code));
	return ((long (*)(long))page)(number);
}
