/* SPDX-License-Identifier: GPL-2.0-only */
/* The signal frames that the kernel has really built. */
#ifndef KMOD_SIGNAL_FRAMES_H
#define KMOD_SIGNAL_FRAMES_H

#include "call.h"

/* A handler is about to be set up. The caller holds the siglock. */
void enx_signal_frames_record(struct enx_thread *thread,
			const struct k_sigaction *action);
bool enx_signal_frames_inherit(struct enx_thread *child,
			 const struct enx_thread *parent);
enum enx_outcome enx_signal_frames_check_return(struct enx_call *call);
/*
 * Gives those that a walk up `stack` can meet, in room for `signal_count`, and
 * how many they are. -EAGAIN if the mappings are locked.
 */
int enx_signal_frames_describe(struct enx_thread *thread, struct enx_range stack,
			 struct enx_delivery *found);

#endif
