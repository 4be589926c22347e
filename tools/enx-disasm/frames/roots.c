// SPDX-License-Identifier: MIT
#include "roots.h"

#include <string.h>
#include <sys/syscall.h>

#include "tools/enx-disasm/program/noreturn.h"
#include "tools/enx-disasm/x86/decode.h"

/* Instructions from a clone to the test that parts parent from child. */
#define CLONE_REACH 12

typedef VEC(struct enx_insn) insns;

static bool is_syscall(const struct enx_call *call, uint32_t number)
{
	return call->kind == ENX_SITE_SYSCALL &&
	       call->callee.kind == ENX_TARGET_NUMBER &&
	       call->callee.value == number;
}

static bool goes_on(struct enx_program *program, const struct enx_insn *insn)
{
	const struct enx_call *call =
		enx_program_call_at(program, enx_insn_end(insn));

	if (insn->op == ENX_OP_CALL)
		return !enx_call_stops(program, insn) &&
		       !enx_call_borders(program, insn);
	if (insn->op == ENX_OP_SYSCALL && call &&
	    call->callee.kind == ENX_TARGET_NUMBER)
		return !enx_syscall_stops(call->callee.value);
	return enx_insn_falls(insn);
}

/* All that runs from `start` on in the same frame, its first path first. */
static insns collect(struct enx_program *program, uint64_t start)
{
	enx_addresses pending = { 0 };
	struct enx_insn insn;
	insns found = { 0 };

	vec_push(&pending, start);
	while (pending.count && enx_program_spend(program, 1)) {
		uint64_t at = vec_pop(&pending);

		if (enx_program_byte(program, at) & ENX_BYTE_SEEN ||
		    !enx_insn_decode(&program->image, at, &insn))
			continue;
		enx_program_mark(program, at, ENX_BYTE_SEEN);
		vec_push(&found, insn);
		if (enx_insn_jumps(&insn))
			vec_push(&pending, insn.dst.value);
		if (goes_on(program, &insn))
			vec_push(&pending, enx_insn_end(&insn));
	}
	vec_for_each(seen, &found)
		enx_program_unmark(program, seen->address, ENX_BYTE_SEEN);
	free(pending.items);
	return found;
}

static void patch(struct enx_program *program, const insns *code,
		  uint16_t flags)
{
	uint32_t rule = flags & ENX_RULE_UNKNOWN ?
				enx_rule_unknown(&program->rules) :
				ENX_MAP_NONE;

	vec_for_each(insn, code)
		vec_push(&program->patches,
			 { insn->address, enx_insn_end(insn), rule, flags });
}

static void patch_from(struct enx_program *program, uint64_t start,
		       uint16_t flags)
{
	insns code = collect(program, start);

	patch(program, &code, flags);
	free(code.items);
}

/*
 * A clone that copies the stack is a fork, and its child goes on in the same
 * frames. On a new stack there is nothing to return to: the child clears rbp,
 * takes its orders from the stack or calls the function that it was given.
 */
static bool has_new_stack(const insns *child)
{
	bool starts_afresh = false, called = false;

	vec_for_each(insn, child) {
		if (insn->op == ENX_OP_RET)
			return false;
		if (called)
			continue;
		called = insn->op == ENX_OP_CALL;
		starts_afresh |= insn->op == ENX_OP_POP ||
				 (called && !enx_insn_is_direct(insn) &&
				  !enx_operand_is_static(&insn->dst)) ||
				 (insn->op == ENX_OP_MOV &&
				  insn->writes == ENX_BIT(ENX_RBP) &&
				  insn->src.kind == ENX_OPERAND_IMMEDIATE &&
				  !insn->src.value);
	}
	return starts_afresh;
}

static void mark_clone(struct enx_program *program, uint64_t at)
{
	insns shared = { 0 }, child = { 0 };
	struct enx_insn insn;

	for (; shared.count < CLONE_REACH &&
	       enx_insn_decode(&program->image, at, &insn) &&
	       enx_insn_falls(&insn) && !enx_insn_waits(&insn);
	     at += insn.length) {
		vec_push(&shared, insn);
		if (insn.on_zero) {
			child = collect(program,
					insn.on_zero == ENX_ON_ZERO_JUMPS ?
						insn.dst.value :
						enx_insn_end(&insn));
			break;
		}
	}
	if (has_new_stack(&child)) {
		patch(program, &shared, ENX_RULE_CLONE_RETURN);
		patch(program, &child, ENX_RULE_THREAD | ENX_RULE_UNKNOWN);
	}
	free(child.items);
	free(shared.items);
}

/* A return address that follows no call. */
struct landing {
	uint64_t address;
	enum enx_site_kind kind;
};

typedef VEC(struct landing) landings;

static void find_sigreturn(const struct enx_program *program,
			   const struct enx_call *call, landings *found)
{
	/* With rax, or with eax. */
	for (unsigned int length = 9; length >= 7; length -= 2) {
		if (enx_insn_sigreturn(&program->image, call->end - length) ==
		    length) {
			vec_push(found,
				 { call->end - length, ENX_SITE_SIGRETURN });
			return;
		}
	}
}

/*
 * makecontext plants the address of code that first steps past the arguments.
 */
static void find_context(struct enx_program *program, uint64_t makecontext,
			 landings *found)
{
	const struct enx_image *image = &program->image;
	insns code = collect(program, makecontext);
	struct enx_insn first;

	vec_for_each(insn, &code) {
		uint64_t taken = enx_insn_taken(image, insn);

		if (taken && enx_insn_decode(image, taken, &first) &&
		    (first.op != ENX_OP_ENDBR ||
		     enx_insn_decode(image, enx_insn_end(&first), &first)) &&
		    enx_insn_loads_rsp(&first))
			vec_push(found, { taken, ENX_SITE_CONTEXT });
	}
	free(code.items);
}

static void add_landings(struct enx_program *program, const landings *found)
{
	uint32_t unknown = enx_rule_unknown(&program->rules);

	vec_for_each(landing, found)
		patch_from(program, landing->address,
			   ENX_RULE_UNKNOWN |
				   (landing->kind == ENX_SITE_CONTEXT ?
					    ENX_RULE_CONTEXT :
					    ENX_RULE_SIGNAL));
	vec_for_each(landing, found) {
		uint32_t function =
			enx_program_function_at(program, landing->address);

		if (function != ENX_MAP_NONE)
			vec_push(&program->calls, { .end = landing->address,
						    .function = function,
						    .rule = unknown,
						    .kind = landing->kind });
	}
	vec_sort(&program->calls);
}

void enx_roots_mark(struct enx_program *program)
{
	const struct enx_image *image = &program->image;
	landings found = { 0 };

	if (image->header.e_entry)
		patch_from(program, image->header.e_entry, ENX_RULE_ENTRY);
	vec_for_each(call, &program->calls) {
		if (is_syscall(call, SYS_clone) || is_syscall(call, SYS_clone3))
			mark_clone(program, call->end);
		else if (is_syscall(call, SYS_rt_sigreturn))
			find_sigreturn(program, call, &found);
	}
	vec_for_each(symbol, &image->symbols)
		if (!strcmp(symbol->name, "makecontext"))
			find_context(program, symbol->address, &found);
	add_landings(program, &found);
	free(found.items);
}
