// SPDX-License-Identifier: MIT
/*
 * Usage: limits CASE
 * Each case tries to make the module spend time or memory without bound.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../awkward/case.h"
#include "bare.h"

#define HOARDERS 6

extern const char bare_raw_site[];

static void enrol(__u32 audit)
{
	struct enx_enrolment enrolment =
		bare_enrolment(ENX_CHECKS_DEFAULT, audit);

	CHECK(!bare_enrol(&enrolment));
}

static void commit(void)
{
	CHECK(!from_raw(ENX_OP_COMMIT, 1, 0, 0));
}

/* Each of these seals covers each of these mappings. */
CASE(seals_times_mappings)
{
	const size_t count = 2000;
	char *pages = bare_map(count * PAGE, PROT_NONE, -1);
	int segment = shmget(IPC_PRIVATE, PAGE, 0600);
	void *place = shmat(segment, NULL, 0);

	CHECK(!shmctl(segment, IPC_RMID, NULL));
	for (size_t i = 0; i < count; i += 2)
		CHECK(!mprotect(pages + i * PAGE, PAGE, PROT_READ));
	enrol(0);
	for (size_t i = 0; i < count; i++)
		CHECK(!from_raw(ENX_OP_SEAL, (long)pages, count * PAGE, 0));
	commit();
	CHECK(shmat(segment, place, SHM_REMAP) == place);
	puts("the module went through them all");
}

static long read_number(const char *path)
{
	char text[32] = "";
	int fd = open(path, O_RDONLY);

	CHECK(read(fd, text, sizeof(text) - 1) > 0 && !close(fd));
	return atol(text);
}

struct hoard {
	volatile int ready, go, finished;
	volatile long refused;
};

/* From the word to go, it touches no new page and so makes no other charge. */
static void hoard_seals(struct hoard *hoard, const char *group)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/cgroup.procs", group);
	CHECK(write(open(path, O_WRONLY), "0", 1) == 1);
	CHECK(!mlockall(MCL_CURRENT));
	enrol(0);
	__atomic_add_fetch(&hoard->ready, 1, __ATOMIC_SEQ_CST);
	while (!hoard->go)
		__builtin_ia32_pause();
	for (int i = 0; i < ENX_MAX_RANGES; i++)
		if (from_raw(ENX_OP_SEAL, PAGE, PAGE, 0))
			hoard->refused = 1;
	__atomic_add_fetch(&hoard->finished, 1, __ATOMIC_SEQ_CST);
	for (;;)
		pause();
}

/* As root, in $GROUP. Prints how far past its limit the cgroup gets, in KiB. */
CASE(memory_past_the_limit)
{
	struct hoard *hoard =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	const char *group = getenv("GROUP");
	pid_t children[HOARDERS];
	long limit;

	CHECK(group && !chdir(group));
	for (int i = 0; i < HOARDERS; i++)
		if (!(children[i] = fork()))
			hoard_seals(hoard, group);
	while (hoard->ready < HOARDERS)
		usleep(1000);
	limit = read_number("memory.current") + 64 * PAGE;
	CHECK(dprintf(open("memory.max", O_WRONLY), "%ld", limit) > 0);
	hoard->go = 1;
	while (hoard->finished < HOARDERS)
		usleep(1000);
	printf("%ld %ld\n", (read_number("memory.current") - limit) / 1024,
	       hoard->refused);
	for (int i = 0; i < HOARDERS; i++)
		CHECK(!kill(children[i], SIGKILL) && wait(NULL) > 0);
}

static void spin(void)
{
	for (;;)
		__builtin_ia32_pause();
}

/* As a write to a terminal that has been stopped would. */
static void block(void)
{
	static _Alignas(16) char stack[PAGE];

	bare_call_at((void *)((uintptr_t)bare_raw_site - 2),
		     stack + sizeof(stack),
		     &(struct bare_registers){ .number = SYS_ppoll });
}

static void violate_with(void (*echo)(void), __u32 audit)
{
	bare_on_echo = echo;
	enrol(audit);
	commit();
	bare_untrusted_call(SYS_getpid);
	puts("carried on");
}

CASE(report_that_spins)
{
	violate_with(spin, 0);
}

CASE(report_that_blocks)
{
	violate_with(block, 0);
}

CASE(audit_report_that_blocks)
{
	violate_with(block, ENX_CHECKS_ALL);
}

static void *call_once_gate_is_taken(void *before)
{
	while (bare_redirects <= *(volatile int *)before)
		__builtin_ia32_pause();
	CHECK(fchmod(-1, 0));
	return NULL;
}

/* There is one gate stack, and its thread stays there until the other waits. */
CASE(gate_stacks_all_taken)
{
	struct enx_extension extension = bare_extension(1);
	static volatile int before = INT_MAX;
	pthread_t thread;

	enrol(0);
	CHECK(!bare_extend(&extension));
	commit();
	CHECK(!pthread_create(&thread, NULL, call_once_gate_is_taken,
			      (void *)&before));
	before = bare_redirects;
	bare_gate_is_shut = 1;
	CHECK(fchmod(-1, 0) && !pthread_join(thread, NULL));
	printf("%d\n", bare_redirects - before);
}

static volatile int swaps;

static int swap_executable(void *unused)
{
	(void)unused;
	for (;; swaps++) {
		int fd = open("/bin/true", O_RDONLY);

		CHECK(!prctl(PR_SET_MM, PR_SET_MM_EXE_FILE, fd, 0, 0));
		CHECK(!close(fd));
	}
	return 0;
}

static int enrol_and_end(void *unused)
{
	(void)unused;
	enrol(0);
	return 0;
}

/* The kernel replaces only an executable that is not mapped by that path. */
static void map_program_from_copy(void)
{
	int copy = open("program", O_RDWR | O_CREAT, 0700);
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[PATH_MAX], rights[5], *start, *end;

	CHECK(maps);
	for (off_t at = 0; fgets(line, sizeof(line), maps);) {
		if (!strstr(line, program_invocation_name))
			continue;
		CHECK(sscanf(line, "%p-%p %4s", &start, &end, rights) == 3);
		CHECK(pwrite(copy, start, end - start, at) > 0);
		CHECK(mmap(start, end - start,
			   PROT_READ | (rights[1] == 'w' ? PROT_WRITE : 0) |
				   (rights[2] == 'x' ? PROT_EXEC : 0),
			   MAP_PRIVATE | MAP_FIXED, copy, at) == start);
		at += end - start;
	}
}

/* As root. Another process in the same memory replaces it while some enrol. */
CASE(executable_replaced)
{
	static _Alignas(16) char own[16 * PAGE], theirs[16 * PAGE];
	pid_t swapper;
	int status;

	map_program_from_copy();
	swapper = clone(swap_executable, theirs + sizeof(theirs),
			CLONE_VM | SIGCHLD, NULL);
	for (int i = 0; i < 500 || swaps < 500; i++) {
		pid_t child = clone(enrol_and_end, own + sizeof(own),
				    CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);

		CHECK(waitpid(-1, &status, 0) == child && !status);
	}
	CHECK(!kill(swapper, SIGKILL));
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	find_case(argv[1])->run();
	return 0;
}
