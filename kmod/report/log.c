// SPDX-License-Identifier: GPL-2.0-only
#include "log.h"

#include <linux/jhash.h>
#include <linux/workqueue.h>

#include "kmod/base/counters.h"

/* A violation gets so many lines. Later repeats are counted in summaries. */
#define OWN_LINES 10
#define TICK (5UL * HZ)
/*
 * The wait between summaries doubles up to this. A violation that has not come
 * for so long gets lines of its own again.
 */
#define LONGEST_WAIT (128 * TICK)
/* How many histories one unit may hold, so that it cannot push out the rest. */
#define SHARE 32

/* One violation, as the processes of one log group repeat it. */
struct history {
	u64 key;
	u32 owner; /* its unit's hash */
	u32 lines;
	unsigned long unlogged; /* times that no line has stood for yet */
	unsigned long last, wait, due; /* in jiffies */
	char line[ENX_LINE_SIZE]; /* the latest */
};

/* Covers these two. Never taken in an interrupt. */
static DEFINE_SPINLOCK(lock);
static struct history histories[4 * SHARE];
static unsigned long dropped; /* unlogged, and pushed out of the table */

static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(ticker, tick);

/* The callers may differ each time, so the key leaves the frames out. */
static u64 key_of(const struct enx_call *call,
		  const struct enx_finding *finding)
{
	const char *tail = finding->tail;
	const char *end = strstr(tail, " builds=") ?: strstr(tail, " frames=");

	return call->process->image.log_group +
	       jhash(tail, end ? end - tail : strlen(tail),
		     finding->fatal | (finding->check & (ENX_CHECK_ALLOWLIST |
							 ENX_CHECK_FLOW) ?
					       finding->number << 1 :
					       0));
}

static bool is_over(const struct history *history)
{
	return !history->unlogged &&
	       (!history->lines || jiffies - history->last > LONGEST_WAIT);
}

static struct history *find(u64 key)
{
	for (size_t i = 0; i < ARRAY_SIZE(histories); i++)
		if (histories[i].key == key && !is_over(&histories[i]))
			return &histories[i];
	return NULL;
}

/* A place that is free, or the oldest; a unit at its share gives up its own. */
static struct history *find_room(u32 owner)
{
	struct history *unused = NULL, *oldest = histories, *own = NULL;
	int held = 0;

	for (size_t i = 0; i < ARRAY_SIZE(histories); i++) {
		struct history *at = &histories[i];

		if (is_over(at)) {
			unused = at;
			continue;
		}
		if (time_before(at->last, oldest->last))
			oldest = at;
		if (at->owner == owner &&
		    (!held++ || time_before(at->last, own->last)))
			own = at;
	}
	return held >= SHARE ? own : unused ?: oldest;
}

static struct history *begin(u64 key, u32 owner)
{
	struct history *history = find_room(owner);

	dropped += history->unlogged;
	history->key = key;
	history->owner = owner;
	history->lines = 0;
	history->unlogged = 0;
	history->wait = TICK;
	history->due = jiffies;
	return history;
}

static void count(struct enx_unit *unit, const struct enx_finding *finding)
{
	if (finding->fatal) {
		WRITE_ONCE(unit->last_kill, ktime_to_us(ktime_get_real()));
		atomic_long_inc(&unit->kills);
	} else if (!finding->fails) {
		atomic_long_inc(&unit->audits);
	}
}

bool enx_log_is_repeat(const struct enx_call *call,
		       const struct enx_finding *finding)
{
	u64 key = key_of(call, finding);
	const struct history *history;
	bool repeat;

	spin_lock(&lock);
	history = find(key);
	repeat = history && history->lines == OWN_LINES;
	spin_unlock(&lock);
	return repeat;
}

void enx_log_violation(const struct enx_call *call,
		       const struct enx_finding *finding)
{
	u64 key = key_of(call, finding);
	struct enx_unit *unit = call->process->unit;
	struct history *history;

	enx_tally(call->thread, violations);
	count(unit, finding);
	spin_lock(&lock);
	history = find(key) ?: begin(key, unit->hash);
	history->last = jiffies;
	enx_describe_line(history->line, call, finding, task_tgid_nr(current));
	if (history->lines < OWN_LINES && __ratelimit(&unit->log_limit)) {
		history->lines++;
		pr_warn("%s", history->line);
	} else {
		history->unlogged++;
		enx_count(unlogged, 1);
		schedule_delayed_work(&ticker, TICK);
	}
	spin_unlock(&lock);
}

/* True if some are left for later. */
static bool summarise(struct history *history, bool now)
{
	if (!history->unlogged || (!now && time_before(jiffies, history->due)))
		return history->unlogged;
	pr_warn("enx: repeated times=%lu%s", history->unlogged,
		history->line + strlen(ENX_REPORT_START));
	history->unlogged = 0;
	history->wait = min(2 * history->wait, LONGEST_WAIT);
	history->due = jiffies + history->wait;
	return false;
}

static bool summarise_all(bool now)
{
	bool left = false;

	for (size_t i = 0; i < ARRAY_SIZE(histories); i++) {
		spin_lock(&lock);
		left |= summarise(&histories[i], now);
		spin_unlock(&lock);
	}
	spin_lock(&lock);
	if (dropped)
		pr_warn("enx: dropped reports=%lu\n", dropped);
	dropped = 0;
	spin_unlock(&lock);
	return left;
}

static void tick(struct work_struct *work)
{
	if (summarise_all(false))
		schedule_delayed_work(&ticker, TICK);
}

void enx_log_stop(void)
{
	cancel_delayed_work_sync(&ticker);
	summarise_all(true);
}
