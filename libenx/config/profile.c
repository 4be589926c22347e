// SPDX-License-Identifier: MIT
#include "profile.h"

#include <string.h>

#include "learning.h"
#include "libenx/base/message.h"
#include "libenx/base/read-only.h"
#include "libenx/base/sys.h"
#include "settings.h"

static const struct enx_profile *current ENX_FIXED;

static _Noreturn void refuse(uint32_t line, const char *why)
{
	char buffer[256];
	struct enx_text text = enx_text_in(buffer, sizeof(buffer));

	if (line) {
		enx_text_add(&text, "line ");
		enx_text_number(&text, line, 10);
		enx_text_add(&text, ": ");
	}
	enx_text_add(&text, why);
	enx_message_fatal("ENX_PROFILE", enx_settings()->profile, buffer);
}

static const uint64_t *slot_of(const struct enx_profile *profile, uint64_t key)
{
	uint32_t at = key >> 2;

	while (profile->keys[at & profile->mask] &&
	       profile->keys[at & profile->mask] != key)
		at++;
	return &profile->keys[at & profile->mask];
}

static void add_key(void *profile, uint64_t key)
{
	*(uint64_t *)slot_of(profile, key) = key;
}

static struct enx_profile *parse(const char *text, size_t size,
				 uint32_t key_count)
{
	uint32_t slots = 2U << (32 - __builtin_clz(key_count | 1));
	size_t bytes = sizeof(struct enx_profile) + slots * sizeof(uint64_t);
	struct enx_profile *profile = enx_sys_allocate(bytes);
	const char *fault;

	if (!profile)
		refuse(0, "there is no memory for it");
	profile->size = bytes;
	profile->mask = slots - 1;
	profile->text.add = key_count ? add_key : NULL;
	profile->text.context = profile;
	fault = enx_profile_parse(&profile->text, text, size);
	if (fault)
		refuse(profile->text.line, fault);
	return profile;
}

/* The first reading finds how large the set must be. */
static const struct enx_profile *load(int fd, size_t size)
{
	char *text = enx_sys_allocate(size + 1);
	struct enx_profile *draft, *profile;

	if (!text || !enx_sys_read(fd, text, size))
		refuse(0, "it cannot be read");
	draft = parse(text, size, 0);
	profile = parse(text, size, draft->text.key_count);
	profile->digest = enx_profile_digest(text, size);
	enx_sys(SYS_munmap, draft, draft->size);
	enx_sys(SYS_munmap, text, size + 1);
	if (enx_sys(SYS_mprotect, profile, profile->size, PROT_READ))
		refuse(0, "it cannot be made read-only");
	return profile;
}

bool enx_profile_has(uint64_t key)
{
	return *slot_of(current, key);
}

void enx_profile_start(void)
{
	const struct enx_settings *settings = enx_settings();
	struct stat st;
	int fd;

	if (!*settings->profile || *settings->learn)
		return;
	fd = enx_sys_open(AT_FDCWD, settings->profile, O_RDONLY);
	if (fd < 0)
		refuse(0, strerrordesc_np(-fd) ?: "it cannot be opened");
	if (!enx_sys_stat(fd, "", &st) || !S_ISREG(st.st_mode) ||
	    st.st_size > ENX_PROFILE_MAX_SIZE)
		refuse(0, ENX_PROFILE_TOO_LARGE);
	current = load(fd, st.st_size);
	enx_sys(SYS_close, fd);
	enx_settings_widen(current->text.jit, current->text.switches);
}

const struct enx_profile *enx_profile(void)
{
	return current;
}

bool enx_profile_sees_values(void)
{
	return enx_settings()->checks & ENX_CHECK_ARGS &&
	       (*enx_settings()->learn || (current && current->text.arguments));
}

static bool lists(const uint64_t *ids, uint32_t count, uint64_t id)
{
	while (count--)
		if (ids[count] == id)
			return true;
	return false;
}

bool enx_is_exempt(uint64_t id)
{
	const struct enx_settings *settings = enx_settings();

	return lists(settings->allowed, settings->allowed_count, id) ||
	       (current &&
		lists(current->text.allowed, current->text.allowed_count, id));
}

void enx_profile_meet(struct enx_object *object, const char *path)
{
	if (!object->map.header || object->flags & ENX_OBJECT_SELF)
		return;
	enx_learn_object(object, path);
	if (!current)
		return;
	object->name_hash = enx_map_name(object->name);
	if (enx_profile_has(
		    enx_profile_file_key(object->map.header->content.low)))
		object->flags |= ENX_OBJECT_LEARNED;
	else if (enx_profile_has(enx_profile_name_key(object->name)))
		object->flags |= ENX_OBJECT_STALE;
}
