// SPDX-License-Identifier: MIT
#include "raw-decode.h"

#include <Zydis/Zydis.h>

#include "arith.h"
#include "recall.h"

/* What it stands for depends on its place, so it is never recalled. */
#define INT3 0xcc

static uint8_t register_number(ZydisRegister reg)
{
	static const uint8_t low[] = { ENX_RAX, ENX_RCX, ENX_RDX, ENX_RBX,
				       ENX_RSP, ENX_RBP, ENX_RSI, ENX_RDI };
	unsigned int id;

	if (reg == ZYDIS_REGISTER_RIP)
		return ENX_RIP;
	if (reg < ZYDIS_REGISTER_AL || reg > ZYDIS_REGISTER_R15)
		return ENX_NO_REGISTER;
	if (reg < ZYDIS_REGISTER_RAX)
		reg = ZydisRegisterGetLargestEnclosing(
			ZYDIS_MACHINE_MODE_LONG_64, reg);
	id = reg - ZYDIS_REGISTER_RAX;
	return id < sizeof(low) ? low[id] : id;
}

static struct enx_operand convert(const ZydisDecodedOperand *from, uint64_t end)
{
	struct enx_operand to = { .size = from->size / 8,
				  .reg = ENX_NO_REGISTER,
				  .index = ENX_NO_REGISTER };

	if (from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		to.reg = register_number(from->reg.value);
		if (to.reg < ENX_RIP)
			to.kind = ENX_OPERAND_REGISTER;
	} else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		to.kind = ENX_OPERAND_IMMEDIATE;
		to.value =
			from->imm.value.u + (from->imm.is_relative ? end : 0);
	} else if (from->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		   from->mem.type != ZYDIS_MEMOP_TYPE_VSIB &&
		   from->mem.segment != ZYDIS_REGISTER_FS &&
		   from->mem.segment != ZYDIS_REGISTER_GS) {
		to.kind = ENX_OPERAND_MEMORY;
		to.reg = register_number(from->mem.base);
		to.index = register_number(from->mem.index);
		to.scale = from->mem.scale;
		to.value = from->mem.disp.value + (to.reg == ENX_RIP ? end : 0);
	}
	return to;
}

static enum enx_op classify(const ZydisDecodedInstruction *raw)
{
	switch (raw->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
		return ENX_OP_NOP;
	case ZYDIS_MNEMONIC_ENDBR64:
		return ENX_OP_ENDBR;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_IRETQ:
		return ENX_OP_TRAP;
	case ZYDIS_MNEMONIC_CALL:
		return ENX_OP_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return ENX_OP_JUMP;
	case ZYDIS_MNEMONIC_RET:
		return ENX_OP_RET;
	case ZYDIS_MNEMONIC_SYSCALL:
		return ENX_OP_SYSCALL;
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFQ:
		return raw->operand_width == 64 ? ENX_OP_PUSH : ENX_OP_OTHER;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFQ:
		return raw->operand_width == 64 ? ENX_OP_POP : ENX_OP_OTHER;
	case ZYDIS_MNEMONIC_ENTER:
		return ENX_OP_ENTER;
	case ZYDIS_MNEMONIC_LEAVE:
		return ENX_OP_LEAVE;
	case ZYDIS_MNEMONIC_MOV:
		return ENX_OP_MOV;
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		return ENX_OP_EXTEND;
	case ZYDIS_MNEMONIC_XCHG:
		return ENX_OP_XCHG;
	case ZYDIS_MNEMONIC_LEA:
		return ENX_OP_LEA;
	case ZYDIS_MNEMONIC_ADD:
		return ENX_OP_ADD;
	default:
		break;
	}
	if (raw->meta.category == ZYDIS_CATEGORY_CMOV)
		return ENX_OP_CMOV;
	if (raw->meta.category == ZYDIS_CATEGORY_COND_BR &&
	    raw->raw.imm[0].is_relative)
		return ENX_OP_BRANCH;
	return ENX_OP_OTHER;
}

static bool is_odd(const ZydisDecodedInstruction *raw)
{
	switch (raw->meta.category) {
	case ZYDIS_CATEGORY_IO:
	case ZYDIS_CATEGORY_IOSTRINGOP:
		return true;
	default:
		/* The last of these is what zeroes decode to. */
		return ((raw->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) &&
			raw->mnemonic != ZYDIS_MNEMONIC_HLT) ||
		       raw->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
		       raw->mnemonic == ZYDIS_MNEMONIC_IRETD ||
		       (raw->mnemonic == ZYDIS_MNEMONIC_ADD && !raw->opcode &&
			!raw->raw.modrm.mod && !raw->raw.modrm.reg &&
			!raw->raw.modrm.rm && raw->length == 2);
	}
}

static bool is_movable(const ZydisDecodedInstruction *raw)
{
	switch (raw->meta.category) {
	case ZYDIS_CATEGORY_BINARY:
	case ZYDIS_CATEGORY_CMOV:
	case ZYDIS_CATEGORY_CONVERT:
	case ZYDIS_CATEGORY_DATAXFER:
	case ZYDIS_CATEGORY_LOGICAL:
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_SHIFT:
	case ZYDIS_CATEGORY_WIDENOP:
		break;
	default:
		if (raw->mnemonic != ZYDIS_MNEMONIC_LEA)
			return false;
	}
	return !(raw->attributes & ZYDIS_ATTRIB_IS_RELATIVE);
}

