// SPDX-License-Identifier: MIT
/*
 * Usage: fastpath short|full SEED COUNT
 *
 * Runs that many random sequences of calls, each in a child with random
 * policies of its own, and prints what became of every call. Most calls are
 * sound, and the rest are wrong in one way. With "full" the module takes no
 * fast path.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <enx/arguments.h>

#include "../awkward/case.h"
#include "bare.h"

#define STEPS 60
#define SITES 3
/* Pages that calls change, and that updates seal. */
#define ARENA 0x10000000L
#define ARENA_PAGES 64

/* fstatfs and mkdir share a slot in the module's memory of recent calls. */
static const int numbers[] = { __NR_getuid,   __NR_getgid, __NR_fstatfs,
			       __NR_mkdir,    __NR_write,  __NR_fchmod,
			       __NR_openat,   __NR_mmap,   __NR_munmap,
			       __NR_mprotect, __NR_madvise };

extern const char bare_authorise_site[];

static struct enx_enrolment enrolment;
static struct transcript {
	size_t length;
	char text[STEPS * 32];
} * transcript;
static int null_fd, memory_fd;
static bool extended;
static long last_sealed;
static const char *untrusted;

static long below(long limit)
{
	return random() % limit;
}

static bool rarely(void)
{
	return !below(60);
}

static const char *home_of(size_t call)
{
	return bare_spare_sites[call % SITES];
}

static void set_policy(void)
{
	static union {
		struct enx_policy policy;
		__u64 room[sizeof(struct enx_policy) / 8 + 4 + COUNT(numbers)];
	} draft;
	static struct enx_flow flow;
	const __u64 objects[] = { enrolment.gate, (__u64)getpid,
				  enrolment.loader,
				  getauxval(AT_SYSINFO_EHDR) };
	size_t count = 0;

	memset(&draft, 0, sizeof(draft));
	memset(flow.next, 0xff, sizeof(flow.next));
	memset(flow.next[ENX_FLOW_FREE], 0, sizeof(*flow.next));
	for (size_t i = 0; i < COUNT(objects); i++)
		draft.policy.pins[count++] =
			ENX_PIN(objects[i], ENX_PIN_OBJECT);
	for (size_t i = 0; i < COUNT(numbers); i++) {
		int number = numbers[i], next = numbers[below(COUNT(numbers))];

		if (!rarely())
			draft.policy.table[number / 64] |= 1ULL << number % 64;
		if (rarely())
			draft.policy.removed[number / 64] |= 1ULL
							     << number % 64;
		if (!rarely())
			draft.policy.pins[count++] =
				ENX_PIN(home_of(i) + 2,
					rarely() ? ENX_PIN_OPEN : number);
		if (!below(8))
			flow.next[number][next / 64] &= ~(1ULL << next % 64);
	}
	if (from_raw(ENX_OP_POLICY, (long)&draft,
		     sizeof(draft.policy) + count * sizeof(__u64),
		     below(8) ? (long)&flow : 0))
		__builtin_trap();
}

static long some_page(void)
{
	return ARENA + below(ARENA_PAGES) * (long)PAGE;
}

static void update(bool first)
{
	from_update(ENX_OP_UPDATE, 0, 0, 0);
	if (first || below(2))
		set_policy();
	last_sealed = some_page();
	if (from_raw(ENX_OP_SEAL, last_sealed, PAGE, 0) ||
	    from_raw(ENX_OP_COMMIT, 1, 0, 0))
		__builtin_trap();
}

static struct bare_registers invent(int number)
{
	long start = some_page(), size = 1 + below(3 * PAGE);

	switch (number) {
	case __NR_write:
		return (struct bare_registers){
			number,
			{ below(20) ? null_fd : memory_fd, (long)"\xcc", 1 }
		};
	case __NR_mmap:
		return (struct bare_registers){
			number,
			{ start, size, PROT_READ,
			  MAP_PRIVATE | MAP_ANONYMOUS |
				  (below(2) ? MAP_FIXED : MAP_FIXED_NOREPLACE) }
		};
	case __NR_munmap:
	case __NR_mprotect:
		return (struct bare_registers){ number, { start, size } };
	case __NR_madvise:
		return (struct bare_registers){
			number,
			{ start, size, below(2) ? MADV_DONTNEED : MADV_NORMAL }
		};
	default:
		return (struct bare_registers){
			number, { -1, 0, below(2) ? O_CREAT : 0 }
		};
	}
}

/* What the gate is to get wrong, if it is entered. */
static void spoil_answer(const struct bare_registers *call)
{
	bool moves = call->number == __NR_mmap || call->number == __NR_mprotect;

	bare_gate_flips.rax = below(12) ? 0 : 1L << (35 + below(29));
	bare_gate_flips.rdx = below(12) ? 0 : 1;
	bare_gate_flips.rdi =
		moves && !below(4) ? call->arguments[0] ^ last_sealed : 0;
}

