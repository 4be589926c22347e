// SPDX-License-Identifier: MIT
#include "backend.h"

#include "libenx/base/read-only.h"
#include "module.h"
#include "wrappers.h"

/* The strongest comes first, and the last is always there. */
static const struct enx_backend *const backends[] = { &enx_backend_module,
						      &enx_backend_wrappers };

static const struct enx_backend *chosen ENX_FIXED;
struct enx_abilities enx_backend_abilities ENX_FIXED;

void enx_backend_start(const struct enx_client *client)
{
	for (size_t i = 0; !chosen; i++)
		if (backends[i]->enrol(client, &enx_backend_abilities))
			chosen = backends[i];
}

const struct enx_backend *enx_backend(void)
{
	return chosen;
}
