/* SPDX-License-Identifier: MIT */
/* The profile that ENX_PROFILE names: what an earlier run was seen to do. */
#ifndef LIBENX_PROFILE_H
#define LIBENX_PROFILE_H

#include "core/profile/profile-text.h"
#include "core/space/space.h"

/* Read-only, in one mapping. */
struct enx_profile {
	size_t size;
	uint32_t digest; /* its enx_profile_digest() */
	uint32_t mask;
	struct enx_profile_text text;
	uint64_t keys[]; /* a hash set, at most half full */
};

/* Ends the process if the profile cannot be used. */
void enx_profile_start(void);
/* NULL if there is none. */
const struct enx_profile *enx_profile(void);
/* Whether arguments are learned, or held to a profile's patterns. */
bool enx_profile_sees_values(void);
/* There is a profile. */
bool enx_profile_has(uint64_t key);
/* Whether the profile or ENX_ALLOW names a violation's ID. */
bool enx_is_exempt(uint64_t id);
/* Flags an object that has just been given its map as learned or stale. */
void enx_profile_meet(struct enx_object *object, const char *path);

#endif
