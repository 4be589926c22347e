// SPDX-License-Identifier: MIT
/*
 * Linked into a copy of libenx.so, in front of the walker. In the program named
 * $EDGES_OF, each edge of each walk is judged again with random wrong callees.
 * The totals go in the file $EDGE_COUNTS, as a struct counts.
 */
#include <enx/store.h>
#include <enx/text.h>

#include "core/walk/arguments.h"
#include "core/walk/edge.h"
#include "libenx/base/sys.h"
#include "libenx/objects/list.h"

#define TRIALS 8

/* NOLINTBEGIN: the linker's names */
bool __real_enx_walk(struct enx_walk *walk);
bool __wrap_enx_walk(struct enx_walk *walk);
__typeof__(enx_arguments_lead_to) __real_enx_arguments_lead_to,
	__wrap_enx_arguments_lead_to;
/* NOLINTEND */

static struct counts {
	uint64_t trials, rejected;
	uint64_t indirect, indirect_rejected; /* of those, at indirect calls */
} * counts;

struct survey {
	struct enx_walk walk;
	struct enx_callee below;
	/* For this frame, so far. */
	struct enx_callee accepted[TRIALS];
	int accepted_count;
};

static const char *find_variable(char **environment, const char *prefix)
{
	for (; *environment; environment++)
		if (enx_text_after(*environment, prefix))
			return enx_text_after(*environment, prefix);
	return "";
}

/* Before the library's own, and so before enrolment. */
static __attribute__((constructor(101))) void start(int argc, char **argv,
						    char **environment)
{
	const char *rest =
		enx_text_after(enx_text_basename(*argv),
			       find_variable(environment, "EDGES_OF="));
	int fd;

	if (!argc || !rest || *rest)
		return;
	fd = enx_sys_open(AT_FDCWD, find_variable(environment, "EDGE_COUNTS="),
			  O_RDWR);
	counts = enx_sys_map(sizeof(*counts), PROT_READ | PROT_WRITE,
			     MAP_SHARED, fd);
	enx_sys(SYS_close, fd);
}

static uint32_t function_count(const struct enx_object *object)
{
	return object->size && object->map.header &&
			       !(object->flags & ENX_OBJECT_SELF) ?
		       enx_map_count(&object->map, ENX_TABLE_FUNCTIONS) :
		       0;
}

/* Each function of the process is as likely as any other. */
static struct enx_callee draw(uint64_t seed)
{
	const struct enx_space *space = enx_objects_space();
	const struct enx_object *object = space->objects;
	uint64_t total = 0, index;

	for (uint32_t i = 0; i < space->count; i++)
		total += function_count(&object[i]);
	index = XXH3_64bits(&seed, sizeof(seed)) % (total ?: 1);
	for (; index >= function_count(object); object++)
		index -= function_count(object);
	return (struct enx_callee){ object, index };
}

static bool is_wrong(struct enx_callee callee, struct enx_callee genuine)
{
	const struct enx_function *function =
		enx_map_function(&callee.object->map, callee.id);

	return !(function->flags & ENX_FUNCTION_PLT) &&
	       (callee.object != genuine.object || callee.id != genuine.id);
}

static void try_callees(struct survey *survey, const struct enx_object *object,
			const struct enx_site *site)
{
	bool indirect = site->kind == ENX_SITE_INDIRECT;

	for (int i = 0; i < TRIALS; i++) {
		uint64_t trial =
			__atomic_fetch_add(&counts->trials, 1, __ATOMIC_RELAXED)
			<< 16;
		struct enx_callee callee;
		bool rejected;

		do
			callee = draw(trial++);
		while (!is_wrong(callee, survey->below));
		rejected = enx_edge_judge(&survey->walk, object, site, callee,
					  false)
				   .fault;
		if (!rejected)
			survey->accepted[survey->accepted_count++] = callee;
		__atomic_fetch_add(&counts->rejected, rejected,
				   __ATOMIC_RELAXED);
		__atomic_fetch_add(&counts->indirect, indirect,
				   __ATOMIC_RELAXED);
		__atomic_fetch_add(&counts->indirect_rejected,
				   indirect && rejected, __ATOMIC_RELAXED);
	}
}

static void visit(struct enx_walk *walk, uint64_t ip)
{
	const struct enx_object *object = enx_space_find(walk->space, ip);
	struct survey *survey = (struct survey *)walk;
	const struct enx_site *site;

	survey->accepted_count = 0;
	if (!object || !function_count(object))
		return;
	site = enx_map_site(&object->map, ip - object->start);
	if (site && site->kind <= ENX_SITE_INDIRECT)
		try_callees(survey, object, site);
	survey->below = (struct enx_callee){ object, site ? site->function :
							    ENX_MAP_NONE };
}

/* The walk calls this after visit(), for a frame that has a pointer to check.
 */
/* NOLINTNEXTLINE: the linker's name */
enum enx_fit __wrap_enx_arguments_lead_to(const struct enx_walk *walk,
					  struct enx_place *place,
					  struct enx_callee callee)
{
	const struct survey *survey = (const struct survey *)walk;

	for (int i = 0; walk->visit == visit && i < survey->accepted_count;
	     i++) {
		struct enx_place copy = *place;
		bool rejected = __real_enx_arguments_lead_to(
					walk, &copy, survey->accepted[i]) ==
				ENX_MISFITS;

		__atomic_fetch_add(&counts->rejected, rejected,
				   __ATOMIC_RELAXED);
		__atomic_fetch_add(&counts->indirect_rejected, rejected,
				   __ATOMIC_RELAXED);
	}
	return __real_enx_arguments_lead_to(walk, place, callee);
}

bool __wrap_enx_walk(struct enx_walk *walk) /* NOLINT: the linker's name */
{
	struct survey survey = { .walk = *walk };

	survey.walk.visit = visit;
	if (counts)
		__real_enx_walk(&survey.walk);
	return __real_enx_walk(walk);
}
