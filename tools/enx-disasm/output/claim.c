// SPDX-License-Identifier: MIT
#include "claim.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* The other process may have been stopped. */
#define PATIENCE_SECONDS 120
#define PAUSE_MICROSECONDS 50000

bool enx_claim_take(struct enx_claim *claim, int store,
		    struct enx_digest content, bool wait)
{
	int pauses =
		wait ? PATIENCE_SECONDS * (1000000 / PAUSE_MICROSECONDS) : 0;

	enx_store_name(claim->name, content, ".new");
	claim->store = store;
	claim->fd = openat(store, claim->name,
			   O_CREAT | O_RDWR | O_CLOEXEC | O_NOFOLLOW, 0600);
	while (claim->fd >= 0 && flock(claim->fd, LOCK_EX | LOCK_NB) &&
	       errno == EWOULDBLOCK) {
		if (!pauses--) {
			close(claim->fd);
			claim->fd = -1;
			return false;
		}
		usleep(PAUSE_MICROSECONDS);
	}
	return true;
}

void enx_claim_drop(struct enx_claim *claim)
{
	if (claim->fd < 0)
		return;
	unlinkat(claim->store, claim->name, 0);
	close(claim->fd);
}
