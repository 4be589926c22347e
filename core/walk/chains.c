// SPDX-License-Identifier: MIT
#include "chains.h"

/* Jumps to imports, in a row, that are followed. */
#define MAX_IMPORTS 4

static bool has_rows(const struct enx_object *object)
{
	return object->size && object->map.header &&
	       !(object->flags & ENX_OBJECT_SELF);
}

static bool is_taken(bool all_taken, const struct enx_object *object,
		     uint32_t function)
{
	return all_taken ||
	       enx_callee_is_taken((struct enx_callee){ object, function });
}

/* For a table of rows that start with two words, and is sorted by the second.
 */
static const void *seek(const struct enx_map *map, enum enx_map_table_id table,
			size_t row_size, uint32_t key, const void **end)
{
	const char *rows = enx_map_table(map, table);
	uint32_t low = 0, high = enx_map_count(map, table);

	*end = rows + high * row_size;
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (((const uint32_t *)(rows + middle * row_size))[1] < key)
			low = middle + 1;
		else
			high = middle;
	}
	return rows + low * row_size;
}

static bool has_entry(enum enx_tag_kind kind, uint64_t tag,
		      struct enx_callee callee, bool all_taken)
{
	const struct enx_map *map = &callee.object->map;
	const struct enx_function *function = enx_map_function(map, callee.id);
	const struct enx_entry *entry;
	const void *end;

	if (!function || !(function->flags & ENX_FUNCTION_TAGGED))
		return true;
	for (entry = seek(map, ENX_TABLE_ENTRIES, sizeof(*entry), callee.id,
			  &end);
	     entry != end && entry->function == callee.id; entry++)
		if (enx_tag_admits(kind, tag, entry->tags[kind]) &&
		    is_taken(all_taken, callee.object, entry->via))
			return true;
	return false;
}

static bool admits(const struct enx_chains *chains, uint64_t tag,
		   struct enx_callee callee)
{
	return has_entry(chains->kind, tag, callee, chains->all_taken);
}

static bool is_or_jumps_to(struct enx_callee at, struct enx_callee callee)
{
	const struct enx_function *function =
		enx_map_function(&at.object->map, at.id);

	return function && at.object == callee.object &&
	       (at.id == callee.id ||
		enx_map_has_local(&at.object->map, function, callee.id));
}

static bool leads_to(const struct enx_exit *exit, enum enx_tag_kind kind,
		     struct enx_callee callee)
{
	const struct enx_export *export;
	uint32_t probe = 0;

	if (!exit->import)
		return !exit->to[kind] ||
		       has_entry(kind, exit->to[kind], callee, false);
	while ((export = enx_map_next_export(&callee.object->map, exit->import,
					     &probe)))
		if (is_or_jumps_to((struct enx_callee){ callee.object,
							export->function },
				   callee))
			return true;
	return false;
}

static bool is_one_jump_away(const struct enx_object *caller,
			     enum enx_tag_kind kind, uint64_t tag,
			     struct enx_callee callee)
{
	const struct enx_exit *exit =
		enx_map_table(&caller->map, ENX_TABLE_EXITS);

	for (uint32_t left = enx_map_count(&caller->map, ENX_TABLE_EXITS); left;
	     left--, exit++)
		if (exit->via != ENX_MAP_NONE &&
		    enx_tag_admits(kind, tag, exit->from[kind]) &&
		    is_taken(false, caller, exit->via) &&
		    leads_to(exit, kind, callee))
			return true;
	return false;
}

bool enx_chains_plainly_reach(const struct enx_object *caller,
			      const struct enx_site *site,
			      struct enx_callee callee)
{
	const struct enx_pointer *pointer = enx_map_pointer(&caller->map, site);

	if (!pointer || pointer->values != ENX_MAP_NONE)
		return false;
	for (int kind = 0; kind < ENX_TAG_KINDS; kind++) {
		uint64_t tag = pointer->tags[kind];

		if (tag && !has_entry(kind, tag, callee, false) &&
		    !is_one_jump_away(caller, kind, tag, callee))
			return false;
	}
	return true;
}

bool enx_chains_admit(const struct enx_chains *chains,
		      struct enx_callee function)
{
	for (uint32_t i = 0; i < chains->tag_count; i++)
		if (admits(chains, chains->tags[i], function))
			return true;
	return false;
}

/*
 * Types with the same first argument share a place, and so do all slots. This
 * and the functions below are true if the search is over.
 */
static bool add_tag(struct enx_chains *chains, uint64_t tag)
{
	bool typed = chains->kind == ENX_TAG_TYPE;
	uint64_t *tags = chains->tags;
	uint32_t at = 0;

	while (typed && at < chains->tag_count &&
	       enx_type_class(tags[at], 0) != enx_type_class(tag, 0))
		at++;
	if (!tag || at == ENX_MAX_CHAIN_TAGS)
		return true;
	if (at < chains->tag_count) {
		tag = typed ? enx_type_join(tags[at], tag) : tags[at] | tag;
		if (tag == tags[at])
			return false;
	} else {
		chains->tag_count++;
	}
	tags[at] = tag;
	chains->pending |= 1U << at;
	return chains->callee.id != ENX_MAP_NONE &&
	       admits(chains, tag, chains->callee);
}

