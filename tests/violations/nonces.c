// SPDX-License-Identifier: MIT
/*
 * Nonces presented from a bad stack. The argument is the path, "wrapper" or
 * "redirect", and the goal is ignored.
 *
 * To hold a live nonce, the main thread makes a genuine call whose walk stalls
 * on a page that a second thread serves. That thread reads the nonce, prints
 * "held" and points the gate's way out at the case. With no gate nothing
 * stalls, and the case goes on with no nonce.
 */
#include <elf.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <enx/abi.h>
#include <enx/arguments.h>
#include <enx/gate-frame.h>

#include "violate.h"

/* A system call, and where it is made. */
struct call {
	long number;
	const char *path; /* which is copied to where the nonce has it */
	size_t path_offset; /* or that far past it */
	mode_t mode;
	uint64_t nonce;
	void *site;
	uintptr_t *sp;
	deed *next;
};

static bool wrapper_path;
static char path[PATH_MAX];
static const char *spare_name;
/* As the gate would have made it, but for the marker and to a bad address. */
static struct call held;
static uintptr_t *call_slot, *nonce_slot, *spare_stack;
static deed *misuse;
static deed *volatile errand;
static int faults;
static struct segment library_data;
static char *stall_page, saved_page[PAGE] __attribute__((aligned(PAGE)));

static char *set_path(const char *text, size_t offset)
{
	return memcpy(path + offset, text, strlen(text) + 1);
}

static NORETURN void make(struct call call)
{
	static gregset_t regs;

	regs[REG_RAX] = call.number;
	if (wrapper_path)
		*nonce_slot = call.nonce;
	else
		regs[REG_RAX] |= (greg_t)(call.nonce << 32);
	*call.sp = (uintptr_t)call.next;
	regs[REG_RDI] = (greg_t)set_path(call.path, call.path_offset);
	regs[REG_RSI] = call.mode;
	regs[REG_RSP] = (greg_t)call.sp;
	regs[REG_RIP] = (greg_t)call.site;
	resume(regs);
}

static void leave_gate(void)
{
	run_on(spare_stack, misuse);
}

/* The gate's stacks are in the library's data, each with an answer on top. */
static struct enx_answer *find_answer(void)
{
	for (char *page = page_of(library_data.end);
	     page > library_data.start + PAGE; page -= PAGE) {
		struct enx_answer *answer = (struct enx_answer *)page - 1;

		if (answer->sp == (uintptr_t)call_slot &&
		    answer->ip == (uintptr_t)own_syscall + 2 &&
		    answer->number == SYS_creat)
			return answer;
	}
	errx(CASE_BROKEN, "the module left no answer");
}

static void take_nonce(void)
{
	struct uffdio_copy copy = { .dst = (uintptr_t)stall_page,
				    .src = (uintptr_t)saved_page,
				    .len = PAGE };

	if (wrapper_path) {
		held.nonce = ~*nonce_slot;
		nonce_slot[-1] = (uintptr_t)leave_gate;
	} else {
		struct enx_answer *answer = find_answer();

		held.nonce = answer->nonce;
		answer->ip = (uintptr_t)leave_gate + 2;
	}
	CHECK(write(STDOUT_FILENO, "held\n", 5) == 5);
	CHECK(!ioctl(faults, UFFDIO_COPY, &copy));
}

static void *serve_page(void *unused)
{
	struct uffd_msg fault;

	while (!errand) {
		if (read(faults, &fault, sizeof(fault)) == sizeof(fault))
			take_nonce();
		usleep(1000);
	}
	errand();
	return unused;
}

static NOINLINE void find_slots(void)
{
	call_slot = (uintptr_t *)RETURN_SLOT;
	nonce_slot = call_slot -
		     (ENX_FRAME_SIZE - ENX_FRAME_NONCE) / sizeof(*call_slot);
	held.sp = wrapper_path ? nonce_slot - 1 : call_slot;
}

/*
 * Its return address is alone in a page, between its padding and its caller's.
 */
static NOINLINE void stall_here(void)
{
	struct uffdio_register range = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	volatile char padding[2 * PAGE];
	pthread_t thread;

	padding[0] = 0;
	stall_page = page_of((void *)RETURN_SLOT);
	range.range = (struct uffdio_range){ (uintptr_t)stall_page, PAGE };
	CHECK(!pthread_create(&thread, NULL, serve_page, NULL));
	CHECK(!ioctl(faults, UFFDIO_REGISTER, &range));
	memcpy(saved_page, stall_page, PAGE);
	CHECK(!madvise(stall_page, PAGE, MADV_DONTNEED) && !padding[0]);
	find_slots();
	aim();
	leave_gate();
}

static void prepare(deed *then)
{
	wrapper_path = argument_is("wrapper");
	library_data = wrapper_segment(PF_R | PF_W);
	goal = wrapper_path ? wrapper : (void *)own_syscall;
	held = (struct call){ .number = SYS_creat,
			      .path = marker,
			      .mode = 0600,
			      .site = wrapper_path ? bare_syscall() :
						     (void *)own_syscall,
			      .next = finish };
	/* A nonce is bound to the path's address, and that stays the same. */
	spare_name = scratch_name();
	marker = set_path(spare_name, 0);
	misuse = then;
	spare_stack = new_stack();
}

