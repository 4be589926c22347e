// SPDX-License-Identifier: MIT
/*
 * A call through a C structure of methods has the same form as a virtual call.
 * So a tag never says that the callee is in a vtable, only that one which is
 * nowhere else is in the slot that the call reads.
 */
#include "vtables.h"

#include <string.h>

#include <enx/tags.h>

#include "tools/enx-disasm/elf/dynamic.h"
#include "tools/enx-disasm/graph/slice.h"
#include "tools/enx-disasm/program/mentions.h"
#include "tools/enx-disasm/x86/decode.h"

#define EVERY_SLOT UINT64_MAX
/* Additions to a vtable's address that are followed. */
#define MAX_SUMS 2
/* Instructions from a guess to its comparison. */
#define MAX_GUESS 8

struct finder {
	struct enx_program *program;
	uint64_t *tags; /* have ENX_NO_SLOT if something else holds it */
	enx_addresses pointed_at; /* by data */
	enx_addresses names; /* of the symbols in vtables */
};

static bool starts_with(const char *name, const char *prefix)
{
	return name && !strncmp(name, prefix, strlen(prefix));
}

static bool has_cxx(const struct enx_image *image)
{
	vec_for_each(slot, &image->slots)
		if (starts_with(slot->name, "_Z"))
			return true;
	vec_for_each(symbol, &image->symbols)
		if (starts_with(symbol->name, "_Z"))
			return true;
	return false;
}

/* The word before a vtable's first slot points at its class's type_info. */
static bool precedes_vtable(const struct enx_image *image,
			    const struct enx_slot *slot)
{
	const struct enx_slot *info =
		slot->name ? NULL : enx_dynamic_slot(image, slot->value);

	return slot->kind == ENX_SLOT_POINTER &&
	       enx_image_is_relro(image, slot->address) &&
	       !enx_dynamic_slot(image, slot->address - 8) &&
	       (starts_with(slot->name, "_ZTI") ||
		(info && starts_with(info->name, "_ZTVN10__cxxabiv1")));
}

static void add(struct finder *finder, uint64_t address, uint64_t tag)
{
	uint32_t function = enx_program_function_at(finder->program, address);

	if (function != ENX_MAP_NONE)
		finder->tags[function] |= tag;
}

/*
 * A vtable ends, at the latest, where anything else is referred to. An abstract
 * class has zeros in place of its two destructors.
 */
static bool continues(const struct finder *finder, uint64_t start,
		      uint64_t last, const struct enx_slot *slot)
{
	const struct enx_program *program = finder->program;
	size_t next = vec_rank(&finder->pointed_at, start + 1);

	return slot->kind == ENX_SLOT_POINTER &&
	       (slot->address == last + 8 || slot->address == last + 24) &&
	       (enx_image_in_text(&program->image, slot->value) ||
		(slot->name && !starts_with(slot->name, "_ZTI") &&
		 !slot->value)) &&
	       enx_mentions_first(program, start + 1)->to > slot->address &&
	       (next == finder->pointed_at.count ||
		finder->pointed_at.items[next] > slot->address);
}

static void read_data(struct finder *finder)
{
	const struct enx_image *image = &finder->program->image;
	uint64_t start = 0, last = 0;

	vec_for_each(slot, &image->slots) {
		if (start && continues(finder, start, last, slot)) {
			add(finder, slot->value,
			    enx_slot_tag((slot->address - start) / 8));
			if (slot->name)
				vec_push(&finder->names,
					 enx_map_name(slot->name));
		} else {
			add(finder, slot->value, ENX_NO_SLOT);
			start = precedes_vtable(image, slot) ?
					slot->address + 8 :
					0;
		}
		last = slot->address;
	}
	enx_addresses_settle(&finder->names);
}

/*
 * C++ gives no way to take a virtual function's address, but it may share that
 * with another symbol. D2 is a destructor's second name.
 */
static void read_symbols(struct finder *finder)
{
	const struct enx_image *image = &finder->program->image;

	vec_for_each(symbol, &image->symbols)
		if (symbol->exported &&
		    !enx_addresses_hold(&finder->names,
					enx_map_name(symbol->name)) &&
		    !(starts_with(symbol->name, "_Z") &&
		      strstr(symbol->name, "D2Ev")))
			add(finder, symbol->address, ENX_NO_SLOT);
}

/* A compiler that guesses a virtual call's target compares it with the guess.
 */
static bool is_guess(const struct enx_image *image, uint64_t at)
{
	struct enx_insn take, next;

	if (!enx_insn_decode(image, at, &take))
		return false;
	next = take;
	for (int i = 0; i < MAX_GUESS &&
			enx_insn_decode(image, enx_insn_end(&next), &next);
	     i++)
		if (next.dst.reg == take.dst.reg ||
		    next.src.reg == take.dst.reg)
			return next.compares;
	return false;
}

