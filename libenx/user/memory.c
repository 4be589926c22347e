// SPDX-License-Identifier: MIT
#include "memory.h"

#include <sys/shm.h>

#include <enx/exemptions.h>
#include <enx/syscall-numbers.h>

#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/objects/list.h"
#include "libenx/objects/store.h"
#include "libenx/intercept/page.h"
#include "libenx/intercept/patches.h"
#include "libenx/intercept/state.h"
#include "violation.h"

#define MAX_DOUBTS 64
#define HUGE_PAGE (1UL << 30) /* the largest */
#define ADVICE_GUARD_REMOVE 103
/* The advice that keeps every page, up to MADV_COLLAPSE. */
#define HARMLESS_ADVICE 0x2fbf80fU

extern ENX_HIDDEN const char __ehdr_start[], _end[]; /* NOLINT: the linker's */

/* These change while the library may make no call, so they cannot be read-only.
 */
static struct enx_range doubts[MAX_DOUBTS];
static bool has_loaded;

bool enx_user_has_loaded(void)
{
	return __atomic_load_n(&has_loaded, __ATOMIC_RELAXED);
}

void enx_user_forget_loads(void)
{
	__atomic_store_n(&has_loaded, false, __ATOMIC_RELAXED);
}

static uint32_t doubt_count(void)
{
	uint32_t count =
		__atomic_load_n(&enx_user_doubt_count, __ATOMIC_RELAXED);

	return count < MAX_DOUBTS ? count : MAX_DOUBTS;
}

bool enx_user_is_in_doubt(uint64_t address)
{
	for (uint32_t i = doubt_count(); i--;)
		if (enx_range_has(doubts[i], address))
			return true;
	return false;
}

static void doubt(struct enx_range range)
{
	uint32_t slot;

	if (doubt_count() == MAX_DOUBTS ||
	    (enx_user_is_in_doubt(range.start) &&
	     enx_user_is_in_doubt(range.end - 1)))
		return;
	slot = __atomic_fetch_add(&enx_user_doubt_count, 1, __ATOMIC_RELAXED);
	if (slot < MAX_DOUBTS)
		doubts[slot] = range;
}

void enx_user_see_all_calls(void)
{
	__atomic_fetch_add(&enx_user_doubt_count, 1, __ATOMIC_RELAXED);
}

static void trust(struct enx_range range)
{
	for (uint32_t i = doubt_count(); i--;)
		if (enx_ranges_meet(doubts[i], range))
			doubts[i].end = doubts[i].start;
}

/* Other code has no instruction that is pinned to a call. */
static void doubt_sites_in(struct enx_range range)
{
	enx_for_each_object(object, ENX_LIVE) {
		struct enx_range code = { object->start,
					  object->start + object->size };

		if (!enx_ranges_meet(code, range) ||
		    (object->map.header &&
		     !enx_map_count(&object->map, ENX_TABLE_PINS)))
			continue;
		doubt((struct enx_range){
			code.start > range.start ? code.start : range.start,
			code.end < range.end ? code.end : range.end });
	}
}

static bool is_sealed(struct enx_range range)
{
	const struct enx_profile *profile = enx_profile();

	return enx_ranges_meet(range,
			       (struct enx_range){ (uint64_t)__ehdr_start,
						   (uint64_t)_end }) ||
	       enx_ranges_meet(range, enx_user_route_range()) ||
	       enx_user_overlaps_stubs(range) || enx_store_overlaps(range) ||
	       (profile &&
		enx_ranges_meet(range,
				(struct enx_range){ (uint64_t)profile,
						    (uint64_t)profile +
							    profile->size }));
}

static bool is_by_loader(const struct enx_user_call *call)
{
	const struct enx_object *loader =
		enx_space_find(enx_objects_space(), enx_user.loader);

	return loader && enx_object_holds(loader, call->regs[ENX_RIP]);
}

/* Empty if the kernel would refuse it at once. */
static struct enx_range pages(uint64_t start, uint64_t size, uint64_t page)
{
	uint64_t end = start + ((size + page - 1) & -page);

	return start % ENX_PAGE || end <= start ?
		       (struct enx_range){ 0, 0 } :
		       (struct enx_range){ start, end };
}

/*
 * Without enx, a range that is too long would end in a hole. So the call gets
 * the error for that, and does nothing.
 */
static bool is_overrun(const struct enx_user_call *call, struct enx_range range)
{
	const uint64_t *argument = call->arguments;
	bool remaps = call->number == __NR_mremap;

	return (remaps || call->number == __NR_madvise) &&
	       range.start >= argument[0] &&
	       !(remaps && argument[3] & MREMAP_FIXED &&
		 range.start == argument[4]) &&
	       !is_sealed((struct enx_range){ argument[0], argument[0] + 1 });
}

/* Seals serve every check, so they are reported under the first that runs. */
static void break_seal(struct enx_user_call *call, struct enx_range range)
{
	uint32_t checks = enx_settings()->checks;
	uint32_t check = checks & ENX_CHECK_ORIGIN ?: checks & -checks;

	if (check & ~enx_settings()->audit && is_overrun(call, range))
		enx_user_answer(call, call->number == __NR_mremap ? -EFAULT :
								    -ENOMEM);
	else if (call->number == __NR_mprotect &&
		 range.start >= enx_user.wrappers.start &&
		 range.end <= enx_user.wrappers.end)
		enx_user_violation_of_code(call, check, "sealed",
					   enx_exemption_of_wrappers());
	else
		enx_user_violation(call, check, "sealed");
}