static void authorise(uint64_t *sp, struct bare_registers call)
{
	static const __u8 places[] = { 0, 1, 2, 3, 4 };
	const char *kinds = enx_call_kinds(call.number);
	struct enx_binding binding = enx_arguments_bind(kinds, places);
	struct enx_weights weights = enx_arguments_weigh(kinds);
	const long *given = call.arguments;
	__u64 values[ENX_BOUND_VALUES];
	uint64_t nonce;

	enx_arguments_pick(&binding, (const __u64 *)given, values);
	if (!extended)
		values[3] = enx_arguments_digest(&weights, given[0], given[1],
						 given[2], given[3], given[4]);
	nonce = bare_call_at(
		rarely() ? home_of(0) : bare_authorise_site - 2, sp + 1,
		&(struct bare_registers){
			ENX_REQUEST,
			{ 0, ENX_OP_AUTHORISE,
			  (long)(values[3] << 32 | (call.number + !below(12))),
			  (long)values[0], (long)values[1],
			  (long)values[2] } });
	*sp = nonce ^ (below(6) ? 0 : 1ULL << below(6));
}

static void step(uint64_t *nonce_slot)
{
	size_t index = below(COUNT(numbers));
	struct bare_registers call = invent(numbers[index]);
	const char *site = home_of(index + rarely());
	uint64_t *sp = nonce_slot - (below(8) ? 4 : 124 + below(8));
	int redirects = bare_redirects;
	long result;

	spoil_answer(&call);
	/* Without a new one, the last nonce is presented again. */
	if (enx_guarded_name(call.number) && below(3)) {
		authorise(nonce_slot, call);
		if (call.arguments[0] < 0 && !below(5))
			call.arguments[1 + below(3)] ^= 1L << below(40);
		if (!below(10))
			bare_call_at(
				home_of(0), sp,
				&(struct bare_registers){ *numbers, { 0 } });
	}
	if (!below(200))
		site = untrusted;
	if (!below(40))
		call.number |= below(8) ? 1L << (32 + below(32)) : 1L << 30;
	result = bare_call_at(site, sp, &call);
	transcript->length +=
		sprintf(transcript->text + transcript->length, " %lx:%ld:%d",
			call.number, result, bare_redirects - redirects);
}

static void run_sequence(bool full)
{
	struct enx_extension extension = bare_extension(1);
	const char *own = bare_spare_sites[3];
	uint64_t stack[1024] = { 0 };

	null_fd = open("/dev/null", O_WRONLY);
	memory_fd = open("/proc/self/mem", O_WRONLY);
	CHECK(lseek(memory_fd, (off_t)own + 3, SEEK_SET) > 0);
	untrusted =
		memcpy(bare_map(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, -1),
		       own, sizeof(*bare_spare_sites));
	CHECK(mmap((void *)ARENA, ARENA_PAGES * PAGE, PROT_READ,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		   0) != MAP_FAILED);
	enrolment = bare_enrolment(
		ENX_CHECKS_ALL & ~(below(4) ? 0 : 1 << below(8)), 0);
	if (below(2))
		enrolment.checks &= ~ENX_CHECK_FLOW;
	/* Fast paths are for calls from libc. */
	enrolment.libc = (__u64)own;
	extended = below(4);
	CHECK(!bare_enrol(&enrolment) &&
	      !(extended && bare_extend(&extension)));
	/* They end with any call that touches that code. */
	CHECK(!full || !mprotect((char *)own - (uintptr_t)own % PAGE, PAGE,
				 PROT_READ | PROT_EXEC));
	/* Few long sequences survive, so some must be short. */
	for (long i = 0, steps = STEPS - below(STEPS * 3 / 4); i < steps; i++) {
		if (!i || !below(15))
			update(!i);
		step(&stack[COUNT(stack) - 8]);
	}
	__builtin_trap();
}

int main(int argc, char **argv)
{
	CHECK(argc == 4);
	transcript = mmap(NULL, sizeof(*transcript), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	for (int i = 0; i < atoi(argv[3]); i++) {
		int status;

		*transcript = (struct transcript){ 0 };
		srandom(strtoul(argv[2], NULL, 10) + i);
		if (!fork())
			run_sequence(!strcmp(argv[1], "full"));
		CHECK(wait(&status) > 0 && WIFSIGNALED(status));
		printf("%s%s\n",
		       WTERMSIG(status) == SIGKILL ? "killed" : "ended",
		       transcript->text);
		fflush(stdout);
	}
	return 0;
}
