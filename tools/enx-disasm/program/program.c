// SPDX-License-Identifier: MIT
#include "program.h"

#include "tools/enx-disasm/x86/decode.h"
#include "tools/enx-disasm/elf/dynamic.h"

/* Real files use a few steps for each byte of code. */
#define STEPS_PER_BYTE 64
#define STEPS_FOR_ANY_FILE (1 << 22)

const char *enx_program_open(struct enx_program *program, const void *data,
			     size_t size)
{
	struct enx_image *image = &program->image;
	const char *error;

	*program = (struct enx_program){ .budget = STEPS_FOR_ANY_FILE };
	error = enx_image_open(image, data, size);
	if (error)
		return error;
	enx_dynamic_read(image);
	program->bytes = enx_alloc(image->code_end - image->code_start, 1);
	program->falls = enx_alloc(image->code_end - image->code_start + 1, 1);
	program->budget +=
		STEPS_PER_BYTE *
		(int64_t)(size < ENX_MAP_MAX_CODE ? size : ENX_MAP_MAX_CODE);
	program->reserve = program->budget / 2;
	return NULL;
}

void enx_program_close(struct enx_program *program)
{
	free(program->happening_index.ranks.items);
	free(program->mention_index.ranks.items);
	free(program->span_index.ranks.items);
	free(program->exits.items);
	free(program->entries.items);
	free(program->pointers.items);
	free(program->leaps.items);
	free(program->labels.items);
	free(program->starts.items);
	free(program->events.items);
	free(program->pads.items);
	free(program->happenings.items);
	free(program->arguments.items);
	free(program->hooks.items);
	free(program->forwarders.items);
	free(program->passed.items);
	free(program->pins.items);
	free(program->imports.items);
	free(program->edges.items);
	free(program->nodes.items);
	free(program->holders.items);
	free(program->issues.items);
	free(program->mentions.items);
	free(program->falls);
	free(program->exports.items);
	free(program->tails.items);
	free(program->functions.items);
	free(program->references.items);
	free(program->arrivals.items);
	free(program->dispatches.items);
	free(program->links.items);
	free(program->calls.items);
	free(program->patches.items);
	free(program->spans.items);
	free(program->routines.items);
	free(program->bytes);
	enx_rules_free(&program->rules);
	enx_image_close(&program->image);
}

uint32_t enx_program_add_function(struct enx_program *program, uint64_t address,
				  uint8_t flags)
{
	vec_push(&program->routines, { .address = address, .flags = flags });
	return program->routines.count - 1;
}

static void note_table(struct enx_program *program,
		       const struct enx_operand *operand)
{
	if (operand->kind == ENX_OPERAND_MEMORY &&
	    operand->reg == ENX_NO_REGISTER && operand->scale == 8 &&
	    enx_image_load(&program->image, operand->value))
		vec_push(&program->references, operand->value);
}

void enx_program_note(struct enx_program *program, const struct enx_insn *insn)
{
	uint64_t taken = enx_insn_taken(&program->image, insn);

	if (insn->op == ENX_OP_CALL && enx_insn_is_direct(insn))
		enx_program_mark(program, insn->dst.value, ENX_BYTE_START);
	/* The large code model takes its own address to find the GOT. */
	if (taken && taken != insn->address)
		enx_program_mark(program, taken, ENX_BYTE_TAKEN);
	/* An immediate may only look like an address, so it ends no table. */
	if (taken && insn->op == ENX_OP_LEA)
		vec_push(&program->references, taken);
	note_table(program, &insn->dst);
	note_table(program, &insn->src);
}

static struct enx_target through_slot(const struct enx_program *program,
				      const struct enx_operand *operand)
{
	const struct enx_image *image = &program->image;
	const struct enx_slot *slot = enx_operand_got(image, operand);
	uint64_t pointer;

	if (slot && slot->kind == ENX_SLOT_IMPORT)
		return (struct enx_target){ enx_map_name(slot->name),
					    ENX_TARGET_IMPORT };
	if (slot)
		return (struct enx_target){ slot->value, ENX_TARGET_IFUNC };
	/* Any other pointer is a variable, even if it ends up read-only. */
	if (enx_operand_is_static(operand) &&
	    operand->value >= image->got.start &&
	    operand->value < image->got.end) {
		pointer = enx_dynamic_pointer(image, operand->value);
		if (pointer && enx_image_is_code(image, pointer))
			return (struct enx_target){ pointer,
						    ENX_TARGET_ADDRESS };
	}
	return (struct enx_target){ .kind = ENX_TARGET_ANY };
}

struct enx_target enx_program_target(const struct enx_program *program,
				     const struct enx_insn *insn)
{
	const struct enx_slot *slot = NULL;

	if (!enx_insn_is_direct(insn))
		return through_slot(program, &insn->dst);
	/*
	 * Saves decoding every callee: stubs are never in a described function.
	 */
	if (!(enx_program_byte(program, insn->dst.value) & ENX_BYTE_DESCRIBED))
		slot = enx_insn_stub(&program->image, insn->dst.value);
	if (slot && slot->kind == ENX_SLOT_IMPORT)
		return (struct enx_target){ enx_map_name(slot->name),
					    ENX_TARGET_IMPORT };
	return (struct enx_target){ insn->dst.value, ENX_TARGET_ADDRESS };
}

struct enx_pointer *enx_program_pointer(struct enx_program *program,
					struct enx_call *call)
{
	if (call->callee.kind != ENX_TARGET_NUMBER) {
		call->callee = (struct enx_target){ program->pointers.count,
						    ENX_TARGET_NUMBER };
		vec_push(&program->pointers, { .values = ENX_MAP_NONE });
	}
	return &program->pointers.items[call->callee.value];
}

uint32_t enx_program_function_at(const struct enx_program *program,
				 uint64_t address)
{
	size_t rank =
		vec_rank_by(&program->span_index, &program->spans, address + 1);

	if (!rank || address >= program->spans.items[rank - 1].end)
		return ENX_MAP_NONE;
	return program->spans.items[rank - 1].function;
}

const struct enx_call *enx_program_call_at(const struct enx_program *program,
					   uint64_t end)
{
	size_t rank = vec_rank(&program->calls, end);

	if (rank == program->calls.count ||
	    program->calls.items[rank].end != end)
		return NULL;
	return &program->calls.items[rank];
}

bool enx_program_has_tail(const struct enx_program *program, uint32_t function,
			  uint32_t tail)
{
	const struct enx_function *known;

	if (tail == function || function >= program->functions.count)
		return true;
	known = &program->functions.items[function];
	for (uint32_t i = 0; i < known->locals; i++)
		if (program->tails.items[known->first + i] == tail)
			return true;
	return known->flags & ENX_FUNCTION_WILD;
}
