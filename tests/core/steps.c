// SPDX-License-Identifier: MIT
/*
 * Usage: steps STEP...
 * Does each step in turn, then prints "done". Files are made in the working
 * directory. Those that break a rule carry on afterwards if they are let.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <enx/status.h>

static __attribute__((noinline)) void create(void)
{
	if (close(creat("marker", 0644)))
		err(1, "marker");
}

/* Creates the marker while its own return address is `false_return`. */
static __attribute__((noinline)) void create_under(void *false_return)
{
	void *volatile *slot = (void **)__builtin_frame_address(0) + 1;
	void *genuine = *slot;

	*slot = false_return;
	create();
	*slot = genuine;
}

/* The return address is in this program, but follows no call. */
static void bad_stack(void)
{
	create_under((char *)create + 1);
}

/* The return address is in no object, as under generated code. */
static void foreign_stack(void)
{
	create_under(mmap(NULL, 4096, PROT_READ | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static __attribute__((noinline)) void *own_return(void)
{
	return __builtin_return_address(0);
}

/* The return address follows a call to another function. */
static __attribute__((noinline)) void wrong_callee(void)
{
	create_under(own_return());
	__asm__ volatile("");
}

/* The same, below a return address that follows no call. */
static void two_faults(void)
{
	void *volatile *slot = (void **)__builtin_frame_address(0) + 1;
	void *genuine = *slot;

	*slot = (char *)create + 1;
	wrong_callee();
	*slot = genuine;
}

/* Creates the marker, as a directory, from anonymous memory. */
static void bad_origin(void)
{
	static const unsigned char code[] = {
		0xb8, SYS_mkdir, 0, 0, 0, /* mov $SYS_mkdir, %eax */
		0x0f, 0x05, /* syscall */
		0xc3, /* ret */
	};
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(page, code, sizeof(code));
	((long (*)(const char *, int))page)("marker", 0755);
}

static void reuse_stderr(void)
{
	close(STDERR_FILENO);
	if (creat("data", 0644) != STDERR_FILENO)
		exit(1);
}

static void use_io_uring(void)
{
	struct io_uring_params params = { 0 };

	if (syscall(SYS_io_uring_setup, 1, &params) < 0)
		err(1, "io_uring_setup");
}

/* The analyser cannot be started for what is loaded from inside a chroot. */
static void load_in_chroot(void)
{
	if (chroot("."))
		err(1, "chroot");
	if (!dlopen("/plugin.so", RTLD_NOW))
		errx(1, "%s", dlerror());
	create();
}

static void print_status(void)
{
	const struct enx_status *status = dlsym(RTLD_DEFAULT, "enx_status");

	if (!status)
		errx(1, "enx is not loaded");
	printf("active=%u enrolled=%u mapless=%u\n", status->active,
	       status->enrolled, status->mapless);
}

static void print_leftovers(void)
{
	int open_files = 0;

	for (int fd = 0; fd < 1024; fd++)
		open_files += fcntl(fd, F_GETFD) >= 0;
	printf("descriptors=%d children=%d\n", open_files,
	       waitpid(-1, NULL, WNOHANG | __WALL) >= 0);
}

static void stay(void)
{
	puts("ready");
	pause();
}

static void *outlive(void *first)
{
	pthread_join((pthread_t)first, NULL);
	stay();
	return NULL;
}

static void stay_without_first_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, outlive, (void *)pthread_self()))
		errx(1, "pthread_create");
	pthread_exit(NULL);
}

/* Until SIGUSR1. */
static void pause_for_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	puts("paused");
	sigwaitinfo(&set, NULL);
}

static const struct {
	const char *name;
	void (*run)(void);
} steps[] = {
	{ "create", create },
	{ "bad-stack", bad_stack },
	{ "foreign-stack", foreign_stack },
	{ "wrong-callee", wrong_callee },
	{ "two-faults", two_faults },
	{ "bad-origin", bad_origin },
	{ "reuse-stderr", reuse_stderr },
	{ "io-uring", use_io_uring },
	{ "load-in-chroot", load_in_chroot },
	{ "status", print_status },
	{ "leftovers", print_leftovers },
	{ "pause", pause_for_signal },
	{ "stay", stay },
	{ "stay-without-first-thread", stay_without_first_thread },
};

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	for (int i = 1; i < argc; i++) {
		size_t step = 0;

		while (strcmp(steps[step].name, argv[i]) != 0)
			if (++step == sizeof(steps) / sizeof(*steps))
				errx(2, "unknown step %s", argv[i]);
		steps[step].run();
	}
	puts("done");
	return 0;
}
