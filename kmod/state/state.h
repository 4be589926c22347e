/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the module knows of enrolled processes and their threads. A process is
 * enrolled from the moment that its library asks for protection until it ends
 * or executes another program.
 */
#ifndef KMOD_STATE_H
#define KMOD_STATE_H

#include <linux/hashtable.h>
#include <linux/sched/signal.h>

#include <enx/arguments.h>
#include <enx/relaxations.h>
#include <enx/report.h>

#include "kmod/base/alloc.h"
#include "kmod/base/compat.h"
#include "kmod/base/counters.h"
#include "kmod/base/range.h"
#include "kmod/base/shared-list.h"
#include "units.h"

#define ENX_INLINE_DELIVERIES 4
#define ENX_THREAD_BITS 14
#define ENX_CACHE_BITS 6

/*
 * Hot code: the objects that nearly all system calls come from. Their bounds
 * are recorded, so that such a call needs no look at the process's mappings.
 */
enum {
	ENX_LIBC,
	ENX_LIBRARY,
	ENX_LOADER,
	ENX_PROGRAM,
	ENX_HOT_COUNT
};

/* What is settled while a process starts, and never changes afterwards. */
struct enx_image {
	struct enx_range hot[ENX_HOT_COUNT];
	bool hot_in_tmpfs; /* where userfaultfd can supply pages */
	struct enx_enrolment setup;
	struct enx_extension extension; /* zeros before ENX_OP_EXTEND */
	/* The seccomp state at enrolment. The pointer is only ever compared. */
	const void *filter;
	int filter_mode;
	/*
	 * Processes with the same value share a limit on repeated log lines:
	 * those of one service, or else one process and its forks.
	 */
	u64 log_group;
	/* The calls that the mtd check has picked for this process. */
	DECLARE_BITMAP(picked, ENX_FLOW_CALLS);
	char exe[ENX_REPORT_NAME_SIZE],
		unit[ENX_REPORT_NAME_SIZE]; /* escaped */
};

/*
 * What the module has seen a process do. A fork copies these. Any thread may
 * set one, with WRITE_ONCE.
 */
struct enx_facts {
	/* Hot code may have changed, so each call's mapping is looked at. */
	bool hot_code_in_doubt;
	/* It has used io_uring, userfaultfd, or shmat with SHM_REMAP. */
	bool io_uring, userfaults, remapped_segment;
	bool walked_mapless; /* a walk has crossed an object that has no map */
	bool sandboxed; /* it has asked for a seccomp filter */
	bool told_of_filter; /* such a call has been redirected to the gate */
	/* Since the last update, a call that the table lacks has passed. */
	bool lifted;
	bool relocated; /* some object has had ENX_LOADED_RELOCATED */
	bool relocated_in_doubt; /* a change to one could not be recorded */
	bool rerouted; /* see ENX_ANSWER_REROUTED */
	u32 exempts; /* ENX_EXEMPT_* */
	u64 last_unlisted; /* where unlisted code was last found */
	u32 objects, mapless; /* from ENX_OP_COMMIT */
	/*
	 * How often the dynamic loader has mapped code since the last update.
	 * The loader's own lock keeps two threads from counting at once.
	 */
	u32 unlisted;
};

/*
 * One for each address space. Each of its threads holds a reference to it, and
 * it holds one to the module.
 */
struct enx_process {
	struct enx_facts facts;
	/* The thread group that dies once its report is on stderr, or NULL. */
	const struct signal_struct *dying;
	struct enx_image image;
	struct enx_unit *unit; /* holds a reference */
	struct enx_shared_list trusted, sealed, objects, exemptions;
	struct enx_pins __rcu *pins; /* holds a reference, or is NULL */
	atomic_long_t epoch; /* never 0; see enx_process_changed() */
	struct enx_programs *programs; /* holds a reference; set only once */
	/* In jiffies, while a thread copies a report to stderr. Otherwise 0. */
	unsigned long copy_deadline;
	atomic_long_t tallies[ENX_TALLY_COUNT]; /* of threads that have ended */
	atomic_long_t relaxed[ENX_RELAXATION_COUNT]; /* calls that used each */
	unsigned long lent_stacks; /* a bit for each gate stack in use */
	refcount_t threads;
	struct rcu_head rcu;
};

/* How a thread got its nonce. */
enum enx_path {
	ENX_NO_NONCE,
	ENX_WRAPPER_PATH,
	ENX_REDIRECT_PATH
};

