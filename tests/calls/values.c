// SPDX-License-Identifier: MIT
/*
 * Usage: values [ACTION VALUE]...
 * Each action has one site, and gives it the value from a writable buffer, as
 * if an attacker had put it there. Then the program creates $MARKER, by a call
 * that no pattern is about.
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netdb.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define SITE static __attribute__((noinline))

static char value[8192];
static int directory = AT_FDCWD;

SITE void by_open(void)
{
	close(open(value, O_RDONLY));
}

SITE void by_openat(void)
{
	close(openat(directory, value, O_RDONLY));
}

SITE void by_fopen(void)
{
	FILE *file = fopen(value, "r");

	if (file)
		fclose(file);
}

SITE void by_syscall(void)
{
	close((int)syscall(SYS_openat, directory, value, O_RDONLY));
}

SITE void past_the_wrapper(void)
{
	int (*real)(const char *, int, ...) =
		dlsym(dlopen("libc.so.6", RTLD_NOW), "open");

	close(real(value, O_RDONLY));
}

SITE void by_creating(void)
{
	close(open(value, O_WRONLY | O_CREAT | O_EXCL, 0600));
}

SITE void by_constant(void)
{
	close(open("/etc/hostname", O_RDONLY));
}

SITE void by_null(void)
{
	const char *volatile nothing = NULL;

	if (syscall(SYS_openat, AT_FDCWD, nothing, O_RDONLY) >= 0)
		exit(1);
}

SITE void enter(void)
{
	if (chdir(value))
		err(1, "%s", value);
}

SITE void take_directory(void)
{
	directory = open(value, O_PATH);
}

SITE void by_system(void)
{
	if (system(value) < 0)
		err(1, "system");
}

SITE void by_spawn(void)
{
	pid_t child;

	if (!posix_spawnp(&child, value, NULL, NULL, (char *[]){ value, NULL },
			  environ))
		waitpid(child, NULL, 0);
}

SITE void by_exec(void)
{
	int status;

	if (!fork())
		_exit(execv(value, (char *[]){ value, NULL }));
	if (wait(&status) > 0 && WIFSIGNALED(status))
		raise(WTERMSIG(status));
}

/* A path, or HOST,PORT. A datagram socket sends nothing when it connects. */
static int make_socket(struct sockaddr_storage *address, socklen_t *size)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
				  .ai_socktype = SOCK_DGRAM },
			*found;
	struct sockaddr_un *local = (void *)address;
	char *port = value, *host = strsep(&port, ",");

	*local = (struct sockaddr_un){ AF_UNIX, "" };
	snprintf(local->sun_path, sizeof(local->sun_path), "%.100s", value);
	*size = sizeof(*local);
	if (port && !getaddrinfo(host, port, &hints, &found))
		memcpy(address, found->ai_addr, *size = found->ai_addrlen);
	return socket(address->ss_family, SOCK_DGRAM, 0);
}

SITE void by_connect(void)
{
	struct sockaddr_storage address;
	socklen_t size;
	int fd = make_socket(&address, &size);

	(void)!connect(fd, (void *)&address, size);
	close(fd);
}

SITE void by_bind(void)
{
	struct sockaddr_storage address;
	socklen_t size;
	int fd = make_socket(&address, &size);

	(void)!bind(fd, (void *)&address, size);
	close(fd);
}

SITE void by_seteuid(void)
{
	if (!seteuid(strtoul(value, NULL, 10)) && seteuid(0))
		err(1, "seteuid");
}

SITE void confine(void)
{
	struct sock_filter all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){ 1, &all }))
		err(1, "seccomp");
}

SITE void stay(void)
{
	puts("ready");
	fflush(stdout);
	pause();
}

static const struct {
	const char *name;
	void (*run)(void);
} actions[] = {
	{ "open", by_open },	      { "openat", by_openat },
	{ "fopen", by_fopen },	      { "syscall", by_syscall },
	{ "past", past_the_wrapper }, { "create", by_creating },
	{ "constant", by_constant },  { "null", by_null },
	{ "chdir", enter },	      { "directory", take_directory },
	{ "system", by_system },      { "spawn", by_spawn },
	{ "exec", by_exec },	      { "connect", by_connect },
	{ "bind", by_bind },	      { "seteuid", by_seteuid },
	{ "confine", confine },	      { "stay", stay },
};

int main(int argc, char **argv)
{
	const char *marker = getenv("MARKER");

	for (int i = 1; i + 1 < argc; i += 2) {
		size_t action = 0;

		while (strcmp(actions[action].name, argv[i]) != 0)
			if (++action == sizeof(actions) / sizeof(*actions))
				errx(2, "unknown action %s", argv[i]);
		snprintf(value, sizeof(value), "%s", argv[i + 1]);
		actions[action].run();
	}
	return marker && mkdir(marker, 0755);
}
