// SPDX-License-Identifier: MIT
#include "insn.h"

#include "tools/enx-disasm/elf/dynamic.h"

bool enx_insn_adjusts(const struct enx_insn *insn, int reg, int64_t *delta)
{
	bool named =
		enx_operand_is_register(&insn->dst) && insn->dst.reg == reg;

	*delta = 0;
	if (!(insn->writes & ENX_BIT(reg)))
		return true;
	switch (insn->op) {
	case ENX_OP_PUSH:
	case ENX_OP_PUSH_JUMP:
		*delta = -8;
		return true;
	case ENX_OP_POP:
		*delta = 8;
		return !named;
	case ENX_OP_ADD:
		*delta = (int32_t)insn->src.value;
		return named && insn->src.kind == ENX_OPERAND_IMMEDIATE;
	case ENX_OP_LEA:
		*delta = (int32_t)insn->src.value;
		return named && enx_operand_is_based(&insn->src) &&
		       insn->src.reg == reg;
	default:
		return false;
	}
}

bool enx_insn_sum(const struct enx_insn *insn, struct enx_operand *sum)
{
	bool constant = insn->src.kind == ENX_OPERAND_IMMEDIATE;

	*sum = insn->src;
	if (!enx_operand_is_register(&insn->dst))
		return false;
	if (insn->op != ENX_OP_ADD ||
	    !(constant || insn->src.kind == ENX_OPERAND_REGISTER))
		return insn->op == ENX_OP_LEA;
	*sum = (struct enx_operand){
		.value = constant ? insn->src.value : 0,
		.kind = ENX_OPERAND_MEMORY,
		.reg = insn->dst.reg,
		.index = constant ? ENX_NO_REGISTER : insn->src.reg,
		.scale = 1,
	};
	return true;
}

uint64_t enx_insn_taken(const struct enx_image *image,
			const struct enx_insn *insn)
{
	const struct enx_operand *from =
		insn->op == ENX_OP_PUSH ? &insn->dst : &insn->src;

	if (insn->op == ENX_OP_LEA && from->reg == ENX_RIP)
		return from->value;
	if ((insn->op == ENX_OP_MOV || insn->op == ENX_OP_PUSH) &&
	    enx_image_is_fixed(image) && from->kind == ENX_OPERAND_IMMEDIATE &&
	    enx_image_load(image, from->value))
		return from->value;
	return 0;
}

const struct enx_slot *enx_operand_got(const struct enx_image *image,
				       const struct enx_operand *operand)
{
	const struct enx_slot *slot;

	if (!enx_operand_is_static(operand))
		return NULL;
	slot = enx_dynamic_slot(image, operand->value);
	return slot && slot->kind != ENX_SLOT_POINTER ? slot : NULL;
}
