// SPDX-License-Identifier: MIT
/*
 * The loaded module may be older than the library. Its age shows in the
 * requests that it does not know, and is turned into abilities here.
 */
#include "module.h"

#include <enx/exemptions.h>
#include <enx/report.h>

#include "libenx/base/gate-stacks.h"
#include "libenx/base/hints.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/base/read-only.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "report-size.h"

#define request(...) enx_sys(ENX_REQUEST, 0, __VA_ARGS__)

/* The module reads only pages that are present, and one may have been moved. */
#define MAX_TRIES 4

/* The address after the instruction that opens an update. */
extern ENX_HIDDEN const char enx_module_update_site[];

static struct {
	struct enx_client client;
	const struct enx_abilities *can;
	bool extended; /* it has taken ENX_OP_EXTEND */
} module ENX_FIXED;

/* For copy_to_stderr(), which the module lets one thread run at a time. */
static char copy_stack[2 * ENX_PAGE] __attribute__((aligned(16)));

static const char *explain(long result)
{
	switch (result) {
	case -EEXIST:
		return "it is enrolled already";
	case -EPERM:
		return "the kernel module refuses PID 1";
	case -EBUSY:
		return "it has started threads already";
	case -EPROTO:
		return "the kernel module is from another release";
	case -EINVAL:
		return "libenx.so or glibc is not in a real file";
	case -E2BIG:
		return "it has too many mappings";
	case -ENOSYS:
		return "the kernel module cannot cancel calls on this kernel";
	default:
		return result < 0 ?
			       "the kernel module is out of memory" :
			       "the kernel module is not loaded; see enx doctor";
	}
}

static _Noreturn void refuse(const char *why)
{
	enx_message_fatal(enx_settings()->require_full ?
				  "ENX_REQUIRE=full stops" :
				  "ENX_REQUIRE=kernel stops",
			  enx_process()->program, why);
}

static char *after_field(char *line, const char *field)
{
	while (*line && !enx_text_after(line, field))
		line++;
	return (char *)enx_text_after(line, field);
}

/* Takes an ID from a line that the module has written, and cuts the line there.
 */
static void learn_from(char *line)
{
	char *call = after_field(line, " syscall=");
	char *reason = call ? after_field(call, " ") : NULL;
	char *digits = reason ? after_field(reason, " id=") : NULL;
	const char *check = enx_text_after(line, ENX_REPORT_START " check=");
	uint64_t id = 0;

	if (!digits || !check)
		return;
	for (int i = 0; i < ENX_ID_DIGITS; i++)
		id = id << 4 | (enx_text_digit(digits[i]) & 15);
	*(digits - sizeof("id=")) = '\0';
	if (enx_text_after(digits + ENX_ID_DIGITS, " hint="))
		enx_learn_switch();
	for (uint32_t bit = 1; bit & ENX_CHECKS_ALL; bit <<= 1)
		if (enx_text_after(check, enx_check_word(bit)))
			enx_learn_call(bit, id, reason);
}

/*
 * The module cannot write to a file, so it sends a thread here to copy a
 * violation's line to standard error. The last request ends that detour.
 */
static _Noreturn void copy_to_stderr(void)
{
	char line[ENX_LINE_SIZE + 1];
	long length;

	/* The module can only write to a page that is present. */
	__builtin_memset(line, 0, sizeof(line));
	length = request(ENX_OP_FETCH, line);
	if (length > 0)
		enx_message_write(line, length);
	if (enx_is_learning())
		learn_from(line);
	request(ENX_OP_ECHOED);
	__builtin_trap();
}

static long request_enrolment(const struct enx_client *client)
{
	const struct enx_settings *settings = enx_settings();
	struct enx_enrolment enrolment = {
		.version = ENX_ABI_VERSION,
		.flags = settings->jit ? ENX_ENROL_JIT : 0,
		.checks = settings->checks,
		.audit = settings->audit,
		.entry_sp = client->entry_sp,
		.gate = client->redirected,
		.touch = client->touch,
		.echo = (uint64_t)copy_to_stderr,
		.authorise_site = client->authorise_site,
		.update_site = (uint64_t)enx_module_update_site,
		.raw_site = (uint64_t)enx_sys_site,
		.echo_sp = (uint64_t)copy_stack + sizeof(copy_stack) - 8,
		.libc = client->libc,
		.loader = client->loader,
	};
	long result = request(ENX_OP_ENROL, &enrolment, sizeof(enrolment));

	if (result != -EINVAL)
		return result;
	/* The first release of the module refuses the checks that it lacks. */
	enrolment.checks &= ENX_CHECKS_BASIC;
	enrolment.audit &= ENX_CHECKS_BASIC;
	return request(ENX_OP_ENROL, &enrolment, sizeof(enrolment));
}

