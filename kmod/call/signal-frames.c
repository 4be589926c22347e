// SPDX-License-Identifier: GPL-2.0-only
#include "signal-frames.h"

#include <asm/sigframe.h>

#include "stack-extent.h"

#define FPU_ALIGNMENT 64
#define FRAME_ALIGNMENT 16

/* The tracepoint comes before get_sigframe(), so this repeats its arithmetic.
 */
static u64 frame_address(const struct k_sigaction *action, u64 sp)
{
	u64 fpu_size = enx_current_fpu()->fpstate->user_size;

	if (cpu_feature_enabled(X86_FEATURE_XSAVE))
		fpu_size += FP_XSTATE_MAGIC2_SIZE;
	sp -= ENX_RED_ZONE;
	if (action->sa.sa_flags & SA_ONSTACK && !sas_ss_flags(sp))
		sp = current->sas_ss_sp + current->sas_ss_size;
	sp = round_down(sp - fpu_size, FPU_ALIGNMENT);
	return round_down(sp - sizeof(struct rt_sigframe), FRAME_ALIGNMENT) - 8;
}

static void forget(struct enx_thread *thread, u32 index)
{
	struct enx_signal *signal = &thread->signals[index];

	memmove(signal, signal + 1,
		(--thread->signal_count - index) * sizeof(*signal));
}

/*
 * A handler that leaves by longjmp never returns, so its record has to go some
 * other way. That the frame lies below the stack pointer proves nothing, as one
 * stack can lie inside another. That it has been overwritten does.
 */
static void forget_overwritten(struct enx_thread *thread, u64 new_frame)
{
	for (u32 i = thread->signal_count; i--;) {
		const struct enx_signal *signal = &thread->signals[i];
		u64 word;

		if (signal->frame - new_frame < sizeof(struct rt_sigframe) ||
		    new_frame - signal->frame < sizeof(struct rt_sigframe) ||
		    (enx_user_read(&word, signal->frame, sizeof(word)) &&
		     word != signal->restorer))
			forget(thread, i);
	}
}

static bool make_room(struct enx_thread *thread, u32 count)
{
	struct enx_signal *many;

	if (count <= ENX_INLINE_DELIVERIES)
		return true;
	if (thread->signals != thread->few_signals)
		return count <= ENX_MAX_DELIVERIES;
	many = enx_alloc(ENX_MAX_DELIVERIES * sizeof(*many));
	if (many)
		thread->signals = memcpy(many, thread->few_signals,
					 sizeof(thread->few_signals));
	return many;
}

void enx_signal_frames_record(struct enx_thread *thread,
			      const struct k_sigaction *action)
{
	const struct pt_regs *regs = current_pt_regs();
	const struct enx_signal signal = {
		.position = thread->position,
		.frame = frame_address(action, regs->sp),
		.restorer = (__force unsigned long)action->sa.sa_restorer,
		.ip = regs->ip,
		.sp = regs->sp,
	};

	forget_overwritten(thread, signal.frame);
	if (!make_room(thread, thread->signal_count + 1))
		forget(thread, 0);
	thread->signals[thread->signal_count++] = signal;
}

bool enx_signal_frames_inherit(struct enx_thread *child,
			       const struct enx_thread *parent)
{
	if (!make_room(child, parent->signal_count))
		return false;
	child->signal_count = parent->signal_count;
	memcpy(child->signals, parent->signals,
	       child->signal_count * sizeof(*child->signals));
	return true;
}

bool enx_signal_frames_take(struct enx_thread *thread, u64 frame,
			    struct enx_signal *signal)
{
	for (u32 i = thread->signal_count; i--;) {
		if (thread->signals[i].frame == frame) {
			*signal = thread->signals[i];
			forget(thread, i);
			return true;
		}
	}
	return false;
}

static bool is_reached(const struct enx_delivery *found, int count, u64 frame)
{
	while (count--)
		if (enx_range_holds(found[count].stack, frame))
			return true;
	return false;
}

int enx_signal_frames_describe(struct enx_thread *thread,
			       struct enx_range stack,
			       struct enx_delivery *found)
{
	int count = 0;

	forget_overwritten(thread, 0);
	/* Newest first: a walk meets the frames in that order. */
	for (u32 i = thread->signal_count; i--;) {
		const struct enx_signal *signal = &thread->signals[i];
		struct enx_range above;

		if (!enx_range_holds(stack, signal->frame) &&
		    !is_reached(found, count, signal->frame))
			continue;
		if (!enx_stack_extent(thread, signal->sp, &above))
			return -EAGAIN;
		above.start = min(max(above.start, signal->sp - ENX_RED_ZONE),
				  above.end);
		found[count++] =
			(struct enx_delivery){ signal->frame, signal->ip,
					       signal->sp, above };
	}
	return count;
}
