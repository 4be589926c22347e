// SPDX-License-Identifier: MIT
#include "arith.h"

static bool is_high_byte(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       operand->reg.value >= ZYDIS_REGISTER_AH &&
	       operand->reg.value <= ZYDIS_REGISTER_BH;
}

static enum enx_arith with(struct enx_insn *insn, enum enx_arith arith,
			   uint64_t constant)
{
	insn->src = (struct enx_operand){ .kind = ENX_OPERAND_IMMEDIATE,
					  .value = constant };
	return arith;
}

static enum enx_arith of_byte(struct enx_insn *insn,
			      const ZydisDecodedInstruction *raw, bool high)
{
	uint32_t byte = (insn->src.value & 0xff) << (high ? 8 : 0);

	if (raw->meta.category == ZYDIS_CATEGORY_SETCC)
		return high ? ENX_ARITH_NONE : ENX_ARITH_FLAG;
	if (insn->src.kind != ENX_OPERAND_IMMEDIATE)
		return ENX_ARITH_NONE;
	switch (raw->mnemonic) {
	case ZYDIS_MNEMONIC_AND:
		return with(insn, ENX_ARITH_AND,
			    byte | ~(high ? 0xff00U : 0xffU));
	case ZYDIS_MNEMONIC_OR:
		return with(insn, ENX_ARITH_OR, byte);
	case ZYDIS_MNEMONIC_XOR:
		return with(insn, ENX_ARITH_XOR, byte);
	default:
		return ENX_ARITH_NONE;
	}
}

static enum enx_arith of_word(struct enx_insn *insn, ZydisMnemonic mnemonic)
{
	bool constant = insn->src.kind == ENX_OPERAND_IMMEDIATE;
	bool sign = constant && insn->src.value == insn->dst.size * 8U - 1;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
		return ENX_ARITH_ADD;
	case ZYDIS_MNEMONIC_SUB:
		return insn->op == ENX_OP_ADD ? ENX_ARITH_ADD :
						ENX_ARITH_SUBTRACT;
	case ZYDIS_MNEMONIC_AND:
		return ENX_ARITH_AND;
	case ZYDIS_MNEMONIC_OR:
		return ENX_ARITH_OR;
	case ZYDIS_MNEMONIC_XOR:
		return ENX_ARITH_XOR;
	case ZYDIS_MNEMONIC_INC:
		return with(insn, ENX_ARITH_ADD, 1);
	case ZYDIS_MNEMONIC_DEC:
		return with(insn, ENX_ARITH_ADD, UINT32_MAX);
	case ZYDIS_MNEMONIC_NOT:
		return with(insn, ENX_ARITH_XOR, UINT32_MAX);
	case ZYDIS_MNEMONIC_NEG:
		return with(insn, ENX_ARITH_MULTIPLY, UINT32_MAX);
	case ZYDIS_MNEMONIC_SHL:
		return constant ? ENX_ARITH_SHIFT : ENX_ARITH_NONE;
	case ZYDIS_MNEMONIC_SHR:
		return sign ? ENX_ARITH_BIT : ENX_ARITH_NONE;
	case ZYDIS_MNEMONIC_SAR:
		return sign ? ENX_ARITH_MASK : ENX_ARITH_NONE;
	case ZYDIS_MNEMONIC_ADC:
		return constant ? ENX_ARITH_CARRY : ENX_ARITH_NONE;
	case ZYDIS_MNEMONIC_SBB:
		if (constant)
			return with(insn, ENX_ARITH_CARRY, ~insn->src.value);
		return insn->src.kind == ENX_OPERAND_REGISTER &&
				       insn->src.reg == insn->dst.reg ?
			       ENX_ARITH_MASK :
			       ENX_ARITH_NONE;
	default:
		return ENX_ARITH_NONE;
	}
}

void enx_arith_classify(struct enx_insn *insn,
			const ZydisDecodedInstruction *raw,
			const ZydisDecodedOperand *operands)
{
	if (insn->dst.size == 1)
		insn->arith = of_byte(insn, raw, is_high_byte(operands));
	else if (insn->dst.size < 4)
		return;
	else if (raw->mnemonic != ZYDIS_MNEMONIC_MOVZX)
		insn->arith = of_word(insn, raw->mnemonic);
	else if (insn->src.size == 1 && !is_high_byte(operands + 1))
		insn->arith = ENX_ARITH_BYTE;
}

uint32_t enx_arith_apply(enum enx_arith arith, uint32_t value, uint32_t operand)
{
	switch (arith) {
	case ENX_ARITH_SUBTRACT:
		return value - operand;
	case ENX_ARITH_AND:
		return value & operand;
	case ENX_ARITH_OR:
		return value | operand;
	case ENX_ARITH_XOR:
		return value ^ operand;
	case ENX_ARITH_SHIFT:
		return operand < 32 ? value << operand : 0;
	case ENX_ARITH_MULTIPLY:
		return value * operand;
	default:
		return value + operand;
	}
}
