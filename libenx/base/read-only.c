// SPDX-License-Identifier: MIT
#include "read-only.h"

#include "sys.h"

/* From read-only.ld. The area ends with the tables. */
extern ENX_HIDDEN char enx_area_start[], enx_area_tables_start[],
	enx_area_small_end[], enx_area_end[];

#define AREA_SIZE (enx_area_end - enx_area_start)
#define TABLES_SIZE (enx_area_end - enx_area_tables_start)

/* MADV_POPULATE_WRITE, which glibc 2.34 does not name. */
#define POPULATE_WRITE 23

bool enx_read_only_closed ENX_FIXED;

/* Few of its pages are ever used, and a huge page would cost 2 MiB. */
void enx_read_only_open(void)
{
	enx_sys(SYS_madvise, enx_area_start, AREA_SIZE, MADV_NOHUGEPAGE);
}

void enx_read_only_tables(uint64_t *start, uint64_t *end)
{
	*start = (uint64_t)enx_area_tables_start;
	*end = (uint64_t)enx_area_end;
}

bool enx_read_only_close(void)
{
	__atomic_store_n(&enx_read_only_closed, true, __ATOMIC_RELEASE);
	return !enx_sys(SYS_mprotect, enx_area_start, AREA_SIZE, PROT_READ);
}

bool enx_draft_begin(struct enx_draft *draft)
{
	char *copy =
		enx_sys_map(TABLES_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	if (!copy)
		return false;
	enx_sys(SYS_madvise, copy, TABLES_SIZE, MADV_NOHUGEPAGE);
	__builtin_memcpy(copy, enx_area_tables_start,
			 enx_area_small_end - enx_area_tables_start);
	draft->distance = (uintptr_t)copy - (uintptr_t)enx_area_tables_start;
	return true;
}

/* One call is cheaper than a fault for each page. If it fails, they come. */
void enx_draft_copy(struct enx_draft draft, void *live, size_t size)
{
	char *copy = enx_draft_address(draft, live);
	size_t before = (uintptr_t)copy % ENX_PAGE;

	if (size > 2 * ENX_PAGE)
		enx_sys(SYS_madvise, copy - before, before + size,
			POPULATE_WRITE);
	__builtin_memcpy(copy, live, size);
}

bool enx_draft_publish(struct enx_draft draft)
{
	void *copy = enx_draft_address(draft, enx_area_tables_start);

	if (!enx_sys(SYS_mprotect, copy, TABLES_SIZE, PROT_READ) &&
	    enx_sys(SYS_mremap, copy, TABLES_SIZE, TABLES_SIZE,
		    MREMAP_MAYMOVE | MREMAP_FIXED, enx_area_tables_start) > 0)
		return true;
	enx_draft_discard(draft);
	return false;
}

void enx_draft_discard(struct enx_draft draft)
{
	enx_sys(SYS_munmap, enx_draft_address(draft, enx_area_tables_start),
		TABLES_SIZE);
}
