// SPDX-License-Identifier: MIT
/*
 * Usage: cases CASE
 * What is particular to the `user` back end. A case that gets through creates
 * the file "marker", and an innocent one prints "done".
 */
#include <asm/prctl.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include <enx/guarded.h>
#include <enx/syscall-numbers.h>

#include "../awkward/probe.h"

static volatile sig_atomic_t seen;

/* The page of the only instructions that can make a call: "syscall; ret" is
 * first. */
static void *find_routed_page(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[PATH_MAX];
	void *start = NULL;

	while (!start && fgets(line, sizeof(line), maps))
		if (strstr(line, "libenx") && *line == '3')
			CHECK(sscanf(line, "%p", &start) == 1);
	CHECK(start);
	return start;
}

static long borrow(void *instruction, long number, long a, long b)
{
	__asm__ volatile(
		"lea -128(%%rsp), %%rsp; call *%3; lea 128(%%rsp), %%rsp"
		: "+a"(number)
		: "D"(a), "S"(b), "r"(instruction), "d"(0L)
		: "rcx", "r11", "memory");
	return number;
}

CASE(borrow_routed_instruction)
{
	borrow(find_routed_page(), SYS_mknod, (long)"marker", S_IFIFO | 0600);
}

CASE(borrow_for_call_outside_table)
{
	borrow(find_routed_page(), SYS_mkdirat, AT_FDCWD, (long)"marker");
}

/* With arguments that would make each call fail. */
CASE(borrow_for_each_guarded_call)
{
	void *page = find_routed_page();

	for (int number = 0, status; number <= ENX_LAST_KNOWN_CALL; number++) {
		if (!enx_guarded_name(number))
			continue;
		if (!fork())
			_exit(!borrow(page, number, -1, -1));
		CHECK(wait(&status) > 0 && WIFSIGNALED(status) &&
		      WTERMSIG(status) == SIGKILL);
	}
}

static void inject(void)
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	borrow(memcpy(page, "\x0f\x05\xc3", 3), SYS_mkdir, (long)"marker",
	       0700);
}

CASE(turn_dispatch_off)
{
	prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0);
	inject();
}

CASE(turn_dispatch_off_by_routed_instruction)
{
	borrow(find_routed_page(), SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH,
	       PR_SYS_DISPATCH_OFF);
	inject();
}

static void count(int number)
{
	(void)number;
	seen++;
}

CASE(inject_with_own_handler)
{
	sigset_t all;

	signal(SIGSYS, count);
	CHECK(!sigfillset(&all) && !sigprocmask(SIG_SETMASK, &all, NULL));
	inject();
}

/* No mapping may hold it: not after start-up, a checked call, or a signal that
 * ends a wait. */
CASE(secret_is_not_in_memory)
{
	struct sockaddr unnamed = { .sa_family = AF_UNIX };
	int listener = socket(AF_UNIX, SOCK_STREAM, 0);
	uint64_t inverse, asked = 1, *start, *end;
	char line[PATH_MAX], mode[5];
	FILE *maps;

	CHECK(!bind(listener, &unnamed, sizeof(unnamed.sa_family)) &&
	      !listen(listener, 1));
	CHECK(!sigaction(SIGALRM, &(struct sigaction){ .sa_handler = count },
			 NULL));
	ualarm(200000, 0);
	CHECK(accept(listener, NULL, NULL) < 0 && errno == EINTR);
	CHECK(!syscall(SYS_arch_prctl, ARCH_GET_GS, &asked) && !asked);
	__asm__ volatile("rdgsbase %0; not %0" : "=r"(inverse));
	CHECK(~inverse && (maps = fopen("/proc/self/maps", "r")));
	while (fgets(line, sizeof(line), maps)) {
		CHECK(sscanf(line, "%p-%p %4s", (void **)&start, (void **)&end,
			     mode) == 3);
		for (; *mode == 'r' && !strstr(line, "[v") &&
		       (mode[1] == 'w' || !strchr(line, '/')) && start < end;
		     start++)
			CHECK(*(volatile uint64_t *)start + inverse + 1);
	}
}

CASE(own_sigsys_handler)
{
	struct sigaction old;
	pid_t child;

	CHECK(signal(SIGSYS, count) == SIG_DFL);
	CHECK(!posix_spawn(&child, "/bin/true", NULL, NULL,
			   (char *[]){ "true", NULL }, NULL) &&
	      wait(NULL) == child);
	CHECK(!sigaction(SIGSYS, NULL, &old) && old.sa_handler == count);
	CHECK(!raise(SIGSYS) && seen == 1);
	signal(SIGSYS, SIG_IGN);
	CHECK(!raise(SIGSYS) && seen == 1);
}

CASE(default_sigsys)
{
	CHECK(!prctl(PR_SET_DUMPABLE, 0));
	raise(SIGSYS);
}

CASE(masks_read_back)
{
	struct sigaction action = { .sa_handler = count }, old;
	sigset_t now;

	CHECK(!sigfillset(&action.sa_mask) &&
	      !sigaction(SIGUSR1, &action, NULL) &&
	      !sigaction(SIGUSR1, NULL, &old));
	CHECK(old.sa_handler == count && sigismember(&old.sa_mask, SIGSYS));
	CHECK(!sigprocmask(SIG_SETMASK, &action.sa_mask, &now) &&
	      !sigismember(&now, SIGSYS));
	CHECK(!sigprocmask(SIG_BLOCK, NULL, &now) && sigismember(&now, SIGSYS));
	probe();
}

CASE(bad_pointers)
{
	CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, 8L, NULL, 8L) &&
	      errno == EFAULT);
	CHECK(syscall(SYS_rt_sigaction, SIGUSR1, 8L, NULL, 8L) &&
	      errno == EFAULT);
	CHECK(syscall(SYS_rt_sigaction, SIGSYS, NULL, 8L, 8L) &&
	      errno == EFAULT);
	CHECK(syscall(SYS_clone3, 8L, 88L) && errno == EFAULT);
}

/* The vDSO asks the kernel for this clock. */
static void read_clock(int number)
{
	struct timespec time;

	CHECK(!clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time));
	count(number);
}

CASE(handler_under_sigsuspend)
{
	sigset_t mask;

	signal(SIGUSR1, read_clock);
	CHECK(!sigfillset(&mask) && !sigprocmask(SIG_SETMASK, &mask, NULL) &&
	      !raise(SIGUSR1));
	CHECK(!sigdelset(&mask, SIGUSR1) && sigsuspend(&mask) && seen == 1);
}

static void *probe_in_thread(void *unused)
{
	probe();
	return unused;
}

CASE(threads_and_children)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, probe_in_thread, NULL) &&
	      !pthread_join(thread, NULL));
	CHECK(!system("true")); /* NOLINT: that is what is tested */
}

CASE(kernel_has_mseal)
{
	CHECK(!syscall(__NR_mseal, 0L, 0L, 0L));
}

static void stay(void)
{
	CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
	pause();
}

CASE(stay)
{
	stay();
}

CASE(stay_after_thread_under_own_filter)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	pthread_t thread;

	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){ 1, &allow }));
	CHECK(!pthread_create(&thread, NULL, probe_in_thread, NULL) &&
	      !pthread_join(thread, NULL));
	stay();
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	find_case(argv[1])->run();
	puts("done");
	return 0;
}
