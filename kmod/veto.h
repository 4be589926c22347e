/* SPDX-License-Identifier: GPL-2.0-only */
/* Proves that this kernel lets a probe cancel a system call. */
#ifndef KMOD_VETO_H
#define KMOD_VETO_H

#include <linux/types.h>

int enx_veto_start(void);
void enx_veto_stop(void);
bool enx_veto_is_proven(void);

#endif
