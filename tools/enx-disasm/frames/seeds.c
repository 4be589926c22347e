// SPDX-License-Identifier: MIT
#include "seeds.h"

#include <string.h>

#include "tools/enx-disasm/program/body.h"
#include "tools/enx-disasm/x86/decode.h"

typedef VEC(struct enx_case) jumps;

/* Whether all of 8 bytes have just these of the flags. */
static bool are_alike(const struct enx_program *program, uint64_t at,
		      uint64_t end, uint8_t flags, uint8_t set)
{
	const struct enx_image *image = &program->image;
	const uint64_t each = UINT64_MAX / UINT8_MAX;
	uint64_t word;

	if (at < image->code_start || end > image->code_end || at + 8 > end)
		return false;
	memcpy(&word, program->bytes + (at - image->code_start), sizeof(word));
	return (word & flags * each) == set * each;
}

uint64_t enx_seeds_next_gap(const struct enx_program *program, uint64_t at,
			    uint64_t end)
{
	while (are_alike(program, at, end, ENX_BYTE_OWNED, ENX_BYTE_OWNED))
		at += 8;
	while (at < end && enx_program_byte(program, at) & ENX_BYTE_OWNED)
		at++;
	return at;
}

static void mark_symbols(struct enx_program *program)
{
	vec_for_each(symbol, &program->image.symbols) {
		if (symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC)
			enx_program_mark(
				program, symbol->address,
				symbol->exported && symbol->type == STT_NOTYPE ?
					ENX_BYTE_TAKEN :
					0);
		else if (strstr(symbol->name, ".cold"))
			enx_program_mark(program, symbol->address,
					 ENX_BYTE_FRAGMENT);
		else
			enx_program_mark(program, symbol->address,
					 ENX_BYTE_START);
	}
}

static void mark_pointers(struct enx_program *program)
{
	const struct enx_image *image = &program->image;

	if (image->header.e_entry)
		enx_program_mark(program, image->header.e_entry,
				 ENX_BYTE_START);
	vec_for_each(address, &image->initialisers)
		if (*address)
			enx_program_mark(program, *address, ENX_BYTE_START);
	vec_for_each(slot, &image->slots)
		if (slot->value && slot->kind != ENX_SLOT_IMPORT)
			enx_program_mark(program, slot->value,
					 slot->kind == ENX_SLOT_IFUNC ?
						 ENX_BYTE_START :
						 ENX_BYTE_TAKEN);

	/* Pointers in a fixed program have no relocations to give them away. */
	if (!enx_image_is_fixed(image))
		return;
	vec_for_each(load, &image->loads) {
		uint64_t word;

		if (load->p_flags & PF_X ||
		    !enx_program_spend(program, load->p_filesz / 64))
			continue;
		for (uint64_t at = -load->p_vaddr % 8; at + 8 <= load->p_filesz;
		     at += 8) {
			memcpy(&word, image->data + load->p_offset + at,
			       sizeof(word));
			enx_program_mark(program, word, ENX_BYTE_TAKEN);
		}
	}
}

/* The larger code models form an address by adding a distance to the GOT's. */
static void note_far_address(struct enx_program *program,
			     struct enx_values *values,
			     const struct enx_insn *insn)
{
	bool adds = insn->op == ENX_OP_ADD ?
			    enx_operand_is_register(&insn->src) :
			    insn->op == ENX_OP_LEA && insn->src.reg != ENX_RIP;
	struct enx_value sum;

	/* Code after an epilogue still has what that has popped. */
	if (insn->op != ENX_OP_POP)
		enx_values_step(values, &program->image, insn);
	/* A sweep ignores loops, so any shorter number may be out of date. */
	if (insn->dst.kind == ENX_OPERAND_REGISTER &&
	    insn->src.kind == ENX_OPERAND_IMMEDIATE && insn->op == ENX_OP_MOV &&
	    insn->length != ENX_MOVABS_LENGTH)
		values->reg[insn->dst.reg] = (struct enx_value){ 0 };
	if (!adds || !enx_operand_is_register(&insn->dst))
		return;
	sum = values->reg[insn->dst.reg];
	if (sum.kind == ENX_VALUE_ADDRESS) {
		enx_program_mark(program, sum.number, ENX_BYTE_TAKEN);
		vec_push(&program->references, sum.number);
	}
}

/* A plain sweep: it also reads data, but that seldom makes a call into code. */
static void scan(struct enx_program *program, struct enx_range text,
		 jumps *backward)
{
	struct enx_values values = { 0 };
	struct enx_insn insn;
	uint64_t at = text.start;

	while ((at = enx_seeds_next_gap(program, at, text.end)) < text.end &&
	       enx_program_spend(program, 1)) {
		uint64_t next = at + 1;

		if (enx_insn_decode(&program->image, at, &insn)) {
			while (next < enx_insn_end(&insn) &&
			       !(enx_program_byte(program, next) &
				 (ENX_BYTE_START | ENX_BYTE_OWNED)))
				next++;
			if (next == enx_insn_end(&insn))
				enx_program_note(program, &insn);
			note_far_address(program, &values, &insn);
			if (enx_insn_jumps(&insn) && insn.dst.value < at &&
			    insn.length >= 5)
				vec_push(backward,
					 { .from = at, .to = insn.dst.value });
		}
		at = next;
	}
}

/* Linkers put cold fragments first, so jumps to them pass other functions. */
static void mark_fragments(struct enx_program *program, const jumps *backward)
{
	uint64_t at = program->image.code_start, last_start = 0;

	vec_for_each(jump, backward) {
		for (; at <= jump->from; at++)
			if (enx_program_byte(program, at) & ENX_BYTE_START)
				last_start = at;
		if (jump->to < last_start)
			enx_program_mark(program, jump->to, ENX_BYTE_FRAGMENT);
	}
}

void enx_seeds_mark(struct enx_program *program)
{
	jumps backward = { 0 };

	mark_symbols(program);
	mark_pointers(program);
	vec_for_each(text, &program->image.text)
		scan(program, *text, &backward);
	mark_fragments(program, &backward);
	free(backward.items);
	vec_sort(&program->references);
}

uint64_t enx_seeds_next_start(const struct enx_program *program, uint64_t at,
			      uint64_t end)
{
	while (are_alike(program, at + 1, end, ENX_BYTE_OWNED | ENX_BYTE_START,
			 0))
		at += 8;
	while (++at < end && !(enx_program_byte(program, at) &
			       (ENX_BYTE_OWNED | ENX_BYTE_START)))
		;
	return at;
}
