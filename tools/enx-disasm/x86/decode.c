// SPDX-License-Identifier: MIT
#include "decode.h"

#include <sys/syscall.h>

#include "raw-decode.h"
#include "thunks.h"

/* Padding aligns to a page at the very most. */
#define MAX_PADDING 4096

/* Whether the target of a call at once takes or drops its return address. */
static bool never_returns_here(const struct enx_image *image,
			       const struct enx_insn *call)
{
	/* A return thunk's target is just past its speculation trap. */
	const uint64_t reach = 32;
	struct enx_insn first, second;
	int64_t delta;

	if (call->dst.value - enx_insn_end(call) > reach ||
	    !enx_insn_decode_raw(image, call->dst.value, &first))
		return false;
	if (first.op == ENX_OP_POP)
		return call->dst.value == enx_insn_end(call);
	if (!enx_insn_decode_raw(image, enx_insn_end(&first), &second) ||
	    second.op != ENX_OP_RET)
		return false;
	return enx_insn_adjusts(&first, ENX_RSP, &delta) && delta == 8;
}

bool enx_insn_decode(const struct enx_image *image, uint64_t address,
		     struct enx_insn *insn)
{
	struct enx_thunk thunk;

	if (!enx_insn_decode_raw(image, address, insn))
		return false;
	enx_thunk_simplify(image, insn, &thunk);
	if (insn->op == ENX_OP_CALL && enx_insn_is_direct(insn) &&
	    never_returns_here(image, insn)) {
		insn->op = ENX_OP_PUSH_JUMP;
		insn->writes = ENX_BIT(ENX_RSP);
	}
	return true;
}

uint64_t enx_insn_skip_padding(const struct enx_image *image, uint64_t address)
{
	uint64_t limit = address + MAX_PADDING;
	struct enx_insn insn;

	while (address < limit && enx_insn_decode_raw(image, address, &insn) &&
	       insn.op == ENX_OP_NOP)
		address += insn.length;
	return address;
}

unsigned int enx_insn_sigreturn(const struct enx_image *image, uint64_t address)
{
	struct enx_insn load, trap;

	if (enx_insn_decode_raw(image, address, &load) &&
	    load.op == ENX_OP_MOV && load.writes == ENX_BIT(ENX_RAX) &&
	    load.dst.size >= 4 && load.src.kind == ENX_OPERAND_IMMEDIATE &&
	    load.src.value == SYS_rt_sigreturn &&
	    enx_insn_decode_raw(image, enx_insn_end(&load), &trap) &&
	    trap.op == ENX_OP_SYSCALL)
		return load.length + trap.length;
	return 0;
}

const struct enx_slot *enx_insn_stub(const struct enx_image *image,
				     uint64_t address)
{
	struct enx_insn insn;

	if (!enx_insn_decode(image, address, &insn) ||
	    (insn.op == ENX_OP_ENDBR &&
	     !enx_insn_decode(image, enx_insn_end(&insn), &insn)))
		return NULL;
	/* mold's entries load their index for the lazy binder first. */
	if (insn.op == ENX_OP_MOV && insn.writes == ENX_BIT(ENX_R11) &&
	    insn.src.kind == ENX_OPERAND_IMMEDIATE &&
	    !enx_insn_decode(image, enx_insn_end(&insn), &insn))
		return NULL;
	return insn.op == ENX_OP_JUMP ? enx_operand_got(image, &insn.dst) :
					NULL;
}
