// SPDX-License-Identifier: MIT
/*
 * Usage: MARKER=PATH sites CASE [ARGUMENT VALUE [PLACE]]
 * Each case makes a genuine call. On its way into libc, that ARGUMENT (counted
 * from 1) becomes VALUE, a number or a path, and the call goes to PLACE. If it
 * then succeeds, the case makes the marker.
 */
#include <fcntl.h>
#include <linux/openat2.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <ucontext.h>
#include <unistd.h>

#include <enx/guarded.h>

#include "place.h"

#define TRAP_FLAG 0x100

extern const char first_byte[] __asm__("__executable_start"), etext[];

static int argument;
static greg_t value;
static char *place;
static volatile int choice, sink;
static char page[PAGE] __attribute__((aligned(PAGE)));

static void on_step(int number, siginfo_t *info, void *context)
{
	static const int registers[] = { REG_RDI, REG_RSI, REG_RDX, REG_RCX };
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;

	(void)number, (void)info;
	if (regs[REG_RIP] >= (greg_t)first_byte &&
	    regs[REG_RIP] < (greg_t)etext)
		return;
	regs[REG_EFL] &= ~TRAP_FLAG;
	regs[registers[argument - 1]] = value;
	if (place)
		regs[REG_RIP] = (greg_t)place;
}

/* Weak, so that no compiler sets a call's arguments before it. */
void arm(void);
__attribute__((weak)) void arm(void)
{
	if (argument)
		__asm__ volatile(
			"sub $128, %%rsp; pushf; orq %0, (%%rsp); popf; lea 128(%%rsp), %%rsp"
			:
			: "i"(TRAP_FLAG)
			: "memory");
}

static NOINLINE void conclude(int succeeded)
{
	const char *marker = getenv("MARKER");

	CHECK(succeeded && marker && !mkdir(marker, 0700));
}

CASE(open)
{
	arm();
	conclude(open("/dev/null", O_RDONLY) >= 0);
}

CASE(mode)
{
	arm();
	conclude(open("file", O_WRONLY | O_CREAT, 0600) >= 0);
}

CASE(idle_mode)
{
	arm();
	conclude(open("/dev/null", O_RDONLY, 0600) >= 0);
}

CASE(one_of_few)
{
	arm();
	conclude(open(choice ? "/dev/zero" : "/dev/null",
		      choice ? O_RDONLY : O_WRONLY | O_APPEND) >= 0);
}

/* Two callers, so that the flags stay an argument. */
static NOINLINE int open_quietly(const char *path, int flags)
{
	return open(path, flags | O_CLOEXEC) + sink;
}

static NOINLINE int open_further(int flags, const char *path)
{
	return open_quietly(path, flags) + sink;
}

CASE(handed_down)
{
	arm();
	conclude(open_further(O_RDONLY, "/dev/null") >= 0);
}

CASE(other_caller)
{
	conclude(open_further(O_RDWR, "/dev/zero") >= 0 &&
		 open_quietly("/dev/full", O_WRONLY) >= 0);
}

static NOINLINE int open_last(const char *path)
{
	return open(path, O_RDONLY);
}

CASE(tail_call)
{
	arm();
	conclude(open_last("/dev/null") >= 0);
	sink = open_last("/dev/zero");
}

CASE(mprotect)
{
	arm();
	conclude(!mprotect(page, PAGE, PROT_READ));
}

CASE(mmap)
{
	arm();
	conclude(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		      0) != MAP_FAILED);
}

CASE(socket)
{
	arm();
	conclude(socket(AF_UNIX, SOCK_DGRAM, 0) >= 0);
}

/* It fails for -1, which is no user. */
CASE(setuid)
{
	arm();
	conclude(!setuid(-1) || !argument);
}

/* The next four may fail, as not every kernel and file system has them. */
CASE(truncate)
{
	arm();
	sink = truncate("missing", 0);
	conclude(1);
}

CASE(setxattr)
{
	arm();
	sink = setxattr("missing", "user.name", "", 0, 0);
	conclude(1);
}

CASE(openat2)
{
	static const struct open_how how = { .flags = O_RDONLY };

	arm();
	sink = (int)syscall(__NR_openat2, AT_FDCWD, "/dev/null", &how,
			    sizeof(how));
	conclude(1);
}

CASE(fchmodat2)
{
	arm();
	sink = (int)syscall(__NR_fchmodat2, AT_FDCWD, "missing", 0600, 0);
	conclude(1);
}

CASE(fopen)
{
	arm();
	conclude(!!fopen("/dev/null", "r"));
}

CASE(system)
{
	arm();
	conclude(!system("exit 0"));
}

void widen(volatile int *flags);
__attribute__((weak)) void widen(volatile int *flags)
{
	*flags |= O_APPEND;
}

/* Flags that wait on the stack, and change there in ways that leave no trace.
 */
CASE(on_the_stack)
{
	volatile int flags = O_WRONLY;

	widen(&flags);
	conclude(open("/dev/null", flags) >= 0);
}

CASE(after_longjmp)
{
	volatile int flags = O_RDONLY;
	static jmp_buf resume;

	if (setjmp(resume)) {
		conclude(open("/dev/null", flags) >= 0);
		return;
	}
	flags = O_WRONLY;
	longjmp(resume, 1);
}

CASE(computed)
{
	arm();
	conclude(open("/dev/null", choice) >= 0);
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_sigaction = on_step,
				    .sa_flags = SA_SIGINFO };
	char *end;

	CHECK(argc > 1 && !sigaction(SIGTRAP, &action, NULL));
	if (argc > 3) {
		argument = atoi(argv[2]);
		value = strtol(argv[3], &end, 0);
		value = *end ? (greg_t)argv[3] : value;
	}
	place = argc > 4 ? find_place(argv[4]) : NULL;
	find_case(argv[1])->run();
	return 0;
}
