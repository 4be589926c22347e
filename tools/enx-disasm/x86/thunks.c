// SPDX-License-Identifier: MIT
#include "thunks.h"

#include <string.h>

#include "raw-decode.h"

/* The loop after a thunk's call, with its padding. */
#define MAX_TRAP 32

#define CALL "\xe8"
#define PUSH_STATIC "\xff\x35"
#define END_OF_STORE_AND_RET "\x24\xc3" /* mov %reg, (%rsp); ret */
#define DROP_AND_RET "\x48\x8d\x64\x24\x08\xc3" /* lea 8(%rsp), %rsp; ret */
#define LFENCE "\x0f\xae\xe8"

static const struct enx_operand none;

/* Most instructions come here, so bytes are tested before any is decoded. */
static bool starts_with(const struct enx_image *image, uint64_t address,
			const char *bytes)
{
	size_t left;
	const uint8_t *code = enx_image_bytes(image, address, &left);

	return left >= strlen(bytes) && !memcmp(code, bytes, strlen(bytes));
}

static void add_step(struct enx_thunk *thunk, const struct enx_insn *insn,
		     int reg, int drops)
{
	thunk->steps[thunk->count++] = (struct enx_thunk_step){
		{ insn->address, enx_insn_end(insn) }, reg, drops
	};
}

static bool replace(struct enx_insn *insn, enum enx_op op,
		    struct enx_operand target, uint64_t end)
{
	*insn = (struct enx_insn){
		.address = insn->address,
		.length = end - insn->address,
		.op = op,
		.dst = target,
		.writes = op == ENX_OP_CALL ? ENX_CALLER_SAVED :
			  op == ENX_OP_RET  ? ENX_BIT(ENX_RSP) :
					      0,
		.is_thunk = true,
	};
	return true;
}

static bool is_direct(const struct enx_insn *insn, enum enx_op op)
{
	return insn->op == op && enx_insn_is_direct(insn);
}

/* A call whose return address is at once overwritten, or dropped. */
static bool simplify_core(const struct enx_image *image, struct enx_insn *call,
			  struct enx_thunk *thunk)
{
	uint64_t target = call->dst.value, end = enx_insn_end(call);
	struct enx_insn change, ret;
	bool stores;

	if (!is_direct(call, ENX_OP_CALL))
		return false;
	stores = starts_with(image, target + 3, END_OF_STORE_AND_RET);
	if ((!stores && !starts_with(image, target, DROP_AND_RET)) ||
	    !enx_insn_decode_raw(image, target, &change) ||
	    !enx_insn_decode_raw(image, enx_insn_end(&change), &ret) ||
	    ret.op != ENX_OP_RET)
		return false;
	if (stores &&
	    (change.op != ENX_OP_MOV || !enx_operand_is_based(&change.dst) ||
	     change.dst.reg != ENX_RSP || change.dst.value ||
	     !enx_operand_is_register(&change.src)))
		return false;
	add_step(thunk, call, stores ? change.src.reg : ENX_RSP,
		 stores ? 0 : 8);
	add_step(thunk, &change, stores ? change.src.reg : ENX_RSP,
		 stores ? 8 : 16);
	add_step(thunk, &ret, ENX_RSP, 8);
	/* In lld's PLT, many calls share one end, which lies before them. */
	if (target - end <= MAX_TRAP)
		end = enx_insn_end(&ret);
	return stores ? replace(call, ENX_OP_JUMP, change.src, end) :
			replace(call, ENX_OP_RET, none, end);
}

/* The thunk that `insn` begins, or jumps to. */
static bool simplify_jump(const struct enx_image *image, struct enx_insn *insn,
			  struct enx_thunk *thunk)
{
	struct enx_thunk elsewhere;
	struct enx_insn target;

	elsewhere.count = 0;
	if (!is_direct(insn, ENX_OP_JUMP))
		return simplify_core(image, insn, thunk);
	return starts_with(image, insn->dst.value, CALL) &&
	       enx_insn_decode_raw(image, insn->dst.value, &target) &&
	       simplify_core(image, &target, &elsewhere) &&
	       replace(insn, target.op, target.dst, enx_insn_end(insn));
}

/*
 * A jump through the GOT. gcc pushes the entry and returns to it, and lld's PLT
 * loads it into r11, which holds nothing else there.
 */
static bool simplify_load(const struct enx_image *image, struct enx_insn *load,
			  struct enx_thunk *thunk)
{
	bool pushes = load->op == ENX_OP_PUSH;
	struct enx_operand slot = pushes ? load->dst : load->src;
	struct enx_insn next;