/* The one nonce that a thread holds, and what it is bound to. */
struct enx_nonce {
	enum enx_path path;
	u32 number;
	bool by_digest; /* the last of `arguments` is a digest of them all */
	u64 arguments[ENX_BOUND_VALUES];
	u64 value;
	u64 ip, sp; /* of the system call for which it was issued */
	u64 answer; /* on the redirect path: the struct enx_answer's address */
	long epoch; /* the process's, if the fast path redirected the call */
};

/*
 * In audit mode a call runs again after its report has been copied to stderr.
 * This says which steps have reported it already, so that they let it pass.
 */
struct enx_reported {
	u64 ip, sp;
	u32 number, steps;
};

/* See signal-hold.h. */
struct enx_signal_hold {
	bool active;
	bool trap_flag; /* the program had set it, and the hold cleared it */
	sigset_t mask; /* the program's own */
};

/* Where a thread is in the order of calls that the flow check enforces. */
struct enx_flow_position {
	u64 ip; /* of the call that led there */
	u32 state; /* that call's number, ENX_FLOW_HANDLER or ENX_FLOW_ANY */
	bool lost; /* it is ENX_FLOW_ANY because the last call went unseen */
};

/* A signal whose handler has begun. */
struct enx_signal {
	struct enx_flow_position position; /* before the handler */
	u64 frame; /* where the handler's return address lies */
	u64 restorer; /* that return address */
	u64 ip, sp; /* what it interrupted */
};

/* What is left to check of a call that the policy allows at its site. */
enum enx_need {
	ENX_NEEDS_ALL, /* the fast path cannot decide */
	ENX_NEEDS_NOTHING,
	ENX_NEEDS_OTHER_FILE, /* it must not write to /proc/self/mem */
	ENX_NEEDS_OTHER_PAGES, /* it must leave code and seals alone */
	ENX_NEEDS_NONCE,
	ENX_NEEDS_OTHER_PAGES_AND_NONCE,
	ENX_NEEDS_ANSWER, /* it is a wrapper's request for a nonce */
};

/* For the fast path: the needs of recent calls, by a hash of the number. */
struct enx_call_cache {
	u64 ips[1 << ENX_CACHE_BITS], numbers[1 << ENX_CACHE_BITS];
	u8 needs[1 << ENX_CACHE_BITS]; /* enum enx_need */
	struct enx_range gap; /* it holds no hot code and no seal */
	long epoch; /* the process's, when these were true */
	bool ordered; /* the policy has an order of calls */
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
	struct enx_stderr_copy *stderr_copy; /* while it makes one */
	/*
	 * The fast path is open only while this equals the process's epoch. It
	 * is 0 while the thread is in the middle of something that only
	 * enx_dispatch() can finish: a copy to stderr, a replay or a hold.
	 */
	long epoch;
	bool updating; /* between ENX_OP_UPDATE and ENX_OP_COMMIT */
	bool entered; /* sys_enter has seen its current call */
	bool watched; /* sys_exit sees its calls, even those seccomp answers */
	struct enx_flow_position position;
	struct enx_signal_hold hold;
	struct enx_nonce nonce;
	struct enx_reported reported;
	long tallies[ENX_TALLY_COUNT];
	u64 root; /* the stack pointer that it began with */
	u64 last_ip; /* of the last call that ran */
	struct enx_range own_stack; /* the one that holds `root`, once known */
	/* Signals whose handlers have not returned, oldest first. */
	struct enx_signal *signals;
	u32 signal_count;
	struct enx_signal few_signals[ENX_INLINE_DELIVERIES];
	struct enx_call_cache cache;
	/* It has been sent to the library, to come back to `cancelled`. */
	bool on_detour;
	struct pt_regs cancelled;
	bool on_gate_stack;
	u8 gate_stack; /* the last that it was lent */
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

/* False if its library is from before ENX_OP_EXTEND. */
static inline bool enx_process_is_extended(const struct enx_process *process)
{
	return process->image.extension.stack_count;
}

/* Root has switched its unit to audit. An older library would not follow. */
static inline bool enx_process_is_switched(const struct enx_process *process)
{
	return READ_ONCE(process->unit->switched) &&
	       enx_process_is_extended(process);
}

/* The checks that only report. */
static inline u32 enx_process_audited(const struct enx_process *process)
{
	return enx_process_is_switched(process) ? ENX_CHECKS_ALL :
						  process->image.setup.audit;
}

/*
 * Call this after a change to `pins`, `sealed`, `hot_code_in_doubt` or `dying`.
 * It makes every thread drop its `cache`.
 */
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
