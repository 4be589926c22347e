// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fast path can only pass a call, or send it to the gate. Whatever it is
 * unsure of goes to enx_dispatch(). Each function ends in a tail call, so that
 * the compiler saves no registers for the usual call.
 */
#include "fastpath.h"

#include <linux/hash.h>

#include "dispatch.h"
#include "kmod/call/binding.h"
#include "kmod/call/gate-stack.h"
#include "kmod/checks/flow.h"
#include "kmod/memory/changes-fastpath.h"
#include "kmod/checks/nonce.h"
#include "request.h"
#include "kmod/call/stack-extent.h"

static __always_inline u32 slot_of(u64 number)
{
	return hash_32(number, ENX_CACHE_BITS);
}

static enum enx_need find_need(const struct enx_process *process,
			       const struct enx_pins *pins, u64 ip, u64 number)
{
	const struct enx_range *libc = &process->image.hot[ENX_LIBC];

	if (number == ENX_REQUEST && ip == process->image.setup.authorise_site)
		return ENX_NEEDS_ANSWER;
	if (!pins || number >= NR_syscalls ||
	    ip - ENX_SYSCALL_SIZE < libc->start || ip > libc->end)
		return ENX_NEEDS_ALL;
	if (process->image.setup.checks & ENX_CHECK_FLOW && !pins->flow[0])
		return ENX_NEEDS_ALL;
	number = array_index_nospec(number, NR_syscalls);
	if (!test_bit(number, pins->table) ||
	    !enx_pins_have(pins, ENX_PIN(ip, number)))
		return ENX_NEEDS_ALL;
	return enx_dispatch_need(process, number);
}

static __always_inline void note_passed(struct enx_thread *thread, u64 ip)
{
	thread->nonce.path = ENX_NO_NONCE;
	thread->updating = false;
	thread->entered = true;
	thread->last_ip = ip;
}

/* Whether the flow check allows the call next. If so, records the step. */
static __always_inline bool is_in_order(struct enx_thread *thread, u64 ip,
					u32 number)
{
	const struct enx_pins *pins;
	bool allowed;

	if (likely(!thread->cache.ordered))
		return true;
	enx_probe_lock();
	pins = rcu_dereference_sched(thread->process->pins);
	allowed = pins->flow[0] && enx_flow_allows(pins, thread->position.state,
						   number % ENX_FLOW_CALLS);
	enx_probe_unlock();
	if (!allowed)
		return false;
	thread->position = (struct enx_flow_position){ ip, number };
	return true;
}

static __always_inline void pass_plain(struct enx_thread *thread,
				       struct pt_regs *regs, u64 ip, u64 number)
{
	if (likely(is_in_order(thread, ip, number)))
		note_passed(thread, ip);
	else
		enx_dispatch(thread, regs);
}

static noinline void pass_write(struct enx_thread *thread, struct pt_regs *regs)
{
	if (unlikely(enx_memory_may_be_own(regs->di)))
		enx_dispatch(thread, regs);
	else
		pass_plain(thread, regs, regs->ip, regs->orig_ax);
}

static noinline void pass_pages(struct enx_thread *thread, struct pt_regs *regs)
{
	if (unlikely(!enx_memory_is_plain(thread, regs)))
		enx_dispatch(thread, regs);
	else
		pass_plain(thread, regs, regs->ip, regs->orig_ax);
}

/*
 * For a guarded call with no nonce. The fast path stays closed until the gate
 * has answered, and is opened again by pass_answered().
 */
static noinline void redirect(struct enx_thread *thread, struct pt_regs *regs)
{
	struct enx_call call = enx_call_of(thread, regs);
	long epoch = thread->epoch;

	if (unlikely(!(call.setup->checks & ENX_CHECK_NONCE) ||
		     thread->cache.ordered ||
		     !enx_stack_is_own(thread, regs->sp))) {
		enx_dispatch(thread, regs);
		return;
	}
	thread->updating = false;
	thread->entered = true;
	thread->epoch = 0;
	enx_nonce_redirect(&call, thread->own_stack);
	if (likely(!thread->hold.active))
		thread->nonce.epoch = epoch;
}

/* Passes the call that redirect() sent to the gate, with no verdict bit set. */
static noinline void pass_answered(struct enx_thread *thread,
				   struct pt_regs *regs)
{
	const struct enx_nonce *nonce = &thread->nonce;
	u32 number = regs->orig_ax;

	if (unlikely(
		    nonce->epoch != atomic_long_read(&thread->process->epoch) ||
		    !enx_nonce_is_back(nonce, regs) ||
		    !enx_nonce_matches(nonce, number,
				       upper_32_bits(regs->orig_ax)) ||
		    !enx_binding_holds(nonce, regs) ||
		    !(thread->cache.needs[slot_of(number)] == ENX_NEEDS_NONCE ||
		      enx_memory_is_plain(thread, regs)))) {
		enx_dispatch(thread, regs);
		return;
	}
	/* A call that restarts must not bring its spent nonce along. */
	regs->orig_ax = number;
	thread->on_detour = false;
	thread->epoch = nonce->epoch;
	note_passed(thread, regs->ip);
	enx_gate_stack_release(thread);
}

