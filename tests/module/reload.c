// SPDX-License-Identifier: MIT
/*
 * Usage: reload MODULE COUNT
 * Unloads and loads the module that often, as soon as it is free each time, and
 * prints how often it did. Starting rmmod and insmod would take most of the
 * time.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WAIT_EVERY 25

/* Otherwise the module may never stay long enough for anything to enrol. */
static void wait_for_enrolment(void)
{
	int users = open("/sys/module/enx/refcnt", O_RDONLY);
	char first;

	while (pread(users, &first, 1, 0) == 1 && first == '0')
		usleep(10000);
	close(users);
}

int main(int argc, char **argv)
{
	int module = argc == 3 ? open(argv[1], O_RDONLY) : -1;
	int done = 0;

	if (module < 0)
		errx(2, "usage: reload MODULE COUNT");
	for (; done < atoi(argv[2]); done++) {
		/* Where the module is not loaded, this ends it: so only a guest
		 * goes on. */
		while (syscall(SYS_delete_module, "enx", O_NONBLOCK)) {
			if (errno != EWOULDBLOCK)
				err(1, "delete_module");
			usleep(10000);
		}
		if (syscall(SYS_finit_module, module, "", 0))
			err(1, "finit_module");
		if (done % WAIT_EVERY == 0)
			wait_for_enrolment();
	}
	printf("%d\n", done);
	return 0;
}
