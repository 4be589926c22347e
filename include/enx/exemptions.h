/* SPDX-License-Identifier: MIT */
/*
 * The IDs of the violations that a back end finds without a walk. Each back end
 * gives the same ones. Operators store them, so no release may compute them
 * differently.
 */
#ifndef ENX_EXEMPTIONS_H
#define ENX_EXEMPTIONS_H

#include <enx/abi.h>
#include <enx/settings.h>
#include <enx/text.h>

/* The key of the pages that hold the wrappers' entry points, and nothing else.
 */
#define ENX_KEY_WRAPPERS 1

/* Beside a call's number, in `detail`. */
#define ENX_DETAIL_32_BIT (1ULL << 32)
#define ENX_DETAIL_AFTER(state) ((__u64)(state) << 40)

/* `key` and `offset` are 0 for code that lies in no object. Never 0. */
static inline __u64 enx_exemption_id(const char *reason, __u64 detail,
				     __u64 key, __u64 offset)
{
	const __u64 words[] = { detail, key, offset, 0 };
	__u64 id = 0;

	while (*reason)
		id = id * 31 + *reason++;
	for (int i = 0; i < 4; i++) {
		id = (id ^ words[i]) * 0x9e3779b97f4a7c15ULL;
		id ^= id >> 29;
	}
	return id ?: 1;
}

/* For one call from one instruction. */
static inline __u64 enx_exemption_of_call(const char *reason, __u64 detail,
					  const struct enx_loaded *object,
					  __u64 site)
{
	return enx_exemption_id(reason, detail, object ? object->key : 0,
				object ? site - object->start : 0);
}

/* For all of an object whose code is no longer trusted. */
static inline __u64 enx_exemption_of_code(__u64 key)
{
	return enx_exemption_id("untrusted-code", ~0ULL, key, 0);
}

/* For making the wrappers' entry points writable. */
static inline __u64 enx_exemption_of_wrappers(void)
{
	return enx_exemption_id("sealed", ~0ULL, ENX_KEY_WRAPPERS, 0);
}

#define ENX_CURE_SWITCH "ENX_SWITCH_STACKS=1"
#define ENX_CURE_JIT "ENX_JIT=1"
#define ENX_CURE_RELAXED "ENX_REQUIRE=kernel"
#define ENX_CURE_LEARN "learn"
/* The call's name follows. */
#define ENX_CURE_REMOVED "ENX_SYSCALLS=+"

/*
 * Adds the fields `id`, `hint` and `cure` to a report. With no `cure`, it is
 * the exemption.
 */
static inline void enx_report_add_cure(struct enx_text *text, __u64 id,
				       bool hint, const char *cure)
{
	if (id) {
		enx_text_add(text, " id=");
		enx_text_hex(text, id, ENX_ID_DIGITS);
	}
	if (hint)
		enx_text_add(text, " hint=" ENX_CURE_JIT);
	enx_text_add(text, " cure=");
	enx_text_add(text, cure ?: "ENX_ALLOW=");
	if (!cure)
		enx_text_hex(text, id, ENX_ID_DIGITS);
}

#endif
