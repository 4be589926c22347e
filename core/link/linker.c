// SPDX-License-Identifier: MIT
/*
 * A part has a bit for each of its nodes, and then for each of its imports,
 * that can be reached. A second plane has those that a pointer can lead to.
 */
#include "linker.h"

#include <enx/store.h>

static uint32_t node_count(const struct enx_map *map)
{
	return enx_map_count(map, ENX_TABLE_NODES) -
	       !!enx_map_count(map, ENX_TABLE_NODES);
}

/* The bits in one, and so where the second begins. */
static uint32_t plane(const struct enx_map *map)
{
	return ((node_count(map) + enx_map_count(map, ENX_TABLE_IMPORTS)) |
		63) +
	       1;
}

static bool has_bit(const struct enx_link *link, const struct enx_part *part,
		    uint32_t bit)
{
	return link->reach->bits[part->first + bit / 64] >> bit % 64 & 1;
}

/* False if it was set already. */
static bool set_bit(struct enx_link *link, const struct enx_part *part,
		    uint32_t bit)
{
	if (has_bit(link, part, bit))
		return false;
	link->reach->bits[part->first + bit / 64] |= 1ULL << bit % 64;
	return true;
}

uint32_t enx_link_words(const struct enx_map *map)
{
	return 2 * plane(map) / 64;
}

const uint64_t *enx_link_taken(const struct enx_link *link, uint32_t part)
{
	return link->reach->bits + link->parts[part].first +
	       plane(&link->parts[part].map) / 64;
}

int enx_link_find(const struct enx_link *link, const struct enx_map *map)
{
	for (uint32_t i = 0; i < link->part_count; i++)
		if (link->parts[i].content == map->header->content.low &&
		    enx_digests_equal(link->parts[i].map.header->content,
				      map->header->content))
			return (int)i;
	return -1;
}

int enx_link_add(struct enx_link *link, const struct enx_map *map)
{
	uint32_t words = enx_link_words(map);
	int part = enx_link_find(link, map);

	if (part >= 0)
		return part;
	if (link->part_count == link->part_room ||
	    words > link->word_room - link->reach->word_count)
		return -1;
	link->parts[link->part_count] = (struct enx_part){
		.map = *map,
		.first = link->reach->word_count,
		.passes = enx_map_count(map, ENX_TABLE_PASSED),
		.forwards = enx_map_count(map, ENX_TABLE_FORWARDERS),
		.content = map->header->content.low,
		.import_sieve = map->header->import_sieve,
		.export_sieve = map->header->export_sieve,
	};
	link->reach->word_count += words;
	return (int)link->part_count++;
}

size_t enx_link_size(const struct enx_link *link)
{
	return link->reach->word_count * 64UL;
}

struct enx_digest enx_link_settle(struct enx_link *link,
				  const struct enx_map *program)
{
	struct enx_digest chain[2] = { program->header->content };
	struct enx_part *parts = link->parts;

	for (uint32_t i = 1; i < link->part_count; i++) {
		struct enx_part part = parts[i];
		uint32_t at = i;

		for (; at && parts[at - 1].content > part.content; at--)
			parts[at] = parts[at - 1];
		parts[at] = part;
	}
	for (uint32_t i = 0, first = 0; i < link->part_count; i++) {
		parts[i].first = first;
		first += enx_link_words(&parts[i].map);
		chain[1] = (struct enx_digest){
			parts[i].map.header->checksum,
			parts[i].map.header->content.high
		};
		chain[0] = enx_digest_content(chain, sizeof(chain));
	}
	return chain[0];
}

static uint64_t checksum(const struct enx_reach *reach)
{
	return XXH3_64bits(&reach->key, enx_reach_size(reach->word_count) -
						sizeof(reach->checksum));
}

void enx_link_seal(struct enx_link *link, struct enx_digest key)
{
	link->reach->key = key;
	link->reach->checksum = checksum(link->reach);
}

bool enx_link_restore(struct enx_link *link, struct enx_digest key,
		      uint32_t word_count)
{
	struct enx_reach *reach = link->reach;

	if (reach->word_count == word_count &&
	    enx_digests_equal(reach->key, key) &&
	    reach->checksum == checksum(reach)) {
		link->linked = link->part_count;
		return true;
	}
	__builtin_memset(reach, 0, enx_reach_size(word_count));
	reach->word_count = word_count;
	return false;
}

