/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the kernel calls the module. */
#ifndef KMOD_PROBES_H
#define KMOD_PROBES_H

int enx_probes_start(void);
void enx_probes_stop(void);

#endif
