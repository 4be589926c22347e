// SPDX-License-Identifier: MIT
/*
 * This needs no symbol. A stripped file does not say where a table ends, so
 * the extent comes from the code's own test of the index.
 */
#include "constants.h"

#include <string.h>

#include "slice.h"
#include "tools/enx-disasm/elf/dynamic.h"
#include "tools/enx-disasm/program/mentions.h"
#include "tools/enx-disasm/x86/decode.h"

#define MAX_SUMS 6
#define MAX_TARGETS 1024
/* How far before a load the test of its index is looked for. */
#define MAX_DISTANCE 24

/* The low bits of a conditional jump's opcode. */
enum {
	IF_BELOW = 2,
	IF_NOT_BELOW = 3,
	IF_NOT_ABOVE = 6,
	IF_ABOVE = 7
};

/* An index, followed backwards: the offset is `stride` times the register. */
struct index {
	uint64_t at, stride;
	uint64_t count; /* of its values, once that is known */
	uint8_t reg, size;
};

struct effort {
	int sums, loads;
};

struct enx_target enx_slot_target(const struct enx_slot *slot)
{
	if (slot->name)
		return (struct enx_target){ enx_map_name(slot->name),
					    ENX_TARGET_IMPORT };
	return (struct enx_target){ slot->value, slot->kind == ENX_SLOT_IFUNC ?
							 ENX_TARGET_IFUNC :
							 ENX_TARGET_ADDRESS };
}

bool enx_constants_are_fixed(const struct enx_program *program)
{
	vec_for_each(slot, &program->image.slots)
		if (slot->name && strstr(slot->name, "mprotect"))
			return false;
	vec_for_each(call, &program->calls)
		if (call->kind == ENX_SITE_SYSCALL)
			return false;
	return !enx_image_is_fixed(&program->image) &&
	       !program->far_addresses && program->image.got.end;
}

/* False unless one instruction alone leads to `at`. */
static bool step_back(const struct enx_program *program, uint64_t at,
		      struct enx_insn *insn)
{
	const struct enx_mention *jump = enx_mentions_first(program, at);
	uint8_t length = program->falls[at - program->image.code_start];

	if (jump->to != at)
		return length &&
		       enx_insn_decode(&program->image, at - length, insn);
	return !length && jump[1].to != at && jump->kind == ENX_MENTION_JUMP &&
	       enx_insn_decode(&program->image, enx_mention_from(program, jump),
			       insn) &&
	       enx_insn_jumps(insn);
}

/* Sets the count if the branch goes this way only for a small index. */
static void undo_branch(const struct enx_program *program, struct index *index,
			const struct enx_insn *branch)
{
	size_t left;
	const uint8_t *code =
		enx_image_bytes(&program->image, branch->address, &left);
	bool jumps = index->at != enx_insn_end(branch);
	struct enx_insn test;
	int condition;

	if (branch->length == 2 && (code[0] & 0xf0) == 0x70)
		condition = code[0] & 0xf;
	else if (branch->length == 6 && code[0] == 0x0f)
		condition = code[1] & 0xf;
	else
		return;
	if (!step_back(program, branch->address, &test) || !test.compares ||
	    test.dst.kind != ENX_OPERAND_REGISTER ||
	    test.dst.reg != index->reg || test.dst.size < index->size ||
	    test.src.kind != ENX_OPERAND_IMMEDIATE || !test.src.value ||
	    branch->dst.value == enx_insn_end(branch))
		return;
	if (condition == (jumps ? IF_NOT_ABOVE : IF_ABOVE))
		index->count = test.src.value + 1;
	else if (condition == (jumps ? IF_BELOW : IF_NOT_BELOW))
		index->count = test.src.value;
}

/* For an instruction that writes the register. False if it is lost there. */
static bool undo_write(struct index *index, const struct enx_insn *insn)
{
	const struct enx_operand *src = &insn->src;
	bool constant = src->kind == ENX_OPERAND_IMMEDIATE;

	if (insn->dst.kind != ENX_OPERAND_REGISTER ||
	    insn->dst.reg != index->reg || insn->dst.size < 4)
		return false;
	if (insn->arith == ENX_ARITH_AND && constant) {
		index->count = src->value + 1;
	} else if (insn->arith == ENX_ARITH_SHIFT && src->value < 16) {
		index->stride <<= src->value;
	} else if (insn->op == ENX_OP_LEA && !src->value &&
		   src->index < ENX_RIP &&
		   (src->reg == src->index || src->reg == ENX_NO_REGISTER)) {
		index->stride *= src->scale + (src->reg == src->index);
		index->reg = src->index;
	} else if (src->kind == ENX_OPERAND_REGISTER &&
		   (insn->op == ENX_OP_MOV || insn->op == ENX_OP_EXTEND ||
		    insn->arith == ENX_ARITH_BYTE)) {
		index->reg = src->reg;
		index->size = src->size < index->size ? src->size : index->size;
	} else {
		return false;
	}
	return true;
}

