/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * /proc/enx/units. Reading gives each service's counts. Root may write
 * "audit UNIT" to have its violations only reported, and "end UNIT" to undo it.
 */
#ifndef KMOD_PROC_UNITS_H
#define KMOD_PROC_UNITS_H

#include <linux/proc_fs.h>

extern const struct proc_ops enx_proc_units;

#endif
