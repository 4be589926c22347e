// SPDX-License-Identifier: MIT
#include "process.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <enx/text.h>

#include "read-only.h"

static struct enx_process process ENX_FIXED_LARGE;

/* inetd and systemd's Accept=yes give a client's connection as all three. */
static struct enx_inode find_errors(void)
{
	struct enx_inode errors;
	struct stat st;

	enx_sys_stat(STDERR_FILENO, "", &st);
	errors = (struct enx_inode){ st.st_dev, st.st_ino };
	if (S_ISSOCK(st.st_mode) &&
	    enx_inode_equal(errors, enx_sys_inode(STDIN_FILENO, "")))
		return (struct enx_inode){ 0 };
	return errors;
}

void enx_process_start(char **argv)
{
	struct enx_text name = enx_text_in(process.program, PATH_MAX);

	if (enx_sys(SYS_readlink, "/proc/self/exe", name.start, PATH_MAX - 1) <
	    0)
		enx_text_add(&name, (const char *)getauxval(AT_EXECFN));
	process.started_as = argv[0];
	process.user = getauxval(AT_SECURE) ? 0 : getauxval(AT_EUID);
	process.errors = find_errors();
	process.root = enx_sys_inode(AT_FDCWD, "/");
}

const struct enx_process *enx_process(void)
{
	return &process;
}
