// SPDX-License-Identifier: MIT
#include "signatures.h"

#include <dwarf.h>

#include <enx/tags.h>

#define MAX_NESTING 16

/* Besides an enum enx_class. */
enum {
	IN_OTHER_REGISTERS = -1,
	IN_UNKNOWN_PLACE = -2
};

static bool find_first_member(Dwarf_Die *structure, Dwarf_Die *member)
{
	Dwarf_Die child;

	enx_for_each_child(child, structure) {
		*member = child;
		if (dwarf_tag(&child) == DW_TAG_member)
			return true;
	}
	return false;
}

/*
 * C derives one structure from another by starting it with that other, or with
 * the same members. Either way the two have the same innermost first member.
 */
static int class_of_structure(Dwarf_Die type)
{
	const char *name = NULL;
	Dwarf_Die member;

	for (int i = 0;
	     i < MAX_NESTING && dwarf_tag(&type) == DW_TAG_structure_type;
	     i++) {
		if (!find_first_member(&type, &member) ||
		    !enx_debug_type(&member, &type))
			return ENX_CLASS_OPAQUE;
		name = dwarf_diename(&member);
	}
	if (!name || dwarf_tag(&type) == DW_TAG_union_type)
		return ENX_CLASS_OPAQUE;
	return (int)(ENX_CLASS_STRUCTURE +
		     enx_map_name(name) % (ENX_CLASSES - ENX_CLASS_STRUCTURE));
}

static int class_of_pointer(Dwarf_Die *pointer)
{
	Dwarf_Die type;

	if (!enx_debug_type(pointer, &type))
		return ENX_CLASS_WORD;
	if (dwarf_tag(&type) == DW_TAG_structure_type ||
	    dwarf_tag(&type) == DW_TAG_union_type)
		return class_of_structure(type);
	return ENX_CLASS_POINTER;
}

/* For a parameter, or for a function's result. */
static int class_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word encoding = 0;
	Dwarf_Die type;

	if (!enx_debug_type(die, &type))
		return IN_OTHER_REGISTERS;
	if (dwarf_tag(&type) == DW_TAG_pointer_type)
		return class_of_pointer(&type);
	dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute),
			&encoding);
	if (encoding == DW_ATE_float)
		return IN_OTHER_REGISTERS;
	if ((dwarf_tag(&type) != DW_TAG_base_type &&
	     dwarf_tag(&type) != DW_TAG_enumeration_type) ||
	    encoding == DW_ATE_complex_float || dwarf_bytesize(&type) > 8)
		return IN_UNKNOWN_PLACE;
	return dwarf_bytesize(&type) == 8 ? ENX_CLASS_WORD : ENX_CLASS_INTEGER;
}

/* Gives how many there are, up to the registers' count. Or -1. */
static int list_parameters(Dwarf_Die *function,
			   Dwarf_Die list[ENX_TYPE_ARGUMENTS])
{
	Dwarf_Die origin = *function, child;
	Dwarf_Attribute attribute;
	int count = 0;

	/* A copy of an inline function may list them in another order. */
	if (dwarf_attr(function, DW_AT_abstract_origin, &attribute) &&
	    !dwarf_formref_die(&attribute, &origin))
		return -1;
	if (class_of(&origin) == IN_UNKNOWN_PLACE)
		return -1;
	enx_for_each_child(child, &origin) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter ||
		    count == ENX_TYPE_ARGUMENTS)
			continue;
		if (class_of(&child) == IN_UNKNOWN_PLACE)
			return -1;
		if (class_of(&child) != IN_OTHER_REGISTERS)
			list[count++] = child;
	}
	return count;
}

/* With -g1, a function lacks its parameters, and so seems to have none. */
static bool has_types(Dwarf_Die *function)
{
	return dwarf_tag(function) == DW_TAG_subroutine_type ||
	       dwarf_hasattr_integrate(function, DW_AT_prototyped);
}

uint64_t enx_signature_of(Dwarf_Die *function)
{
	Dwarf_Die list[ENX_TYPE_ARGUMENTS];
	int count = has_types(function) ? list_parameters(function, list) : -1;
	uint64_t tag = count + 1;

	for (int i = 0; i < count; i++)
		tag |= (uint64_t)class_of(&list[i]) << enx_type_shift(i);
	return tag;
}

bool enx_signature_parameter(Dwarf_Die *function, int index,
			     Dwarf_Die *parameter)
{
	Dwarf_Die list[ENX_TYPE_ARGUMENTS];

	if (index >= list_parameters(function, list))
		return false;
	*parameter = list[index];
	return true;
}
