// SPDX-License-Identifier: MIT
#include "cfi.h"

#include <dwarf.h>

#include "rule.h"

#define BASE_CFA ENX_REGISTERS

/* base + offset, or *(base + offset [+ 8 * index]) + add. */
struct linear {
	uint64_t base, offset, add, index;
	bool deref, indexed;
	bool is_value; /* rather than the address of one */
};

static bool read_base(const Dwarf_Op *op, struct linear *out)
{
	*out = (struct linear){ .base = op->number };
	if (op->atom == DW_OP_call_frame_cfa) {
		out->base = BASE_CFA;
		return true;
	}
	if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
		out->base = op->atom - DW_OP_breg0;
		out->offset = op->number;
	} else if (op->atom == DW_OP_bregx) {
		out->offset = op->number2;
	} else if (op->atom == DW_OP_regx) {
		out->is_value = true;
	} else {
		return false;
	}
	return out->base < ENX_RIP;
}

/* Big-number assembly keeps the old rsp above a vector of run-time length. */
static bool read_index(const Dwarf_Op *ops, size_t count, struct linear *out)
{
	struct linear index;

	if (count < 5 || !read_base(ops, &index) || index.base == BASE_CFA ||
	    ops[1].atom != DW_OP_lit8 || ops[2].atom != DW_OP_mul ||
	    ops[3].atom != DW_OP_plus || ops[4].atom != DW_OP_deref)
		return false;
	out->offset += 8 * index.offset;
	out->index = index.base;
	out->indexed = true;
	return true;
}

static bool linearise(const Dwarf_Op *ops, size_t count, struct linear *out)
{
	if (!count || !read_base(ops, out))
		return false;
	for (size_t i = 1; i < count; i++) {
		if (ops[i].atom == DW_OP_plus_uconst)
			*(out->deref ? &out->add : &out->offset) +=
				ops[i].number;
		else if (ops[i].atom == DW_OP_deref && !out->deref)
			out->deref = true;
		else if (ops[i].atom == DW_OP_stack_value)
			out->is_value = true;
		else if (i == 1 && read_index(ops + i, count - i, out))
			i += 3;
		/* libdw pushes the CFA first, whether or not it gets used. */
		else if (i != 1 || out->base != BASE_CFA ||
			 !read_base(&ops[i], out))
			return false;
	}
	return true;
}

static bool fits(uint64_t value)
{
	return (int64_t)value == (int32_t)value;
}

static bool read_cfa(Dwarf_Frame *frame, struct enx_rule *rule)
{
	struct linear cfa;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) ||
	    !linearise(ops, count, &cfa) || cfa.base == BASE_CFA ||
	    !fits(cfa.offset) || !fits(cfa.add))
		return false;
	rule->flags = cfa.deref ? ENX_RULE_DEREF : 0;
	rule->flags |= cfa.indexed ? ENX_RULE_INDEXED : 0;
	rule->cfa_base = cfa.base;
	rule->cfa_index = cfa.index;
	rule->cfa_offset = (int32_t)cfa.offset;
	rule->cfa_add = (int32_t)cfa.add;
	return true;
}

/* Leaves the register ENX_SAVED_SAME unless the format can say better. */
static void read_saved(Dwarf_Frame *frame, int reg, struct enx_rule *rule)
{
	struct enx_saved *saved = &rule->saved[reg];
	Dwarf_Op space[3], *ops;
	struct linear at;
	size_t count;

	if (dwarf_frame_register(frame, reg, space, &ops, &count) ||
	    !linearise(ops, count, &at) || at.indexed)
		return;
	if (at.deref) {
		if (!at.is_value || at.add)
			return;
		at.is_value = false;
	}
	if (at.base != BASE_CFA)
		enx_saved_set(saved,
			      at.is_value ? ENX_SAVED_IN_REGISTER :
					    ENX_SAVED_AT_REGISTER,
			      at.base, (int64_t)at.offset);
	else if (!at.is_value)
		enx_saved_set(saved, ENX_SAVED_AT_CFA, 0, (int64_t)at.offset);
	else if ((reg != ENX_RSP || at.offset) &&
		 !(rule->flags & ENX_RULE_DEREF))
		enx_saved_set(saved, ENX_SAVED_IN_REGISTER, rule->cfa_base,
			      (int64_t)(at.offset + rule->cfa_offset));
}

bool enx_cfi_rule(Dwarf_CFI *cfi, uint64_t address, struct enx_rule *rule,
		  uint64_t *end)
{
	Dwarf_Frame *frame;

	if (dwarf_cfi_addrframe(cfi, address, &frame))
		return false;
	*rule = (struct enx_rule){ 0 };
	if (dwarf_frame_info(frame, NULL, end, NULL) == ENX_RIP &&
	    read_cfa(frame, rule))
		for (int reg = 0; reg < ENX_REGISTERS; reg++)
			read_saved(frame, reg, rule);
	if (rule->saved[ENX_RIP].how == ENX_SAVED_SAME)
		rule->flags = ENX_RULE_UNKNOWN;
	else if (rule->saved[ENX_RSP].how != ENX_SAVED_SAME)
		rule->flags |= ENX_RULE_RESUME;
	free(frame);
	return true;
}
