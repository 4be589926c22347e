// SPDX-License-Identifier: MIT
/* Programs that take things away from themselves. */
#include <dirent.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "awkward.h"

#define LOAD_NUMBER \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define ON(call, action)                                       \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW(call) ON(call, SECCOMP_RET_ALLOW)
#define ALLOW_PROBE \
	ALLOW(fchmod), ALLOW(mknodat), ALLOW(write), ALLOW(exit_group)
#define OTHERWISE(action) BPF_STMT(BPF_RET | BPF_K, action)
#define PROGRAM(rules) (&(struct sock_fprog){ COUNT(rules), rules })

static struct sock_filter strict[] = { LOAD_NUMBER, ALLOW_PROBE,
				       OTHERWISE(SECCOMP_RET_KILL_PROCESS) };

static void allow_filters(void)
{
	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
}

static void install(const struct sock_fprog *filter)
{
	allow_filters();
	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter));
}

static void install_inline(long number, long a, long b, const void *c)
{
	allow_filters();
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c)
			 : "rcx", "r11", "memory");
	CHECK(!number);
}

CASE(filter_by_prctl)
{
	install(PROGRAM(strict));
}

CASE(filter_by_syscall)
{
	allow_filters();
	CHECK(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
		       PROGRAM(strict)));
}

CASE(filter_by_inline_seccomp)
{
	install_inline(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
		       PROGRAM(strict));
}

CASE(filter_by_inline_prctl)
{
	install_inline(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		       PROGRAM(strict));
}

static volatile int stage;

static void probe_across_filter(void)
{
	for (stage = 1; stage == 1;)
		probe();
	probe();
	done();
}

CASE(filter_from_another_thread)
{
	start_thread(probe_across_filter);
	while (!stage)
		sched_yield();
	allow_filters();
	CHECK(!syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		       SECCOMP_FILTER_FLAG_TSYNC, PROGRAM(strict)));
	for (stage = 2;;)
		__builtin_ia32_pause();
}

static void probe_under_filter(void)
{
	install(PROGRAM(strict));
	probe();
	done();
}

CASE(filter_in_coroutine)
{
	ucontext_t context;

	make_context(&context, probe_under_filter, NULL);
	setcontext(&context);
}

static volatile int trapped;

static void emulate(int number, siginfo_t *info, void *context)
{
	(void)number;
	trapped = info->si_syscall;
	probe();
	((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = 42;
}

CASE(filter_that_traps)
{
	struct sock_filter rules[] = { LOAD_NUMBER,
				       ON(openat, SECCOMP_RET_TRAP),
				       ON(socket, SECCOMP_RET_ERRNO | EDOM),
				       OTHERWISE(SECCOMP_RET_ALLOW) };
	struct sigaction action = { .sa_sigaction = emulate,
				    .sa_flags = SA_SIGINFO };

	CHECK(!sigaction(SIGSYS, &action, NULL));
	install(PROGRAM(rules));
	CHECK(open("/", O_RDONLY) == 42 && trapped == SYS_openat);
	CHECK(syscall(SYS_socket, 0, 0, 0) < 0 && errno == EDOM);
}

/* Unlike any file that has a map. */
static void copy_new_plugin(void)
{
	FILE *file;

	copy_file(built("plugin.so"), "new.so");
	file = fopen("new.so", "a");
	CHECK(file && fprintf(file, "%ld %d", time(NULL), getpid()) > 0);
	CHECK(!fclose(file));
}

CASE(plugin_under_filter)
{
	struct sock_filter rules[] = {
		LOAD_NUMBER,   ALLOW_PROBE,
		ALLOW(openat), ALLOW(read),
		ALLOW(fstat),  ALLOW(newfstatat),
		ALLOW(mmap),   ALLOW(mprotect),
		ALLOW(munmap), ALLOW(close),
		ALLOW(getcwd), OTHERWISE(SECCOMP_RET_KILL_PROCESS)
	};
	void *plugin;

	copy_new_plugin();
	install(PROGRAM(rules));
	plugin = load("./new.so", RTLD_LAZY);
	CHECK(use(plugin) == 1 && !dlclose(plugin));
}

CASE(plugin_in_chroot)
{
	void *plugin;

	copy_new_plugin();
	CHECK(!chroot(".") && !chdir("/"));
	plugin = load("/new.so", RTLD_LAZY);
	CHECK(use(plugin) == 1 && !dlclose(plugin));
	CHECK(use(load("/new.so", RTLD_LAZY)) == 1);
}

CASE(plugin_after_dropping_privileges)
{
	copy_new_plugin();
	CHECK(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
	CHECK(use(load("./new.so", RTLD_NOW)) == 1);
}

/* The first child has to be the namespace's first process. */
CASE(plugin_after_unshare)
{
	pid_t child;

	copy_new_plugin();
	CHECK(!unshare(CLONE_NEWPID | CLONE_NEWNS));
	CHECK(use(load("./new.so", RTLD_NOW)) == 1);
	child = fork();
	if (!child) {
		probe();
		_exit(getpid());
	}
	expect_exit(child, 1);
}

/* dlopen itself needs one descriptor, and no process. */
CASE(plugin_at_resource_limits)
{
	int next = dup(0);

	copy_new_plugin();
	CHECK(!close(next) && !setuid(NOBODY));
	CHECK(!setrlimit(RLIMIT_NOFILE,
			 &(struct rlimit){ next + 1, next + 1 }));
	CHECK(!setrlimit(RLIMIT_NPROC, &(struct rlimit){ 0, 0 }));
	CHECK(use(load("./new.so", RTLD_NOW)) == 1);
}

CASE(descriptors_closed_and_reused)
{
	struct stat file;

	copy_new_plugin();
	CHECK(dup2(STDOUT_FILENO, 100) == 100);
	CHECK(!close_range(0, 99, 0) && !close_range(101, ~0U, 0));
	probe();
	CHECK(use(load(built("plugin.so"), RTLD_NOW)) == 1);
	for (int fd = 0; fd < 20; fd++)
		CHECK(open("file", O_RDWR | O_CREAT, 0600) == fd);
	CHECK(use(load("./new.so", RTLD_NOW)) == 1);
	for (int fd = 0; fd < 20; fd++)
		CHECK(!fstat(fd, &file) && !file.st_size && !close(fd));
	CHECK(dup2(100, STDOUT_FILENO) == STDOUT_FILENO);
}

static volatile int children;

static void count_child(int number)
{
	(void)number;
	children++;
}

static void print_lines(const char *path, const char *start)
{
	FILE *file = fopen(path, "r");
	char line[256];

	CHECK(file);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, start, strlen(start)))
			fputs(line, stdout);
	fclose(file);
}

/* Loading a plugin that has no map yet is when most could be left behind. */
CASE(nothing_left_behind)
{
	DIR *descriptors;

	copy_new_plugin();
	on_signal(SIGCHLD, count_child, 0);
	CHECK(use(load("./new.so", RTLD_NOW)) == 1);
	CHECK(!dlerror() && !children);
	CHECK(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
	descriptors = opendir("/proc/self/fd");
	CHECK(descriptors);
	for (struct dirent *entry; (entry = readdir(descriptors));)
		puts(entry->d_name);
	closedir(descriptors);
	print_lines("/proc/self/status", "Threads");
	print_lines("/proc/self/status", "SigBlk");
	print_lines("/proc/self/status", "SigCgt");
	print_lines("/proc/self/status", "NoNewPrivs");
}
