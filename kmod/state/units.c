// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only root makes services, and the table has a limit. So this memory is not
 * charged, as a charge would keep a stopped service's cgroup alive.
 */
#include "units.h"

#include <linux/jhash.h>
#include <linux/slab.h>

#define FOR_PROBE (GFP_ATOMIC | __GFP_NOWARN)
#define LOG_INTERVAL (5 * HZ)
#define LOG_LINES 100

/* Never taken in an interrupt. A slot that has been filled stays so. */
static DEFINE_SPINLOCK(lock);
static struct enx_unit *units[ENX_MAX_UNITS];

struct enx_unit enx_no_unit = {
	.log_limit = RATELIMIT_STATE_INIT(enx_no_unit.log_limit, LOG_INTERVAL,
					  LOG_LINES),
};

static u32 hash_of(const char *name)
{
	return jhash(name, strlen(name), 0);
}

static struct enx_unit *find(const char *name)
{
	u32 hash = hash_of(name);

	for (int i = 0; i < ENX_MAX_UNITS && units[i]; i++)
		if (units[i]->hash == hash && !strcmp(units[i]->name, name))
			return units[i];
	return NULL;
}

static void release(struct enx_unit *unit)
{
	for (int i = 0; unit && i < ENX_UNIT_PROGRAMS; i++)
		kfree(unit->programs[i]);
	/* A list of processes may still be reading it. */
	if (unit)
		kfree_rcu(unit, rcu);
}

/* Per-connection services come and go, and must not push out a kill. */
static bool matters_less(const struct enx_unit *a, const struct enx_unit *b)
{
	return a->last_kill != b->last_kill ?
		       a->last_kill < b->last_kill :
		       time_before(a->last_used, b->last_used);
}

/* An empty slot, or that of a unit with no process, or NULL. */
static struct enx_unit **find_room(void)
{
	struct enx_unit **best = NULL;

	for (struct enx_unit **at = units; at < units + ENX_MAX_UNITS; at++) {
		if (!*at)
			return at;
		if (!atomic_read_acquire(&(*at)->users) && !(*at)->switched &&
		    (!best || matters_less(*at, *best)))
			best = at;
	}
	return best;
}

static struct enx_unit *add(const char *name)
{
	struct enx_unit **slot = find_room();
	struct enx_unit *unit = slot ? kzalloc(sizeof(*unit), FOR_PROBE) : NULL;

	if (!unit)
		return NULL;
	strscpy(unit->name, name, sizeof(unit->name));
	unit->hash = hash_of(name);
	ratelimit_state_init(&unit->log_limit, LOG_INTERVAL, LOG_LINES);
	release(*slot);
	*slot = unit;
	return unit;
}

static void note_program(struct enx_unit *unit, const char *program)
{
	for (int i = 0; i < ENX_UNIT_PROGRAMS; i++) {
		if (!unit->programs[i])
			unit->programs[i] = kstrdup(program, FOR_PROBE);
		if (!unit->programs[i] || !strcmp(unit->programs[i], program))
			return;
	}
}

struct enx_unit *enx_unit_join(const char *name, const char *program)
{
	struct enx_unit *unit;

	if (!*name)
		return enx_unit_get(&enx_no_unit);
	spin_lock(&lock);
	unit = find(name) ?: add(name);
	if (unit)
		note_program(unit, program);
	unit = enx_unit_get(unit ?: &enx_no_unit);
	spin_unlock(&lock);
	return unit;
}

bool enx_unit_switch(const char *name, bool audit)
{
	u64 now = ktime_to_us(ktime_get_real());
	struct enx_unit *unit;

	spin_lock(&lock);
	unit = find(name);
	if (unit)
		WRITE_ONCE(unit->switched, audit ? unit->switched ?: now : 0);
	spin_unlock(&lock);
	return unit;
}

void enx_units_visit(void (*visit)(const struct enx_unit *unit, void *context),
		     void *context)
{
	for (int i = 0; i < ENX_MAX_UNITS && READ_ONCE(units[i]); i++) {
		spin_lock(&lock);
		visit(units[i], context);
		spin_unlock(&lock);
		cond_resched();
	}
}

void enx_units_stop(void)
{
	for (int i = 0; i < ENX_MAX_UNITS; i++)
		release(units[i]);
}
