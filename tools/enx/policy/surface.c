// SPDX-License-Identifier: MIT
#include "surface.h"

#include "targets.h"

/* glibc's other ways to run a program call the first of these. */
static const struct {
	const char *word, *names[6];
} goals[] = {
	{ "exec",
	  { "execve", "execveat", "fexecve", "posix_spawn", "posix_spawnp" } },
	{ "system", { "system", "popen" } },
	{ "mprotect", { "mprotect", "pkey_mprotect" } },
};

/* Most of libc leads to mprotect, through malloc, with arguments of its own. */
#define NOT_WITHIN_LIBC (1 << 2)

struct exposure {
	uint32_t targets;
	uint8_t goals; /* a bit for each */
};

struct survey {
	const struct enx_linked *linked;
	struct enx_targets targets;
	uint8_t *leads; /* for each function, the goals that its calls get to */
	GArray *counts; /* of each site's targets */
	uint32_t exposed, by_goal[G_N_ELEMENTS(goals)];
	json_object *sites; /* NULL unless they are listed */
};

/* Adds goals to each definition of a name. Gives all that those have. */
static uint8_t meet_name(struct survey *survey, uint32_t name, uint8_t added)
{
	const struct enx_link *link = &survey->linked->link;
	uint8_t leads = 0;

	for (uint32_t part = 0; part < link->part_count; part++) {
		const struct enx_map *map = &link->parts[part].map;
		const struct enx_export *export;
		uint32_t probe = 0;

		while ((export = enx_map_next_export(map, name, &probe)))
			if (export->function < map->function_count)
				leads |= survey->leads[survey->targets
							       .first[part] +
						       export->function] |=
					added;
	}
	return leads;
}

/* Gives each caller its callees' goals. False if that changes nothing. */
static bool spread(struct survey *survey, uint32_t part)
{
	const struct enx_map *map = &survey->linked->link.parts[part].map;
	const uint32_t *nodes = enx_map_table(map, ENX_TABLE_NODES),
		       *edges = enx_map_table(map, ENX_TABLE_EDGES),
		       *imports = enx_map_table(map, ENX_TABLE_IMPORTS);
	uint32_t count = enx_map_count(map, ENX_TABLE_IMPORTS);
	uint8_t *leads = survey->leads + survey->targets.first[part];
	uint8_t *imported = g_malloc(count);
	uint32_t probe = 0;
	uint8_t local =
		enx_map_next_export(map, enx_map_name("mprotect"), &probe) ?
			~NOT_WITHIN_LIBC :
			UINT8_MAX;
	bool changed = false;

	for (uint32_t i = 0; i < count; i++)
		imported[i] = meet_name(survey, imports[i], 0);
	for (uint32_t function = 0; function < map->function_count;
	     function++) {
		uint8_t before = leads[function];

		for (uint32_t i = nodes[function]; i < nodes[function + 1]; i++)
			if (edges[i] < map->function_count)
				leads[function] |= leads[edges[i]] & local;
			else if (edges[i] - ENX_EDGE_IMPORT < count)
				leads[function] |=
					imported[edges[i] - ENX_EDGE_IMPORT];
		changed |= leads[function] != before;
	}
	g_free(imported);
	return changed;
}

static void find_leads(struct survey *survey)
{
	for (size_t goal = 0; goal < G_N_ELEMENTS(goals); goal++)
		for (const char *const *name = goals[goal].names; *name; name++)
			meet_name(survey, enx_map_name(*name), 1 << goal);
	for (bool changed = true; changed;) {
		changed = false;
		for (uint32_t i = 0; i < survey->linked->link.part_count; i++)
			changed |= spread(survey, i);
	}
}

static struct exposure *measure(const struct survey *survey, uint32_t part,
				const struct enx_site *site)
{
	g_autofree uint8_t *set = enx_targets_of(&survey->targets, part, site);
	struct exposure *exposure = g_new0(struct exposure, 1);

	for (size_t i = 0; i < enx_targets_size(&survey->targets); i++) {
		exposure->targets += set[i];
		exposure->goals |= set[i] ? survey->leads[i] : 0;
	}
	return exposure;
}

static void add_site(struct survey *survey, uint32_t part,
		     const struct enx_site *site, struct exposure exposure)
{
	json_object *record, *reached;

	g_array_append_val(survey->counts, exposure.targets);
	survey->exposed += !!exposure.goals;
	for (size_t goal = 0; goal < G_N_ELEMENTS(goals); goal++)
		survey->by_goal[goal] += exposure.goals >> goal & 1;
	if (!survey->sites || !exposure.goals)
		return;
	record = enx_add_record(survey->sites);
	enx_linked_put_place(record, "site", survey->linked, part, site->offset,
			     true);
	enx_put_number(record, "targets", exposure.targets);
	reached = enx_put_list(record, "reaches");
	for (size_t goal = 0; goal < G_N_ELEMENTS(goals); goal++)
		if (exposure.goals >> goal & 1)
			enx_add_text(reached, goals[goal].word);
}

static void add_part(struct survey *survey, uint32_t part)
{
	const struct enx_link *link = &survey->linked->link;
	const struct enx_map *map = &link->parts[part].map;
	g_autoptr(GHashTable) known =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	for (const struct enx_site *site = map->sites;
	     site->offset != UINT32_MAX; site++) {
		g_autofree char *key = enx_targets_key(map, site);
		struct exposure *exposure;

		if (!key || !enx_link_has_function(link, part, site->function))
			continue;
		exposure = g_hash_table_lookup(known, key);
		if (!exposure) {
			exposure = measure(survey, part, site);
			g_hash_table_insert(known, g_strdup(key), exposure);
		}
		add_site(survey, part, site, *exposure);
	}
}

static int compare_counts(const void *one, const void *other)
{
	return *(const int *)one - *(const int *)other;
}

static void put_counts(json_object *record, GArray *counts)
{
	guint count = counts->len;
	uint64_t sum = 0;

	enx_put_number(record, "count", count);
	if (!count)
		return;
	g_array_sort(counts, compare_counts);
	for (guint i = 0; i < count; i++)
		sum += g_array_index(counts, int, i);
	enx_put_number(record, "median_targets",
		       g_array_index(counts, int, count / 2));
	enx_put_number(record, "mean_targets",
		       (int64_t)((sum + count / 2) / count));
	enx_put_number(record, "worst_targets",
		       g_array_index(counts, int, count - 1));
}

void enx_surface_describe(json_object *report, const struct enx_linked *linked,
			  bool listed)
{
	json_object *counts = enx_put_record(report, "indirect_sites");
	json_object *surface = enx_put_record(report, "surface");
	struct survey survey = {
		.linked = linked,
		.counts = g_array_new(false, false, sizeof(int)),
		.sites = listed ? json_object_new_array() : NULL
	};

	enx_targets_init(&survey.targets, linked);
	survey.leads = g_malloc0(enx_targets_size(&survey.targets));
	find_leads(&survey);
	for (uint32_t part = 0; part < linked->link.part_count; part++)
		add_part(&survey, part);
	put_counts(counts, survey.counts);
	enx_put_number(surface, "count", survey.exposed);
	for (size_t goal = 0; goal < G_N_ELEMENTS(goals); goal++)
		enx_put_number(surface, goals[goal].word, survey.by_goal[goal]);
	if (listed)
		json_object_object_add(surface, "sites", survey.sites);
	g_array_unref(survey.counts);
	g_free(survey.leads);
}