static const uint32_t *edges_of(const struct enx_map *map, uint32_t node,
				uint32_t *count)
{
	const uint32_t *nodes = enx_map_table(map, ENX_TABLE_NODES);
	const uint32_t *edges = enx_map_table(map, ENX_TABLE_EDGES);
	bool sound = nodes[node] <= nodes[node + 1] &&
		     nodes[node + 1] <= enx_map_count(map, ENX_TABLE_EDGES);

	*count = sound ? nodes[node + 1] - nodes[node] : 0;
	return sound ? edges + nodes[node] : edges;
}

static void reach(struct enx_round *round, uint32_t index, uint32_t node,
		  bool taken, uint32_t cause)
{
	const struct enx_part *part = &round->link->parts[index];

	if (node >= node_count(&part->map))
		return;
	if (set_bit(round->link, part, node))
		round->steps[round->count++] =
			(struct enx_step){ index, node, cause };
	if (taken && set_bit(round->link, part, plane(&part->map) + node))
		round->steps[round->count++] =
			(struct enx_step){ index, node | ENX_STEP_TAKEN,
					   cause };
}

static const struct enx_export *next_export(const struct enx_part *part,
					    uint32_t name, uint32_t *probe)
{
	return part->export_sieve & enx_map_sieve(name) ?
		       enx_map_next_export(&part->map, name, probe) :
		       NULL;
}

/* Any definition of a name may be the one that the loader chose. */
static void reach_definitions(struct enx_round *round, uint32_t first,
			      uint32_t name, bool taken, uint32_t cause)
{
	for (uint32_t i = first; i < round->link->part_count; i++) {
		const struct enx_export *export;
		uint32_t probe = 0;

		while ((export = next_export(&round->link->parts[i], name,
					     &probe)))
			reach(round, i, export->function, taken, cause);
	}
}

/* The library's own versions of these take the loader's lock by calling dlsym.
 */
static bool is_served_by_dlsym(uint32_t name)
{
	static const char functions[][20] = { "dlclose", "mlockall",
					      "enx_seal_request" };

	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		if (name == enx_map_name(functions[i]))
			return true;
	return false;
}

static void reach_name(struct enx_round *round, uint32_t first, uint32_t name,
		       bool taken, uint32_t cause)
{
	reach_definitions(round, first, name, taken, cause);
	if (is_served_by_dlsym(name))
		reach_definitions(round, first, enx_map_name("dlsym"), false,
				  cause);
}

static void reach_import(struct enx_round *round, uint32_t index,
			 uint32_t import, bool taken, uint32_t cause)
{
	const struct enx_part *part = &round->link->parts[index];
	const uint32_t *imports = enx_map_table(&part->map, ENX_TABLE_IMPORTS);
	uint32_t bit = node_count(&part->map) + import;

	if (import >= enx_map_count(&part->map, ENX_TABLE_IMPORTS))
		return;
	if (set_bit(round->link, part, bit) +
	    (taken && set_bit(round->link, part, plane(&part->map) + bit)))
		reach_name(round, 0, imports[import], taken, cause);
}

/* Gives the count of imports if there is no such. */
static uint32_t find_import(const struct enx_map *map, uint32_t name)
{
	const uint32_t *imports = enx_map_table(map, ENX_TABLE_IMPORTS);
	uint32_t count = enx_map_count(map, ENX_TABLE_IMPORTS), low = 0,
		 high = count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (imports[middle] < name)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && imports[low] == name ? low : count;
}

static void follow_edges(struct enx_round *round, uint32_t part, uint32_t node,
			 bool all_taken, uint32_t cause)
{
	uint32_t count;
	const uint32_t *edges =
		edges_of(&round->link->parts[part].map, node, &count);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t kind = edges[i] & ENX_EDGE_KIND,
			 to = edges[i] & ENX_EDGE_INDEX;
		bool taken = all_taken || edges[i] & ENX_EDGE_TAKES;

		if (kind == ENX_EDGE_NODE)
			reach(round, part, to, taken, cause);
		else if (kind == ENX_EDGE_NUMBER)
			enx_calls_add(&round->link->reach->calls, to);
		else
			reach_import(round, part, to, taken, cause);
	}
}

