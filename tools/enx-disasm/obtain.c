// SPDX-License-Identifier: MIT
#include "obtain.h"

#include <stdlib.h>
#include <string.h>

#include "analyse.h"
#include "tools/common/message.h"
#include "tools/common/store.h"
#include "tools/enx-disasm/output/claim.h"
#include "tools/enx-disasm/output/warm.h"

bool enx_obtain_open(struct enx_store *store)
{
	const char *error = enx_store_open(store->path, &store->fd);

	if (error && !store->quiet)
		enx_complain(store->path, "cannot use this store: %s", error);
	return !error;
}

/* Looks again once it has the claim. Clears `free_to_go` if another has that.
 */
static struct enx_map_header *find_or_claim(const struct enx_store *store,
					    struct enx_input *input,
					    struct enx_claim *claim,
					    bool *free_to_go)
{
	struct enx_map_header *map = enx_store_find(store->fd, input);

	if (map)
		return map;
	*free_to_go = enx_claim_take(claim, store->fd, enx_input_digest(input),
				     !store->ahead) ||
		      !store->ahead;
	return enx_store_find(store->fd, input);
}

struct enx_map_header *enx_obtain(const struct enx_store *store,
				  const char *path, bool *stored)
{
	struct enx_map_header *map = NULL;
	struct enx_input input;
	const char *error = enx_input_open(&input, path);
	struct enx_claim claim = { .fd = -1 };
	bool free_to_go = true;
	int failure = 0;

	if (!error && store->fd >= 0)
		map = find_or_claim(store, &input, &claim, &free_to_go);
	*stored = map;
	if (!error && !map && free_to_go)
		error = enx_analyse(input.data, input.size, &map);
	if (!error && enx_input_changed(&input))
		error = "the file changed while it was being read";

	if (error) {
		if (!store->ahead)
			enx_complain(path, "%s", error);
		free(map);
		map = NULL;
	} else if (map && store->fd >= 0) {
		failure = *stored ? 0 : enx_store_add(store->fd, map);
		*stored = !failure;
		/* The link only saves time, so failing is no error. */
		if (*stored)
			enx_store_link(store->fd, &input, map);
	}
	if (failure && !store->quiet)
		enx_complain(store->path, "cannot store the map of %s: %s",
			     path, strerror(-failure));
	enx_claim_drop(&claim);
	enx_input_close(&input);
	return map;
}

static void analyse_ahead(int store, const char *path)
{
	bool stored;

	free(enx_obtain(&(struct enx_store){ NULL, store, true, true }, path,
			&stored));
}

void enx_obtain_ahead(int store, char **files, size_t count)
{
	enx_warm(store, files, count, analyse_ahead);
}

void enx_obtain_await(int store, const char *path)
{
	struct enx_input input;
	struct enx_claim claim;

	if (!enx_input_open(&input, path) &&
	    !enx_store_has_link(store, &input)) {
		enx_claim_take(&claim, store, enx_input_digest(&input), true);
		enx_claim_drop(&claim);
	}
	enx_input_close(&input);
}