static bool follow_exit(struct enx_chains *chains, const struct enx_exit *exit,
			uint64_t tag, int imports);

static bool arrives(struct enx_chains *chains, struct enx_callee at)
{
	if (chains->visit)
		chains->visit(chains, at);
	return is_or_jumps_to(at, chains->callee);
}

/* Whether an object may have given the caller pointers to its functions. */
static bool is_client(const struct enx_object *object,
		      const struct enx_object *caller)
{
	const uint32_t *imports =
		enx_map_table(&object->map, ENX_TABLE_IMPORTS);

	if (object->flags & (ENX_OBJECT_PROGRAM | ENX_OBJECT_LATE))
		return true;
	if (caller->flags & ENX_OBJECT_PROGRAM)
		return false;
	for (uint32_t i = 0; i < enx_map_count(&object->map, ENX_TABLE_IMPORTS);
	     i++) {
		uint32_t probe = 0;

		if (enx_map_next_export(&caller->map, imports[i], &probe))
			return true;
	}
	return false;
}

/* See follow_tag(). */
static bool may_lead_back(const struct enx_chains *chains,
			  const struct enx_object *object)
{
	return chains->kind == ENX_TAG_SLOT || object == chains->caller ||
	       chains->callee.object != chains->caller ||
	       is_client(object, chains->caller);
}

/* `tag` is that of the pointer by which the chain gets there, if not by name.
 */
static bool follow_export(struct enx_chains *chains, struct enx_callee export,
			  uint64_t tag, int imports)
{
	const struct enx_exit *exit;
	const void *end;

	if (!tag && arrives(chains, export))
		return true;
	for (exit = seek(&export.object->map, ENX_TABLE_EXITS, sizeof(*exit),
			 export.id, &end);
	     exit != end && exit->via == export.id && export.id != ENX_MAP_ANY;
	     exit++)
		if (enx_tag_admits(chains->kind, tag,
				   exit->from[chains->kind]) &&
		    (exit->import || may_lead_back(chains, export.object)) &&
		    follow_exit(chains, exit, 0, imports))
			return true;
	return false;
}

static bool follow_exit(struct enx_chains *chains, const struct enx_exit *exit,
			uint64_t tag, int imports)
{
	const struct enx_space *space = chains->space;

	if (!exit->import)
		return add_tag(chains, exit->to[chains->kind]);
	if (!imports)
		return true;
	for (uint32_t i = 0; i < enx_space_count(space); i++) {
		const struct enx_object *object = &space->objects[i];
		const struct enx_export *export;
		uint32_t probe = 0;

		while (has_rows(object) &&
		       (export = enx_map_next_export(&object->map, exit->import,
						     &probe)))
			if (follow_export(chains,
					  (struct enx_callee){
						  object, export->function },
					  exit->via == ENX_MAP_NONE ? tag : 0,
					  imports - 1))
				return true;
	}
	return false;
}

/* Jumps through pointers come first, as an import takes longer to follow. */
static bool follow_object(struct enx_chains *chains,
			  const struct enx_object *object, uint64_t tag,
			  bool untagged_too)
{
	const struct enx_exit *first =
		enx_map_table(&object->map, ENX_TABLE_EXITS);
	const struct enx_exit *end =
		first + enx_map_count(&object->map, ENX_TABLE_EXITS);

	for (int to_imports = 0; to_imports < 2; to_imports++) {
		for (const struct enx_exit *exit = first; exit < end; exit++) {
			uint64_t from = exit->from[chains->kind];

			if (!!exit->import == to_imports &&
			    (from || untagged_too) &&
			    enx_tag_admits(chains->kind, tag, from) &&
			    (exit->via == ENX_MAP_NONE ||
			     is_taken(chains->all_taken, object, exit->via)) &&
			    follow_exit(chains, exit, tag, MAX_IMPORTS))
				return true;
		}
	}
	return false;
}

/*
 * Some function in libc or libstdc++ jumps through a pointer that can lead
 * anywhere. So in a library that the caller only uses, a chain starts at a
 * virtual function, or at one whose address is taken by name, and at no other.
 * Nor does a C library's jump through a pointer lead back into the caller.
 */
static bool follow_tag(struct enx_chains *chains, uint64_t tag)
{
	const struct enx_space *space = chains->space;

	if (follow_object(chains, chains->caller, tag, true))
		return true;
	for (uint32_t i = 0; i < enx_space_count(space); i++) {
		const struct enx_object *object = &space->objects[i];
		bool client;

		if (!has_rows(object) || object == chains->caller)
			continue;
		client = is_client(object, chains->caller);
		if ((client || chains->kind == ENX_TAG_SLOT) &&
		    follow_object(chains, object, tag, client))
			return true;
	}
	return false;
}

bool enx_chains_follow(struct enx_chains *chains, uint64_t tag)
{
	chains->tag_count = chains->pending = 0;
	if (add_tag(chains, tag))
		return true;
	while (chains->pending) {
		tag = chains->tags[__builtin_ctz(chains->pending)];
		chains->pending &= chains->pending - 1;
		if (follow_tag(chains, tag))
			return true;
	}
	return false;
}