/* A pointer to a function also leads to all that the function jumps to. */
static void follow_tails(struct enx_round *round, struct enx_step step)
{
	const struct enx_map *map = &round->link->parts[step.part].map;
	uint32_t node = step.node & ~ENX_STEP_TAKEN;
	const struct enx_function *function = enx_map_function(map, node);
	const uint32_t *tails = enx_map_table(map, ENX_TABLE_TAILS);

	if (!function)
		return;
	if (function->flags & ENX_FUNCTION_WILD)
		follow_edges(round, step.part, node, true, step.cause);
	tails += function->first;
	for (uint32_t i = 0; i < function->locals; i++)
		reach(round, step.part, *tails++, true, step.cause);
	for (uint32_t i = 0; i < function->imports; i++)
		reach_import(round, step.part, find_import(map, *tails++), true,
			     step.cause);
}

static void follow(struct enx_round *round, uint32_t index)
{
	struct enx_step step = round->steps[index];

	if (step.node & ENX_STEP_TAKEN)
		follow_tails(round, step);
	else
		follow_edges(round, step.part, step.node, false, index);
}

/* An import that is not yet bound may find its definition in a new part. */
static void bind_again(struct enx_round *round, const struct enx_part *part,
		       uint64_t defined)
{
	const uint32_t *imports = enx_map_table(&part->map, ENX_TABLE_IMPORTS);

	for (uint32_t i = 0; i < enx_map_count(&part->map, ENX_TABLE_IMPORTS);
	     i++) {
		uint32_t bit = node_count(&part->map) + i;

		if (enx_map_sieve(imports[i]) & defined &&
		    has_bit(round->link, part, bit))
			reach_name(round, round->link->linked, imports[i],
				   has_bit(round->link, part,
					   plane(&part->map) + bit),
				   ENX_MAP_NONE);
	}
}

/* Adds what any part passes to `name`. False if there may be more. */
static bool add_passed(const struct enx_link *link, uint32_t name,
		       struct enx_calls *numbers)
{
	bool complete = true;

	for (uint32_t i = 0; i < link->part_count; i++) {
		const struct enx_map *map = &link->parts[i].map;
		const struct enx_named *passed;
		uint32_t count, low = 0, high;

		if (!link->parts[i].passes)
			continue;
		passed = enx_map_table(map, ENX_TABLE_PASSED);
		high = count = enx_map_count(map, ENX_TABLE_PASSED);
		while (low < high) {
			uint32_t middle = low + (high - low) / 2;

			if (passed[middle].name < name)
				low = middle + 1;
			else
				high = middle;
		}
		for (; low < count && passed[low].name == name; low++) {
			enx_calls_add(numbers, passed[low].value);
			complete &= passed[low].value != ENX_MAP_ANY;
		}
	}
	return complete;
}

bool enx_link_passed(const struct enx_link *link, struct enx_calls *numbers)
{
	*numbers = (struct enx_calls){ 0 };
	return add_passed(link, enx_map_name("syscall"), numbers) &&
	       !(link->reach->unbounded & ENX_REACH_ANY_NUMBER);
}

/*
 * For one function, or ENX_MAP_ANY. The callers of syscall() have edges of
 * their own to its numbers.
 */
static void add_forwarded(const struct enx_link *link, uint32_t index,
			  uint32_t function, struct enx_calls *numbers)
{
	const struct enx_map *map = &link->parts[index].map;
	const struct enx_named *forwarders =
		enx_map_table(map, ENX_TABLE_FORWARDERS);

	for (uint32_t i = 0; i < enx_map_count(map, ENX_TABLE_FORWARDERS); i++)
		if (forwarders[i].name != enx_map_name("syscall") &&
		    (function == ENX_MAP_ANY ||
		     function == forwarders[i].value) &&
		    enx_link_has_function(link, index, forwarders[i].value))
			add_passed(link, forwarders[i].name, numbers);
}

void enx_link_run(struct enx_round *round)
{
	struct enx_link *link = round->link;
	uint64_t defined = 0;

	for (uint32_t i = link->linked; i < link->part_count; i++)
		defined |= link->parts[i].export_sieve;
	/* See is_served_by_dlsym(). */
	if (defined & enx_map_sieve(enx_map_name("dlsym")))
		defined = UINT64_MAX;
	for (uint32_t i = 0; i < link->part_count; i++) {
		if (i >= link->linked)
			reach(round, i, node_count(&link->parts[i].map) - 1,
			      false, ENX_MAP_NONE);
		else if (link->parts[i].import_sieve & defined)
			bind_again(round, &link->parts[i], defined);
	}
	link->linked = link->part_count;
	for (uint32_t done = 0; done < round->count; done++)
		follow(round, done);
	for (uint32_t i = 0; i < link->part_count; i++)
		if (link->parts[i].forwards)
			add_forwarded(link, i, ENX_MAP_ANY,
				      &link->reach->calls);
}

