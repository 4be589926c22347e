/* SPDX-License-Identifier: MIT */
/* The subcommands. Each gets its own name as argv[0], and returns a status. */
#ifndef TOOL_COMMANDS_H
#define TOOL_COMMANDS_H

#include "tools/enx/base/options.h"

/* X(name, summary) */
#define ENX_COMMANDS(X)                                                  \
	X(run, "run a command under protection")                         \
	X(survey, "list the running services, and what each would need") \
	X(enable, "protect a service")                                   \
	X(disable, "stop protecting a service")                          \
	X(set, "change one setting of a service")                        \
	X(apply, "make the services match /etc/enx")                     \
	X(audit, "switch a running service to audit, or back")           \
	X(status, "say whether services or a process are protected")     \
	X(log, "list violations, and what to do about each")             \
	X(report, "say whether it is safe to enforce")                   \
	X(allow, "exempt the site of a false alarm")                     \
	X(learn, "record what a command or a service does in a profile") \
	X(inspect, "show what enx derives from a program")               \
	X(export, "print a program's table as a seccomp filter")         \
	X(check, "validate settings and profiles")                       \
	X(doctor, "find what keeps enx from working on this machine")    \
	X(prepare, "build maps ahead of a start")                        \
	X(gc, "delete maps that are no longer used")                     \
	X(begin, "decide whether a service's next run only audits")      \
	X(verify, "fail a service's start unless it enrolled")

#define X(name, summary) int enx_##name##_command(int argc, char **argv);
ENX_COMMANDS(X)
#undef X

#endif
