// SPDX-License-Identifier: MIT
/*
 * Discards a page, so that the module's fast path remembers that no seal is
 * near it. Then seals it, with no new policy, and discards it again.
 */
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../awkward/case.h"
#include "bare.h"

static void enrol_with_policy(const char *site)
{
	struct enx_enrolment enrolment = bare_enrolment(ENX_CHECKS_DEFAULT, 0);
	const __u64 pins[] = {
		ENX_PIN(enrolment.gate, ENX_PIN_OBJECT),
		ENX_PIN((__u64)getpid, ENX_PIN_OBJECT),
		ENX_PIN(enrolment.loader, ENX_PIN_OBJECT),
		ENX_PIN(getauxval(AT_SYSINFO_EHDR), ENX_PIN_OBJECT),
		ENX_PIN(site + 2, __NR_madvise),
		ENX_PIN(site + 2 + sizeof(*bare_spare_sites), __NR_write),
	};
	static union {
		struct enx_policy policy;
		char room[sizeof(struct enx_policy) + sizeof(pins)];
	} draft;

	memset(draft.policy.table, 0xff, sizeof(draft.policy.table));
	memcpy(draft.policy.pins, pins, sizeof(pins));
	/* Fast paths are for calls from libc. */
	enrolment.libc = (__u64)site;
	CHECK(!bare_enrol(&enrolment));
	CHECK(!from_raw(ENX_OP_POLICY, (long)&draft, sizeof(draft), 0));
	CHECK(!from_raw(ENX_OP_COMMIT, 1, 0, 0));
}

int main(void)
{
	static const char passed[] = "passed\n";
	long page = (long)bare_map(PAGE, PROT_READ, -1);
	const struct bare_registers discard = { __NR_madvise,
						{ page, PAGE, MADV_DONTNEED } };
	const struct bare_registers tell = {
		__NR_write, { STDOUT_FILENO, (long)passed, sizeof(passed) - 1 }
	};
	uint64_t stack[1024] = { 0 }, *sp = &stack[COUNT(stack) - 8];

	enrol_with_policy(bare_spare_sites[0]);
	for (int round = 0; round < 2; round++) {
		/* A thread's first call is always checked in full. */
		for (int i = 0; i < 2; i++)
			CHECK(!bare_call_at(bare_spare_sites[0], sp, &discard));
		bare_call_at(bare_spare_sites[1], sp, &tell);
		from_update(ENX_OP_UPDATE, 0, 0, 0);
		CHECK(!from_raw(ENX_OP_SEAL, page, PAGE, 0));
		CHECK(!from_raw(ENX_OP_COMMIT, 1, 0, 0));
	}
	__builtin_trap();
}
