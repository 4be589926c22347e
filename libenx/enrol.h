/* SPDX-License-Identifier: MIT */
/* Puts the process in the module's care, if there is a module. */
#ifndef LIBENX_ENROL_H
#define LIBENX_ENROL_H

#include <stdbool.h>
#include <stdint.h>

/* Until enx_enrol_commit(), only the library may make system calls. */
void enx_enrol(uint64_t in_libc);
bool enx_enrol_commit(void);

#endif
