// SPDX-License-Identifier: MIT
/*
 * Usage: sealed USE keep|change|reseal|unseal|load|limits|race|hijacked
 * Seals its settings, changes them unless it is to keep them or race, makes a
 * call that uses them, and then creates $MARKER.
 */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <enx/seal.h>

static char path[32] = "/dev/null", other[32] = "/dev/zero",
	    command[32] = "true";
static struct sockaddr_un address = { AF_UNIX, "/nowhere" };
static const char *volatile pointer = path;
static volatile int flags = O_RDONLY;
static char large[ENX_SEAL_MAX_BYTES + 1];

static void each(int (*seal)(const void *, size_t))
{
	if (seal(path, sizeof(path)) || seal(command, sizeof(command)) ||
	    seal(&address, sizeof(address)) ||
	    seal((const void *)&pointer, sizeof(pointer)) ||
	    seal((const void *)&flags, sizeof(flags)))
		err(1, "seal");
}

static void change(void)
{
	path[5] = 'f';
	command[5] = address.sun_path[1] = 'x';
	pointer = other;
	flags = O_RDONLY | O_NOCTTY;
}

static void use(const char *what)
{
	char *argv[] = { (char *)"true", command, NULL };
	pid_t child;

	if (!strcmp(what, "open"))
		close(open(path + 1, O_RDONLY | O_CLOEXEC));
	else if (!strcmp(what, "fopen"))
		(void)!fopen(path, "r");
	else if (!strcmp(what, "pointer"))
		close(open(pointer, O_RDONLY | O_CLOEXEC));
	else if (!strcmp(what, "number"))
		close(open("/dev/null", flags));
	else if (!strcmp(what, "connect"))
		(void)!connect(socket(AF_UNIX, SOCK_DGRAM, 0),
			       (struct sockaddr *)&address, sizeof(address));
	else if (!strcmp(what, "system"))
		(void)!system(command);
	else if (!strcmp(what, "argv") &&
		 !posix_spawn(&child, "/bin/true", NULL, NULL, argv, environ))
		waitpid(child, NULL, 0);
	else if (!strcmp(what, "unrelated"))
		close(open("/dev/null", O_WRONLY));
}

/* A seal that is refused leaves the others as they were. */
static void pass_limits(void)
{
	size_t count = 0;

	if (!enx_seal(large, sizeof(large)) || errno != ENOMEM)
		errx(1, "too many bytes were sealed");
	while (!enx_seal(large + count, 1))
		count++;
	printf("%zu %s\n", count, strerrorname_np(errno));
	fflush(stdout);
}

static void *keep_sealing(void *unused)
{
	for (int i = 0; i < 50; i++)
		if (enx_seal(large, 64) || enx_unseal(path, 1) ||
		    enx_seal(path, sizeof(path)) || enx_unseal(large, 64))
			err(1, "seal");
	return unused;
}

static void race(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, keep_sealing, NULL);
	while (pthread_tryjoin_np(thread, NULL))
		use("fopen");
}

/* Reseals while its own return address follows no call. */
static __attribute__((noinline)) void seal_when_hijacked(void)
{
	void *volatile *slot = (void **)__builtin_frame_address(0) + 1;
	void *genuine = *slot;

	*slot = (char *)change + 1;
	enx_seal(path, sizeof(path));
	*slot = genuine;
}

int main(int argc, char **argv)
{
	const char *marker = getenv("MARKER"), *how = argv[argc - 1];

	each(enx_seal);
	if (!strcmp(how, "unseal"))
		each(enx_unseal);
	if (!strcmp(how, "limits"))
		pass_limits();
	if (!strcmp(how, "load") && dlclose(dlopen("libm.so.6", RTLD_NOW)))
		return 1;
	if (!strcmp(how, "race"))
		race();
	else if (strcmp(how, "keep") != 0)
		change();
	if (!strcmp(how, "reseal"))
		each(enx_seal);
	if (!strcmp(how, "hijacked"))
		seal_when_hijacked();
	use(argv[1]);
	return !marker || mkdir(marker, 0755);
}
