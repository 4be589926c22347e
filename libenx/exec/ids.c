// SPDX-License-Identifier: MIT
#include "ids.h"

#include "libenx/base/hints.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/base/variable.h"
#include "libenx/config/settings.h"

#define KEEP (-1)

static bool set_real(uint32_t user, uint32_t group)
{
	bool has_group = !enx_sys(SYS_setresgid, group, KEEP, KEEP);

	return !enx_sys(SYS_setresuid, user, KEEP, KEEP) && has_group;
}

/* Without privilege, a real ID that has been given up cannot be had back. */
bool enx_ids_align(struct enx_ids *ids)
{
	struct enx_text text =
		enx_text_in(ids->variable, sizeof(ids->variable));
	uint32_t user = KEEP, group = KEEP, saved;

	if (!enx_settings()->align_ids || enx_is_sandboxed() ||
	    enx_sys(SYS_getresuid, &ids->user, &user, &saved) ||
	    enx_sys(SYS_getresgid, &ids->group, &group, &saved) || user ||
	    (ids->user == user && ids->group == group))
		return false;
	enx_text_add(&text, ENX_IDS_VARIABLE "=");
	enx_text_hex(&text, (uint64_t)ids->user << 32 | ids->group, 16);
	set_real(user, group);
	return true;
}

void enx_ids_restore(const struct enx_ids *ids)
{
	set_real(ids->user, ids->group);
}

void enx_ids_start(char **environment)
{
	char *digit = (char *)enx_variable(environment, ENX_IDS_VARIABLE);
	uint64_t both = 0;

	if (!enx_settings()->align_ids || !digit || enx_text_digit(*digit) < 0)
		return;
	/* Blanked, so that no later program takes it for its own. */
	for (; enx_text_digit(*digit) >= 0; *digit++ = ' ')
		both = both << 4 | enx_text_digit(*digit);
	if (!set_real(both >> 32, both))
		enx_message_fatal("ENX_ALIGN_IDS stops", enx_process()->program,
				  "it cannot have its real IDs back");
}
