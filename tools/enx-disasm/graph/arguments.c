// SPDX-License-Identifier: MIT
#include "arguments.h"

#include <string.h>

#include <enx/arguments.h>

#include "tools/common/wrapped.h"
#include "tools/enx-disasm/program/mentions.h"
#include "slice.h"
#include "tools/enx-disasm/x86/decode.h"

#define MAX_VALUES 16
/* A callee with more jumps to it is not followed through them. */
#define MAX_JUMPS 256

/* A function or an import, and a register in which it is given something. */
struct demand {
	uint64_t address; /* of the function, its stub or its slot */
	uint32_t callee; /* its index or name */
	uint8_t reg;
	bool import;
};

struct finder {
	struct enx_program *program;
	enx_sources sources;
	VEC(struct demand) pending;
	uint32_t *demanded; /* a bit for each register of each function */
};

static bool is_exported(const struct enx_program *program, uint64_t address)
{
	enx_for_each_mention(mention, program, address)
		if (mention->kind == ENX_MENTION_EXPORT)
			return true;
	return false;
}

/* Whether a call to it may jump away and come back with other arguments. */
static bool may_stray(const struct enx_program *program, uint32_t index)
{
	const struct enx_function *function = &program->functions.items[index];

	return function->flags & (ENX_FUNCTION_OPEN | ENX_FUNCTION_WILD) ||
	       (function->imports &&
		is_exported(program, program->routines.items[index].address));
}

static bool convert(const struct enx_program *program,
		    const struct enx_source *source, struct enx_argument *row)
{
	row->value = source->value;
	if (source->kind != ENX_SOURCE_FROM_CALLER) {
		row->kind = source->kind == ENX_SOURCE_NUMBER ?
				    ENX_ARGUMENT_NUMBER :
				    ENX_ARGUMENT_ADDRESS;
		return source->kind != ENX_SOURCE_ELEMENT &&
		       source->value <= UINT32_MAX;
	}
	row->kind = ENX_ARGUMENT_FROM_CALLER;
	row->from = source->value;
	row->value = enx_program_function_at(program, source->at);
	row->keep = source->keep;
	row->set = source->set;
	return !may_stray(program, row->value);
}

/* Gives how many rows there are, or 0 if the register can hold anything. */
static int describe(struct finder *finder, const struct enx_insn *insn, int reg,
		    struct enx_argument rows[MAX_VALUES + 1])
{
	struct enx_program *program = finder->program;
	int count = 0, given = 0;

	vec_for_each(source, &finder->sources) {
		int same = 0;

		rows[count] = (struct enx_argument){
			.reg = reg,
			.offset = enx_insn_end(insn) - program->image.code_start
		};
		if (!convert(program, source, &rows[count]))
			return 0;
		while (memcmp(&rows[same], &rows[count], sizeof(*rows)) != 0)
			same++;
		if (same < count)
			continue;
		given += rows[count++].kind == ENX_ARGUMENT_FROM_CALLER;
		if (given > 1 || count > MAX_VALUES)
			return 0;
	}
	return count;
}

static void demand_given(struct finder *finder, const struct enx_argument *row)
{
	if (finder->demanded[row->value] & ENX_BIT(row->from))
		return;
	finder->demanded[row->value] |= ENX_BIT(row->from);
	vec_push(&finder->pending,
		 { finder->program->routines.items[row->value].address,
		   row->value, row->from, false });
}

/* Adds the sources. Gives the offset of the instruction's end, or else 0. */
static uint32_t add_rows(struct finder *finder, const struct enx_insn *insn,
			 int reg)
{
	struct enx_program *program = finder->program;
	struct enx_argument rows[MAX_VALUES + 1];
	struct enx_call *call;
	int count = describe(finder, insn, reg, rows);

	for (int i = 0; i < count; i++) {
		vec_push(&program->arguments, rows[i]);
		if (rows[i].kind == ENX_ARGUMENT_FROM_CALLER)
			demand_given(finder, &rows[i]);
	}
	call = (struct enx_call *)enx_program_call_at(program,
						      enx_insn_end(insn));
	if (call && count)
		call->constrained = true;
	return count ? rows->offset : 0;
}

static uint32_t constrain(struct finder *finder, uint64_t at, int reg)
{
	struct enx_insn insn;

	if (!enx_insn_decode(&finder->program->image, at, &insn))
		return 0;
	/* Before a jump, the return address is on the stack already. */
	if (reg == ENX_SEVENTH)
		enx_slice_word(finder->program, at,
			       insn.op == ENX_OP_CALL ? 0 : 8,
			       &finder->sources);
	else
		enx_slice_surely(finder->program, at, reg, &finder->sources);
	return add_rows(finder, &insn, reg);
}

static void constrain_pointer(struct finder *finder, uint64_t at)
{
	struct enx_insn insn;

	if (!enx_insn_decode(&finder->program->image, at, &insn))
		return;
	if (enx_operand_is_register(&insn.dst))
		enx_slice_surely(finder->program, at, insn.dst.reg,
				 &finder->sources);
	else if (enx_operand_is_based(&insn.dst) && insn.dst.reg == ENX_RSP)
		enx_slice_word(finder->program, at, (int32_t)insn.dst.value,
			       &finder->sources);
	else
		return;
	add_rows(finder, &insn, ENX_RSP);
}

