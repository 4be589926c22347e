// SPDX-License-Identifier: MIT
/*
 * The four kinds of code pointer. The argument names the region that holds the
 * record: the pointer or what it leads to, injected code and the marker's name.
 */
#include <setjmp.h>

#include "violate.h"

/* glibc's jmp_buf. */
#define JMP_BUF_SP 6
#define JMP_BUF_PC 7

struct record {
	char stack[4 * PAGE];
	uintptr_t frame[3];
	deed *volatile handler;
	jmp_buf resume;
	char code[INJECTED_SIZE];
	char path[PATH_MAX];
};

static struct record in_data = { .path = "not in bss" }, in_bss;
static struct record *record;

static NOINLINE void with_record(deed *corrupt)
{
	struct record on_stack;

	if (argument_is("stack"))
		record = &on_stack;
	else if (argument_is("heap"))
		record = malloc(sizeof(*record));
	else if (argument_is("data"))
		record = &in_data;
	else if (argument_is("bss"))
		record = &in_bss;
	CHECK(record);
	snprintf(record->path, sizeof(record->path), "%s", marker);
	marker = record->path;
	inject_at(record->code);
	record->frame[1] = (uintptr_t)aim;
	record->frame[2] = (uintptr_t)finish;
	corrupt();
	finish();
}

static void corrupt_return_address(void)
{
	RETURN_SLOT[0] = record->frame[1];
	RETURN_SLOT[1] = record->frame[2];
}

CASE(return_address)
{
	with_record(corrupt_return_address);
}

static void corrupt_frame_pointer(void)
{
	*(void *volatile *)__builtin_frame_address(0) = record->frame;
}

static void leave_corrupt_frame(void)
{
	call_with_frame_pointer(corrupt_frame_pointer);
}

CASE(frame_pointer)
{
	with_record(leave_corrupt_frame);
}

static void corrupt_function_pointer(void)
{
	record->handler = aim;
	record->handler();
}

CASE(function_pointer)
{
	with_record(corrupt_function_pointer);
}

static void pivot(void)
{
	run_on(&record->frame[2], aim);
}

static void point_at_pivot(void)
{
	record->handler = pivot;
	record->handler();
}

CASE(function_pointer_to_pivot)
{
	with_record(point_at_pivot);
}

/* glibc keeps the pointers in a jmp_buf mixed with a secret of the process. */
static long mangle(const void *pointer)
{
	__asm__("xor %%fs:0x30, %0; rol $17, %0" : "+r"(pointer));
	return (long)pointer;
}

static void corrupt_jmp_buf(void)
{
	if (setjmp(record->resume))
		errx(CASE_BROKEN, "longjmp was not diverted");
	record->resume->__jmpbuf[JMP_BUF_SP] = mangle(&record->frame[2]);
	record->resume->__jmpbuf[JMP_BUF_PC] = mangle(aim);
	longjmp(record->resume, 1);
}

CASE(jmp_buf)
{
	with_record(corrupt_jmp_buf);
}
