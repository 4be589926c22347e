// SPDX-License-Identifier: MIT
#include "origin.h"

#include "libenx/backend/backend.h"
#include "libenx/base/sys.h"
#include "libenx/config/profile.h"
#include "libenx/config/settings.h"
#include "libenx/objects/list.h"
#include "libenx/objects/reach.h"

struct pin_list {
	__u64 *pins;
	uint32_t count; /* can pass the limit */
	uint32_t reserved; /* so that each object can at least be named */
	/* The numbers that syscall() is given, and whether that is all. */
	struct enx_calls passed;
	bool all_passed;
};

static void add(struct pin_list *list, uint64_t site, uint32_t what)
{
	if (list->count < ENX_MAX_PINS)
		list->pins[list->count] = ENX_PIN(site, what);
	list->count++;
}

static void add_passed(struct pin_list *list, uint64_t site)
{
	add(list, site, list->all_passed ? ENX_PIN_SHARED : ENX_PIN_OPEN);
	for (uint32_t number = 0; number < ENX_MAP_CALLS; number++)
		if (enx_calls_hold(&list->passed, number))
			add(list, site, number);
}

/* A back end that takes no gaps assumes this of any object left out. */
static void add_mapless(struct pin_list *list, const struct enx_object *object)
{
	if (!enx_backend_can()->takes_gaps || list->count + 2 > ENX_MAX_PINS)
		return;
	add(list, object->start, ENX_PIN_OBJECT);
	add(list, object->start, ENX_PIN_MAPLESS);
}

/* One whose pins do not fit counts as having no map. */
static void add_object(struct pin_list *list, const struct enx_object *object)
{
	const struct enx_pin *pins =
		enx_map_table(&object->map, ENX_TABLE_PINS);
	uint32_t before = list->count;

	add(list, object->start, ENX_PIN_OBJECT);
	for (uint32_t i = 0; i < enx_map_count(&object->map, ENX_TABLE_PINS);
	     i++) {
		uint64_t site = object->start + pins[i].offset;

		if (pins[i].number < ENX_MAP_CALLS)
			add(list, site, pins[i].number);
		else if (pins[i].number == ENX_PIN_UNRESOLVED)
			add(list, site, ENX_PIN_OPEN);
		else if (pins[i].number == ENX_PIN_PASSED)
			add_passed(list, site);
	}
	if (list->count + list->reserved > ENX_MAX_PINS) {
		list->count = before;
		add_mapless(list, object);
	}
}

/* All that the library needs outside an update, whatever the table says. */
static void add_library(struct pin_list *list)
{
	uint64_t site = (uint64_t)enx_sys_site;

	add(list, site, ENX_PIN_OBJECT);
	add(list, site, SYS_rt_sigprocmask);
	add(list, site, SYS_getpid);
	add(list, site, SYS_newfstatat);
	add(list, site, SYS_exit_group);
	if (enx_profile_sees_values()) {
		add(list, site, SYS_getcwd);
		add(list, site, SYS_readlink);
	}
	if (!enx_settings()->align_ids)
		return;
	add(list, site, SYS_getresuid);
	add(list, site, SYS_getresgid);
	add(list, site, SYS_setresuid);
	add(list, site, SYS_setresgid);
}

uint32_t enx_check_origin_pin(struct enx_draft draft, __u64 *pins)
{
	const struct enx_link *link = &enx_reach_of(draft)->link;
	struct pin_list list = {
		.pins = pins,
		.reserved = 2 * enx_objects_space_of(draft)->count,
	};

	list.all_passed =
		enx_link_passed(link, &list.passed) &&
		(!link->reach->unbounded || enx_backend_can()->takes_gaps);
	add_library(&list);
	enx_for_each_object(object, draft) {
		if (enx_reach_part(draft, object) >= 0)
			add_object(&list, object);
		else if (object->size && !(object->flags & ENX_OBJECT_SELF))
			add_mapless(&list, object);
	}
	return list.count;
}
