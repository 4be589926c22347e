// SPDX-License-Identifier: GPL-2.0-only
#include "log.h"

#include <linux/jhash.h>
#include <linux/ratelimit.h>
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

/* One violation, as the processes of one log group repeat it. */
struct history {
	u64 key;
	u32 lines;
	unsigned long unlogged; /* times that no line has stood for yet */
	unsigned long last, wait, due; /* in jiffies */
	char line[ENX_LINE_SIZE]; /* the latest */
};

/* Covers these two. Never taken in an interrupt. */
static DEFINE_SPINLOCK(lock);
static struct history histories[32];
static unsigned long dropped; /* unlogged, and pushed out of the table */

static DEFINE_RATELIMIT_STATE(limit, TICK, 100);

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

static struct history *begin(u64 key)
{
	struct history *oldest = histories;

	for (size_t i = 1; i < ARRAY_SIZE(histories) && !is_over(oldest); i++)
		if (is_over(&histories[i]) ||
		    time_before(histories[i].last, oldest->last))
			oldest = &histories[i];
	dropped += oldest->unlogged;
	oldest->key = key;
	oldest->lines = 0;
	oldest->unlogged = 0;
	oldest->wait = TICK;
	oldest->due = jiffies;
	return oldest;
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
	struct history *history;

	enx_tally(call->thread, violations);
	spin_lock(&lock);
	history = find(key) ?: begin(key);
	history->last = jiffies;
	enx_describe_line(history->line, call, finding, task_tgid_nr(current));
	if (history->lines < OWN_LINES && __ratelimit(&limit)) {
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
