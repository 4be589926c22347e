/* SPDX-License-Identifier: MIT */
/*
 * ENX_PER_PROGRAM: variables that hold for one program alone. Its words are an
 * absolute path, then that program's NAME=VALUE, then the next path. %XX stands
 * for a byte.
 */
#ifndef LIBENX_PER_PROGRAM_H
#define LIBENX_PER_PROGRAM_H

#include <stdint.h>

/*
 * Sets the two fields of struct enx_status, or leaves them at 0. Ends the
 * process if `value` makes no sense.
 */
void enx_per_program_start(const char *value, uint32_t *digest,
			   uint32_t *position);
/* This program's own variables. They are writable, so for start-up alone. */
char *const *enx_per_program(void);

#endif
