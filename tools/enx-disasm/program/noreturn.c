// SPDX-License-Identifier: MIT
#include "noreturn.h"

#include <sys/syscall.h>

#include "tools/enx-disasm/x86/decode.h"

/* A function that takes more than this to see through is taken to return. */
#define MAX_STEPS 1024
#define MAX_BRANCHES 64
#define MAX_DEPTH 6

static bool import_returns(uint32_t name)
{
	static const char *const never[] = {
		"_Exit",
		"_Unwind_Resume",
		"_ZSt9terminatev",
		"__assert_fail",
		"__assert_perror_fail",
		"__chk_fail",
		"__cxa_bad_cast",
		"__cxa_bad_typeid",
		"__cxa_call_unexpected",
		"__cxa_rethrow",
		"__cxa_throw",
		"__cxa_throw_bad_array_new_length",
		"__libc_start_main",
		"__longjmp_chk",
		"__pthread_unwind_next",
		"__stack_chk_fail",
		"_exit",
		"_longjmp",
		"abort",
		"err",
		"errx",
		"exit",
		"longjmp",
		"pthread_exit",
		"quick_exit",
		"siglongjmp",
		"thrd_exit",
		"verr",
		"verrx",
	};

	for (size_t i = 0; i < sizeof(never) / sizeof(*never); i++)
		if (enx_map_name(never[i]) == name)
			return false;
	return true;
}

static uint8_t byte_after(const struct enx_program *program,
			  const struct enx_insn *call)
{
	return enx_program_byte(
		program,
		enx_insn_skip_padding(&program->image, enx_insn_end(call)));
}

struct probe {
	uint64_t branches[MAX_BRANCHES];
	int count, steps;
};

static bool add_branch(struct probe *probe, uint64_t address)
{
	for (int i = 0; i < probe->count; i++)
		if (probe->branches[i] == address)
			return true;
	if (probe->count == MAX_BRANCHES)
		return false;
	probe->branches[probe->count++] = address;
	return true;
}

static bool stops(struct enx_program *program, const struct enx_insn *call,
		  int depth);

static bool path_returns(struct enx_program *program, struct probe *probe,
			 uint64_t at, int depth)
{
	struct enx_target target;
	struct enx_insn insn;

	for (;; at += insn.length) {
		if (++probe->steps > MAX_STEPS ||
		    !enx_program_spend(program, 1) ||
		    !enx_insn_decode(&program->image, at, &insn) ||
		    insn.op == ENX_OP_RET)
			return true;
		if (enx_insn_jumps_indirectly(&insn)) {
			target = enx_program_target(program, &insn);
			return target.kind != ENX_TARGET_IMPORT ||
			       import_returns(target.value);
		}
		if (enx_insn_jumps(&insn) && !add_branch(probe, insn.dst.value))
			return true;
		if (!enx_insn_falls(&insn) ||
		    (insn.op == ENX_OP_CALL &&
		     stops(program, &insn, depth + 1)))
			return false;
	}
}

static bool function_returns(struct enx_program *program, uint64_t address,
			     int depth)
{
	struct probe probe = { { address }, 1, 0 };
	uint8_t byte = enx_program_byte(program, address);

	if (byte & ENX_BYTE_PROBED || depth == MAX_DEPTH)
		return !(byte & ENX_BYTE_NO_RETURN);
	enx_program_mark(program, address, ENX_BYTE_PROBED);
	for (int i = 0; i < probe.count; i++)
		if (path_returns(program, &probe, probe.branches[i], depth))
			return true;
	enx_program_mark(program, address, ENX_BYTE_NO_RETURN);
	return false;
}

static bool stops(struct enx_program *program, const struct enx_insn *call,
		  int depth)
{
	struct enx_target callee = enx_program_target(program, call);

	/* Assembly may call one subroutine and then fall into the next. */
	if (callee.kind == ENX_TARGET_ADDRESS)
		return !function_returns(program, callee.value, depth);
	return byte_after(program, call) & ENX_BYTE_START ||
	       (callee.kind == ENX_TARGET_IMPORT &&
		!import_returns(callee.value));
}

bool enx_call_stops(struct enx_program *program, const struct enx_insn *call)
{
	return stops(program, call, 0);
}

/* mold fills the room between two files' code with zeroes. */
static bool is_filling(const struct enx_image *image, uint64_t address)
{
	uint16_t bytes = 1;

	enx_image_read(image, address, &bytes, sizeof(bytes));
	return !bytes || (!(bytes & 0xff) && address % 16 == 15);
}

bool enx_call_borders(const struct enx_program *program,
		      const struct enx_insn *call)
{
	uint64_t next =
		enx_insn_skip_padding(&program->image, enx_insn_end(call));
	uint8_t byte = enx_program_byte(program, next);

	/* A number can look like an address, but seldom like a function's. */
	return byte & (ENX_BYTE_START | ENX_BYTE_FRAGMENT) ||
	       (byte & ENX_BYTE_TAKEN && next % 16 == 0) ||
	       is_filling(&program->image, next);
}

bool enx_syscall_stops(uint64_t number)
{
	return number == SYS_exit || number == SYS_exit_group ||
	       number == SYS_rt_sigreturn;
}