static void change(struct enx_user_call *call, struct enx_range range,
		   bool alters_code)
{
	if (range.start == range.end || call->how & ENX_HOW_ANSWERED)
		return;
	if (is_sealed(range))
		break_seal(call, range);
	if (alters_code && !(call->how & ENX_HOW_ANSWERED) &&
	    !is_by_loader(call))
		doubt_sites_in(range);
}

/* For a call that does nothing unless all of the range is in user space. */
static void replace(struct enx_user_call *call, struct enx_range range)
{
	if (range.end <= 1UL << 47)
		change(call, range, true);
}

static bool is_memfd(int fd)
{
	struct stat st;

	return !enx_is_sandboxed() && enx_sys_stat(fd, "", &st) &&
	       !st.st_nlink && enx_sys(SYS_fcntl, fd, F_GET_SEALS) >= 0;
}

static void see_mmap(struct enx_user_call *call)
{
	const uint64_t *argument = call->arguments;
	uint64_t flags = argument[3], page = ENX_PAGE;

	if (flags & MAP_HUGETLB)
		page = (flags >> MAP_HUGE_SHIFT & MAP_HUGE_MASK) == 30 ?
			       HUGE_PAGE :
			       1UL << 21;
	if (flags & MAP_FIXED && !(flags & MAP_FIXED_NOREPLACE))
		replace(call, pages(argument[0], argument[1], page));
	if (argument[2] & PROT_EXEC && !(flags & MAP_ANONYMOUS) &&
	    is_by_loader(call)) {
		call->note = is_memfd((int)argument[4]);
		call->how |= ENX_HOW_FOLLOW_UP;
	}
}

static void see_mremap(struct enx_user_call *call)
{
	const uint64_t *argument = call->arguments;
	uint64_t old_size = (argument[1] + ENX_PAGE - 1) & -ENX_PAGE,
		 new_size = (argument[2] + ENX_PAGE - 1) & -ENX_PAGE;

	replace(call,
		pages(argument[0], old_size < new_size ? old_size : new_size,
		      ENX_PAGE));
	if (old_size > new_size)
		replace(call, pages(argument[0] + new_size, old_size - new_size,
				    ENX_PAGE));
	if (argument[3] & MREMAP_FIXED)
		replace(call, pages(argument[4], new_size, ENX_PAGE));
}

static void see_shmat(struct enx_user_call *call)
{
	struct shmid_ds segment = { .shm_segsz = ENX_PAGE };
	uint64_t start = call->arguments[1];

	if (!(call->arguments[2] & SHM_REMAP) || !start)
		return;
	if (!enx_is_sandboxed())
		enx_sys(SYS_shmctl, call->arguments[0], IPC_STAT, &segment);
	replace(call, pages(start & -ENX_PAGE, segment.shm_segsz, ENX_PAGE));
}

static bool discards(uint32_t advice)
{
	return advice != ADVICE_GUARD_REMOVE &&
	       (advice >= 32 || !(HARMLESS_ADVICE >> advice & 1));
}

bool enx_user_memory_watches(uint32_t number)
{
	return number == __NR_mmap || number == __NR_munmap ||
	       number == __NR_mprotect || number == __NR_pkey_mprotect ||
	       number == __NR_remap_file_pages || number == __NR_madvise ||
	       number == __NR_process_madvise || number == __NR_mremap ||
	       number == __NR_shmat;
}

void enx_user_memory_before(struct enx_user_call *call)
{
	const uint64_t *argument = call->arguments;
	struct enx_range range = pages(argument[0], argument[1], ENX_PAGE);

	switch (call->number) {
	case __NR_mmap:
		see_mmap(call);
		break;
	case __NR_munmap:
		replace(call, range);
		break;
	case __NR_mprotect:
	case __NR_pkey_mprotect:
		change(call, range, argument[2] & PROT_WRITE);
		break;
	case __NR_remap_file_pages:
		replace(call, pages(argument[0] & -ENX_PAGE,
				    argument[1] & -ENX_PAGE, ENX_PAGE));
		break;
	case __NR_madvise:
		if (discards(argument[2]))
			change(call, range, argument[2] == MADV_DONTFORK);
		break;
	case __NR_process_madvise:
		/* Another thread could change its ranges, so it fails as it did
		 * before Linux 6.13. */
		if (discards(argument[3]))
			enx_user_answer(call, -EINVAL);
		break;
	case __NR_mremap:
		see_mremap(call);
		break;
	case __NR_shmat:
		see_shmat(call);
		break;
	}
}

/* The loader has mapped code. */
void enx_user_memory_after(const struct enx_user_call *call)
{
	struct enx_range range =
		pages(call->regs[ENX_RAX], call->arguments[1], ENX_PAGE);

	if ((int64_t)range.start <= 0)
		return;
	trust(range);
	if (call->note)
		doubt(range);
	__atomic_store_n(&has_loaded, true, __ATOMIC_RELAXED);
}
