// SPDX-License-Identifier: MIT
#include "backend.h"

#include "libenx/base/read-only.h"
#include "module.h"
#include "wrappers.h"

static const struct enx_backend *chosen ENX_FIXED;
struct enx_abilities enx_backend_abilities ENX_FIXED;

void enx_backend_start(const struct enx_client *client)
{
	/* The strongest comes first, and the last is always there. */
	chosen = &enx_backend_module;
	if (chosen->enrol(client, &enx_backend_abilities))
		return;
	chosen = &enx_backend_wrappers;
	chosen->enrol(client, &enx_backend_abilities);
}

const struct enx_backend *enx_backend(void)
{
	return chosen;
}
