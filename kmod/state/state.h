/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module knows of enrolled processes and their threads. */
#ifndef KMOD_STATE_H
#define KMOD_STATE_H

#include <linux/hashtable.h>
#include <linux/sched/signal.h>

#include <enx/arguments.h>
#include <enx/relaxations.h>

#include "kmod/base/alloc.h"
#include "kmod/base/compat.h"
#include "kmod/base/counters.h"
#include "kmod/base/shared-list.h"

#define ENX_NAME_SIZE 320
#define ENX_INLINE_DELIVERIES 4
#define ENX_THREAD_BITS 14
#define ENX_CACHE_BITS 6

/* The code that most calls come from. */
enum {
	ENX_LIBC,
	ENX_LIBRARY,
	ENX_LOADER,
	ENX_PROGRAM,
	ENX_HOT_COUNT
};

/* Fixed at enrolment. */
struct enx_image {
	struct enx_range hot[ENX_HOT_COUNT];
	bool hot_in_tmpfs; /* where userfaultfd can supply pages */
	struct enx_enrolment setup;
	struct enx_extension extension; /* zeros, until the first update's */
	/* The seccomp state then. Only ever compared. */
	const void *filter;
	int filter_mode;
	/* The same for a service's processes, or else for one and its forks. */
	u64 family;
	DECLARE_BITMAP(picked,
		       ENX_FLOW_CALLS); /* for mtd, in the first update */
	char exe[ENX_NAME_SIZE], unit[ENX_NAME_SIZE]; /* escaped */
};

/* A fork copies these. Any thread may set one, with WRITE_ONCE. */
struct enx_facts {
	bool suspect; /* hot code may have changed, so look at its mapping */
	bool io_uring, userfaults, remapped_segment; /* it has used these */
	bool walked_mapless;
	bool sandboxed; /* it has asked for a seccomp filter */
	bool told_of_filter; /* the gate has been sent such a call */
	bool lifted; /* since the last update, a call has passed that the table
			lacks */
	u64 stranger; /* where undescribed code was last found */
	u32 objects, mapless;
	/* The loader's mappings of code since the last update. Under its lock.
	 */
	u32 unlisted;
};

/* One for each address space. Its threads own it; it pins the module. */
struct enx_process {
	struct enx_facts facts;
	/* Set while a thread echoes: to its thread group, if that is to die. */
	const struct signal_struct *dying;
	struct enx_image image;
	struct enx_shared_list trusted, sealed;
	struct enx_pins __rcu
		*pins; /* holds a reference; NULL if it has none */
	atomic_long_t epoch; /* never 0; see enx_process_changed() */
	struct enx_programs *programs; /* likewise; never replaced */
	unsigned long copy_deadline; /* in jiffies, or 0 if none is echoing */
	atomic_long_t tallies[ENX_TALLY_COUNT]; /* of threads that have ended */
	atomic_long_t relaxed[ENX_RELAXATION_COUNT]; /* calls that used each */
	unsigned long lent_stacks; /* a bit for each gate stack in use */
	refcount_t threads;
	struct rcu_head rcu;
};

enum enx_path {
	ENX_NO_NONCE,
	ENX_WRAPPER_PATH,
	ENX_REDIRECT_PATH
};

struct enx_nonce {
	enum enx_path path;
	u32 number;
	bool by_digest; /* the last of `arguments` is a digest of them all */
	u64 arguments[ENX_BOUND_VALUES];
	u64 value;
	u64 ip, sp; /* of the call that drew it */
	u64 answer; /* if sent back */
};

/* The steps that audit mode has reported for a call that is to run again. */
struct enx_reported {
	u64 ip, sp;
	u32 number, steps;
};

struct enx_signal_hold {
	bool up, trap_flag;
	sigset_t mask; /* the program's own */
};

/* Where a thread is in the order of calls. */
struct enx_flow_position {
	u64 ip; /* of the call that led there */
	u32 state;
	bool lost; /* in ENX_FLOW_ANY, for want of sight and not by rule */
};

