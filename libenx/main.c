// SPDX-License-Identifier: MIT
/* Start-up. It runs before every other constructor, glibc's included. */
#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <enx/store.h>

#include "analyser.h"
#include "enrol.h"
#include "floor.h"
#include "gate.h"
#include "learn.h"
#include "loaded.h"
#include "message.h"
#include "objects.h"
#include "policy.h"
#include "reach.h"
#include "relaxed.h"
#include "relay.h"
#include "site.h"
#include "stacks.h"
#include "store.h"
#include "tables.h"

static void note_process(char **argv)
{
	struct enx_text name = enx_text_in(enx_tables.program, PATH_MAX);

	if (enx_sys(SYS_readlink, "/proc/self/exe", name.start, PATH_MAX - 1) <
	    0)
		enx_text_add(&name, (const char *)getauxval(AT_EXECFN));
	enx_tables.started_as = argv[0];
	enx_tables.user = getauxval(AT_SECURE) ? 0 : getauxval(AT_EUID);
	enx_tables.errors = enx_sys_inode(STDERR_FILENO, "");
	enx_tables.root = enx_sys_inode(AT_FDCWD, "/");
}

static void start(int argc, char **argv, char **environment);

static void describe_space(char **argv)
{
	enx_tables.space = (struct enx_space){
		.objects = enx_tables.objects,
		.entry_sp = (uint64_t)(argv - 1),
		.gate = { (uint64_t)enx_gate_sent_back,
			  (uint64_t)enx_gate_end },
		.constructor = (uint64_t)start,
		.gate_return = (uint64_t)enx_gate_called,
		.sensitive = enx_tables.names,
		.sensitive_count = ENX_WRAPPER_COUNT,
		/* Hashed, as those bytes are also the stack protector's. */
		.context_key = XXH3_64bits((void *)getauxval(AT_RANDOM), 16),
		.identify = enx_loaded_identify,
		.own_stack = enx_stacks_own,
		.readable = enx_stacks_readable,
		.is_allowed = enx_tables.settings.allowed_count ?
				      enx_site_is_allowed :
				      NULL,
		.call_type = enx_reach_call_type,
		.mapless_names = enx_tables.mapless_names,
		.blind_spots = enx_reach_blind_spots,
	};
}

static void publish_settings(void)
{
	struct enx_status *status = &enx_tables.status;

	status->size = sizeof(*status);
	status->checks = enx_tables.settings.checks;
	status->audit = enx_tables.settings.audit;
	status->offered = ENX_CHECKS_DEFAULT;
	status->picks = enx_narrowing_digest(&enx_tables.settings.picks);
	status->narrowing =
		enx_narrowing_digest(&enx_tables.settings.narrowing);
	status->jit = enx_tables.settings.jit;
	status->hints = &enx_hints;
	status->require_kernel = enx_tables.settings.require_kernel;
	status->require_full = enx_tables.settings.require_full;
	status->counts_relaxations = true;
	status->children = enx_tables.settings.children;
	status->allowed_count = enx_tables.settings.allowed_count;
	status->allowed = enx_tables.settings.allowed;
}

static void insist(bool done)
{
	if (done)
		return;
	enx_message("cannot protect", enx_tables.program,
		    "it, or the kernel module, is out of memory");
	enx_message_exit();
}

static __attribute__((constructor)) void start(int argc, char **argv,
					       char **environment)
{
	uint64_t mask = enx_sys_block(UINT64_MAX), in_libc;
	struct dl_find_object self;

	(void)argc;
	enx_tables_start();
	in_libc = (uint64_t)enx_wrappers_next("gnu_get_libc_version", NULL);
	note_process(argv);
	enx_settings_read(&enx_tables.settings, environment);
	describe_space(argv);
	enx_profile_start();
	publish_settings();
	if (!enx_loaded_start() || _dl_find_object(&enx_tables, &self)) {
		enx_message("cannot protect", enx_tables.program,
			    "this glibc is not supported");
		enx_message_exit();
	}
	enx_analyser_start(self.dlfo_link_map->l_name);
	enx_stacks_start();
	enx_wrappers_start();
	if (enx_tables.settings.children) {
		enx_follow_start(self.dlfo_link_map->l_name, argv, environment);
		enx_relay_start();
	}

	enx_enrol(in_libc);
	enx_faults_settle();
	enx_learn_start();
	enx_store_hold();
	enx_objects_start();
	insist(enx_wrappers_choose_ways(in_libc) && enx_reach_start());
	enx_store_release();
	enx_floor_find(&enx_tables.space);
	insist(enx_policy_hand_over(&enx_tables) && enx_profile_hand_over());
	enx_gate_start();
	enx_relaxed_start();
	enx_tables_activate();
	insist(enx_enrol_commit());
	enx_sys_block(mask);
}
