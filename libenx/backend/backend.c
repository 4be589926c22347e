// SPDX-License-Identifier: MIT
#include "backend.h"

#include "libenx/base/read-only.h"
#include "libenx/config/settings.h"
#include "module.h"
#include "wrappers.h"

static const struct enx_backend *chosen ENX_FIXED;
struct enx_abilities enx_backend_abilities ENX_FIXED;

void enx_backend_start(const struct enx_client *client,
		       const struct enx_backend *user)
{
	const struct enx_backend *const all[] = {
		[ENX_BACKEND_MODULE] = &enx_backend_module,
		[ENX_BACKEND_USER] = user,
		[ENX_BACKEND_WRAPPERS] = &enx_backend_wrappers
	};

	/* The strongest comes first, and the last is always there. */
	for (int kind = enx_settings()->backend ?: ENX_BACKEND_MODULE;
	     !chosen && kind <= ENX_BACKEND_WRAPPERS; kind++)
		if (all[kind]->enrol(client, &enx_backend_abilities))
			chosen = all[kind];
}

const struct enx_backend *enx_backend(void)
{
	return chosen;
}