/* Passes a call that has a wrapper's nonce, with no verdict bit set. */
static noinline void pass_authorised(struct enx_thread *thread,
				     struct pt_regs *regs)
{
	const struct enx_nonce *nonce = &thread->nonce;

	if (unlikely(!enx_nonce_reaches(nonce, regs) ||
		     !enx_binding_holds(nonce, regs) ||
		     !enx_nonce_matches(nonce, regs->orig_ax,
					enx_user_word(nonce->sp)) ||
		     !is_in_order(thread, regs->ip, regs->orig_ax))) {
		enx_dispatch(thread, regs);
		return;
	}
	enx_tally(thread, by_wrapper);
	note_passed(thread, regs->ip);
}

static __always_inline void pass_guarded(struct enx_thread *thread,
					 struct pt_regs *regs)
{
	if (thread->nonce.path == ENX_WRAPPER_PATH)
		pass_authorised(thread, regs);
	else
		redirect(thread, regs);
}

static noinline void pass_guarded_pages(struct enx_thread *thread,
					struct pt_regs *regs)
{
	if (unlikely(!enx_memory_is_plain(thread, regs)))
		enx_dispatch(thread, regs);
	else
		pass_guarded(thread, regs);
}

static noinline void answer(struct enx_thread *thread, struct pt_regs *regs)
{
	if (unlikely(regs->si != ENX_OP_AUTHORISE ||
		     !enx_stack_is_own(thread, regs->sp))) {
		enx_dispatch(thread, regs);
		return;
	}
	note_passed(thread, regs->ip);
	enx_nonce_issue(thread, regs, thread->own_stack.end);
}

static __always_inline void meet_need(struct enx_thread *thread,
				      struct pt_regs *regs, u64 ip, u64 number)
{
	u8 need = thread->cache.needs[slot_of(number)];

	if (likely(need == ENX_NEEDS_NOTHING))
		pass_plain(thread, regs, ip, number);
	else if (need == ENX_NEEDS_ANSWER)
		answer(thread, regs);
	else if (need == ENX_NEEDS_NONCE)
		pass_guarded(thread, regs);
	else if (need == ENX_NEEDS_OTHER_FILE)
		pass_write(thread, regs);
	else if (need == ENX_NEEDS_OTHER_PAGES)
		pass_pages(thread, regs);
	else if (need == ENX_NEEDS_OTHER_PAGES_AND_NONCE)
		pass_guarded_pages(thread, regs);
	else
		enx_dispatch(thread, regs);
}

static noinline void look_up(struct enx_thread *thread, struct pt_regs *regs)
{
	const struct enx_process *process = thread->process;
	long epoch = atomic_long_read_acquire(&process->epoch);
	struct enx_call_cache *cache = &thread->cache;
	u64 ip = regs->ip, number = regs->orig_ax;
	const struct enx_pins *pins;
	u32 slot = slot_of(number);

	if (!thread->epoch || READ_ONCE(process->dying) ||
	    READ_ONCE(process->facts.hot_code_in_doubt)) {
		enx_dispatch(thread, regs);
		return;
	}
	if (cache->epoch != epoch)
		*cache = (struct enx_call_cache){ .epoch = epoch };
	thread->epoch = epoch;
	cache->ips[slot] = ip;
	cache->numbers[slot] = number;
	enx_probe_lock();
	pins = rcu_dereference_sched(process->pins);
	cache->needs[slot] = find_need(process, pins, ip, number);
	cache->ordered |= pins && pins->flow[0];
	enx_probe_unlock();
	meet_need(thread, regs, ip, number);
}

static __always_inline void check_enrolled(struct enx_thread *thread,
					   struct pt_regs *regs)
{
	const struct enx_call_cache *cache = &thread->cache;
	u64 ip = regs->ip, number = regs->orig_ax;

	if (unlikely(in_ia32_syscall()))
		enx_dispatch(thread, regs);
	else if (likely(thread->epoch ==
				atomic_long_read(&thread->process->epoch) &&
			cache->ips[slot_of(number)] == ip &&
			cache->numbers[slot_of(number)] == number))
		meet_need(thread, regs, ip, number);
	else if (thread->nonce.path == ENX_REDIRECT_PATH)
		pass_answered(thread, regs);
	else
		look_up(thread, regs);
}

void enx_fastpath_probe(void *unused, struct pt_regs *regs, long unchanged)
{
	struct enx_thread *thread = enx_thread_current();

	if (thread)
		check_enrolled(thread, regs);
	else if (unlikely(enx_is_request(regs)))
		enx_request_from_outside(regs);
}
