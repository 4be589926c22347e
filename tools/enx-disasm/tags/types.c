// SPDX-License-Identifier: MIT
/*
 * DWARF gives no type for a call. It does say which variable a register holds,
 * so the pointer is followed back to one, through the members that were read.
 */
#include "types.h"

#include <dwarf.h>

#include <enx/tags.h>

#include "signatures.h"
#include "tools/enx-disasm/graph/slice.h"
#include "tools/enx-disasm/x86/decode.h"

#define MAX_NESTING 32
#define MAX_SLICES 64
#define MAX_AHEAD 4

/* A register points `offset` bytes into something of this type. */
struct pointee {
	Dwarf_Die type;
	int64_t offset;
};

typedef VEC(struct pointee) pointees;

struct search {
	struct enx_program *program;
	const struct enx_debug *debug;
	int slices; /* that are left */
};

static bool add_pointee(Dwarf_Die *pointer, pointees *found)
{
	Dwarf_Die type;

	if (dwarf_tag(pointer) != DW_TAG_pointer_type ||
	    !enx_debug_type(pointer, &type) ||
	    dwarf_hasattr(&type, DW_AT_declaration) ||
	    dwarf_tag(&type) == DW_TAG_base_type)
		return false;
	vec_push(found, { type, 0 });
	return true;
}

static bool is_in_register(Dwarf_Die *variable, uint64_t at, int reg)
{
	Dwarf_Attribute location;
	size_t length;
	Dwarf_Op *op;

	return dwarf_attr(variable, DW_AT_location, &location) &&
	       dwarf_getlocation_addr(&location, at, &op, &length, 1) == 1 &&
	       length == 1 && op->atom == DW_OP_reg0 + reg;
}

static void add_scope(struct search *search, Dwarf_Die *scope, uint64_t at,
		      int reg, int nesting, pointees *found)
{
	Dwarf_Die child, type;

	enx_for_each_child(child, scope) {
		int tag = dwarf_tag(&child);

		if (search->program->budget <= search->program->reserve)
			return;
		enx_program_spend(search->program, 1);
		if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
			if (is_in_register(&child, at, reg) &&
			    enx_debug_type(&child, &type))
				add_pointee(&type, found);
		} else if ((tag == DW_TAG_lexical_block ||
			    tag == DW_TAG_inlined_subroutine) &&
			   nesting < MAX_NESTING &&
			   dwarf_haspc(&child, at) > 0) {
			add_scope(search, &child, at, reg, nesting + 1, found);
		}
	}
}

/*
 * False if no variable that the register holds says what it points at. DWARF
 * may go on placing a variable where it was loaded from, so this looks ahead.
 */
static bool add_variables(struct search *search, uint64_t at, int reg,
			  pointees *found)
{
	struct enx_described *function =
		enx_debug_find(&search->debug->functions, at);
	size_t before = found->count;
	struct enx_insn insn;

	for (int i = 0; function && i < MAX_AHEAD; i++, at += insn.length) {
		add_scope(search, &function->die, at, reg, 0, found);
		if (found->count > before ||
		    !enx_insn_decode(&search->program->image, at, &insn) ||
		    !enx_insn_falls(&insn) || insn.op == ENX_OP_CALL ||
		    insn.writes & ENX_BIT(reg))
			break;
	}
	return found->count > before;
}

static bool add_word(Dwarf_Die *type, int64_t offset, int nesting,
		     pointees *found);

/* In a union, each member at that place counts. */
static bool add_members(Dwarf_Die *whole, int64_t offset, int nesting,
			pointees *found)
{
	bool known = false;
	Dwarf_Die member, type;

	enx_for_each_child(member, whole) {
		Dwarf_Word start = 0, size = 0;
		Dwarf_Attribute location;

		dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location,
					   &location),
				&start);
		if (dwarf_tag(&member) != DW_TAG_member ||
		    dwarf_hasattr(&member, DW_AT_bit_size) ||
		    !enx_debug_type(&member, &type) ||
		    dwarf_aggregate_size(&type, &size) ||
		    offset - start >= size)
			continue;
		if (!add_word(&type, (int64_t)(offset - start), nesting, found))
			return false;
		known = true;
	}
	return known;
}

