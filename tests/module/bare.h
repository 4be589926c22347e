/* SPDX-License-Identifier: MIT */
/* A client of the module without the library. Its gate passes every stack. */
#ifndef TESTS_BARE_H
#define TESTS_BARE_H

#include <stddef.h>

#include <enx/abi.h>

#define PAGE 4096UL

/* A request from the site named, or from none that the module knows. */
typedef long bare_site(long op, long a, long b, long c);
bare_site from_elsewhere, from_authorise, from_update, from_raw;

/* If set, is called in place of the next fetch of an echo's line. */
extern void (*bare_on_echo)(void);

/* How often the gate has been entered. It waits while it is shut. */
extern volatile int bare_redirects, bare_gate_is_shut;
/* The bits of these registers that it flips, the next time only. */
extern volatile struct bare_flips {
	long rax, rdx, rdi;
} bare_gate_flips;

/* Each is "syscall; ret", and a site lies two bytes in. */
extern const char bare_spare_sites[4][4];
struct bare_registers {
	long number, arguments[6];
};
/* Calls such an instruction with the stack pointer at `sp`. */
long bare_call_at(const void *instruction, void *sp,
		  const struct bare_registers *registers);

/* An extension that the module accepts. A thread that waits opens the gate. */
struct enx_extension bare_extension(__u32 stacks);
long bare_extend(const struct enx_extension *extension);

/* An enrolment that the module accepts. */
struct enx_enrolment bare_enrolment(__u32 checks, __u32 audit);
long bare_enrol(const struct enx_enrolment *enrolment);

/* Anonymous pages, or with a descriptor private ones of that file. Or exits. */
void *bare_map(size_t size, int protection, int fd);

/* Makes a system call without arguments from anonymous memory. */
long bare_untrusted_call(long number);

#endif
