// SPDX-License-Identifier: MIT
#include "pins.h"

#include <string.h>

#include <enx/calls.h>

#include "tools/enx-disasm/program/mentions.h"
#include "slice.h"
#include "core/calls/call-names.h"
#include "tools/enx-disasm/x86/decode.h"

/* A function that names more calls is where they are looked up. */
#define MAX_NAMES 64
/* How far up the arguments of a call through a pointer are followed. */
#define POINTER_CALLERS 1
/* How much of a table is searched for numbers, in bytes. */
#define MAX_TABLE 1024

struct finder {
	struct enx_program *program;
	enx_sources sources;
	uint32_t indirect; /* registers that bring a number to a pointer's
			      target */
	/* The functions in which a number comes from where we cannot see. */
	enx_addresses lost;
};

static void add_issue(struct enx_program *program, uint64_t at, uint32_t number)
{
	uint32_t function = enx_program_function_at(program, at);

	if (function != ENX_MAP_NONE)
		vec_push(&program->issues, enx_pair(function, number));
}

/* Gives the pin for a number that is an exported function's argument. */
static uint32_t add_forwarders(struct enx_program *program,
			       const struct enx_source *source)
{
	uint32_t function = enx_program_function_at(program, source->at);
	uint32_t pin = ENX_PIN_PASSED;

	enx_for_each_mention(mention, program, source->at) {
		const char *name;

		if (mention->kind != ENX_MENTION_EXPORT ||
		    !enx_program_spend(program, 1))
			continue;
		name = program->image.symbols.items[mention->from].name;
		if (strcmp(name, "syscall") != 0 || source->value != ENX_RDI)
			pin = ENX_PIN_UNRESOLVED;
		vec_push(&program->forwarders,
			 enx_pair(enx_map_name(name), function));
	}
	return pin;
}

/* Gives the source's pin, or ENX_MAP_CALLS if no call has such a number. */
static uint32_t resolve(struct finder *finder, const struct enx_source *source)
{
	switch (source->kind) {
	case ENX_SOURCE_NUMBER:
		if (source->value >= ENX_MAP_CALLS)
			return ENX_MAP_CALLS;
		add_issue(finder->program, source->at, source->value);
		return source->value;
	case ENX_SOURCE_EXPORTED:
		return add_forwarders(finder->program, source);
	case ENX_SOURCE_TAKEN:
		finder->indirect |= ENX_BIT(source->value);
		return ENX_PIN_UNRESOLVED;
	default:
		vec_push(&finder->lost,
			 enx_program_function_at(finder->program, source->at));
		return ENX_PIN_UNRESOLVED;
	}
}

static void pin_instruction(struct finder *finder, const struct enx_call *call)
{
	struct enx_program *program = finder->program;
	uint32_t offset = call->end - program->image.code_start;

	enx_slice(program, call->end - call->length, ENX_RAX, ENX_SLICE_ALL,
		  &finder->sources);
	vec_for_each(source, &finder->sources) {
		uint32_t pin = resolve(finder, source);

		if (pin != ENX_MAP_CALLS)
			vec_push(&program->pins, enx_pair(offset, pin));
	}
}

/* syscall() is followed like a function of the object's own, from its slot. */
static void follow_import(struct finder *finder, const struct enx_slot *slot)
{
	struct enx_program *program = finder->program;
	const struct enx_image *image = &program->image;

	finder->sources.count = 0;
	if (slot->kind == ENX_SLOT_IMPORT && !program->far_addresses)
		enx_slice(program, slot->address, ENX_RDI, ENX_SLICE_ALL,
			  &finder->sources);
	else
		vec_push(&finder->sources, { .at = slot->address,
					     .value = ENX_RDI,
					     .kind = ENX_SOURCE_TAKEN });
	vec_for_each(source, &finder->sources) {
		uint32_t pin = resolve(finder, source);

		if (pin == ENX_MAP_CALLS)
			continue;
		vec_push(&program->passed,
			 enx_pair(enx_map_name(slot->name),
				  pin < ENX_MAP_CALLS ? pin : ENX_MAP_ANY));
		if (pin > ENX_MAP_CALLS && enx_image_is_code(image, source->at))
			vec_push(&program->pins,
				 enx_pair(source->at - image->code_start,
					  ENX_PIN_CALLER));
	}
}

static void add_arguments(struct finder *finder, uint64_t call)
{
	for (uint32_t left = finder->indirect; left; left &= left - 1) {
		enx_slice(finder->program, call, __builtin_ctz(left),
			  POINTER_CALLERS, &finder->sources);
		vec_for_each(source, &finder->sources)
			if (source->kind == ENX_SOURCE_NUMBER &&
			    source->value < ENX_MAP_CALLS)
				add_issue(finder->program, source->at,
					  source->value);
	}
}

static bool is_open(const struct enx_program *program, uint32_t function)
{
	const struct enx_routine *routine = &program->routines.items[function];

	return routine->leaps ||
	       routine->flags & (ENX_FUNCTION_OPEN | ENX_FUNCTION_WILD);
}

static bool jumps_to_thunk(const struct enx_program *program,
			   const struct enx_span *from,
			   const struct enx_insn *insn)
{
	uint32_t to =
		enx_insn_jumps(insn) ?
			enx_program_function_at(program, insn->dst.value) :
			ENX_MAP_NONE;

	return to != ENX_MAP_NONE && to != from->function &&
	       is_open(program, to);
}