/* Adds what the word at that place in a type points at. */
static bool add_word(Dwarf_Die *type, int64_t offset, int nesting,
		     pointees *found)
{
	Dwarf_Die element;
	Dwarf_Word size;

	if (nesting == MAX_NESTING || offset < 0)
		return false;
	if (dwarf_tag(type) == DW_TAG_pointer_type)
		return !offset && add_pointee(type, found);
	if (dwarf_tag(type) != DW_TAG_array_type)
		return add_members(type, offset, nesting + 1, found);
	return enx_debug_type(type, &element) &&
	       !dwarf_aggregate_size(&element, &size) && size &&
	       add_word(&element, (int64_t)(offset % size), nesting + 1, found);
}

/* A compiler may offset a table's address, which then lies in its neighbour. */
static bool add_static(struct search *search, uint64_t address, bool inner,
		       pointees *found)
{
	struct enx_described *what =
		enx_debug_find(&search->debug->variables, address) ?:
			enx_debug_find(&search->debug->functions, address);

	if (!what || (!inner && what->start != address))
		return false;
	vec_push(found, { what->die, (int64_t)(address - what->start) });
	return true;
}

static bool add_value(struct search *search, uint64_t at,
		      const struct enx_operand *value, pointees *found);

/* An index is taken to move between things of the same type. */
static bool add_sum(struct search *search, uint64_t at,
		    const struct enx_operand *sum, pointees *found)
{
	struct enx_operand term = { .kind = ENX_OPERAND_REGISTER,
				    .reg = sum->reg };
	size_t before = found->count;

	if (sum->reg >= ENX_RIP)
		return add_static(search, sum->value,
				  sum->index == ENX_NO_REGISTER, found);
	if (!add_value(search, at, &term, found)) {
		found->count = before;
		term.reg = sum->index;
		if (sum->scale != 1 || term.reg >= ENX_RIP ||
		    !add_value(search, at, &term, found))
			return false;
	}
	for (size_t i = before; i < found->count; i++)
		found->items[i].offset += (int32_t)sum->value;
	return true;
}

static bool add_load(struct search *search, uint64_t at,
		     const struct enx_operand *memory, pointees *found)
{
	pointees places = { 0 };
	bool known = add_sum(search, at, memory, &places) && places.count;

	vec_for_each(place, &places)
		known = known &&
			add_word(&place->type, place->offset, 0, found);
	free(places.items);
	return known;
}

/* For a function's result, or its parameter. */
static bool add_declared(Dwarf_Die *die, pointees *found)
{
	Dwarf_Die type;

	return enx_debug_type(die, &type) && add_pointee(&type, found);
}

static int index_of(uint64_t reg)
{
	int index = 0;

	while (index < ENX_TYPE_ARGUMENTS &&
	       (uint64_t)enx_argument_register(index, false) != reg)
		index++;
	return index;
}

/* A private copy of a function may have other parameters than its origin. */
static Dwarf_Die *find_function(const struct search *search, uint64_t address)
{
	struct enx_described *function =
		enx_debug_find(&search->debug->functions, address);
	uint32_t index = enx_program_function_at(search->program, address);

	return function && index != ENX_MAP_NONE &&
			       (!dwarf_hasattr(&function->die,
					       DW_AT_abstract_origin) ||
				search->program->functions.items[index].flags &
					ENX_FUNCTION_FINDABLE) ?
		       &function->die :
		       NULL;
}

static bool add_parameter(struct search *search,
			  const struct enx_source *source, pointees *found)
{
	Dwarf_Die *function = find_function(search, source->at), parameter;

	return add_variables(search, source->at, (int)source->value, found) ||
	       (function && !dwarf_hasattr(function, DW_AT_abstract_origin) &&
		enx_signature_parameter(function, index_of(source->value),
					&parameter) &&
		add_declared(&parameter, found));
}

static bool add_computed(struct search *search, const struct enx_insn *insn,
			 pointees *found)
{
	struct enx_operand sum;
	Dwarf_Die *callee;

	if (enx_insn_sum(insn, &sum))
		return add_sum(search, insn->address, &sum, found);
	/* An index is added to a pointer in memory. */
	if (insn->op == ENX_OP_ADD && insn->src.kind == ENX_OPERAND_MEMORY)
		return add_load(search, insn->address, &insn->src, found);
	callee = insn->op == ENX_OP_CALL && enx_insn_is_direct(insn) ?
			 find_function(search, insn->dst.value) :
			 NULL;
	return callee && add_declared(callee, found);
}

