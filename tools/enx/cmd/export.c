// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "tools/enx/policy/linked.h"
#include "tools/enx/base/syscalls.h"
#include "core/calls/call-names.h"

static const char usage[] =
	"Usage: enx export --systemd|--oci PROGRAM [PLUGIN | HELPER]...\n"
	"\n"
	"Prints a seccomp filter for a machine that cannot load the module. Name every\n"
	"library that the program loads as it runs, and every program that it starts.\n"
	"\n"
	"  --systemd  a SystemCallFilter= line\n"
	"  --oci      a profile for a container's runtime\n"
	"\n"
	"Exit status: 0 if done, 1 if not, 2 for a mistake.\n";

/* The filter is in place before exec, and the kernel itself restarts calls. */
static const char *const always[] = { "execve", "restart_syscall",
				      "rt_sigreturn", NULL };

/* runc and crun go on for a while under the filter. */
static const char *const for_runtime[] = { "capget",
					   "capset",
					   "chdir",
					   "close",
					   "close_range",
					   "epoll_ctl",
					   "epoll_pwait",
					   "faccessat",
					   "faccessat2",
					   "fchdir",
					   "fchown",
					   "fcntl",
					   "fstat",
					   "fstatfs",
					   "futex",
					   "getcwd",
					   "getdents64",
					   "getpid",
					   "getppid",
					   "gettid",
					   "nanosleep",
					   "newfstatat",
					   "openat",
					   "openat2",
					   "prctl",
					   "pselect6",
					   "read",
					   "rt_sigaction",
					   "rt_sigprocmask",
					   "sched_yield",
					   "setgid",
					   "setgroups",
					   "setresgid",
					   "setresuid",
					   "setsid",
					   "setuid",
					   "sigaltstack",
					   "statx",
					   "tgkill",
					   "write",
					   NULL };

static const struct {
	const char *const names[16];
	const char *warning;
} gaps[] = {
	{ { "dlopen", "dlmopen" },
	  "it can load libraries; name each one that it will" },
	{ { "dlsym", "dlvsym" },
	  "it can look functions up by name, and the filter lacks what a computed name needs" },
	{ { "getpwnam", "getpwuid", "getpwnam_r", "getpwuid_r", "getgrnam",
	    "getgrgid", "getgrnam_r", "getgrgid_r", "initgroups",
	    "getgrouplist", "getaddrinfo", "getnameinfo", "gethostbyname",
	    "gethostbyname_r", "getservbyname" },
	  "it can load the name services in nsswitch.conf; name each libnss_ library there but files and dns" },
};

static void add_names(struct enx_calls *calls, const char *const *names)
{
	for (; *names; names++)
		enx_calls_add_word(calls, *names, strlen(*names));
}

static void warn_of_unresolved(const struct enx_linked *linked, uint32_t part)
{
	const struct enx_map *map = &linked->link.parts[part].map;
	const struct enx_pin *pins = enx_map_table(map, ENX_TABLE_PINS);

	for (uint32_t i = 0; i < enx_map_count(map, ENX_TABLE_PINS); i++) {
		if (pins[i].number == ENX_PIN_CALLER &&
		    enx_linked_runs(linked, part, pins[i].offset)) {
			enx_complain(
				linked->paths[part],
				"warning: it computes a system call's number, which the filter may lack; see enx inspect");
			return;
		}
	}
}

static void warn_of_gaps(const struct enx_linked *linked, const char *program)
{
	for (size_t i = 0; i < G_N_ELEMENTS(gaps); i++) {
		const char *user = enx_linked_user(linked, gaps[i].names);

		if (user)
			enx_complain(user, "warning: %s", gaps[i].warning);
	}
	for (uint32_t part = 0; part < linked->link.part_count; part++)
		warn_of_unresolved(linked, part);
	if (linked->runs_programs)
		enx_complain(
			program,
			"warning: it can run other programs, which inherit the filter; name each one that it will");
}

static void print_systemd(const struct enx_calls *calls)
{
	g_auto(GStrv) names = enx_syscalls_names(calls);
	g_autofree char *line = g_strjoinv(" ", names);

	printf("SystemCallFilter=%s\n", line);
}

static void print_oci(const struct enx_calls *calls)
{
	json_object *profile = json_object_new_object(), *rule;

	enx_put_text(profile, "defaultAction", "SCMP_ACT_ERRNO");
	enx_put_number(profile, "defaultErrnoRet", ENOSYS);
	enx_add_text(enx_put_list(profile, "architectures"),
		     "SCMP_ARCH_X86_64");
	rule = enx_add_record(enx_put_list(profile, "syscalls"));
	enx_syscalls_put(rule, "names", calls);
	enx_put_text(rule, "action", "SCMP_ACT_ALLOW");
	enx_print(profile, true);
}

static void warn_of_nameless(const struct enx_calls *calls)
{
	for (uint32_t number = 0; number < ENX_MAP_CALLS; number++) {
		g_autofree char *name = enx_syscalls_name(number);

		if (enx_calls_hold(calls, number) && !name &&
		    number >= ENX_FIRST_COMMON_CALL)
			enx_complain(
				"libseccomp",
				"warning: it has no name for call %u, which the filter therefore lacks",
				number);
	}
}

int enx_export_command(int argc, char **argv)
{
	gboolean systemd = false, oci = false;
	const GOptionEntry options[] = { ENX_FLAG("systemd", &systemd),
					 ENX_FLAG("oci", &oci),
					 { 0 } };
	char **operands = enx_options_parse(
		argc, argv,
		&(struct enx_syntax){ usage, options, 1, INT_MAX,
				      "name a program", false });
	GPtrArray *programs = g_ptr_array_new(), *plugins = g_ptr_array_new();
	struct enx_calls calls = { 0 };

	if (systemd == oci)
		enx_quit(EXIT_USAGE, "export", "choose --systemd or --oci");
	enx_linked_sort(operands, programs, plugins);
	for (guint i = 0; i < programs->len; i++) {
		const struct enx_linked *linked = enx_linked_new(
			&(struct enx_recipe){ .program = programs->pdata[i],
					      .plugins = plugins,
					      .start_up = true });

		if (!linked)
			return EXIT_FAILURE;
		enx_calls_join(&calls, &linked->link.reach->calls);
		warn_of_gaps(linked, programs->pdata[i]);
	}
	add_names(&calls, always);
	warn_of_nameless(&calls);
	if (oci) {
		add_names(&calls, for_runtime);
		print_oci(&calls);
	} else {
		print_systemd(&calls);
	}
	return EXIT_SUCCESS;
}