/* Gives one form to the several ways of saying the same thing. */
static void normalise(struct enx_insn *insn, ZydisMnemonic mnemonic)
{
	bool twice = insn->dst.kind == ENX_OPERAND_REGISTER &&
		     insn->src.kind == ENX_OPERAND_REGISTER &&
		     insn->dst.reg == insn->src.reg;

	if (mnemonic == ZYDIS_MNEMONIC_SUB &&
	    insn->src.kind == ENX_OPERAND_IMMEDIATE) {
		insn->op = ENX_OP_ADD;
		insn->src.value = -insn->src.value;
	} else if (mnemonic == ZYDIS_MNEMONIC_XOR && twice &&
		   insn->dst.size >= 4) {
		insn->op = ENX_OP_MOV;
		insn->src =
			(struct enx_operand){ .kind = ENX_OPERAND_IMMEDIATE };
	} else if (mnemonic == ZYDIS_MNEMONIC_TEST && twice) {
		insn->compares = true;
		insn->src =
			(struct enx_operand){ .kind = ENX_OPERAND_IMMEDIATE };
	} else if (mnemonic == ZYDIS_MNEMONIC_CMP) {
		insn->compares = true;
	} else if (insn->op == ENX_OP_CALL) {
		insn->writes = ENX_CALLER_SAVED;
	} else if (insn->op == ENX_OP_SYSCALL) {
		insn->writes |= ENX_BIT(ENX_RAX);
	} else if (mnemonic == ZYDIS_MNEMONIC_JZ) {
		insn->on_zero = ENX_ON_ZERO_JUMPS;
	} else if (mnemonic == ZYDIS_MNEMONIC_JNZ) {
		insn->on_zero = ENX_ON_ZERO_FALLS;
	}
}

/* `distance` gets the bytes that count from the instruction's end, if any do.
 */
static bool decode(const uint8_t *bytes, size_t left, uint64_t address,
		   struct enx_insn *insn, struct enx_distance *distance)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction raw;
	ZydisDecoderContext context;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64,
			 ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes,
						      left, &raw)))
		return false;
	*insn = (struct enx_insn){ .address = address,
				   .length = raw.length,
				   .op = classify(&raw),
				   .odd = is_odd(&raw),
				   .movable = is_movable(&raw) };
	if (raw.raw.imm[0].is_relative)
		*distance = (struct enx_distance){ raw.raw.imm[0].offset,
						   raw.raw.imm[0].size / 8 };
	else if (raw.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
		*distance = (struct enx_distance){ raw.raw.disp.offset,
						   raw.raw.disp.size / 8 };
	/* A handler may return from a lone breakpoint. */
	if (raw.mnemonic == ZYDIS_MNEMONIC_INT3 && left > 1 &&
	    bytes[1] != bytes[0] && enx_insn_end(insn) % 16)
		insn->op = ENX_OP_NOP;
	if (insn->op == ENX_OP_NOP || !raw.operand_count)
		return true;
	if (ZYAN_FAILED(ZydisDecoderDecodeOperands(
		    &decoder, &context, &raw, operands, raw.operand_count)))
		return false;

	for (int i = 0; i < raw.operand_count; i++) {
		if (!(operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;
		insn->clobbers |= operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY;
		if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
			insn->writes |= (uint16_t)ENX_BIT(
				register_number(operands[i].reg.value));
	}
	if (raw.operand_count_visible > 0 || insn->op == ENX_OP_EXTEND) {
		insn->dst = convert(&operands[0], enx_insn_end(insn));
		insn->stores =
			insn->dst.kind == ENX_OPERAND_MEMORY &&
			(operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
	}
	if (raw.operand_count_visible > 1 || insn->op == ENX_OP_EXTEND)
		insn->src = convert(&operands[1], enx_insn_end(insn));
	normalise(insn, raw.mnemonic);
	if (insn->dst.kind == ENX_OPERAND_REGISTER && insn->op != ENX_OP_MOV)
		enx_arith_classify(insn, &raw, operands);
	return true;
}

bool enx_insn_decode_raw(const struct enx_image *image, uint64_t address,
			 struct enx_insn *insn)
{
	const Elf64_Phdr *load = enx_image_load(image, address);
	struct enx_distance distance = { 0 };
	const uint8_t *bytes;
	size_t left;

	if (!load || !(load->p_flags & PF_X))
		return false;
	bytes = image->data + load->p_offset + (address - load->p_vaddr);
	left = load->p_filesz - (address - load->p_vaddr);
	if (left < ENX_RECALLED_BYTES || *bytes == INT3)
		return decode(bytes, left, address, insn, &distance);
	if (enx_recall_find(bytes, address, insn))
		return true;
	if (!decode(bytes, left, address, insn, &distance))
		return false;
	enx_recall_add(bytes, insn, distance);
	return true;
}