/* False if the module does not know the request. */
static bool request_extension(const struct enx_client *client)
{
	const struct enx_settings *settings = enx_settings();
	const struct enx_extension extension = {
		.flags =
			(settings->require_full ? ENX_EXTEND_REQUIRE_FULL : 0) |
			(enx_profile_sees_values() ? ENX_EXTEND_DIRECTORIES :
						     0),
		.stack_count = ENX_MAX_GATE_STACKS,
		.stacks = (uint64_t)enx_gate_stacks,
		/* The largest answer and the deepest walk fit with room to
		   spare. */
		.stack_size = ENX_GATE_STACKS_SIZE / ENX_MAX_GATE_STACKS,
		.retry = client->retry,
		/* Without nonces, or before start-up, a wrapper sets it. */
		.sandbox_flag = settings->checks & ENX_CHECK_NONCE &&
						!enx_is_sandboxed() ?
					(uint64_t)&enx_hints.sandboxed :
					0,
	};
	long result = request(ENX_OP_EXTEND, &extension, sizeof(extension));

	/*
	 * A thread has left its gate stack before it forks. Otherwise the
	 * parent would have to copy the stack's page after each fork.
	 */
	enx_sys(SYS_madvise, enx_gate_stacks, ENX_GATE_STACKS_SIZE,
		MADV_WIPEONFORK);
	if (result == -EOPNOTSUPP && settings->require_full)
		refuse("the kernel module is from an earlier release; reboot");
	if (result && result != -EOPNOTSUPP)
		enx_message_fatal("cannot protect", enx_process()->program,
				  explain(result));
	return !result;
}

/* For a request that hands over `size` bytes, which may be read-only. */
static long request_with(long operation, const void *data, size_t size,
			 long count, long flags)
{
	long result = -EFAULT;

	for (int i = 0; i < MAX_TRIES && result == -EFAULT; i++) {
		for (size_t at = 0; at < size; at += sizeof(uint64_t))
			(void)((const volatile char *)data)[at];
		result = request(operation, data, count, flags);
	}
	return result;
}

/* A module that does not know the request stops what it was to let pass. */
static void request_exemptions(const uint64_t *ids, uint32_t count,
			       uint32_t flags)
{
	long result = count || flags ?
			      request_with(ENX_OP_EXEMPT, ids,
					   count * sizeof(*ids), count, flags) :
			      0;

	if (result && result != -EOPNOTSUPP)
		enx_message_fatal("cannot protect", enx_process()->program,
				  explain(result));
}

static void add_object(const struct enx_loaded *object)
{
	if (module.extended)
		request_with(ENX_OP_OBJECT, object, sizeof(*object),
			     sizeof(*object), 0);
}

static void hand_over_exemptions(void)
{
	const struct enx_settings *settings = enx_settings();
	const struct enx_profile *profile = enx_profile();

	request_exemptions(settings->allowed, settings->allowed_count,
			   (settings->switches ? ENX_EXEMPT_SWITCHES : 0) |
				   (*settings->learn ? ENX_EXEMPT_LEARNS : 0));
	if (profile)
		request_exemptions(profile->text.allowed,
				   profile->text.allowed_count, 0);
}

/*
 * For a module that takes no policy. The process counts as reduced only if the
 * operator has asked for more than it has.
 */
static uint32_t offered_without_policy(void)
{
	const struct enx_settings *settings = enx_settings();
	uint32_t offered =
		ENX_CHECKS_BASIC | (settings->checks & ~ENX_CHECKS_DEFAULT);

	if (!enx_calls_are_none(&settings->narrowing.removed))
		offered |= ENX_CHECK_ALLOWLIST;
	return offered;
}

static struct enx_abilities find_abilities(void)
{
	const uint32_t in_policy =
		ENX_CHECK_ORIGIN | ENX_CHECK_ALLOWLIST | ENX_CHECK_FLOW;
	uint32_t checks = enx_settings()->checks;
	bool has_policy = request(ENX_OP_POLICY, NULL, 0) != -EOPNOTSUPP;

