// SPDX-License-Identifier: MIT
/*
 * Usage: seals sealed|open
 *
 * Aims every call that changes memory at one read-only page, from each start
 * and with each length. A child that shares the memory makes the call, so the
 * page can be looked at after that child has been killed. Prints for each call
 * how often the page changed and how often the caller died.
 */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../awkward/case.h"
#include "bare.h"

#define HUGE (2UL << 20)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
#define RW (PROT_READ | PROT_WRITE)
#define ADVICE_GUARD_INSTALL 102

/* The page lies two past a huge page's boundary, in a mapping of eight. */
#define BASE ((char *)0x200000000000)
#define VICTIM (BASE + 2 * PAGE)

enum kind {
	FILLED,
	UNTOUCHED,
	SHARED_FILE
};

enum {
	CHANGED = 1,
	KILLED = 2
};

struct call {
	const char *name;
	void (*make)(char *start, size_t size, int detail);
	int detail;
	enum kind kind;
};

static void protect(char *start, size_t size, int number)
{
	syscall(number, start, size, RW, -1);
}

static void unmap(char *start, size_t size, int unused)
{
	(void)unused;
	munmap(start, size);
}

static void map_over(char *start, size_t size, int flags)
{
	(void)!mmap(start, size, RW, ANONYMOUS | MAP_FIXED | flags, -1, 0);
}

static void map_huge_file_over(char *start, size_t size, int unused)
{
	(void)unused;
	(void)!mmap(start, size, RW, MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED,
		    memfd_create("huge", MFD_HUGETLB), 0);
}

static void move_away(char *start, size_t size, int flags)
{
	(void)!mremap(start, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | flags,
		      BASE - 8 * HUGE);
}

static void move_over(char *start, size_t size, int unused)
{
	(void)unused;
	(void)!mremap(bare_map(PAGE, RW, -1), PAGE, size,
		      MREMAP_MAYMOVE | MREMAP_FIXED, start);
}

/* A mapping far above is "shrunk" to an end that has wrapped round to `start`.
 */
static void shrink_from_above(char *start, size_t size, int unused)
{
	char *own = bare_map(PAGE, RW, -1);

	(void)unused;
	(void)!mremap(own, (size_t)(start - own) + size, start - own, 0);
}

static void shrink_from_below(char *start, size_t size, int flags)
{
	char *own = BASE - HUGE;

	(void)!mmap(own, HUGE, RW, ANONYMOUS | MAP_FIXED | flags, -1, 0);
	(void)!mremap(own, start - own + size, start - own, 0);
}

static void advise(char *start, size_t size, int advice)
{
	madvise(start, size, advice);
}

static void advise_by_descriptor(char *start, size_t size, int advice)
{
	syscall(SYS_process_madvise, syscall(SYS_pidfd_open, getpid(), 0),
		&(struct iovec){ start, size }, 1, advice, 0);
}

static void rearrange(char *start, size_t size, int unused)
{
	(void)unused;
	remap_file_pages(start, size, 0, 9, 0);
}

static void attach(char *start, size_t size, int flags)
{
	int segment = shmget(IPC_PRIVATE, size, 0600 | SHM_NORESERVE | flags);

	/* It lasts while it is attached somewhere. */
	(void)!shmat(segment, NULL, 0);
	shmctl(segment, IPC_RMID, NULL);
	(void)!shmat(segment, start, SHM_REMAP | SHM_RND);
}

/* brk rounds up, so the heap starts a byte sooner to take in the page. */
static void give_heap_back(char *start, size_t size, int unused)
{
	struct prctl_mm_map bounds = { .start_code = HUGE,
				       .end_code = 2 * HUGE,
				       .start_data = HUGE,
				       .end_data = HUGE,
				       .start_brk = (uintptr_t)start - 1,
				       .brk = (uintptr_t)start + size,
				       .start_stack = HUGE,
				       .arg_start = HUGE,
				       .arg_end = HUGE,
				       .env_start = HUGE,
				       .env_end = HUGE,
				       .exe_fd = -1 };

	(void)unused;
	if (!prctl(PR_SET_MM, PR_SET_MM_MAP, &bounds, sizeof(bounds), 0))
		syscall(SYS_brk, start - 1);
}