uint64_t *enx_vtables_find(struct enx_program *program)
{
	const struct enx_image *image = &program->image;
	struct finder finder = { .program = program };

	if (!has_cxx(image))
		return NULL;
	finder.tags = enx_alloc(program->routines.count, sizeof(uint64_t));
	if (enx_image_is_fixed(image) || program->far_addresses)
		return finder.tags;
	vec_for_each(slot, &image->slots)
		vec_push(&finder.pointed_at, slot->value);
	vec_for_each(variable, &image->variables)
		vec_push(&finder.pointed_at, *variable);
	enx_addresses_settle(&finder.pointed_at);
	read_data(&finder);
	read_symbols(&finder);
	vec_for_each(mention, &program->mentions)
		if ((mention->kind == ENX_MENTION_TAKE ||
		     mention->kind == ENX_MENTION_PASS) &&
		    enx_image_in_text(image, mention->to) &&
		    !is_guess(image, enx_mention_from(program, mention)))
			add(&finder, mention->to, ENX_NO_SLOT);
	for (size_t i = 0; i < program->routines.count; i++)
		if (finder.tags[i] & ENX_NO_SLOT)
			finder.tags[i] = 0;
	free(finder.pointed_at.items);
	free(finder.names.items);
	return finder.tags;
}

/* An indirect call or jump that is being tagged. */
struct transfer {
	struct enx_program *program;
	const struct enx_insn *insn;
	bool is_jump, in_cxx;
};

/* Whether the register at `at` is the first argument, or follows a result's. */
static bool is_this(const struct transfer *transfer, uint64_t at, int reg)
{
	enx_sources object =
		enx_slice_register(transfer->program, at, reg, true);
	bool same = false;

	for (int i = 0; i < 2 && !same; i++) {
		enx_sources argument = enx_slice_register(
			transfer->program, transfer->insn->address,
			enx_argument_register(i, false), true);

		vec_for_each(one, &object)
			vec_for_each(other, &argument)
				same |= one->kind != ENX_SOURCE_UNKNOWN &&
					one->kind == other->kind &&
					one->at == other->at &&
					one->value == other->value;
		free(argument.items);
	}
	free(object.items);
	return same;
}

/* For a value that has been neither read from memory nor added to. */
static uint64_t tag_other(const struct transfer *transfer,
			  const struct enx_source *source,
			  const struct enx_insn *insn)
{
	const struct enx_program *program = transfer->program;

	/* Only a compiler's private copy of a function is given a vtable. */
	if (source->kind == ENX_SOURCE_FROM_CALLER)
		enx_for_each_mention(mention, program, source->at)
			if (mention->kind > ENX_MENTION_JUMP)
				return ENX_NO_SLOT;
	return source->kind == ENX_SOURCE_NUMBER || insn->op == ENX_OP_CALL ?
		       ENX_NO_SLOT :
		       EVERY_SLOT;
}

/* For the word at `offset` from what a register holds before `at`. */
static uint64_t tag_word(const struct transfer *transfer, uint64_t at, int reg,
			 uint64_t offset, int sums)
{
	enx_sources sources = enx_slice_register(transfer->program, at, reg,
						 transfer->is_jump);
	uint64_t tag = sources.count ? 0 : EVERY_SLOT;

	vec_for_each(source, &sources) {
		struct enx_insn insn;
		const struct enx_operand *object =
			enx_source_load(transfer->program, source, &insn);
		int64_t sum;

		if ((transfer->is_jump && transfer->in_cxx &&
		     (object || source->kind == ENX_SOURCE_ADDRESS)) ||
		    (object && enx_operand_is_based(object) && !object->value &&
		     is_this(transfer, source->at, object->reg)))
			tag |= enx_slot_tag(offset / 8);
		else if (insn.op == ENX_OP_ADD && sums < MAX_SUMS &&
			 enx_insn_adjusts(&insn, insn.dst.reg, &sum))
			tag |= tag_word(transfer, source->at, insn.dst.reg,
					offset + sum, sums + 1);
		else
			tag |= tag_other(transfer, source, &insn);
	}
	free(sources.items);
	return tag;
}

/* An index is what a pointer to a member function has. */
static uint64_t tag_transfer(const struct transfer *transfer)
{
	enx_sources sources =
		enx_slice_origins(transfer->program, transfer->insn->address,
				  &transfer->insn->dst, transfer->is_jump);
	uint64_t tag = sources.count ? 0 : EVERY_SLOT;

	vec_for_each(source, &sources) {
		struct enx_insn insn;
		const struct enx_operand *word =
			enx_source_load(transfer->program, source, &insn);

		if (word && enx_operand_is_based(word))
			tag |= tag_word(transfer, source->at, word->reg,
					word->value, 0);
		else if (word ? enx_operand_is_static(word) :
				source->kind == ENX_SOURCE_ADDRESS)
			tag |= ENX_NO_SLOT;
		else
			tag |= tag_other(transfer, source, &insn);
	}
	free(sources.items);
	return tag;
}

uint64_t enx_vtables_tag_call(struct enx_program *program,
			      const struct enx_insn *call)
{
	uint64_t tag =
		tag_transfer(&(struct transfer){ program, call, false, true });

	return tag & ENX_NO_SLOT ? 0 : tag;
}

/* C calls a C++ object's methods only as if the vtable were a structure. */
uint64_t enx_vtables_tag_jump(struct enx_program *program,
			      const struct enx_insn *jump, bool in_cxx)
{
	uint64_t tag =
		tag_transfer(&(struct transfer){ program, jump, true, in_cxx });

	if (tag != EVERY_SLOT)
		return tag;
	return in_cxx ? 0 : ENX_NO_SLOT;
}
