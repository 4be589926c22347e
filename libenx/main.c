// SPDX-License-Identifier: MIT
/* Start-up. It runs before every other constructor, glibc's included. */
#include <enx/exemptions.h>

#include "core/walk/main-frames.h"
#include "libenx/backend/backend.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/checks/args.h"
#include "libenx/checks/calltype.h"
#include "libenx/checks/mtd.h"
#include "libenx/checks/stack.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/exec/children.h"
#include "libenx/gate/lock-all.h"
#include "libenx/gate/policy.h"
#include "libenx/gate/redirect-path.h"
#include "libenx/gate/targets.h"
#include "libenx/gate/update.h"
#include "libenx/gate/wrapper-path.h"
#include "libenx/glibc/context.h"
#include "libenx/glibc/load-events.h"
#include "libenx/glibc/loaded.h"
#include "libenx/glibc/next.h"
#include "libenx/glibc/thread-stack.h"
#include "libenx/objects/analyser.h"
#include "libenx/objects/detours.h"
#include "libenx/objects/list.h"
#include "libenx/objects/reach.h"
#include "libenx/objects/store.h"
#include "libenx/report/exempt.h"
#include "libenx/report/finding.h"
#include "libenx/report/relaxed.h"
#include "libenx/report/status.h"
#include "libenx/user/user.h"

/* The whole library. Hidden, as many programs export an `_end` of their own. */
extern ENX_HIDDEN const char __ehdr_start[], _end[]; /* NOLINT: the linker's */
/* From stubs.S. */
extern ENX_HIDDEN const char enx_stubs_start[], enx_stubs_end[];

static void start(int argc, char **argv, char **environment);

static void insist(bool done, const char *why)
{
	if (!done)
		enx_message_fatal("cannot protect", enx_process()->program,
				  why);
}

static void insist_on_memory(bool done)
{
	insist(done, "it, or the kernel module, is out of memory");
}

/* All that calls into glibc, which after enrolment would end the first update.
 */
static void study_glibc(struct enx_space *space, char **argv,
			char **environment)
{
	const char *library;

	enx_load_events_start(enx_update_on_load, enx_update_poll);
	library = enx_loaded_start(enx_settings_switch_stacks());
	insist(library,
	       "the private layout of this glibc is not recognised; enx knows 2.34 to 2.43");
	enx_thread_stack_start();
	space->context_key = enx_context_start();
	enx_analyser_start(library);
	enx_lock_all_start();
	enx_targets_find();
	if (enx_settings()->children)
		enx_children_start(library, argv, environment);
}

static void enrol(uint64_t entry_sp, uint64_t in_libc)
{
	enx_backend_start(
		&(struct enx_client){
			.entry_sp = entry_sp,
			.libc = in_libc,
			.loader = enx_loaded_loader(),
			.redirected = (uint64_t)enx_gate_redirected,
			.touch = (uint64_t)enx_gate_touch,
			.retry = (uint64_t)enx_gate_retry,
			.authorise_site = (uint64_t)enx_gate_authorised,
			.wrappers = { (uint64_t)enx_stubs_start,
				      (uint64_t)enx_stubs_end },
			.update = enx_update_run,
			.describe = enx_finding_describe,
		},
		&enx_backend_user);
	enx_faults_start();
	enx_learn_start(enx_backend_can()->sees_guarded);
}

static void list_objects(struct enx_space *space, uint64_t in_libc)
{
	enx_exempt_hook(space);
	enx_detours_start(space);
	enx_check_stack_hook(space);
	enx_check_calltype_hook(space);
	enx_user_hook(space);
	enx_store_hold();
	enx_objects_start(space, in_libc);
	/* After the library itself, as the later of two counts. */
	if (enx_backend()->add_object)
		enx_backend()->add_object(&(struct enx_loaded){
			.start = (uint64_t)enx_stubs_start,
			.size = enx_stubs_end - enx_stubs_start,
			.key = ENX_KEY_WRAPPERS });
	if (enx_backend_can()->takes_policy || !enx_faults()->skip_walk)
		insist_on_memory(enx_reach_start());
	enx_store_release();
	enx_main_frames_find(enx_objects_space_of(ENX_LIVE));
}

static void start_checks(uint64_t in_libc)
{
	struct enx_calls picked = { 0 };
	struct enx_rules rules = { 0 };
	enum enx_flow_source flow;

	if (enx_check_mtd_pick(&picked))
		rules.picked = &picked;
	enx_check_args_start();
	enx_check_args_fill(&rules);
	enx_targets_plan(&picked, in_libc);
	insist_on_memory(enx_policy_hand_over(ENX_LIVE, rules, &flow));
	enx_relaxed_start();
	enx_status_update(ENX_LIVE, flow);
}

/* Makes all that was built read-only, and ends the first update. */
static void seal(void)
{
	const struct enx_backend *backend = enx_backend();
	const struct enx_profile *profile = enx_profile();

	enx_status_start();
	insist(enx_read_only_close(), "the tables cannot be made read-only");
	insist_on_memory((!profile || backend->seal(profile, profile->size)) &&
			 backend->seal(__ehdr_start, _end - __ehdr_start) &&
			 enx_update_commit(false));
}

static __attribute__((constructor)) void start(int argc, char **argv,
					       char **environment)
{
	uint64_t mask = enx_sys_block(UINT64_MAX), in_libc;
	struct enx_space space = {
		.entry_sp = (uint64_t)(argv - 1),
		.gate = { (uint64_t)enx_gate_redirected,
			  (uint64_t)enx_gate_end },
		.constructor = (uint64_t)start,
		.gate_return = (uint64_t)enx_gate_called,
		.sensitive = enx_wrapper_names,
		.sensitive_count = ENX_WRAPPER_COUNT,
	};

	(void)argc;
	enx_read_only_open();
	enx_analyser_note_mask(mask);
	in_libc = (uint64_t)enx_next_definition("gnu_get_libc_version", NULL);
	enx_process_start(argv);
	enx_settings_start(environment);
	enx_profile_start();
	study_glibc(&space, argv, environment);
	enrol(space.entry_sp, in_libc);
	list_objects(&space, in_libc);
	start_checks(in_libc);
	seal();
	enx_sys_block(mask);
}
