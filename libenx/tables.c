// SPDX-License-Identifier: MIT
#include "tables.h"

#include "message.h"

struct enx_tables enx_tables;
struct enx_hints enx_hints;

extern struct enx_tables enx_status
	__attribute__((alias("enx_tables"), visibility("default")));

#define DRAFT_SIZE offsetof(struct enx_tables, targets)

/* Few of their pages are ever used, and a huge one would cost 2 MiB. */
void enx_tables_start(void)
{
	enx_sys(SYS_madvise, &enx_tables, sizeof(enx_tables), MADV_NOHUGEPAGE);
}

void enx_tables_activate(void)
{
	__atomic_store_n(&enx_tables.status.active, 1, __ATOMIC_RELEASE);
	if (enx_sys(SYS_mprotect, &enx_tables, sizeof(enx_tables), PROT_READ)) {
		enx_message("cannot protect", enx_tables.program,
			    "the tables cannot be made read-only");
		enx_message_exit();
	}
}

static void point_link(struct enx_link *link, struct enx_tables *into)
{
	if (!link->reach)
		return;
	link->parts = into->parts;
	link->reach = (struct enx_reach *)into->reach;
}

#define COPY(array, count)                               \
	__builtin_memcpy(draft->array, enx_tables.array, \
			 (count) * sizeof(*draft->array))

/* The names of objects without a map are left out, as each update lists them.
 */
struct enx_tables *enx_tables_draft(void)
{
	const struct enx_link *link = &enx_tables.link;
	struct enx_tables *draft =
		enx_sys_map(DRAFT_SIZE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	if (!draft)
		return NULL;
	enx_sys(SYS_madvise, draft, DRAFT_SIZE, MADV_NOHUGEPAGE);
	__builtin_memcpy(draft, &enx_tables,
			 offsetof(struct enx_tables, objects));
	COPY(objects, enx_tables.space.count);
	COPY(maps, enx_tables.map_count);
	COPY(parts, link->part_count);
	if (link->reach)
		COPY(reach, enx_reach_size(link->reach->word_count) / 8);
	point_link(&draft->link, draft);
	return draft;
}

bool enx_tables_publish(struct enx_tables *draft)
{
	point_link(&draft->link, &enx_tables);
	if (!enx_sys(SYS_mprotect, draft, DRAFT_SIZE, PROT_READ) &&
	    enx_sys(SYS_mremap, draft, DRAFT_SIZE, DRAFT_SIZE,
		    MREMAP_MAYMOVE | MREMAP_FIXED, &enx_tables) > 0)
		return true;
	enx_tables_discard(draft);
	return false;
}

void enx_tables_discard(struct enx_tables *draft)
{
	enx_sys(SYS_munmap, draft, DRAFT_SIZE);
}

bool enx_tables_seal(const void *start, size_t size)
{
	return !enx_tables.status.enrolled ||
	       !enx_request(ENX_OP_SEAL, start,
			    (size + ENX_PAGE - 1) & -ENX_PAGE);
}
