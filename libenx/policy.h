/* SPDX-License-Identifier: MIT */
/* Gives the module the process's pins and its table of system calls. */
#ifndef LIBENX_POLICY_H
#define LIBENX_POLICY_H

#include <stdbool.h>

struct enx_tables;

/* Finds out whether the module takes them. The process has just enrolled. */
void enx_policy_start(void);
/* In an update. False if the module keeps the old ones. */
bool enx_policy_hand_over(struct enx_tables *tables);

#endif