static bool add_source(struct search *search, const struct enx_source *source,
		       pointees *found)
{
	struct enx_insn insn;
	const struct enx_operand *memory =
		enx_source_load(search->program, source, &insn);

	switch (source->kind) {
	case ENX_SOURCE_NUMBER:
		return !source->value ||
		       (enx_image_is_fixed(&search->program->image) &&
			add_static(search, source->value, false, found));
	case ENX_SOURCE_ADDRESS:
		return add_static(search, source->value, false, found);
	case ENX_SOURCE_FROM_CALLER:
		return add_parameter(search, source, found);
	case ENX_SOURCE_COMPUTED:
		if (insn.dst.kind != ENX_OPERAND_MEMORY &&
		    add_variables(search, enx_insn_end(&insn),
				  (int)source->value, found))
			return true;
		break;
	default:
		break;
	}
	return memory ? add_load(search, source->at, memory, found) :
			add_computed(search, &insn, found);
}

/* False unless every way in which the value can have come is known. */
static bool add_value(struct search *search, uint64_t at,
		      const struct enx_operand *value, pointees *found)
{
	enx_sources sources;
	bool known;

	if (value->kind == ENX_OPERAND_REGISTER &&
	    add_variables(search, at, value->reg, found))
		return true;
	if (--search->slices < 0)
		return false;
	sources = enx_slice_origins(search->program, at, value, true);
	known = sources.count;
	vec_for_each(source, &sources)
		known = known && add_source(search, source, found);
	free(sources.items);
	return known;
}

/* Whether a call, or the function's own caller, has left nothing there. */
static bool is_unset(const struct search *search,
		     const struct enx_source *source, int index)
{
	uint64_t reg = enx_argument_register(index, false), own;
	Dwarf_Die *function;
	struct enx_insn insn;

	if (source->value != reg)
		return false;
	if (source->kind != ENX_SOURCE_FROM_CALLER) {
		enx_source_load(search->program, source, &insn);
		return insn.op == ENX_OP_CALL;
	}
	function = find_function(search, source->at);
	own = function ? enx_signature_of(function) : 0;
	return own && enx_type_count(own) <= index;
}

static bool may_pass(const struct search *search, uint64_t at, int index)
{
	enx_sources sources = enx_slice_register(
		search->program, at, enx_argument_register(index, false), true);
	bool passes = !sources.count;

	vec_for_each(source, &sources)
		passes |= !is_unset(search, source, index);
	free(sources.items);
	return passes;
}

static uint64_t declared_tag(struct search *search,
			     const struct enx_insn *transfer)
{
	pointees found = { 0 };
	bool known =
		add_value(search, transfer->address, &transfer->dst, &found);
	uint64_t tag = 0;

	vec_for_each(pointee, &found) {
		int kind = dwarf_tag(&pointee->type);
		uint64_t own = kind == DW_TAG_subroutine_type ||
					       kind == DW_TAG_subprogram ?
				       enx_signature_of(&pointee->type) :
				       0;

		known = known && own && !pointee->offset;
		if (known)
			tag = enx_type_join(tag ?: own, own);
	}
	free(found.items);
	return known ? tag : 0;
}

/*
 * A cast leaves no trace in DWARF, so the call may have more arguments than the
 * pointer's type. Each further register that the code may have set counts.
 */
uint64_t enx_types_tag(struct enx_program *program,
		       const struct enx_debug *debug,
		       const struct enx_insn *transfer)
{
	struct search search = { program, debug, MAX_SLICES };
	uint64_t declared, tag;

	if (!enx_debug_find(&debug->functions, transfer->address))
		return 0;
	declared = declared_tag(&search, transfer);
	tag = declared ?: 1;
	for (int i = enx_type_count(tag); i < ENX_TYPE_ARGUMENTS; i++) {
		if (may_pass(&search, transfer->address, i))
			tag = enx_type_widen(tag, i + 1);
		else if (declared)
			break;
	}
	return tag == ENX_TYPE_ARGUMENTS + 1 ? 0 : tag;
}
