// SPDX-License-Identifier: MIT
#include "vet.h"

#include <string.h>

#include "tools/enx/base/options.h"
#include "tools/enx/base/places.h"
#include "tools/enx/base/profile.h"
#include "tools/enx/base/program.h"
#include "tools/enx/settings/programs.h"
#include "tools/enx/systemd/obstacles.h"

static void vet_profiles(const struct enx_config *config)
{
	for (guint place = 0; place <= config->programs->len; place++) {
		const char *path = enx_programs_resolve(config, place).profile;
		struct enx_profile_file profile;
		const char *fault =
			*path ? enx_profile_vet(path, &profile) : NULL;

		if (fault)
			enx_quit(EXIT_FAILURE, path, "%s", fault);
	}
}

void enx_change_vet(const struct enx_unit *unit,
		    const struct enx_config *config)
{
	const char *fault = enx_place_library_fault();

	if (fault)
		enx_quit(EXIT_FAILURE, enx_place_library(), "%s", fault);
	vet_profiles(config);
	fault = enx_programs_conflict(config);
	if (fault)
		enx_quit(EXIT_USAGE, unit->name, "%s", fault);
	fault = enx_unit_obstacle(unit);
	if (fault)
		enx_quit(EXIT_FAILURE, unit->name, "%s", fault);
	for (guint i = 0; i < unit->starts->len; i++) {
		g_autofree char *program =
			enx_unit_program(unit->starts->pdata[i]);

		fault = program ? enx_program_obstacle(program) : NULL;
		if (fault)
			enx_quit(EXIT_FAILURE, unit->name,
				 "cannot protect %s: %s", program, fault);
		if (program && enx_config_needs_module(config) &&
		    !strcmp(basename(program), "sshd"))
			enx_quit(
				EXIT_FAILURE, unit->name,
				"a boot without the module would lock you out; do not require the kernel for ssh");
	}
}