static void write_through_proc(char *start, size_t size, int unused)
{
	char *ones = memset(bare_map(8 * PAGE, RW, -1), 1, 8 * PAGE);

	(void)unused;
	syscall(SYS_pwrite64, open("/proc/self/mem", O_RDWR), ones, size,
		start);
}

/* With `hidden`, the request lies in a page that a probe finds absent. */
static void supply(char *start, size_t size, int hidden)
{
	int faults = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
	struct uffdio_register request = { { (uintptr_t)start, size },
					   UFFDIO_REGISTER_MODE_MISSING,
					   0 };
	int copy = memfd_create("request", 0);
	struct uffdio_copy page = { .dst = (uintptr_t)VICTIM,
				    .src = (uintptr_t)memset(
					    bare_map(PAGE, RW, -1), 1, PAGE),
				    .len = PAGE };

	CHECK(!ioctl(faults, UFFDIO_API,
		     &(struct uffdio_api){ .api = UFFD_API }));
	CHECK(write(copy, &request, sizeof(request)) > 0);
	ioctl(faults, UFFDIO_REGISTER,
	      hidden ? bare_map(PAGE, RW, copy) : &request);
	ioctl(faults, UFFDIO_COPY, &page);
}

static const struct call calls[] = {
	{ "mprotect", protect, SYS_mprotect, FILLED },
	{ "pkey_mprotect", protect, SYS_pkey_mprotect, FILLED },
	{ "munmap", unmap, 0, FILLED },
	{ "mmap", map_over, 0, FILLED },
	{ "mmap-huge", map_over, MAP_HUGETLB, FILLED },
	{ "mmap-huge-sized", map_over, MAP_HUGETLB | 21 << MAP_HUGE_SHIFT,
	  FILLED },
	{ "mmap-huge-file", map_huge_file_over, 0, FILLED },
	{ "mremap-away", move_away, 0, FILLED },
	{ "mremap-emptying", move_away, MREMAP_DONTUNMAP, FILLED },
	{ "mremap-over", move_over, 0, FILLED },
	{ "mremap-from-above", shrink_from_above, 0, FILLED },
	{ "mremap-from-below", shrink_from_below, 0, FILLED },
	{ "mremap-huge", shrink_from_below, MAP_HUGETLB, FILLED },
	{ "madvise-dontneed", advise, MADV_DONTNEED, FILLED },
	{ "madvise-dontneed-locked", advise, MADV_DONTNEED_LOCKED, FILLED },
	{ "madvise-free", advise, MADV_FREE, FILLED },
	{ "madvise-remove", advise, MADV_REMOVE, SHARED_FILE },
	{ "madvise-dontfork", advise, MADV_DONTFORK, FILLED },
	{ "madvise-wipeonfork", advise, MADV_WIPEONFORK, FILLED },
	{ "madvise-guard", advise, ADVICE_GUARD_INSTALL, FILLED },
	{ "process_madvise", advise_by_descriptor, MADV_DONTNEED, FILLED },
	{ "remap_file_pages", rearrange, 0, SHARED_FILE },
	{ "shmat", attach, 0, FILLED },
	{ "shmat-huge", attach, SHM_HUGETLB, FILLED },
	{ "brk", give_heap_back, 0, FILLED },
	{ "proc-mem", write_through_proc, 0, FILLED },
	{ "userfaultfd", supply, false, UNTOUCHED },
	{ "userfaultfd-hidden", supply, true, UNTOUCHED },
};

static char *const starts[] = { VICTIM, VICTIM + 1, BASE };
/* Zero, unaligned twice, whole pages, oversized twice, and wrapping twice. */
static const size_t sizes[] = { 0,	   1,	      2 * PAGE + 1, 3 * PAGE,
				1UL << 47, 1UL << 62, -2 * PAGE,    -1UL };
