// SPDX-License-Identifier: MIT
/*
 * A violation in each special context. The argument says where the fault is:
 * "inside" the context, a wrong "callee" inside it, in a frame "above" it, or
 * "nowhere".
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>

#include "violate.h"

#define CONTEXT(name)                         \
	static void enter_##name(deed *body); \
	CASE(in_##name)                       \
	{                                     \
		visit(enter_##name);          \
	}                                     \
	static void enter_##name(deed *body)

/* A plugin's constructor, destructor and entry call these, if they are set. */
deed *on_load, *on_unload, *on_entry;

static void call_divert(void)
{
	divert();
	finish();
}

static volatile uintptr_t *slot_above;

static void damage_above(void)
{
	*slot_above = (uintptr_t)finish;
	attempt();
}

static NOINLINE void visit(void (*enter)(deed *body))
{
	slot_above = RETURN_SLOT;
	if (argument_is("above"))
		enter(damage_above);
	if (argument_is("callee"))
		enter(pose_as_other_callee);
	enter(argument_is("inside") ? call_divert : attempt);
	errx(CASE_BROKEN, "the context came back");
}

CONTEXT(handler)
{
	signal(SIGUSR1, (sighandler_t)body);
	raise(SIGUSR1);
}

CONTEXT(handler_on_own_stack)
{
	stack_t stack = { .ss_sp = malloc(STACK_SIZE), .ss_size = STACK_SIZE };
	struct sigaction action = { .sa_handler = (sighandler_t)body,
				    .sa_flags = SA_ONSTACK };

	CHECK(!sigaltstack(&stack, NULL) && !sigaction(SIGUSR1, &action, NULL));
	raise(SIGUSR1);
}

CONTEXT(coroutine)
{
	ucontext_t context;

	CHECK(!getcontext(&context));
	context.uc_stack.ss_sp = malloc(STACK_SIZE);
	context.uc_stack.ss_size = STACK_SIZE;
	makecontext(&context, body, 0);
	setcontext(&context);
}

CONTEXT(thread)
{
	in_thread(body);
}

CONTEXT(fork_child)
{
	pid_t child = fork();

	if (!child)
		body();
	follow(child);
}

CONTEXT(vfork_child)
{
	pid_t child = vfork();

	if (!child)
		body();
	follow(child);
}

CONTEXT(code_without_unwind_data)
{
	call_without_unwind_data(body);
}

CONTEXT(generated_code)
{
	void (*code)(int, int, deed *) = memcpy(map_anonymous(NULL, PAGE, RWX),
						injected_call, INJECTED_SIZE);

	code(0, 0, body);
}

CONTEXT(home_made_stack)
{
	run_on(new_stack(), body);
}

CONTEXT(exit_handler)
{
	atexit(body);
	exit(CASE_BROKEN);
}

CONTEXT(plugin)
{
	((void (*)(deed *))plugin_symbol("plugin_call"))(body);
}

CONTEXT(constructor)
{
	on_load = body;
	plugin_symbol("plugin_call");
}

CONTEXT(destructor)
{
	on_unload = body;
	dlclose(dlopen(plugin_path(), RTLD_NOW));
}

static void install_filter(void)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	struct sock_fprog filter = { 1, &allow };

	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

CONTEXT(sandbox)
{
	install_filter();
	body();
}

/* No map is made under a filter, and no store has one for a changed file. */
static void *sandboxed_plugin_symbol(const char *name)
{
	int fd = creat(scratch_name(), 0700);
	void *plugin;

	copy_plugin_to(fd);
	CHECK(dprintf(fd, "%s", marker) > 0 && !close(fd));
	install_filter();
	plugin = dlopen(scratch_name(), RTLD_NOW);
	CHECK(plugin);
	return dlsym(plugin, name);
}

CONTEXT(plugin_without_map)
{
	((void (*)(deed *))sandboxed_plugin_symbol("plugin_call"))(body);
}

static deed *plugin_return_address;

static void return_into_plugin(uintptr_t *slot)
{
	slot[-1] = (uintptr_t)plugin_return_address;
	run_on(slot - 1, aim);
}

/* The frame is sound by the plugin's unwind data, but follows no call. */
CASE(no_call_in_plugin_without_map)
{
	plugin_return_address = sandboxed_plugin_symbol("plugin_no_call");
	call_with_slot(return_into_plugin);
}

/* Its unwind data says that it is the first frame, as a thread's does. */
CASE(root_in_plugin_without_map)
{
	deed *entry = sandboxed_plugin_symbol("plugin_entry");

	on_entry = attempt;
	entry();
}

static void return_into_plugin_now(void)
{
	call_with_slot(return_into_plugin);
}

static void close_plugin_with(int (*close_plugin)(void *))
{
	void *plugin = dlopen(plugin_path(), RTLD_NOW);

	CHECK(plugin);
	plugin_return_address = dlsym(plugin, "plugin_after_call");
	CHECK(!close_plugin(plugin));
	signal(SIGSEGV, (sighandler_t)finish);
}

/* The plugin has gone, so its return addresses have too. */
CASE(return_into_closed_plugin)
{
	close_plugin_with(dlclose);
	return_into_plugin_now();
}

/* Neither walk relies on seeing dlclose. A handler needs the complete one. */
CASE(return_into_plugin_closed_unseen)
{
	close_plugin_with(in_libc("dlclose"));
	if (!argument_is("handler"))
		return_into_plugin_now();
	enter_handler(return_into_plugin_now);
}