static bool find_count(const struct enx_program *program, struct index *index)
{
	uint32_t function = enx_program_function_at(program, index->at);
	struct enx_insn insn;

	if (!index->count && (function == ENX_MAP_NONE ||
			      program->routines.items[function].leaps))
		return false;
	for (int i = 0; i < MAX_DISTANCE && !index->count; i++) {
		if (!step_back(program, index->at, &insn))
			return false;
		if (insn.op == ENX_OP_BRANCH)
			undo_branch(program, index, &insn);
		if (insn.writes & ENX_BIT(index->reg) &&
		    !undo_write(index, &insn))
			return false;
		index->at = insn.address;
	}
	return index->count && index->count <= MAX_TARGETS;
}

/* A word that the loader leaves alone holds no pointer. */
static bool read_word(const struct enx_image *image, uint64_t address,
		      enx_targets *values)
{
	const struct enx_slot *slot = enx_dynamic_slot(image, address);

	if (!enx_image_is_relro(image, address) ||
	    address - image->got.start < image->got.end - image->got.start ||
	    (slot ? slot->kind == ENX_SLOT_IMPORT : image->copies_constants))
		return false;
	if (slot)
		vec_push(values, enx_slot_target(slot));
	return values->count <= MAX_TARGETS;
}

static bool evaluate(struct enx_program *program, enx_sources sources,
		     struct effort *effort, enx_targets *values);

/* Adds each address that a memory operand can stand for. */
static bool add_places(struct enx_program *program, uint64_t at,
		       struct enx_operand sum, struct effort *effort,
		       enx_targets *places)
{
	struct index index = { at, sum.scale, sum.index >= ENX_RIP, sum.index,
			       4 };
	enx_targets bases = { 0 };
	bool known = ++effort->sums <= MAX_SUMS &&
		     find_count(program, &index) &&
		     evaluate(program,
			      enx_slice_register(program, at, sum.reg, false),
			      effort, &bases) &&
		     bases.count * index.count <= MAX_TARGETS;

	vec_for_each(base, &bases) {
		known = known && base->kind == ENX_TARGET_ADDRESS;
		for (uint64_t i = 0; known && i < index.count; i++)
			vec_push(places,
				 { base->value + sum.value + i * index.stride,
				   ENX_TARGET_ADDRESS });
	}
	free(bases.items);
	return known;
}

/* With a scale of 1, either register may be the table's. */
static bool add_sum(struct enx_program *program, uint64_t at,
		    const struct enx_operand *sum, struct effort *effort,
		    enx_targets *places)
{
	struct enx_operand swapped = *sum;

	if (enx_operand_is_static(sum)) {
		vec_push(places, { sum->value, ENX_TARGET_ADDRESS });
		return true;
	}
	swapped.reg = sum->index;
	swapped.index = sum->reg;
	return add_places(program, at, *sum, effort, places) ||
	       (sum->scale == 1 && sum->index < ENX_RIP &&
		add_places(program, at, swapped, effort, places));
}

static bool add_source(struct enx_program *program,
		       const struct enx_source *source, struct effort *effort,
		       enx_targets *values)
{
	struct enx_insn insn;
	const struct enx_operand *memory =
		enx_source_load(program, source, &insn);
	enx_targets places = { 0 };
	struct enx_operand sum;
	bool known;

	if (source->kind == ENX_SOURCE_ADDRESS) {
		vec_push(values, { source->value, ENX_TARGET_ADDRESS });
		return true;
	}
	if (enx_insn_sum(&insn, &sum))
		return add_sum(program, source->at, &sum, effort, values);
	if (!memory)
		return source->kind == ENX_SOURCE_NUMBER && !source->value;
	effort->loads++;
	known = add_sum(program, source->at, memory, effort, &places);
	vec_for_each(place, &places)
		known = known &&
			read_word(&program->image, place->value, values);
	free(places.items);
	return known;
}

/* Frees the sources. */
static bool evaluate(struct enx_program *program, enx_sources sources,
		     struct effort *effort, enx_targets *values)
{
	bool known = sources.count;

	vec_for_each(source, &sources)
		known = known && add_source(program, source, effort, values) &&
			enx_program_spend(program, values->count);
	free(sources.items);
	return known;
}

/* With no load, the call has rows in ENX_TABLE_ARGUMENTS. */
bool enx_constants_find(struct enx_program *program, uint64_t at,
			enx_targets *targets)
{
	struct enx_insn call;
	struct effort effort = { 0 };

	return enx_insn_decode(&program->image, at, &call) &&
	       evaluate(program,
			enx_slice_origins(program, at, &call.dst, false),
			&effort, targets) &&
	       effort.loads && targets->count;
}
