/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory for a probe, paid for by the caller's cgroup. */
#ifndef KMOD_ALLOC_H
#define KMOD_ALLOC_H

#include <linux/slab.h>

/* Zeroed, or NULL. It never sleeps. kfree() frees it. */
void *enx_alloc(size_t size);

#endif
