// SPDX-License-Identifier: MIT
/* Operators store these IDs, so no release may compute them differently. */
#include "site.h"

#include <enx/store.h>

#include "libenx/glibc/loaded.h"
#include "libenx/objects/list.h"

struct place {
	struct enx_digest file;
	uint64_t offset;
};

const char *enx_site_reason(enum enx_fault fault)
{
	static const char *const reasons[] = {
#define X(name, word, check) [ENX_FAULT_##name] = (word),
		ENX_FAULTS(X)
#undef X
	};

	return reasons[fault];
}

const struct enx_object *enx_site_object(uint64_t ip,
					 struct enx_object *scratch)
{
	const struct enx_object *object =
		enx_space_find(enx_objects_space(), ip);

	if (object && !(object->flags & ENX_OBJECT_LATE))
		return object;
	return enx_loaded_identify(ip, object, scratch);
}

/* Leaves the place zero if `ip` is in no object. */
static bool locate(uint64_t ip, struct place *place)
{
	struct enx_object scratch;
	const struct enx_object *object = enx_site_object(ip, &scratch);

	if (!object)
		return false;
	place->offset = ip - object->bias;
	if (object->map.header)
		place->file = object->map.header->content;
	else
		place->file.low = object->head;
	return true;
}

uint64_t enx_site_id(const struct enx_walk *walk, enum enx_fault fault)
{
	struct place places[2] = { 0 };
	bool known = locate(walk->last_ip, &places[0]);
	uint64_t seed = 0;

	if (fault >= ENX_FAULT_UNLISTED_PROGRAM)
		return 0;
	if (walk->below_ip)
		known |= locate(walk->below_ip, &places[1]);
	else if (fault != ENX_FAULT_WRONG_ARGUMENT)
		known |= !!(places[1].offset = walk->wrapper);
	/* Generated code has made the call itself, so only its number is known.
	 */
	if (!known && !walk->below_ip) {
		places[1].offset = (uint32_t)walk->regs[ENX_RAX];
		known = true;
	}
	for (const char *at = enx_site_reason(fault); *at; at++)
		seed = seed * 31 + *at;
	return known ? XXH3_64bits_withSeed(places, sizeof(places), seed) : 0;
}
