// SPDX-License-Identifier: MIT
#include "profile.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/common/message.h"
#include "files.h"

static const char heading[] = ENX_PROFILE_FIRST_LINE
	"\n"
	"# See enx(8). Each of these three may be enforce, audit or off.\n"
	"programs enforce\n"
	"# Training misses rare paths, so enforce these only after a long audit.\n"
	"edges audit\n"
	"arguments audit\n";

char *enx_profile_read(const char *path, bool needed,
		       struct enx_profile_file *file)
{
	struct enx_profile_text profile = { 0 };
	const char *fault;
	struct stat st;

	*file = (struct enx_profile_file){ 0 };
	if (stat(path, &st))
		return errno == ENOENT && !needed ? NULL :
						    g_strdup(strerror(errno));
	if (!S_ISREG(st.st_mode) || st.st_size > ENX_PROFILE_MAX_SIZE)
		return g_strdup(ENX_PROFILE_TOO_LARGE);
	file->text = enx_file_read("%s", path);
	if (!file->text)
		return g_strdup(strerror(errno));
	/* With its first NUL, if it has one. */
	fault = enx_profile_parse(
		&profile, file->text,
		MIN((size_t)st.st_size, strlen(file->text) + 1));
	file->digest = enx_profile_digest(file->text, strlen(file->text));
	file->jit = profile.jit;
	file->switches = profile.switches;
	if (fault && profile.line)
		return g_strdup_printf("line %u: %s", profile.line, fault);
	return g_strdup(fault);
}

char *enx_profile_vet(const char *path, struct enx_profile_file *file)
{
	char *fault = enx_profile_read(path, true, file);
	g_autofree char *place = realpath(path, NULL);
	mode_t needed = S_IROTH;
	struct stat st;

	for (char *end; !fault && place && (end = strrchr(place, '/'));
	     *end = '\0', needed = S_IXOTH)
		if (!stat(place, &st) && !(st.st_mode & needed))
			fault = g_strdup_printf(
				"a service's other users could not read it; open %s to them, or move it to /etc/enx",
				place);
	return fault;
}

struct knowledge {
	struct enx_profile_text profile;
	GHashTable *keys;
	bool grew;
};

static void add_key(void *context, uint64_t key)
{
	struct knowledge *known = context;

	known->grew |= g_hash_table_add(known->keys, GSIZE_TO_POINTER(key));
}

/* It grows with each new line that has no key. */
static uint32_t size_of(const struct enx_profile_text *profile)
{
	return profile->paths_size + profile->jit + profile->switches +
	       profile->allowed_count + profile->detour_count +
	       profile->patterns.used;
}

/* NULL, or what is wrong with it. */
static const char *absorb(struct knowledge *known, const char *text)
{
	uint32_t size = size_of(&known->profile);
	const char *fault;

	known->grew = false;
	fault = enx_profile_parse(&known->profile, text, strlen(text));
	known->grew |= size_of(&known->profile) != size;
	return fault;
}

/* What an operator should read comes first. */
static int rank_of(const char *line)
{
	if (g_str_has_prefix(line, "edge") || g_str_has_prefix(line, "flow"))
		return 2;
	return g_str_has_prefix(line, "object");
}

static int by_text(const void *left, const void *right)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;

	return rank_of(a) - rank_of(b) ?: strcmp(a, b);
}

int enx_profile_merge(const char *old, char **lines, char **merged)
{
	g_autofree struct knowledge *known = g_new0(struct knowledge, 1);
	g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) text = g_string_new(old ?: heading);
	const char *end = strstr(text->str, "\r\n") ? "\r\n" : "\n";
	int added = 0;

	known->keys = keys;
	known->profile.add = add_key;
	known->profile.context = known;
	absorb(known, text->str);
	qsort(lines, g_strv_length(lines), sizeof(*lines), by_text);
	for (; *lines; lines++) {
		g_autofree char *alone =
			g_strconcat(ENX_PROFILE_FIRST_LINE "\n", *lines, NULL);
		const char *fault = absorb(known, alone);

		if (fault) {
			enx_complain("learn", "%s", fault);
			return -1;
		}
		if (!known->grew)
			continue;
		g_string_append_printf(text, "%s%s%s", added++ ? "" : end,
				       *lines, end);
	}
	*merged = g_strdup(text->str);
	return added;
}
