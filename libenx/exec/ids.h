/* SPDX-License-Identifier: MIT */
/*
 * ENX_ALIGN_IDS. The loader drops a preload if a process calls exec while its
 * real and effective IDs differ. So a program that starts itself again has its
 * real IDs set to the effective ones, which needs no privilege, and the library
 * in the new image sets them back.
 */
#ifndef LIBENX_IDS_H
#define LIBENX_IDS_H

#include <stdbool.h>
#include <stdint.h>

#define ENX_IDS_VARIABLE "ENX_REAL_IDS"

struct enx_ids {
	uint32_t user, group; /* the real ones, as they were */
	char variable[sizeof(ENX_IDS_VARIABLE "=") + 16]; /* hands them on */
};

/* False if nothing has changed. Only the calling thread is affected. */
bool enx_ids_align(struct enx_ids *ids);
void enx_ids_restore(const struct enx_ids *ids);
/* In the new image, before it is protected. */
void enx_ids_start(char **environment);

#endif
