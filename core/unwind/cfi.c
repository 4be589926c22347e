// SPDX-License-Identifier: MIT
#include "cfi.h"

#include <dwarf.h>

struct machine {
	const struct enx_cfi *cfi;
	struct enx_reader in;
	uint64_t location, target;
	struct enx_rule *rule;
	/* Open DW_CFA_remember_state blocks that end before the target. */
	unsigned int skipping;
};

static uint64_t unsigned_operand(struct machine *cpu)
{
	return enx_read_leb(&cpu->in, false);
}

static uint64_t factored(struct machine *cpu, bool is_signed)
{
	return enx_read_leb(&cpu->in, is_signed) * cpu->cfi->data_factor;
}

static void save(struct machine *cpu, uint64_t reg, enum enx_saved_how how,
		 uint64_t base, uint64_t offset)
{
	if (cpu->skipping || reg >= ENX_REGISTERS)
		return;
	cpu->rule->saved[reg] =
		(struct enx_saved){ (int32_t)offset,
				    base < ENX_REGISTERS ? base : ENX_REGISTERS,
				    how };
	if (reg == ENX_RIP)
		cpu->rule->flags &= ~ENX_RULE_THREAD;
}

/* On x86-64 a CIE saves nothing but the return address. */
static void restore(struct machine *cpu, uint64_t reg)
{
	save(cpu, reg, reg == ENX_RIP ? ENX_SAVED_AT_CFA : ENX_SAVED_SAME, 0,
	     -8);
}

static void set_cfa(struct machine *cpu, uint64_t base, uint64_t offset)
{
	if (cpu->skipping)
		return;
	cpu->rule->cfa_base = base < ENX_REGISTERS ? base : ENX_REGISTERS;
	cpu->rule->cfa_offset = (int32_t)offset;
	cpu->rule->flags &= ~ENX_RULE_DEREF;
}

/* Reads "register + offset" off the front of an expression. */
static struct enx_reader expression(struct machine *cpu, uint64_t *base,
				    uint64_t *offset)
{
	struct enx_reader ops = enx_read_block(&cpu->in, unsigned_operand(cpu));

	*base = enx_read_fixed(&ops, 1) - DW_OP_breg0;
	*offset = enx_read_leb(&ops, true);
	return ops;
}

static void cfa_expression(struct machine *cpu)
{
	uint64_t base, offset, add = 0;
	struct enx_reader ops = expression(cpu, &base, &offset);
	bool deref = ops.at < ops.end;

	if (deref && enx_read_fixed(&ops, 1) != DW_OP_deref)
		ops.end = 0;
	if (ops.at < ops.end && enx_read_fixed(&ops, 1) == DW_OP_plus_uconst)
		add = enx_read_leb(&ops, false);
	set_cfa(cpu, ops.at == ops.end ? base : ENX_REGISTERS, offset);
	if (deref && !cpu->skipping) {
		cpu->rule->flags |= ENX_RULE_DEREF;
		cpu->rule->cfa_add = (int32_t)add;
	}
}

static void register_rule(struct machine *cpu, unsigned int op)
{
	uint64_t reg = unsigned_operand(cpu), base, offset;
	struct enx_reader ops;

	switch (op) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		save(cpu, reg, ENX_SAVED_AT_CFA, 0,
		     factored(cpu, op == DW_CFA_offset_extended_sf));
		break;
	case DW_CFA_register:
		save(cpu, reg, ENX_SAVED_IN_REGISTER, unsigned_operand(cpu), 0);
		break;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		ops = expression(cpu, &base, &offset);
		save(cpu, reg,
		     op == DW_CFA_expression ? ENX_SAVED_AT_REGISTER :
					       ENX_SAVED_IN_REGISTER,
		     ops.at == ops.end ? base : ENX_REGISTERS, offset);
		break;
	case DW_CFA_undefined:
		restore(cpu, reg);
		if (reg == ENX_RIP && !cpu->skipping)
			cpu->rule->flags |= ENX_RULE_THREAD;
		break;
	default:
		restore(cpu, reg);
	}
}

static void advance(struct machine *cpu, uint64_t delta)
{
	cpu->location += delta * cpu->cfi->code_factor;
}

static void execute(struct machine *cpu, unsigned int op)
{
	uint64_t reg;

	switch (op & 0xc0 ? op & 0xc0 : op) {
	case DW_CFA_advance_loc:
		advance(cpu, op & 0x3f);
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		advance(cpu, enx_read_fixed(&cpu->in,
					    1U << (op - DW_CFA_advance_loc1)));
		break;
	case DW_CFA_offset:
		save(cpu, op & 0x3f, ENX_SAVED_AT_CFA, 0, factored(cpu, false));
		break;
	case DW_CFA_restore:
		restore(cpu, op & 0x3f);
		break;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
	case DW_CFA_restore_extended:
	case DW_CFA_undefined:
	case DW_CFA_same_value:
	case DW_CFA_register:
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		register_rule(cpu, op);
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
		reg = unsigned_operand(cpu);
		set_cfa(cpu, reg,
			op == DW_CFA_def_cfa ? unsigned_operand(cpu) :
					       factored(cpu, true));
		break;
	case DW_CFA_def_cfa_register:
		set_cfa(cpu, unsigned_operand(cpu), cpu->rule->cfa_offset);
		break;
	case DW_CFA_def_cfa_offset:
		set_cfa(cpu, cpu->rule->cfa_base, unsigned_operand(cpu));
		break;
	case DW_CFA_def_cfa_offset_sf:
		set_cfa(cpu, cpu->rule->cfa_base, factored(cpu, true));
		break;
	case DW_CFA_def_cfa_expression:
		cfa_expression(cpu);
		break;
	case DW_CFA_GNU_args_size:
		unsigned_operand(cpu);
		break;
	case DW_CFA_nop:
		break;
	default:
		cpu->in.end = 0;
	}
}

static bool has_more(const struct machine *cpu)
{
	return cpu->in.at < cpu->in.end && cpu->location <= cpu->target;
}

/*
 * There is no room for a stack of remembered rules. A block that is restored
 * before the target leaves nothing behind, so it is skipped; one that is not
 * runs as if nothing had been remembered.
 */
static void skip_if_restored(struct machine *cpu)
{
	struct enx_reader in = cpu->in;
	uint64_t location = cpu->location;

	for (cpu->skipping = 1; cpu->skipping && has_more(cpu);) {
		unsigned int op = enx_read_fixed(&cpu->in, 1);

		if (op == DW_CFA_remember_state)
			cpu->skipping++;
		else if (op == DW_CFA_restore_state)
			cpu->skipping--;
		else
			execute(cpu, op);
	}
	if (cpu->skipping) {
		cpu->skipping = 0;
		cpu->in = in;
		cpu->location = location;
	}
}

static bool run(struct machine *cpu, struct enx_reader program)
{
	for (cpu->in = program; has_more(cpu);) {
		unsigned int op = enx_read_fixed(&cpu->in, 1);

		if (op == DW_CFA_remember_state)
			skip_if_restored(cpu);
		else
			execute(cpu, op);
	}
	return cpu->in.end;
}

bool enx_cfi_run(const struct enx_cfi *cfi, uint64_t address,
		 struct enx_rule *rule)
{
	struct machine cpu = { .cfi = cfi,
			       .location = cfi->start,
			       .target = address,
			       .rule = rule };

	*rule = (struct enx_rule){ .cfa_base = ENX_REGISTERS };
	return run(&cpu, cfi->initial) && run(&cpu, cfi->program) &&
	       rule->cfa_base < ENX_REGISTERS;
}