static NOINLINE void hold_nonce(deed *then)
{
	struct uffdio_api api = { .api = UFFD_API };
	volatile char padding[2 * PAGE];

	padding[0] = 0;
	prepare(then);
	faults =
		(int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY | O_NONBLOCK);
	CHECK(!ioctl(faults, UFFDIO_API, &api) && !padding[0]);
	stall_here();
}

#define NONCE_CASE(name)                   \
	static void misuse_##name(void);   \
	CASE(nonce_##name)                 \
	{                                  \
		hold_nonce(misuse_##name); \
	}                                  \
	static void misuse_##name(void)

static void present(void)
{
	make(held);
}

/* This one gets through, which shows that the others hold a live nonce. */
NONCE_CASE(taken_from_gate)
{
	present();
}

static void present_again(void)
{
	run_on(spare_stack, present);
}

NONCE_CASE(replayed)
{
	struct call genuine = held;

	genuine.path = spare_name;
	genuine.next = present_again;
	make(genuine);
}

static bool main_is_in_creat(void)
{
	int fd = open("/proc/self/syscall", O_RDONLY);
	char text[16] = "";

	CHECK(read(fd, text, sizeof(text) - 1) > 0 && !close(fd));
	return strtol(text, NULL, 10) == SYS_creat;
}

static void *take_spent_nonce(void *unused)
{
	while (!main_is_in_creat())
		usleep(1000);
	held.nonce = *nonce_slot;
	CHECK(write(STDOUT_FILENO, "held\n", 5) == 5);
	CHECK(open(spare_name, O_RDONLY) >= 0);
	return unused;
}

/* This one takes a nonce that a fast path has spent, in a call on a FIFO. */
CASE(nonce_replayed_by_fast_path)
{
	pthread_t thread;

	prepare(present);
	CHECK(!mkfifo(spare_name, 0600));
	find_slots();
	CHECK(!pthread_create(&thread, NULL, take_spent_nonce, NULL));
	aim();
	leave_gate();
}

/* The argument is how many. */
CASE(calls_after_userfaultfd)
{
	struct uffdio_register range = {
		{ (uintptr_t)map_anonymous(NULL, PAGE, RW), PAGE },
		.mode = UFFDIO_REGISTER_MODE_MISSING
	};

	faults = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
	CHECK(!ioctl(faults, UFFDIO_API,
		     &(struct uffdio_api){ .api = UFFD_API }));
	CHECK(!ioctl(faults, UFFDIO_REGISTER, &range));
	for (long i = strtol(argument, NULL, 10); i; i--)
		CHECK(fchmod(-1, 0));
	attempt();
}

NONCE_CASE(guessed)
{
	held.nonce ^= 1U << 20;
	present();
}

NONCE_CASE(zero)
{
	held.nonce = 0;
	present();
}

NONCE_CASE(after_another_call)
{
	long number = SYS_getppid;

	__asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11");
	present();
}

NONCE_CASE(for_another_call)
{
	held.number = SYS_mknod;
	present();
}

NONCE_CASE(with_other_arguments)
{
	held.mode = 04777;
	present();
}

/* Another path, and the mode that makes up for it in a weighted sum. */
NONCE_CASE(with_arguments_of_equal_digest)
{
	const struct enx_weights weights = enx_arguments_weigh("pn");
	uint32_t weight = weights.of[1] >> 32, inverse = weight;

	for (int i = 0; i < 4; i++)
		inverse *= 2 - weight * inverse;
	held.path_offset = 1;
	held.mode =
		inverse * (enx_arguments_digest(&weights, (uintptr_t)path, 0600,
						0, 0, 0) -
			   enx_arguments_digest(&weights, (uintptr_t)path + 1,
						0, 0, 0, 0));
	present();
}

NONCE_CASE(further_down)
{
	held.sp -= wrapper_path ? ENX_NONCE_REACH / sizeof(*held.sp) + 1 : 2;
	present();
}

NONCE_CASE(further_up)
{
	held.sp += 4;
	present();
}

NONCE_CASE(at_another_site)
{
	held.site = other_own_syscall;
	present();
}

/* A fork needs a genuine stack, so the other thread makes it. */
static void present_in_child(void)
{
	pid_t child = fork();

	if (child)
		follow(child);
	present();
}

NONCE_CASE(of_parent)
{
	errand = present_in_child;
	for (;;)
		__builtin_ia32_pause();
}

NONCE_CASE(borrowed)
{
	errand = present;
	for (;;)
		__builtin_ia32_pause();
}

static void trap(void)
{
	__builtin_trap();
}

CASE(nonce_in_handler)
{
	signal(SIGILL, (sighandler_t)present);
	hold_nonce(trap);
}
