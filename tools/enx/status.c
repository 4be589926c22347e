// SPDX-License-Identifier: MIT
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include <enx/abi.h>

#include "../common/message.h"
#include "commands.h"
#include "process.h"

static const char usage[] =
	"Usage: enx status PID\n"
	"\n"
	"Prints state=full, reduced or unprotected, and for a reduced process why:\n"
	"\n"
	"  no-module  only calls through the library's wrappers are checked\n"
	"  no-map     an object was loaded where it could not be analysed\n"
	"  jit        ENX_JIT=1 lets generated code and home-made stacks pass\n"
	"  io-uring   it has set up io_uring, whose operations no check sees\n"
	"  checks     ENX_CHECKS has dropped a check, or ENX_AUDIT only reports it\n"
	"\n"
	"Exit status: 0 if full, 1 if not, 2 if there is no answer.\n";

static bool audits(const struct enx_protection *process)
{
	return (process->audit & process->checks) == process->checks &&
	       process->audit;
}

/* Returns whether the protection is full. */
static bool print(pid_t pid, const struct enx_protection *process)
{
	const unsigned int enforced = process->checks & ~process->audit;
	const struct {
		const char *name;
		bool applies;
	} reasons[] = {
		{ "no-module", !process->enrolled },
		{ "no-map", process->mapless },
		{ "jit", process->jit },
		{ "io-uring", process->io_uring },
		{ "checks", (audits(process) ? process->checks : enforced) !=
				    ENX_CHECKS_ALL },
	};
	const size_t count = sizeof(reasons) / sizeof(*reasons);
	const char *separator = " reasons=";
	bool full = true;

	if (!process->active) {
		printf("pid=%d state=unprotected\n", pid);
		return false;
	}
	for (size_t i = 0; i < count; i++)
		full &= !reasons[i].applies;
	printf("pid=%d state=%s mode=%s objects=%u mapless=%u", pid,
	       full ? "full" : "reduced", audits(process) ? "audit" : "enforce",
	       process->objects, process->mapless);
	for (size_t i = 0; i < count; i++) {
		if (reasons[i].applies) {
			printf("%s%s", separator, reasons[i].name);
			separator = ",";
		}
	}
	putchar('\n');
	return full;
}

static int report(const char *target)
{
	struct enx_protection process;
	const char *error = "not a process ID";
	char *end;
	long pid = strtol(target, &end, 10);

	if (!*end && pid > 0 && pid <= INT_MAX)
		error = enx_process_ask(pid, &process);
	if (error) {
		enx_complain(target, "%s", error);
		return EXIT_USAGE;
	}
	return !print(pid, &process);
}

int enx_status_command(int argc, char **argv)
{
	static const struct option known[] = {
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	opterr = 0;
	option = getopt_long(argc, argv, "h", known, NULL);
	if (option == 'h')
		return fputs(usage, stdout) < 0;
	if (option != -1 || argc - optind != 1) {
		enx_complain("status", "name one process ID; try --help");
		return EXIT_USAGE;
	}
	return report(argv[optind]);
}
