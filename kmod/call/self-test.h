/* SPDX-License-Identifier: GPL-2.0-only */
/* Proves that this kernel lets a probe cancel a system call. */
#ifndef KMOD_SELF_TEST_H
#define KMOD_SELF_TEST_H

#include <linux/types.h>

int enx_self_test_start(void);
void enx_self_test_stop(void);
bool enx_self_test_has_passed(void);

#endif
