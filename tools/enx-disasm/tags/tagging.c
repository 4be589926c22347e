// SPDX-License-Identifier: MIT
#include "tagging.h"

#include <string.h>

#include <enx/tags.h>

#include "signatures.h"
#include "tools/enx-disasm/graph/slice.h"
#include "tools/enx-disasm/x86/decode.h"
#include "types.h"
#include "vtables.h"

/* In place of an import: the jump is never made, or is a PLT's. */
#define NOWHERE ENX_MAP_NONE

struct tagger {
	struct enx_program *program;
	struct enx_debug debug;
	uint64_t *slots; /* see enx_vtables_find() */
	enx_addresses pointed_at; /* functions that are exported or taken */
	VEC(struct enx_exit) leaps; /* one for each of the program's */
};

static void tag_call(struct tagger *tagger, struct enx_call *call)
{
	struct enx_program *program = tagger->program;
	uint64_t tags[ENX_TAG_KINDS] = { 0 };
	struct enx_insn insn;

	if (!enx_insn_decode(&program->image, call->end - call->length, &insn))
		return;
	if (tagger->slots)
		tags[ENX_TAG_SLOT] = enx_vtables_tag_call(program, &insn);
	tags[ENX_TAG_TYPE] = enx_types_tag(program, &tagger->debug, &insn);
	if (tags[ENX_TAG_SLOT] || tags[ENX_TAG_TYPE])
		memcpy(enx_program_pointer(program, call)->tags, tags,
		       sizeof(tags));
}

/* The import, if the jump's pointer is only ever its address. Or 0. */
static uint32_t find_import(struct enx_program *program,
			    const struct enx_insn *jump)
{
	enx_sources sources =
		enx_slice_origins(program, jump->address, &jump->dst, true);
	struct enx_insn insn;
	const struct enx_operand *word =
		sources.count == 1 ?
			enx_source_load(program, sources.items, &insn) :
			NULL;
	const struct enx_slot *slot =
		word ? enx_operand_got(&program->image, word) : NULL;
	bool null = sources.count == 1 &&
		    sources.items->kind == ENX_SOURCE_NUMBER &&
		    !sources.items->value;

	free(sources.items);
	if (null)
		return NOWHERE;
	return slot && slot->name ? enx_map_name(slot->name) : 0;
}

static struct enx_exit describe_leap(struct tagger *tagger, uint32_t function,
				     uint32_t offset)
{
	struct enx_program *program = tagger->program;
	struct enx_exit exit = { 0 };
	struct enx_insn jump;

	if (program->routines.items[function].flags & ENX_FUNCTION_PLT)
		return (struct enx_exit){ .import = NOWHERE };
	if (offset == ENX_MAP_NONE ||
	    !enx_insn_decode(&program->image,
			     program->image.code_start + offset, &jump)) {
		exit.to[ENX_TAG_SLOT] = tagger->slots ? 0 : ENX_NO_SLOT;
		return exit;
	}
	exit.import = find_import(program, &jump);
	exit.to[ENX_TAG_SLOT] =
		enx_vtables_tag_jump(program, &jump, tagger->slots);
	exit.to[ENX_TAG_TYPE] = enx_types_tag(program, &tagger->debug, &jump);
	return exit;
}

static void find_pointed_at(struct tagger *tagger, enx_addresses *imports)
{
	const struct enx_program *program = tagger->program;

	vec_for_each(export, &program->exports)
		if (export->function != ENX_MAP_ANY)
			vec_push(&tagger->pointed_at, export->function);
	vec_for_each(edge, &program->edges) {
		uint32_t index = *edge & ENX_EDGE_INDEX;

		if (!(*edge & ENX_EDGE_TAKES))
			continue;
		if ((*edge & ENX_EDGE_KIND) == ENX_EDGE_IMPORT)
			vec_push(imports, program->imports.items[index]);
		else if (index < program->functions.count)
			vec_push(&tagger->pointed_at, index);
	}
	enx_addresses_settle(&tagger->pointed_at);
	enx_addresses_settle(imports);
}

