// SPDX-License-Identifier: MIT
/* A part has a bit for each of its nodes, and then for each of its imports. */
#include "linker.h"

#include <enx/store.h>

static uint32_t node_count(const struct enx_map *map)
{
	return enx_map_count(map, ENX_TABLE_NODES) -
	       !!enx_map_count(map, ENX_TABLE_NODES);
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
	return (node_count(map) + enx_map_count(map, ENX_TABLE_IMPORTS)) / 64 +
	       1;
}

int enx_link_find(const struct enx_link *link, const struct enx_map *map)
{
	for (uint32_t i = 0; i < link->part_count; i++)
		if (enx_digests_equal(link->parts[i].map.header->content,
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
	link->parts[link->part_count] =
		(struct enx_part){ *map, link->reach->word_count };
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

		for (; at && parts[at - 1].map.header->content.low >
				     part.map.header->content.low;
		     at--)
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
		  uint32_t cause)
{
	const struct enx_part *part = &round->link->parts[index];

	if (node < node_count(&part->map) && set_bit(round->link, part, node))
		round->steps[round->count++] =
			(struct enx_step){ index, node, cause };
}

/* Any definition of a name may be the one that the loader chose. */
static void reach_name(struct enx_round *round, uint32_t first, uint32_t name,
		       uint32_t cause)
{
	for (uint32_t i = first; i < round->link->part_count; i++) {
		const struct enx_export *export;
		uint32_t probe = 0;

		while ((export = enx_map_next_export(&round->link->parts[i].map,
						     name, &probe)))
			reach(round, i, export->function, cause);
	}
}

static void follow(struct enx_round *round, uint32_t index)
{
	struct enx_step step = round->steps[index];
	struct enx_link *link = round->link;
	const struct enx_part *part = &link->parts[step.part];
	const uint32_t *imports = enx_map_table(&part->map, ENX_TABLE_IMPORTS);
	uint32_t count;
	const uint32_t *edges = edges_of(&part->map, step.node, &count);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t kind = edges[i] & ENX_EDGE_KIND,
			 to = edges[i] & ENX_EDGE_INDEX;

		if (kind == ENX_EDGE_NODE)
			reach(round, step.part, to, index);
		else if (kind == ENX_EDGE_NUMBER)
			enx_calls_add(&link->reach->calls, to);
		else if (to < enx_map_count(&part->map, ENX_TABLE_IMPORTS) &&
			 set_bit(link, part, node_count(&part->map) + to))
			reach_name(round, 0, imports[to], index);
	}
}

/* An import that is not yet bound may find its definition in a new part. */
static void bind_again(struct enx_round *round, const struct enx_part *part)
{
	const uint32_t *imports = enx_map_table(&part->map, ENX_TABLE_IMPORTS);

	for (uint32_t i = 0; i < enx_map_count(&part->map, ENX_TABLE_IMPORTS);
	     i++)
		if (has_bit(round->link, part, node_count(&part->map) + i))
			reach_name(round, round->link->linked, imports[i],
				   ENX_MAP_NONE);
}

/* Adds what any part passes to `name`. False if there may be more. */
static bool add_passed(const struct enx_link *link, uint32_t name,
		       struct enx_calls *numbers)
{
	bool complete = true;

	for (uint32_t i = 0; i < link->part_count; i++) {
		const struct enx_map *map = &link->parts[i].map;
		const struct enx_named *passed =
			enx_map_table(map, ENX_TABLE_PASSED);
		uint32_t count = enx_map_count(map, ENX_TABLE_PASSED), low = 0,
			 high = count;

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
	       !link->reach->unbounded;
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

	for (uint32_t i = 0; i < link->part_count; i++) {
		if (i >= link->linked)
			reach(round, i, node_count(&link->parts[i].map) - 1,
			      ENX_MAP_NONE);
		else if (link->linked < link->part_count)
			bind_again(round, &link->parts[i]);
	}
	link->linked = link->part_count;
	for (uint32_t done = 0; done < round->count; done++)
		follow(round, done);
	for (uint32_t i = 0; i < link->part_count; i++)
		add_forwarded(link, i, ENX_MAP_ANY, &link->reach->calls);
}

void enx_link_enter(struct enx_round *round, uint32_t part, uint32_t function)
{
	reach(round, part, function, ENX_MAP_NONE);
}

/* Whoever has a pointer to one of these can make any call with it. */
static bool is_unbounded(const struct enx_link *link, uint32_t name)
{
	for (uint32_t i = 0; i < link->part_count; i++) {
		const struct enx_map *map = &link->parts[i].map;
		const struct enx_named *forwarders =
			enx_map_table(map, ENX_TABLE_FORWARDERS);

		for (uint32_t j = 0;
		     j < enx_map_count(map, ENX_TABLE_FORWARDERS); j++)
			if (forwarders[j].name == name)
				return true;
	}
	return name == enx_map_name("dlsym") || name == enx_map_name("dlvsym");
}

void enx_link_look_up(struct enx_round *round, uint32_t name)
{
	round->link->reach->unbounded |= is_unbounded(round->link, name);
	reach_name(round, 0, name, ENX_MAP_NONE);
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

		while ((export = enx_map_next_export(map, name, &probe)))
			if (export->function < node_count(map) &&
			    !enx_link_has_function(link, i, export->function))
				return true;
	}
	return !link->reach->unbounded && is_unbounded(link, name);
}

bool enx_link_imports(const struct enx_link *link, uint32_t part, uint32_t name)
{
	const struct enx_map *map = &link->parts[part].map;
	const uint32_t *imports = enx_map_table(map, ENX_TABLE_IMPORTS);

	for (uint32_t i = 0; i < enx_map_count(map, ENX_TABLE_IMPORTS); i++)
		if (imports[i] == name)
			return has_bit(link, &link->parts[part],
				       node_count(map) + i);
	return false;
}

uint32_t enx_link_cause(const struct enx_round *round, uint32_t number)
{
	for (uint32_t i = 0; i < round->count; i++) {
		struct enx_step step = round->steps[i];
		struct enx_calls numbers = { 0 };
		uint32_t count;
		const uint32_t *edges = edges_of(
			&round->link->parts[step.part].map, step.node, &count);

		while (count--)
			if (edges[count] == (ENX_EDGE_NUMBER | number))
				return i;
		add_forwarded(round->link, step.part, step.node, &numbers);
		if (enx_calls_hold(&numbers, number))
			return i;
	}
	return ENX_MAP_NONE;
}
