// SPDX-License-Identifier: MIT
/*
 * Usage: filtered 'CALL...' COMMAND...
 * Runs a command under a seccomp filter that allows those calls and no other.
 */
#include <err.h>
#include <seccomp.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);

	if (argc < 3)
		errx(2, "name the calls and a command");
	for (char *name; (name = strsep(&argv[1], " "));)
		if (seccomp_rule_add(filter, SCMP_ACT_ALLOW,
				     seccomp_syscall_resolve_name(name), 0))
			errx(1, "cannot allow %s", name);
	if (seccomp_load(filter))
		errx(1, "cannot install the filter");
	execvp(argv[2], argv + 2);
	err(1, "%s", argv[2]);
}
