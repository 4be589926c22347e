// SPDX-License-Identifier: MIT
#include "mentions.h"

#include <string.h>

#include "jump-table.h"

/* How far the instructions around a call are searched for its arguments. */
#define MAX_SETUP 12

static void add(struct enx_program *program, uint64_t to, uint64_t from,
		enum enx_mention_kind kind)
{
	if (to <= INT64_MAX)
		vec_push(&program->mentions,
			 { to, from - program->image.code_start, kind });
}

void enx_mentions_add_fall(struct enx_program *program,
			   const struct enx_insn *insn)
{
	uint8_t *fall =
		&program->falls[enx_insn_end(insn) - program->image.code_start];

	/* A jump over a prefix makes two instructions end together. */
	if (*fall)
		add(program, enx_insn_end(insn), insn->address,
		    ENX_MENTION_JUMP);
	else
		*fall = insn->length;
}

static bool uses(const struct enx_operand *operand, int reg)
{
	return (operand->kind == ENX_OPERAND_REGISTER && operand->reg == reg) ||
	       (operand->kind == ENX_OPERAND_MEMORY &&
		(operand->reg == reg || operand->index == reg));
}

static bool is_only_passed(const struct enx_body *body,
			   const struct enx_node *node)
{
	int reg = node->insn.dst.reg;

	if (node->insn.op != ENX_OP_LEA || !(ENX_ARGUMENTS & ENX_BIT(reg)))
		return false;
	for (int i = 0; i < MAX_SETUP && node->next != ENX_MAP_NONE; i++) {
		node = &body->nodes.items[node->next];
		if (uses(&node->insn.dst, reg) || uses(&node->insn.src, reg) ||
		    enx_insn_jumps(&node->insn))
			break;
		if (node->insn.op == ENX_OP_CALL)
			return true;
	}
	return false;
}

static void note_first_argument(struct enx_program *program,
				const struct enx_body *body,
				const struct enx_node *call)
{
	const struct enx_node *node = call;
	struct enx_target target;

	do {
		if (node == body->nodes.items || call - node == MAX_SETUP)
			return;
		node--;
	} while (!(node->insn.writes & ENX_BIT(ENX_RDI)));
	if (node->insn.op != ENX_OP_MOV ||
	    node->insn.src.kind != ENX_OPERAND_IMMEDIATE ||
	    node->insn.src.value >= ENX_MAP_CALLS)
		return;
	target = enx_program_target(program, &call->insn);
	if (target.kind == ENX_TARGET_IMPORT)
		vec_push(&program->passed,
			 enx_pair(target.value, node->insn.src.value));
}

static bool only_compares(const struct enx_image *image,
			  const struct enx_insn *insn,
			  const struct enx_slot *slot)
{
	return insn->compares && !slot->name &&
	       slot->address >= image->got.start &&
	       slot->address < image->got.end;
}

static void add_reads(struct enx_program *program, const struct enx_insn *insn,
		      const struct enx_operand *operand)
{
	const struct enx_image *image = &program->image;

	if (!enx_operand_is_static(operand) || insn->op == ENX_OP_LEA)
		return;
	for (size_t i = vec_rank(&image->slots, operand->value);
	     i < image->slots.count &&
	     image->slots.items[i].address - operand->value < operand->size &&
	     enx_program_spend(program, 1);
	     i++)
		add(program, image->slots.items[i].address, insn->address,
		    only_compares(image, insn, &image->slots.items[i]) ?
			    ENX_MENTION_COMPARE :
			    ENX_MENTION_READ);
}

static void add_transfer(struct enx_program *program,
			 const struct enx_body *body,
			 const struct enx_node *node)
{
	const struct enx_insn *insn = &node->insn;
	enum enx_mention_kind kind =
		insn->op == ENX_OP_CALL ? ENX_MENTION_CALL : ENX_MENTION_JUMP;

	if (enx_insn_is_direct(insn) ||
	    enx_operand_got(&program->image, &insn->dst))
		add(program, insn->dst.value, insn->address, kind);
	else if (node->input.kind == ENX_VALUE_ADDRESS)
		add(program, node->input.number, insn->address, kind);
	if (!enx_operand_got(&program->image, &insn->dst))
		add_reads(program, insn, &insn->dst);
	if (node->target == ENX_MAP_NONE)
		note_first_argument(program, body, node);
}

/*
 * The medium and large code models reach things by their distance from the GOT,
 * and the large one finds the GOT by its distance too. Only such a distance
 * gets an immediate of 64 bits that would fit in 32.
 */
static bool is_distance(struct enx_program *program,
			const struct enx_body *body,
			const struct enx_insn *insn)
{
	const struct enx_image *image = &program->image;
	uint64_t distance = insn->src.value;

	if (insn->op != ENX_OP_MOV || insn->length != ENX_MOVABS_LENGTH ||
	    insn->dst.kind != ENX_OPERAND_REGISTER ||
	    insn->src.kind != ENX_OPERAND_IMMEDIATE || program->far_addresses ||
	    (uint64_t)(int32_t)distance != distance ||
	    !enx_program_spend(program, body->nodes.count / 16))
		return false;
	vec_for_each(node, &body->nodes)
		if (node->insn.op == ENX_OP_LEA &&
		    node->insn.src.reg == ENX_RIP &&
		    enx_image_load(image, node->insn.src.value + distance))
			return true;
	return false;
}

