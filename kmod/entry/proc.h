/* SPDX-License-Identifier: GPL-2.0-only */
/* /proc/enx: how the operator sees the module's state. */
#ifndef KMOD_PROC_H
#define KMOD_PROC_H

int enx_proc_start(void);
void enx_proc_stop(void);

#endif
