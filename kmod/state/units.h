/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the module keeps for each systemd service. It outlives the service's
 * processes, so that a kill is still known afterwards.
 */
#ifndef KMOD_UNITS_H
#define KMOD_UNITS_H

#include <linux/jiffies.h>
#include <linux/ratelimit.h>

#include <enx/relaxations.h>
#include <enx/report.h>

#define ENX_MAX_UNITS 1024
#define ENX_UNIT_PROGRAMS 64

struct enx_unit {
	/* It may be freed at 0, and only the table's lock allows 0 to 1. */
	atomic_t users;
	u32 hash; /* of the name */
	unsigned long last_used; /* in jiffies */
	/* In microseconds since the epoch, or 0. */
	u64 last_kill;
	u64 switched; /* root has switched it to audit since then */
	atomic_long_t kills, audits;
	/* These three count only processes that have ended. */
	atomic_long_t unprotected, calls, relaxed[ENX_RELAXATION_COUNT];
	struct ratelimit_state log_limit;
	struct rcu_head rcu;
	/* Escaped, like the name. The table's lock covers the paths. */
	char *programs[ENX_UNIT_PROGRAMS];
	char name[ENX_REPORT_NAME_SIZE];
};

/* Stands for all processes that are in no service, or that found no room. */
extern struct enx_unit enx_no_unit;

/* Gives a reference, never NULL, and notes that the unit has run `program`. */
struct enx_unit *enx_unit_join(const char *name, const char *program);
/* False if no process of that unit has enrolled. */
bool enx_unit_switch(const char *name, bool audit);
/* Calls `visit` for each service. It must not sleep. */
void enx_units_visit(void (*visit)(const struct enx_unit *unit, void *context),
		     void *context);
void enx_units_stop(void);

/* The caller holds a reference already. */
static inline struct enx_unit *enx_unit_get(struct enx_unit *unit)
{
	atomic_inc(&unit->users);
	return unit;
}

static inline void enx_unit_put(struct enx_unit *unit)
{
	WRITE_ONCE(unit->last_used, jiffies);
	atomic_dec_return_release(&unit->users);
}

#endif