struct enx_signal {
	struct enx_flow_position position;
	u64 frame, restorer;
	u64 ip, sp;
};

/* What is left to check of a call whose site and number are known. */
enum enx_need {
	ENX_NEEDS_ALL, /* whatever enx_dispatch() asks */
	ENX_NEEDS_NOTHING,
	ENX_NEEDS_OTHER_FILE, /* than the process's own memory */
	ENX_NEEDS_NONCE,
	ENX_NEEDS_ANSWER, /* it is a request from the authorisation's site */
};

/* What the policy says of a thread's latest calls, by a hash of the number. */
struct enx_call_cache {
	u64 ips[1 << ENX_CACHE_BITS], numbers[1 << ENX_CACHE_BITS];
	u8 needs[1 << ENX_CACHE_BITS]; /* enum enx_need */
	long epoch; /* the process's, when these were true */
	bool ordered; /* the policy has a flow */
};

/*
 * Only the thread itself uses or frees this, so it needs no lock. Its parent
 * fills it in before it runs. Under RCU anyone may read `task`, `process` and
 * `tallies`.
 */
struct enx_thread {
	struct hlist_node node;
	struct task_struct *task;
	struct enx_process *process;
	struct enx_stderr_copy *echo;
	/* 0 with an echo, a pardon or a hold; else that of `cache`, if
	 * any. */
	long epoch;
	bool updating;
	/* We saw its call begin; and we see its calls end, so none escapes us.
	 */
	bool entered, watched;
	struct enx_flow_position position;
	struct enx_signal_hold hold;
	struct enx_nonce nonce;
	struct enx_reported earlier;
	long tallies[ENX_TALLY_COUNT];
	u64 root;
	u64 last_ip; /* of the last call that ran */
	struct enx_range home; /* the stack that holds the root, once known */
	/* Deliveries whose handlers have not returned, oldest first. */
	struct enx_signal *signals;
	u32 signal_count;
	struct enx_signal few_signals[ENX_INLINE_DELIVERIES];
	struct enx_call_cache cache;
	/* While it has been lent a gate stack: which, and for what call. */
	bool on_gate_stack;
	u8 gate_stack;
	struct pt_regs cancelled;
	struct rcu_head rcu;
};

extern DECLARE_HASHTABLE(enx_threads, ENX_THREAD_BITS);

/* For a probe. NULL unless the current thread is enrolled. */
static inline struct enx_thread *enx_thread_current(void)
{
	struct enx_thread *thread;

	enx_probe_lock();
	hash_for_each_possible_rcu(enx_threads, thread, node,
				   (unsigned long)current) {
		if (likely(thread->task == current)) {
			enx_probe_unlock();
			return thread;
		}
	}
	enx_probe_unlock();
	return NULL;
}

static inline bool enx_process_is_extended(const struct enx_process *process)
{
	return process->image.extension.stack_count;
}

static inline bool enx_range_holds(struct enx_range range, u64 address)
{
	return address - range.start < range.end - range.start;
}

static inline bool enx_ranges_overlap(struct enx_range a, struct enx_range b)
{
	return a.start < b.end && b.start < a.end;
}

/* After a change to `pins`, `suspect` or `dying`: outdates each `cache`. */
static inline void enx_process_changed(struct enx_process *process)
{
	atomic_long_inc_return(&process->epoch);
}

static inline void enx_process_doubt_hot_code(struct enx_process *process)
{
	WRITE_ONCE(process->facts.hot_code_in_doubt, true);
	enx_process_changed(process);
}

/* A thread in a new, empty process. Neither is visible yet. */
struct enx_thread *enx_thread_first(void);
/* For a new task. It has a copy of the process unless it shares memory. */
struct enx_thread *enx_thread_child(const struct enx_thread *parent,
				    struct task_struct *task,
				    bool shares_memory);
void enx_thread_publish(struct enx_thread *thread);
/* Published or not. */
void enx_thread_free(struct enx_thread *thread);

#endif