/* Any call or jump through a pointer may be one to the forwarder. */
static void follow_pointers(struct finder *finder)
{
	struct enx_program *program = finder->program;
	struct enx_insn insn;

	vec_for_each(call, &program->calls)
		if (call->kind == ENX_SITE_INDIRECT || call->by_table ||
		    (call->kind == ENX_SITE_DIRECT &&
		     is_open(program, call->callee.value)))
			add_arguments(finder, call->end - call->length);
	vec_for_each(span, &program->spans)
		for (uint64_t at = span->start;
		     is_open(program, span->function) && at < span->end &&
		     enx_insn_decode(&program->image, at, &insn);
		     at += insn.length)
			if (enx_insn_jumps_indirectly(&insn) ||
			    jumps_to_thunk(program, span, &insn))
				add_arguments(finder, at);
}

static void find_names(struct enx_program *program, enx_addresses *named)
{
	vec_for_each(mention, &program->mentions) {
		const char *text;
		size_t left;
		int number;

		if (mention->kind != ENX_MENTION_TAKE &&
		    mention->kind != ENX_MENTION_PASS)
			continue;
		text = (const char *)enx_image_bytes(&program->image,
						     mention->to, &left);
		if (!text)
			continue;
		number = enx_call_number(
			text, strnlen(text, left < ENX_CALL_NAME_SIZE ?
						    left :
						    ENX_CALL_NAME_SIZE));
		if (number >= 0)
			vec_push(named,
				 enx_pair(enx_program_function_at(
						  program,
						  enx_mention_from(program,
								   mention)),
					  number));
	}
	enx_addresses_settle(named);
}

/* A number can be looked up by the call's name, as libseccomp does. */
static void follow_names(struct enx_program *program)
{
	enx_addresses named = { 0 };

	find_names(program, &named);
	vec_for_each(pair, &named)
		if (*pair >> 32 != ENX_MAP_NONE &&
		    vec_rank(&named, *pair | UINT32_MAX) -
				    vec_rank(&named, *pair >> 32 << 32) <=
			    MAX_NAMES)
			vec_push(&program->issues, *pair);
	free(named.items);
}

/* A table ends where the next thing that the code refers to begins. */
static void add_table(struct enx_program *program, uint64_t user,
		      uint64_t start)
{
	size_t next = vec_rank(&program->references, start + 1);
	uint64_t end = start + MAX_TABLE;
	uint32_t number;

	if (enx_image_in_text(&program->image, start))
		return;
	if (next < program->references.count &&
	    program->references.items[next] < end)
		end = program->references.items[next];
	for (uint64_t at = start;
	     at + sizeof(number) <= end && enx_program_spend(program, 1) &&
	     enx_image_read(&program->image, at, &number, sizeof(number));
	     at += sizeof(number))
		if (number < ENX_MAP_CALLS)
			add_issue(program, user, number);
}

/* A table on the stack is filled from constants, or from 16 bytes at a time. */
static void see_tables(struct enx_program *program, const struct enx_insn *insn)
{
	uint64_t taken = enx_insn_taken(&program->image, insn);

	if (taken)
		add_table(program, insn->address, taken);
	else if (enx_operand_is_static(&insn->src) && insn->src.size >= 16)
		add_table(program, insn->address, insn->src.value);
	else if (insn->stores && insn->op == ENX_OP_MOV &&
		 (insn->dst.reg == ENX_RSP || insn->dst.reg == ENX_RBP) &&
		 insn->src.kind == ENX_OPERAND_IMMEDIATE &&
		 insn->src.value < ENX_MAP_CALLS)
		add_issue(program, insn->address, insn->src.value);
}

/* A number that is read from memory may be in any table of that function's. */
static void follow_tables(struct finder *finder)
{
	struct enx_program *program = finder->program;
	struct enx_insn insn;

	enx_addresses_settle(&finder->lost);
	vec_for_each(span, &program->spans) {
		size_t rank = vec_rank(&finder->lost, span->function);

		if (rank == finder->lost.count ||
		    finder->lost.items[rank] != span->function)
			continue;
		for (uint64_t at = span->start;
		     at < span->end &&
		     enx_insn_decode(&program->image, at, &insn);
		     at += insn.length)
			see_tables(program, &insn);
	}
}

/* In the large code model no call can be followed, and all functions count. */
static void add_every_call(struct enx_program *program)
{
	for (uint32_t number = 0;
	     program->routines.count && number < ENX_MAP_CALLS; number++)
		vec_push(&program->issues, enx_pair(0, number));
}

void enx_pins_find(struct enx_program *program)
{
	struct finder finder = { .program = program };

	vec_for_each(slot, &program->image.slots)
		if (slot->name && !strcmp(slot->name, "syscall"))
			follow_import(&finder, slot);
	vec_for_each(call, &program->calls)
		if (call->kind == ENX_SITE_SYSCALL)
			pin_instruction(&finder, call);
	if (finder.lost.count && !program->image.is_glibc) {
		follow_names(program);
		follow_tables(&finder);
	}
	if (finder.indirect && program->far_addresses)
		add_every_call(program);
	else if (finder.indirect)
		follow_pointers(&finder);
	enx_addresses_settle(&program->pins);
	enx_addresses_settle(&program->passed);
	enx_addresses_settle(&program->forwarders);
	free(finder.lost.items);
	free(finder.sources.items);
}