void enx_link_enter(struct enx_round *round, uint32_t part, uint32_t function)
{
	reach(round, part, function, true, ENX_MAP_NONE);
}

/* The ENX_REACH_* that a pointer to this function gives. */
static uint32_t unbounds(const struct enx_link *link, uint32_t name)
{
	for (uint32_t i = 0; i < link->part_count; i++) {
		const struct enx_map *map = &link->parts[i].map;
		const struct enx_named *forwarders;

		if (!link->parts[i].forwards)
			continue;
		forwarders = enx_map_table(map, ENX_TABLE_FORWARDERS);
		for (uint32_t j = 0;
		     j < enx_map_count(map, ENX_TABLE_FORWARDERS); j++)
			if (forwarders[j].name == name)
				return ENX_REACH_ANY_NUMBER;
	}
	return name == enx_map_name("dlsym") || name == enx_map_name("dlvsym") ?
		       ENX_REACH_ANY_FUNCTION :
		       0;
}

void enx_link_import(struct enx_round *round, uint32_t name)
{
	round->link->reach->unbounded |=
		unbounds(round->link, name) & ENX_REACH_ANY_NUMBER;
	reach_name(round, 0, name, true, ENX_MAP_NONE);
}

void enx_link_look_up(struct enx_round *round, uint32_t name)
{
	round->link->reach->unbounded |= unbounds(round->link, name);
	reach_name(round, 0, name, true, ENX_MAP_NONE);
}

bool enx_link_has_function(const struct enx_link *link, uint32_t part,
			   uint32_t function)
{
	return function < node_count(&link->parts[part].map) &&
	       has_bit(link, &link->parts[part], function);
}

bool enx_link_lacks(const struct enx_link *link, uint32_t name)
{
	for (uint32_t i = 0; i < link->part_count; i++) {
		const struct enx_map *map = &link->parts[i].map;
		const struct enx_export *export;
		uint32_t probe = 0;

		while ((export = next_export(&link->parts[i], name, &probe)))
			if (export->function < node_count(map) &&
			    !has_bit(link, &link->parts[i],
				     plane(map) + export->function))
				return true;
	}
	return unbounds(link, name) & ~link->reach->unbounded;
}

bool enx_link_imports(const struct enx_link *link, uint32_t part, uint32_t name)
{
	const struct enx_map *map = &link->parts[part].map;
	uint32_t import;

	if (!(link->parts[part].import_sieve & enx_map_sieve(name)))
		return false;
	import = find_import(map, name);
	return import < enx_map_count(map, ENX_TABLE_IMPORTS) &&
	       has_bit(link, &link->parts[part], node_count(map) + import);
}

enum enx_call_type enx_link_call_type(const struct enx_link *link,
				      uint32_t name)
{
	enum enx_call_type type = ENX_NOT_CALLABLE;

	for (uint32_t i = 0; i < link->linked; i++) {
		const struct enx_map *map = &link->parts[i].map;
		const struct enx_export *export;
		uint32_t probe = 0;

		while ((export = next_export(&link->parts[i], name, &probe)))
			if (export->function < node_count(map) &&
			    has_bit(link, &link->parts[i],
				    plane(map) + export->function))
				return ENX_INDIRECTLY_CALLABLE;
		if (enx_link_imports(link, i, name))
			type = ENX_DIRECTLY_CALLABLE;
	}
	return type;
}

uint32_t enx_link_cause(const struct enx_round *round, uint32_t number)
{
	for (uint32_t i = 0; i < round->count; i++) {
		struct enx_step step = round->steps[i];
		struct enx_calls numbers = { 0 };
		uint32_t count;
		const uint32_t *edges =
			edges_of(&round->link->parts[step.part].map,
				 step.node & ~ENX_STEP_TAKEN, &count);

		while (count--)
			if (edges[count] == (ENX_EDGE_NUMBER | number))
				return i;
		add_forwarded(round->link, step.part, step.node, &numbers);
		if (enx_calls_hold(&numbers, number))
			return i;
	}
	return ENX_MAP_NONE;
}