static uint64_t type_of(const struct tagger *tagger, uint32_t function)
{
	uint64_t address = tagger->program->routines.items[function].address;
	struct enx_described *found =
		enx_debug_find(&tagger->debug.functions, address);

	return found && found->start == address ?
		       enx_signature_of(&found->die) :
		       0;
}

static void add_exit(struct enx_program *program, const struct enx_entry *entry,
		     struct enx_exit exit)
{
	exit.via = entry->via;
	memcpy(exit.from, entry->tags, sizeof(exit.from));
	if (!program->exits.count ||
	    memcmp(vec_last(&program->exits), &exit, sizeof(exit)) != 0)
		vec_push(&program->exits, exit);
}

static void add_entry(struct tagger *tagger, const struct enx_entry *entry)
{
	struct enx_program *program = tagger->program;

	vec_push(&program->entries, *entry);
	if (entry->tags[ENX_TAG_SLOT] || entry->tags[ENX_TAG_TYPE])
		program->functions.items[entry->function].flags |=
			ENX_FUNCTION_TAGGED;
	for (size_t i = vec_rank(&program->leaps, enx_pair(entry->function, 0));
	     i < tagger->leaps.count &&
	     program->leaps.items[i] >> 32 == entry->function &&
	     enx_program_spend(program, 1);
	     i++)
		if (tagger->leaps.items[i].import != NOWHERE)
			add_exit(program, entry, tagger->leaps.items[i]);
}

static void add_function(struct tagger *tagger, uint32_t index)
{
	struct enx_program *program = tagger->program;
	struct enx_function function = program->functions.items[index];
	struct enx_entry entry = { .via = index, .function = index };
	uint64_t type = type_of(tagger, index);

	entry.tags[ENX_TAG_SLOT] = tagger->slots ? tagger->slots[index] : 0;
	entry.tags[ENX_TAG_TYPE] = type;
	program->labels.items[index].type = type ? type % UINT32_MAX + 1 : 0;
	add_entry(tagger, &entry);
	for (uint32_t i = 0; i < function.locals; i++) {
		entry.function = program->tails.items[function.first++];
		add_entry(tagger, &entry);
	}
	for (uint32_t i = 0; i < function.imports; i++)
		add_exit(program, &entry,
			 (struct enx_exit){
				 .import = program->tails
						   .items[function.first++] });
	if (function.flags & ENX_FUNCTION_WILD)
		add_exit(program, &entry, (struct enx_exit){ 0 });
}

static void drop_untagged(struct enx_program *program)
{
	size_t kept = 0;

	vec_for_each(entry, &program->entries)
		if (program->functions.items[entry->function].flags &
		    ENX_FUNCTION_TAGGED)
			program->entries.items[kept++] = *entry;
	program->entries.count = kept;
}

void enx_tagging_run(struct enx_program *program)
{
	struct tagger tagger = { .program = program,
				 .slots = enx_vtables_find(program) };
	enx_addresses imports = { 0 };

	program->debugged = enx_debug_open(&tagger.debug, &program->image);
	vec_for_each(call, &program->calls)
		if (call->kind == ENX_SITE_INDIRECT &&
		    (tagger.slots || tagger.debug.functions.count))
			tag_call(&tagger, call);
	enx_addresses_settle(&program->leaps);
	vec_for_each(leap, &program->leaps)
		vec_push(&tagger.leaps,
			 describe_leap(&tagger, *leap >> 32, *leap));
	find_pointed_at(&tagger, &imports);
	vec_for_each(function, &tagger.pointed_at)
		add_function(&tagger, *function);
	vec_for_each(name, &imports)
		vec_push(&program->exits,
			 { .import = *name, .via = ENX_MAP_NONE });
	drop_untagged(program);
	vec_sort(&program->entries);
	free(imports.items);
	free(tagger.leaps.items);
	free(tagger.pointed_at.items);
	free(tagger.slots);
	enx_debug_close(&tagger.debug);
}