static void add_values(struct enx_program *program, const struct enx_body *body,
		       const struct enx_node *node)
{
	const struct enx_insn *insn = &node->insn;
	uint64_t taken = enx_insn_taken(&program->image, insn);

	program->far_addresses |= is_distance(program, body, insn);
	if (taken)
		add(program, taken, insn->address,
		    is_only_passed(body, node) ? ENX_MENTION_PASS :
						 ENX_MENTION_TAKE);
	add_reads(program, insn, &insn->src);
	add_reads(program, insn, &insn->dst);
	if (insn->op == ENX_OP_MOV && enx_operand_is_static(&insn->dst) &&
	    insn->src.kind == ENX_OPERAND_IMMEDIATE &&
	    insn->src.value < ENX_MAP_CALLS)
		add(program, insn->dst.value, insn->address, ENX_MENTION_STORE);
}

void enx_mentions_add_body(struct enx_program *program,
			   const struct enx_body *body)
{
	vec_for_each(node, &body->nodes) {
		enum enx_op op = node->insn.op;

		if (node->rule == ENX_MAP_NONE)
			continue;
		if (op == ENX_OP_CALL || op == ENX_OP_JUMP ||
		    enx_insn_jumps(&node->insn))
			add_transfer(program, body, node);
		else
			add_values(program, body, node);
	}
}

/* Leaves the tables' addresses in `tables`. */
static void add_cases(struct enx_program *program, enx_addresses *tables)
{
	enx_addresses targets = { 0 };

	vec_for_each(dispatch, &program->dispatches) {
		vec_push(tables, dispatch->table.number);
		enx_table_read(program, dispatch->table, &targets);
		vec_for_each(target, &targets)
			add(program, *target, dispatch->jump, ENX_MENTION_JUMP);
	}
	enx_addresses_settle(tables);
	free(targets.items);
}

/* Any other data that the code points at may be a table of offsets too. */
static void add_offset_tables(struct enx_program *program,
			      const enx_addresses *known)
{
	const struct enx_image *image = &program->image;
	enx_addresses targets = { 0 };

	for (size_t i = 0, count = program->mentions.count; i < count; i++) {
		struct enx_mention table = program->mentions.items[i];

		if (table.kind != ENX_MENTION_TAKE || table.to % 4 ||
		    enx_image_in_text(image, table.to) ||
		    enx_addresses_hold(known, table.to))
			continue;
		enx_table_read(program,
			       (struct enx_value){ .number = table.to,
						   .kind = ENX_VALUE_CASE },
			       &targets);
		vec_for_each(target, &targets)
			add(program, *target, enx_mention_from(program, &table),
			    ENX_MENTION_TAKE);
	}
	free(targets.items);
}

static void add_data(struct enx_program *program, uint64_t to)
{
	if (enx_image_in_text(&program->image, to))
		vec_push(&program->mentions, { to, 0, ENX_MENTION_DATA });
}

static bool starts_function(const struct enx_program *program, uint64_t address)
{
	uint32_t function = enx_image_in_text(&program->image, address) ?
				    enx_program_function_at(program, address) :
				    ENX_MAP_NONE;

	return function != ENX_MAP_NONE &&
	       program->routines.items[function].address == address;
}

/* Pointers in a fixed program have no relocations to give them away. */
static void add_words(struct enx_program *program, const Elf64_Phdr *load)
{
	uint64_t word;

	if (!enx_program_spend(program, load->p_filesz / 64))
		return;
	for (uint64_t at = 0; at + 8 <= load->p_filesz; at++) {
		memcpy(&word, program->image.data + load->p_offset + at,
		       sizeof(word));
		/* A packed structure may hold one anywhere. */
		if ((load->p_vaddr + at) % 8 && !starts_function(program, word))
			continue;
		if (!(load->p_flags & PF_X) ||
		    !enx_image_in_text(&program->image, load->p_vaddr + at) ||
		    !(enx_program_byte(program, load->p_vaddr + at) &
		      ENX_BYTE_OWNED))
			add_data(program, word);
	}
}

/*
 * A word of the GOT that is only compared with gives nobody a pointer. That is
 * how glibc tests whether a thread is between two labels.
 */
static void add_slots(struct enx_program *program)
{
	const struct enx_image *image = &program->image;
	enx_addresses compared = { 0 }, used = { 0 };

	vec_for_each(mention, &program->mentions)
		if (mention->to >= image->got.start &&
		    mention->to < image->got.end)
			vec_push(mention->kind == ENX_MENTION_COMPARE ?
					 &compared :
					 &used,
				 mention->to);
	enx_addresses_settle(&compared);
	enx_addresses_settle(&used);
	vec_for_each(slot, &image->slots)
		if (slot->kind != ENX_SLOT_IMPORT &&
		    (!enx_addresses_hold(&compared, slot->address) ||
		     enx_addresses_hold(&used, slot->address)))
			add_data(program, slot->value);
	free(compared.items);
	free(used.items);
}

void enx_mentions_complete(struct enx_program *program)
{
	const struct enx_image *image = &program->image;
	enx_addresses tables = { 0 };

	add_cases(program, &tables);
	add_offset_tables(program, &tables);
	free(tables.items);
	add_slots(program);
	if (enx_image_is_fixed(image))
		vec_for_each(load, &image->loads)
			add_words(program, load);
	vec_for_each(symbol, &image->symbols)
		if (symbol->exported)
			vec_push(&program->mentions,
				 { symbol->address,
				   symbol - image->symbols.items,
				   ENX_MENTION_EXPORT });
	/* Ends every search. */
	vec_push(&program->mentions, { UINT64_MAX, 0, ENX_MENTION_LANDING });
	vec_sort(&program->mentions);
	vec_index(&program->mention_index, &program->mentions, image->code_end);
}

bool enx_mentions_is_entry(const struct enx_program *program, uint32_t function)
{
	enx_for_each_mention(mention, program,
			     program->routines.items[function].address)
		if (mention->kind != ENX_MENTION_JUMP &&
		    mention->kind != ENX_MENTION_LANDING)
			return true;
	return false;
}
