// SPDX-License-Identifier: MIT
#include "values.h"

static const struct enx_value unknown;

static struct enx_value make(enum enx_value_kind kind, uint64_t number)
{
	return (struct enx_value){ .number = number, .kind = kind };
}

static struct enx_value in_register(const struct enx_values *values, int reg)
{
	return reg < ENX_RIP ? values->reg[reg] : unknown;
}

static uint64_t as_address(const struct enx_image *image,
			   struct enx_value value)
{
	if (value.kind == ENX_VALUE_ADDRESS ||
	    (value.kind == ENX_VALUE_NUMBER && enx_image_is_fixed(image) &&
	     enx_image_load(image, value.number)))
		return value.number;
	return 0;
}

/* The start of the array that `memory` indexes, or 0. */
static uint64_t table_of(const struct enx_values *values,
			 const struct enx_image *image,
			 const struct enx_operand *memory)
{
	uint64_t base = as_address(image, in_register(values, memory->reg));

	if (!base && memory->scale == 1)
		base = as_address(image, in_register(values, memory->index));
	if (base)
		return base + memory->value;
	return as_address(image, make(ENX_VALUE_NUMBER, memory->value));
}

static struct enx_value evaluate(const struct enx_values *values,
				 const struct enx_image *image,
				 const struct enx_operand *operand)
{
	if (operand->kind == ENX_OPERAND_IMMEDIATE)
		return make(ENX_VALUE_NUMBER, operand->value);
	if (operand->kind == ENX_OPERAND_REGISTER)
		return values->reg[operand->reg];
	if (operand->kind != ENX_OPERAND_MEMORY || operand->reg == ENX_RIP)
		return unknown;
	if (operand->index != ENX_NO_REGISTER)
		return make(operand->size == 4 ? ENX_VALUE_OFFSET :
						 ENX_VALUE_POINTER,
			    table_of(values, image, operand));
	/* Unoptimised code adds the index by itself. */
	if (operand->size == 8 && !operand->value &&
	    in_register(values, operand->reg).kind == ENX_VALUE_LABEL)
		return make(ENX_VALUE_POINTER,
			    values->reg[operand->reg].number);
	return unknown;
}

static bool is_entry(struct enx_value value)
{
	return value.kind == ENX_VALUE_OFFSET ||
	       value.kind == ENX_VALUE_POINTER;
}

static struct enx_value add(const struct enx_image *image, struct enx_value a,
			    struct enx_value b)
{
	struct enx_value offset =
		is_entry(a) && b.kind != ENX_VALUE_OFFSET ? a : b;
	uint64_t base = as_address(image, a) ?: as_address(image, b);

	/* The larger code models count from the GOT. */
	if ((a.kind == ENX_VALUE_ADDRESS && b.kind == ENX_VALUE_NUMBER) ||
	    (a.kind == ENX_VALUE_NUMBER && b.kind == ENX_VALUE_ADDRESS))
		return make(ENX_VALUE_ADDRESS, a.number + b.number);
	offset.wide = offset.kind == ENX_VALUE_POINTER;
	if (offset.wide ? base && base == offset.number : is_entry(offset)) {
		offset.kind = ENX_VALUE_CASE;
		if (!offset.number && !enx_image_is_code(image, base))
			offset.number = base;
		if (offset.number && base)
			offset.origin = (int32_t)(base - offset.number);
		return offset;
	}
	return base ? make(ENX_VALUE_LABEL, base) : unknown;
}

static struct enx_value result_of(const struct enx_values *values,
				  const struct enx_image *image,
				  const struct enx_insn *insn)
{
	const struct enx_operand *src = &insn->src;
	struct enx_value value;

	switch (insn->op) {
	case ENX_OP_MOV:
	case ENX_OP_EXTEND:
		value = evaluate(values, image, src);
		if (value.kind == ENX_VALUE_NUMBER && insn->dst.size == 4)
			value.number = (uint32_t)value.number;
		return value;
	case ENX_OP_ADD:
		return add(image, values->reg[insn->dst.reg],
			   evaluate(values, image, src));
	case ENX_OP_LEA:
		if (src->reg == ENX_RIP)
			return make(ENX_VALUE_ADDRESS, src->value);
		if (src->index == ENX_NO_REGISTER)
			return unknown;
		value = add(image, in_register(values, src->reg),
			    in_register(values, src->index));
		/* The sum is exact only without a scale or a displacement. */
		return value.kind == ENX_VALUE_ADDRESS &&
				       (src->scale != 1 || src->value) ?
			       unknown :
			       value;
	default:
		return unknown;
	}
}

void enx_values_step(struct enx_values *values, const struct enx_image *image,
		     const struct enx_insn *insn)
{
	bool named = insn->dst.kind == ENX_OPERAND_REGISTER &&
		     insn->dst.size >= 4 &&
		     (insn->writes & ENX_BIT(insn->dst.reg));
	struct enx_value result =
		named ? result_of(values, image, insn) : unknown;

	for (unsigned int left = insn->writes; left; left &= left - 1)
		values->reg[__builtin_ctz(left)] = unknown;
	if (named)
		values->reg[insn->dst.reg] = result;
}

struct enx_value enx_values_input(const struct enx_values *values,
				  const struct enx_image *image,
				  const struct enx_insn *insn)
{
	struct enx_value target;

	if (insn->op == ENX_OP_SYSCALL)
		return values->reg[ENX_RAX];
	if (!enx_insn_jumps_indirectly(insn))
		return unknown;
	target = evaluate(values, image, &insn->dst);
	/*
	 * Data plus something is code only if the something came from that
	 * table.
	 */
	if (target.kind == ENX_VALUE_LABEL &&
	    !enx_image_in_text(image, target.number))
		target.kind = ENX_VALUE_CASE;
	return target;
}

bool enx_values_meet(struct enx_values *values, const struct enx_values *other)
{
	bool changed = false;

	for (int reg = 0; reg < ENX_RIP; reg++) {
		struct enx_value *a = &values->reg[reg];
		const struct enx_value *b = &other->reg[reg];

		if (a->kind != ENX_VALUE_UNKNOWN &&
		    (a->kind != b->kind || a->number != b->number ||
		     a->origin != b->origin || a->wide != b->wide)) {
			*a = unknown;
			changed = true;
		}
	}
	return changed;
}
