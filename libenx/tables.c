// SPDX-License-Identifier: MIT
#include "tables.h"

#include "message.h"

struct enx_tables enx_tables;
struct enx_hints enx_hints;

extern struct enx_tables enx_status
	__attribute__((alias("enx_tables"), visibility("default")));

static bool protect(int protection)
{
	return !enx_sys(SYS_mprotect, &enx_tables, sizeof(enx_tables),
			protection);
}

/* Few of their pages are ever used, and a huge one would cost 2 MiB. */
void enx_tables_start(void)
{
	enx_sys(SYS_madvise, &enx_tables, sizeof(enx_tables), MADV_NOHUGEPAGE);
}

bool enx_tables_open(void)
{
	return !enx_tables.status.active || protect(PROT_READ | PROT_WRITE);
}

void enx_tables_close(void)
{
	if (enx_tables.status.active && !protect(PROT_READ)) {
		enx_message("cannot protect", enx_tables.program,
			    "the tables cannot be made read-only");
		enx_message_exit();
	}
}

void enx_tables_activate(void)
{
	__atomic_store_n(&enx_tables.status.active, 1, __ATOMIC_RELEASE);
	enx_tables_close();
}

bool enx_tables_seal(const void *start, size_t size)
{
	return !enx_tables.status.enrolled ||
	       !enx_request(ENX_OP_SEAL, start,
			    (size + ENX_PAGE - 1) & -ENX_PAGE);
}
