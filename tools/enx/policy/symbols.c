// SPDX-License-Identifier: MIT
#include "symbols.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/enx/settings/needs.h"
#include "tools/enx/base/program.h"

struct candidate {
	const char *path;
	struct enx_elf elf;
};

static GArray *find_candidates(const struct enx_violation *violation)
{
	GArray *candidates =
		g_array_new(false, false, sizeof(struct candidate));
	const char *exe = enx_violation_field(violation, "exe");
	g_autofree char *enabled =
		violation->unit &&
				g_str_has_suffix(violation->unit, ".service") ?
			enx_unit_enabled_as(violation->unit) :
			NULL;
	struct candidate candidate;
	struct enx_needs needs;

	enx_needs_init(&needs);
	if (enx_program_inspect(exe, &candidate.elf) && candidate.elf.native)
		enx_needs_add_path(&needs, exe);
	if (enabled)
		enx_needs_add_named(&needs, enabled, false);
	enx_needs_add_common(&needs);
	for (guint i = 0; i < needs.files->len; i++) {
		candidate.path = needs.files->pdata[i];
		if (enx_program_inspect(candidate.path, &candidate.elf))
			g_array_append_val(candidates, candidate);
	}
	return candidates;
}

static const GArray *candidates_for(const struct enx_violation *violation)
{
	g_autofree char *key =
		g_strconcat(violation->unit ?: "", " ",
			    enx_violation_field(violation, "exe"), NULL);
	static GHashTable *cache;

	if (!cache)
		cache = g_hash_table_new(g_str_hash, g_str_equal);
	if (!g_hash_table_contains(cache, key))
		g_hash_table_insert(cache, g_strdup(key),
				    find_candidates(violation));
	return g_hash_table_lookup(cache, key);
}

static char *object_of(const char *frame)
{
	const char *plus = g_strrstr(frame, "+0x");

	return g_strndup(frame, plus ? plus - frame : 0);
}

/* All of it, or its first digits. NULL if the report does not give it. */
static char *logged_build(const struct enx_violation *violation,
			  const char *object)
{
	g_auto(GStrv) builds =
		g_strsplit(enx_violation_field(violation, "builds"), ",", 0);
	size_t length = strlen(object);

	for (char **build = builds; *build; build++)
		if (!strncmp(*build, object, length) &&
		    (*build)[length] == ':' && (*build)[length + 1])
			return g_strdup(*build + length + 1);
	return NULL;
}

/* With no build ID to go by, the file must be older than the report. */
static const struct candidate *find(const struct enx_violation *violation,
				    const char *object)
{
	g_autofree char *build = logged_build(violation, object);
	const GArray *candidates = candidates_for(violation);
	struct stat st;

	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *at =
			&g_array_index(candidates, struct candidate, i);

		if (build ? g_str_has_prefix(at->elf.build_id, build) :
			    !strcmp(basename(at->path), object) &&
				    !stat(at->path, &st) &&
				    (uint64_t)st.st_ctime * G_USEC_PER_SEC <
					    violation->last)
			return at;
	}
	return NULL;
}

const char *enx_symbols_file(const struct enx_violation *violation,
			     const char *frame)
{
	g_autofree char *object = object_of(frame);
	const struct candidate *found = find(violation, object);

	return found ? found->path : NULL;
}

static Dwfl_Module *open_module(const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address
	};
	static GHashTable *cache;
	Dwfl *session;

	if (!cache)
		cache = g_hash_table_new(g_str_hash, g_str_equal);
	if (!g_hash_table_contains(cache, path) &&
	    (session = dwfl_begin(&callbacks))) {
		g_hash_table_insert(
			cache, g_strdup(path),
			dwfl_report_elf(session, path, path, -1, 0, true));
		dwfl_report_end(session, NULL, NULL);
	}
	return g_hash_table_lookup(cache, path);
}

/* A return address belongs to the call before it, if there is one. */
void enx_symbols_put(json_object *record, const char *path, uint64_t address,
		     bool after_call)
{
	Dwfl_Module *module = open_module(path);
	Dwfl_Line *line =
		module ? dwfl_module_getsrc(module, address - after_call) :
			 NULL;
	g_autofree char *symbol = NULL, *source = NULL;
	const char *name, *file;
	GElf_Off offset;
	GElf_Sym entry;
	int number;

	name = dwfl_module_addrinfo(module, address - after_call, &offset,
				    &entry, NULL, NULL, NULL);
	if (name && offset < entry.st_size)
		symbol = g_strdup_printf("%s+0x%" PRIx64, name,
					 offset + after_call);
	file = dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL);
	if (file)
		source = g_strdup_printf("%s:%d", file, number);
	enx_put_text(record, "symbol", symbol);
	enx_put_text(record, "source", source);
}

static void add_object(json_object *objects,
		       const struct enx_violation *violation,
		       const char *object)
{
	g_autofree char *build = logged_build(violation, object);
	const struct candidate *found = find(violation, object);
	json_object *record;

	enx_for_each(known, objects)
		if (!strcmp(enx_get_text(known, "object"), object))
			return;
	if (!build && !found)
		return;
	record = enx_add_record(objects);
	enx_put_text(record, "object", object);
	enx_put_text(record, "build_id",
		     found && *found->elf.build_id ? found->elf.build_id :
						     build);
	enx_put_text(record, "path", found ? found->path : NULL);
}

/* A long list is cut short, but the site's two frames are always given. */
static char **list_frames(const struct enx_violation *violation)
{
	const char *frames = enx_violation_field(violation, "frames");
	const char *last = enx_violation_field(violation, "frame");
	g_autofree char *all =
		g_str_has_suffix(frames, last) ?
			g_strdup(frames) :
			g_strjoin(",", frames,
				  enx_violation_field(violation, "callee"),
				  last, NULL);

	return g_strsplit(all, ",", 0);
}

void enx_symbols_describe(json_object *record,
			  const struct enx_violation *violation)
{
	bool ends_in_call = strcmp(enx_violation_field(violation, "reason"),
				   "no-call") != 0;
	json_object *frames = enx_put_list(record, "frames");
	json_object *objects = enx_put_list(record, "objects");
	g_auto(GStrv) list = list_frames(violation);

	for (char **frame = list; *frame; frame++) {
		g_autofree char *object = object_of(*frame);
		const char *path = enx_symbols_file(violation, *frame);
		json_object *entry;

		if (!**frame)
			continue;
		entry = enx_add_record(frames);
		enx_put_text(entry, "frame", *frame);
		if (path)
			enx_symbols_put(
				entry, path,
				strtoull(*frame + strlen(object), NULL, 16),
				frame[1] || ends_in_call);
		add_object(objects, violation, object);
	}
}
