/* SPDX-License-Identifier: MIT */
/* Instructions, cut down to what the analysis cares about. */
#ifndef DISASM_INSN_H
#define DISASM_INSN_H

#include <enx/map.h>

#include "tools/enx-disasm/elf/image.h"

#define ENX_NO_REGISTER ENX_REGISTERS
#define ENX_R11 (ENX_R8 + 3)
#define ENX_R12 (ENX_R8 + 4)
#define ENX_BIT(reg) (1U << (reg))
#define ENX_CALLEE_SAVED (ENX_BIT(ENX_RBX) | ENX_BIT(ENX_RBP) | 0xfU << ENX_R12)
#define ENX_CALLER_SAVED (0xffffU & ~ENX_CALLEE_SAVED & ~ENX_BIT(ENX_RSP))

#define ENX_ARGUMENTS                                             \
	(ENX_BIT(ENX_RDI) | ENX_BIT(ENX_RSI) | ENX_BIT(ENX_RDX) | \
	 ENX_BIT(ENX_RCX) | 3U << ENX_R8)

/* A move of a 64-bit immediate. */
#define ENX_MOVABS_LENGTH 10

enum enx_op {
	ENX_OP_OTHER,
	ENX_OP_NOP,
	ENX_OP_ENDBR,
	ENX_OP_TRAP,
	ENX_OP_CALL,
	ENX_OP_JUMP,
	ENX_OP_BRANCH,
	/* A call that is made for the word it pushes. */
	ENX_OP_PUSH_JUMP,
	ENX_OP_RET,
	ENX_OP_SYSCALL,
	ENX_OP_PUSH,
	ENX_OP_POP,
	ENX_OP_ENTER,
	ENX_OP_LEAVE,
	ENX_OP_MOV,
	ENX_OP_CMOV,
	ENX_OP_EXTEND, /* a move with sign extension */
	ENX_OP_XCHG,
	ENX_OP_LEA,
	ENX_OP_ADD, /* also the subtraction of a constant */
};

/* What an instruction does to the low 32 bits of the register in `dst`. */
enum enx_arith {
	ENX_ARITH_NONE,
	/* With `src`, a register or an immediate. */
	ENX_ARITH_ADD,
	ENX_ARITH_SUBTRACT,
	ENX_ARITH_AND,
	ENX_ARITH_OR,
	ENX_ARITH_XOR,
	ENX_ARITH_SHIFT,
	ENX_ARITH_MULTIPLY,
	ENX_ARITH_CARRY, /* adds an immediate, or one more */
	/* These do not depend on what it held. */
	ENX_ARITH_MASK, /* 0 or -1 */
	ENX_ARITH_BIT, /* 0 or 1 */
	ENX_ARITH_BYTE, /* the low byte of `src` */
	/* Its low byte becomes 0 or 1. */
	ENX_ARITH_FLAG,
};

enum enx_operand_kind {
	ENX_OPERAND_OTHER,
	ENX_OPERAND_REGISTER,
	ENX_OPERAND_MEMORY,
	ENX_OPERAND_IMMEDIATE,
};

/* What a branch does if the last result was zero. */
enum enx_on_zero {
	ENX_ON_ZERO_UNKNOWN,
	ENX_ON_ZERO_JUMPS,
	ENX_ON_ZERO_FALLS
};

struct enx_operand {
	/* Immediate or displacement; an address if either was relative. */
	uint64_t value;
	uint8_t kind;
	uint8_t reg; /* or the base: may be ENX_RIP or ENX_NO_REGISTER */
	uint8_t index, scale;
	uint8_t size; /* in bytes */
};

struct enx_insn {
	uint64_t address;
	/* Transfers of control and pushes have their operand in `dst`. */
	struct enx_operand dst, src;
	uint16_t
		writes; /* a bit for each register; a call's, once it returns */
	uint8_t op;
	uint8_t length;
	uint8_t on_zero;
	uint8_t arith;
	bool stores; /* to `dst`, which is memory */
	bool clobbers; /* it writes to memory, by any operand */
	bool compares; /* `dst` with `src`, and sets nothing but the flags */
	bool odd; /* no compiler would emit it, so this may be data */
	bool is_thunk; /* it stands for others: see thunks.h */
	bool movable; /* it only computes, and does the same at any address */
};

/* Whether all that it does to `reg` is add a constant. */
bool enx_insn_adjusts(const struct enx_insn *insn, int reg, int64_t *delta);

/* Whether it adds registers and a constant. Gives the sum as a lea's operand.
 */
bool enx_insn_sum(const struct enx_insn *insn, struct enx_operand *sum);

/* The address that it puts in a register or in memory, or 0. */
uint64_t enx_insn_taken(const struct enx_image *image,
			const struct enx_insn *insn);

/* The GOT entry that `operand` reads, if any. */
const struct enx_slot *enx_operand_got(const struct enx_image *image,
				       const struct enx_operand *operand);

/* The whole of a register. */
static inline bool enx_operand_is_register(const struct enx_operand *operand)
{
	return operand->kind == ENX_OPERAND_REGISTER && operand->size == 8;
}

/* Memory at a general register plus a constant. */
static inline bool enx_operand_is_based(const struct enx_operand *operand)
{
	return operand->kind == ENX_OPERAND_MEMORY && operand->reg < ENX_RIP &&
	       operand->index == ENX_NO_REGISTER;
}

/* Memory at the address in `value`. */
static inline bool enx_operand_is_static(const struct enx_operand *operand)
{
	return operand->kind == ENX_OPERAND_MEMORY && operand->reg >= ENX_RIP &&
	       operand->index == ENX_NO_REGISTER;
}

static inline uint64_t enx_insn_end(const struct enx_insn *insn)
{
	return insn->address + insn->length;
}

static inline bool enx_insn_falls(const struct enx_insn *insn)
{
	return insn->op != ENX_OP_JUMP && insn->op != ENX_OP_PUSH_JUMP &&
	       insn->op != ENX_OP_RET && insn->op != ENX_OP_TRAP;
}

static inline bool enx_insn_is_direct(const struct enx_insn *insn)
{
	return insn->dst.kind == ENX_OPERAND_IMMEDIATE;
}

/* Control goes on after it only if a callee or the kernel comes back. */
static inline bool enx_insn_waits(const struct enx_insn *insn)
{
	return insn->op == ENX_OP_CALL || insn->op == ENX_OP_SYSCALL;
}

/* It loads rsp with a value that may belong to another stack. */
static inline bool enx_insn_loads_rsp(const struct enx_insn *insn)
{
	if (!(insn->writes & ENX_BIT(ENX_RSP)))
		return false;
	if (insn->op == ENX_OP_LEA)
		return insn->src.reg != ENX_RSP && insn->src.reg != ENX_RBP;
	if (insn->op == ENX_OP_POP)
		return enx_operand_is_register(&insn->dst) &&
		       insn->dst.reg == ENX_RSP;
	return insn->op == ENX_OP_MOV || insn->op == ENX_OP_XCHG;
}

/* To dst.value, without a call. */
static inline bool enx_insn_jumps(const struct enx_insn *insn)
{
	return (insn->op == ENX_OP_JUMP || insn->op == ENX_OP_BRANCH ||
		insn->op == ENX_OP_PUSH_JUMP) &&
	       enx_insn_is_direct(insn);
}

static inline bool enx_insn_jumps_indirectly(const struct enx_insn *insn)
{
	return insn->op == ENX_OP_JUMP && !enx_insn_is_direct(insn);
}

#endif
