/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A record of the signal frames that the kernel has built for a thread, by
 * which a forged frame can be told from a real one.
 */
#ifndef KMOD_SIGNAL_FRAMES_H
#define KMOD_SIGNAL_FRAMES_H

#include "call.h"

/* For a handler that is about to be set up. The caller holds the siglock. */
void enx_signal_frames_record(struct enx_thread *thread,
			      const struct k_sigaction *action);
/* For a child that runs on its parent's stack. False if there is no memory. */
bool enx_signal_frames_inherit(struct enx_thread *child,
			       const struct enx_thread *parent);
/* Moves the record of the frame at `frame` to `signal`. False if it has none.
 */
bool enx_signal_frames_take(struct enx_thread *thread, u64 frame,
			    struct enx_signal *signal);
/*
 * Lists the frames that a walk up `stack` can meet, and returns their number.
 * `found` has room for `signal_count`. -EAGAIN if the mappings are locked.
 */
int enx_signal_frames_describe(struct enx_thread *thread,
			       struct enx_range stack,
			       struct enx_delivery *found);

#endif