	return (struct enx_abilities){
		.kind = ENX_BACKEND_MODULE,
		.sees_guarded = checks & ENX_CHECK_NONCE,
		.needs_nonces = checks & ENX_CHECK_NONCE,
		.takes_policy = has_policy && checks & in_policy,
		.takes_pins = true,
		.takes_picks = has_policy,
		.checks_programs = has_policy,
		.sees_filters = has_policy,
		.sees_loads = module.extended,
		.takes_gaps = module.extended,
		.counts_relaxations = module.extended,
		.names_directories =
			module.extended && enx_profile_sees_values(),
		.sees_rerouting = true,
		.reports_by_check = has_policy,
		.kills_in_report = true,
		.enrolled = true,
		.offered = has_policy ? ENX_CHECKS_DEFAULT :
					offered_without_policy(),
		.relaxed = module.extended ? 0 : ENX_RELAXED(OLD_RELEASE),
		.update_site = (uint64_t)enx_module_update_site,
	};
}

static bool enrol(const struct enx_client *client,
		  struct enx_abilities *abilities)
{
	const struct enx_settings *settings = enx_settings();
	const char *reduced =
		enx_settings_reduce(settings->jit, settings->switches,
				    settings->checks, settings->audit);
	long result;

	if (settings->require_full && reduced)
		refuse(reduced);
	result = request_enrolment(client);
	if (result && settings->require_kernel)
		refuse(explain(result));
	if (result && settings->backend == ENX_BACKEND_MODULE)
		enx_message_fatal("ENX_BACKEND=module stops",
				  enx_process()->program, explain(result));
	/* Kernels before 5.14 and emulators give ENOSYS with no module. */
	if (result < 0 && result != -ENOSYS)
		enx_message("reduced protection for", enx_process()->program,
			    explain(result));
	if (result)
		return false;
	module.client = *client;
	module.can = abilities;
	module.extended = request_extension(client);
	hand_over_exemptions();
	*abilities = find_abilities();
	return true;
}

static bool seal(const void *start, size_t size)
{
	return !request(ENX_OP_SEAL, start, (size + ENX_PAGE - 1) & -ENX_PAGE);
}

static void make_present(void *start, size_t size)
{
	uint64_t end = (uint64_t)start + size;

	for (uint64_t at = (uint64_t)start; at < end;
	     at = (at | (ENX_PAGE - 1)) + 1)
		__atomic_fetch_or((char *)at, 0, __ATOMIC_RELAXED);
}

static bool request_policy(const struct enx_rules *rules)
{
	long result = -EFAULT;

	for (int i = 0; i < MAX_TRIES && result == -EFAULT; i++) {
		make_present(rules->flow,
			     rules->flow ? sizeof(*rules->flow) : 0);
		make_present(rules->policy, rules->policy_size);
		result = request(ENX_OP_POLICY, rules->policy,
				 rules->policy_size, rules->flow);
	}
	return !result;
}

/* The module takes picks only before the first policy. */
static bool set_policy(const struct enx_rules *rules)
{
	return (!rules->picked || !request(ENX_OP_PICK, rules->picked)) &&
	       (!rules->policy || request_policy(rules)) &&
	       (!rules->programs ||
		!request(ENX_OP_PROGRAMS, rules->programs, rules->programs_size,
			 rules->audit_programs));
}

static bool authorise(struct enx_authorisation *plan)
{
	static const __u8 places[] = { ENX_RDI, ENX_RSI, ENX_RDX, ENX_RCX,
				       ENX_R8 };

	plan->by_value = module.extended;
	plan->binding = enx_arguments_bind(plan->kinds, places);
	return true;
}

static bool report(const struct enx_violation *violation)
{
	char tail[ENX_REPORT_SIZE];
	struct enx_text text = enx_text_in(tail, sizeof(tail));

	module.client.describe(violation->walk, &text);
	return request(ENX_OP_REPORT, tail,
		       enx_report_size(module.can, text.length,
				       violation->walk->fault,
				       violation->audit),
		       violation->number) == 1;
}

/*
 * An open update lifts the seals, so it must be of no use to an attacker who
 * jumps to its system call. What runs next is named by read-only memory, takes
 * nothing from the caller, and commits before it returns.
 */
static __attribute__((noinline, used)) void update(void)
{
	uint64_t refusal = ENX_REQUEST;

	__asm__ volatile("syscall\n\t"
			 ".globl enx_module_update_site\n\t"
			 ".hidden enx_module_update_site\n"
			 "enx_module_update_site:"
			 : "+a"(refusal)
			 : "D"(0L), "S"((long)ENX_OP_UPDATE)
			 : "rcx", "r11", "memory");
	module.client.update(!refusal);
}

static bool commit(struct enx_commit state)
{
	return !request(ENX_OP_COMMIT, state.objects, state.mapless,
			state.incomplete);
}

const struct enx_backend enx_backend_module = {
	.enrol = enrol,
	.seal = seal,
	.add_object = add_object,
	.set_policy = set_policy,
	.authorise = authorise,
	.report = report,
	.update = update,
	.commit = commit,
};