/* Whether `from` can get to the callee by one jump alone. */
static bool has_one_way(struct enx_program *program, uint32_t from,
			const struct demand *demand)
{
	const struct enx_function *functions = program->functions.items;
	int ways = 0, jumps = 0;

	if (functions[from].flags & (ENX_FUNCTION_OPEN | ENX_FUNCTION_WILD) ||
	    functions[from].imports >
		    (demand->import ? 1U : functions[demand->callee].imports))
		return false;
	enx_for_each_mention(mention, program, demand->address) {
		if (mention->kind != ENX_MENTION_JUMP)
			continue;
		if (++jumps > MAX_JUMPS || !enx_program_spend(program, 1))
			return false;
		ways += enx_program_has_tail(
			program, from,
			enx_program_function_at(
				program, enx_mention_from(program, mention)));
	}
	return ways == 1;
}

static void follow_jump(struct finder *finder, uint64_t at,
			struct demand demand)
{
	struct enx_program *program = finder->program;
	uint32_t from = enx_program_function_at(program, at), end;
	const struct enx_slot *slot;
	uint64_t start;

	if (from == ENX_MAP_NONE ||
	    (!demand.import &&
	     enx_program_has_tail(program, demand.callee, from)))
		return;
	start = program->routines.items[from].address;
	slot = enx_insn_stub(&program->image, start);
	if (slot && slot->address == demand.address &&
	    !(enx_program_byte(program, start) & ENX_BYTE_DESCRIBED)) {
		demand.address = start;
		vec_push(&finder->pending, demand);
	} else if (has_one_way(program, from, &demand) &&
		   (end = constrain(finder, at, demand.reg))) {
		vec_push(&program->arguments,
			 { .kind = demand.import ? ENX_ARGUMENT_TAIL_IMPORT :
						   ENX_ARGUMENT_TAIL,
			   .reg = ENX_RIP,
			   .offset = start - program->image.code_start,
			   .value = demand.callee,
			   .set = end });
	}
}

static void meet(struct finder *finder, struct demand demand)
{
	struct enx_program *program = finder->program;

	enx_for_each_mention(mention, program, demand.address) {
		uint64_t at = enx_mention_from(program, mention);

		if (!enx_program_spend(program, 1))
			return;
		if (mention->kind == ENX_MENTION_CALL)
			constrain(finder, at, demand.reg);
		else if (mention->kind == ENX_MENTION_JUMP)
			follow_jump(finder, at, demand);
	}
}

/* Of a call whose number is not known here, any argument may be checked. */
#define EVERY_KIND "ppppp"

static const char *kinds_of(const char *name)
{
	if (!strcmp(name, "syscall"))
		return "-" EVERY_KIND;
	for (size_t i = 0; i < sizeof(enx_wrapped) / sizeof(*enx_wrapped); i++)
		if (!strcmp(name, enx_wrapped[i].name))
			return enx_wrapped[i].kinds;
	/* It calls its argument. */
	return strcmp(name, "__libc_start_main") != 0 ? "" : "p";
}

static void demand_import(struct finder *finder, const struct enx_slot *slot)
{
	const char *kinds = kinds_of(slot->name);

	for (int i = 0; kinds[i]; i++)
		if (kinds[i] != '-')
			vec_push(&finder->pending,
				 { slot->address, enx_map_name(slot->name),
				   enx_argument_register(i, false), true });
}

static void constrain_system_call(struct finder *finder,
				  const struct enx_call *call)
{
	const char *kinds = call->callee.kind == ENX_TARGET_NUMBER ?
				    enx_call_kinds(call->callee.value) :
				    EVERY_KIND;

	/* From 2.41 on, glibc's cancellable calls share an instruction. */
	if (call->callee.kind != ENX_TARGET_NUMBER)
		constrain(finder, call->end - call->length, ENX_RAX);
	for (int i = 0; kinds[i]; i++)
		if (kinds[i] != '-')
			constrain(finder, call->end - call->length,
				  enx_argument_register(i, true));
}

void enx_arguments_find(struct enx_program *program)
{
	struct finder finder = { program,
				 .demanded = enx_alloc(program->routines.count,
						       sizeof(uint32_t)) };

	vec_for_each(slot, &program->image.slots)
		if (slot->kind == ENX_SLOT_IMPORT)
			demand_import(&finder, slot);
	vec_for_each(call, &program->calls) {
		if (call->kind == ENX_SITE_SYSCALL)
			constrain_system_call(&finder, call);
		if (call->kind == ENX_SITE_INDIRECT)
			constrain_pointer(&finder, call->end - call->length);
	}
	while (finder.pending.count)
		meet(&finder, vec_pop(&finder.pending));
	vec_sort(&program->arguments);
	free(finder.demanded);
	free(finder.pending.items);
	free(finder.sources.items);
}