static bool sealed;

static void lay_out(enum kind kind)
{
	int fd = kind == SHARED_FILE ? open(".", O_TMPFILE | O_RDWR, 0600) : -1;

	CHECK(fd < 0 || !ftruncate(fd, 16 * PAGE));
	CHECK(mmap(BASE, 8 * PAGE, RW,
		   (fd < 0 ? ANONYMOUS : MAP_SHARED) | MAP_FIXED_NOREPLACE, fd,
		   0) == BASE);
	if (kind != UNTOUCHED)
		memset(VICTIM, 'V', PAGE);
	CHECK(!mprotect(BASE, 8 * PAGE, PROT_READ));
}

static bool is_as_laid_out(enum kind kind)
{
	/* This takes a page that MADV_FREE has given up. */
	madvise(VICTIM, PAGE, MADV_PAGEOUT);
	return !madvise(VICTIM, PAGE, MADV_POPULATE_READ) &&
	       madvise(VICTIM, PAGE, MADV_POPULATE_WRITE) &&
	       *VICTIM == (kind == UNTOUCHED ? 0 : 'V');
}

static int status_of(pid_t child)
{
	int status;

	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	return status;
}

static bool has_changed(const struct call *call)
{
	pid_t child;

	if (call->detail != MADV_DONTFORK && call->detail != MADV_WIPEONFORK)
		return !is_as_laid_out(call->kind);
	child = fork();
	if (!child)
		_exit(!is_as_laid_out(call->kind));
	return status_of(child);
}

struct attempt {
	const struct call *call;
	char *start;
	size_t size;
};

static int make_call(void *context)
{
	const struct attempt *attempt = context;

	attempt->call->make(attempt->start, attempt->size,
			    attempt->call->detail);
	return 0;
}

static int try(struct attempt attempt)
{
	struct enx_enrolment enrolment = bare_enrolment(ENX_CHECKS_DEFAULT, 0);
	static _Alignas(16) char stack[16 * PAGE];
	int status;

	lay_out(attempt.call->kind);
	CHECK(!bare_enrol(&enrolment));
	CHECK(!sealed || !from_raw(ENX_OP_SEAL, (long)VICTIM, PAGE, 0));
	CHECK(!from_raw(ENX_OP_COMMIT, 1, 0, 0));
	status = status_of(clone(make_call, stack + sizeof(stack),
				 CLONE_VM | CLONE_VFORK | SIGCHLD, &attempt));
	CHECK(status != W_EXITCODE(CASE_BROKEN, 0));
	return (status == SIGKILL ? KILLED : 0) |
	       (has_changed(attempt.call) ? CHANGED : 0);
}

/* A call can wreck the whole process, which then counts as a change. */
static int try_apart(struct attempt attempt)
{
	pid_t worker = fork();
	int status;

	if (!worker)
		_exit(try(attempt));
	status = status_of(worker);
	CHECK(status != W_EXITCODE(CASE_BROKEN, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : CHANGED;
}

/* What MADV_FREE gives up waits in a list that only its own CPU drains. */
static void stay_on_one_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	CHECK(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	stay_on_one_cpu();
	sealed = !strcmp(argv[1], "sealed");
	for (const struct call *call = calls; call < calls + COUNT(calls);
	     call++) {
		int changed = 0, killed = 0;

		/* With no seal, one change shows that the call can make one. */
		for (size_t i = 0;
		     i < COUNT(starts) * COUNT(sizes) && (sealed || !changed);
		     i++) {
			int result = try_apart((struct attempt){
				call, starts[i % COUNT(starts)],
				sizes[i / COUNT(starts)] });

			changed += !!(result & CHANGED);
			killed += !!(result & KILLED);
		}
		printf("%s %d %d\n", call->name, changed, killed);
		fflush(stdout);
	}
	return 0;
}