	if (!enx_operand_is_static(&slot) ||
	    !(pushes ||
	      (load->op == ENX_OP_MOV && enx_operand_is_register(&load->dst) &&
	       load->dst.reg == ENX_R11)) ||
	    !enx_insn_decode_raw(image, enx_insn_end(load), &next) ||
	    !simplify_jump(image, &next, thunk) ||
	    (pushes ? next.op != ENX_OP_RET :
		      next.op != ENX_OP_JUMP || next.dst.reg != ENX_R11))
		return false;
	if (pushes && !thunk->count)
		add_step(thunk, &next, ENX_RSP, 8);
	return replace(load, ENX_OP_JUMP, slot, enx_insn_end(&next));
}

/* The indirect jump that the code at `address` stands for, if it is a thunk. */
static bool jumps_at(const struct enx_image *image, uint64_t address,
		     struct enx_insn *jump, struct enx_thunk *thunk)
{
	return (starts_with(image, address, CALL) ||
		starts_with(image, address, PUSH_STATIC)) &&
	       enx_insn_decode_raw(image, address, jump) &&
	       (simplify_core(image, jump, thunk) ||
		simplify_load(image, jump, thunk)) &&
	       jump->op == ENX_OP_JUMP;
}

static bool simplify_call(const struct enx_image *image, struct enx_insn *call)
{
	struct enx_thunk elsewhere;
	struct enx_insn jump;

	elsewhere.count = 0;
	return is_direct(call, ENX_OP_CALL) &&
	       jumps_at(image, call->dst.value, &jump, &elsewhere) &&
	       replace(call, ENX_OP_CALL, jump.dst, enx_insn_end(call));
}

/* gcc jumps over an inline thunk, to a call that goes back to it. */
static bool simplify_skip(const struct enx_image *image, struct enx_insn *skip,
			  struct enx_thunk *thunk)
{
	uint64_t start = enx_insn_end(skip);
	struct enx_insn jump, call;

	if (!is_direct(skip, ENX_OP_JUMP) ||
	    !jumps_at(image, start, &jump, thunk) ||
	    skip->dst.value - enx_insn_end(&jump) > 1 || /* an int3 */
	    !enx_insn_decode_raw(image, skip->dst.value, &call) ||
	    !is_direct(&call, ENX_OP_CALL) || call.dst.value != start)
		return false;
	/* No rule can name the GOT, so at the push the callee counts as done.
	 */
	if (starts_with(image, start, PUSH_STATIC))
		thunk->steps[thunk->count++] = (struct enx_thunk_step){
			{ start, thunk->steps[0].bytes.start }, ENX_RSP, 8
		};
	return replace(skip, ENX_OP_OTHER, none, skip->dst.value);
}

/* clang's return against load value injection. */
static bool simplify_pop(const struct enx_image *image, struct enx_insn *pop,
			 struct enx_thunk *thunk)
{
	struct enx_insn fence, jump;

	if (pop->op != ENX_OP_POP || !enx_operand_is_register(&pop->dst) ||
	    !starts_with(image, enx_insn_end(pop), LFENCE) ||
	    !enx_insn_decode_raw(image, enx_insn_end(pop), &fence) ||
	    !enx_insn_decode_raw(image, enx_insn_end(&fence), &jump) ||
	    jump.op != ENX_OP_JUMP || !enx_operand_is_register(&jump.dst) ||
	    jump.dst.reg != pop->dst.reg)
		return false;
	add_step(thunk, &fence, pop->dst.reg, 0);
	add_step(thunk, &jump, pop->dst.reg, 0);
	return replace(pop, ENX_OP_RET, none, enx_insn_end(&jump));
}

void enx_thunk_simplify(const struct enx_image *image, struct enx_insn *insn,
			struct enx_thunk *thunk)
{
	static bool (*const forms[])(const struct enx_image *,
				     struct enx_insn *, struct enx_thunk *) = {
		simplify_jump, simplify_load, simplify_skip, simplify_pop
	};

	thunk->count = 0;
	if (insn->op != ENX_OP_CALL && insn->op != ENX_OP_JUMP &&
	    insn->op != ENX_OP_PUSH && insn->op != ENX_OP_POP &&
	    !(insn->writes & ENX_BIT(ENX_R11)))
		return;
	for (size_t i = 0; i < sizeof(forms) / sizeof(*forms); i++) {
		if (forms[i](image, insn, thunk))
			return;
		thunk->count = 0;
	}
	simplify_call(image, insn);
}
