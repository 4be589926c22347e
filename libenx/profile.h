/* SPDX-License-Identifier: MIT */
/* Applies the profile that ENX_PROFILE names. */
#ifndef LIBENX_PROFILE_H
#define LIBENX_PROFILE_H

#include "profile-text.h"
#include "space.h"

/* Read-only, in one mapping. */
struct enx_profile {
	size_t size;
	uint32_t mask;
	struct enx_profile_text text;
	uint64_t keys[]; /* a hash set, at most half full */
};

/* Before enrolment. Ends the process if the profile cannot be used. */
void enx_profile_start(void);
/* In the first update. */
bool enx_profile_hand_over(void);
/* The process has a profile. */
bool enx_profile_has(uint64_t key);
/* Flags an object that has just been given its map. */
void enx_profile_meet(struct enx_object *object);

#endif
