// SPDX-License-Identifier: MIT
/*
 * From glibc 2.34 to 2.43 the state begins with 16 namespaces, the count of
 * those in use, two or three recursive locks, and the count of objects ever
 * loaded.
 */
#include "loader-state.h"

#include <pthread.h>

#include "libenx/base/read-only.h"
#include "next.h"

#define NAMESPACES 16
#define MAX_OFFSET 4096 /* of the first lock */

/* How each namespace begins. */
struct namespace
{
	const struct link_map *first;
	uint32_t count;
};

static struct {
	const char *namespaces;
	const pthread_mutex_t *lock;
	const volatile uint64_t *loads;
	uint32_t stride; /* from one namespace to the next */
	uint32_t thread_id; /* its offset in glibc's struct pthread */
} state ENX_FIXED;

static bool is_ours(const pthread_mutex_t *lock)
{
	int owner = __atomic_load_n(&lock->__data.__owner, __ATOMIC_RELAXED);

	return owner &&
	       owner ==
		       *(const int *)((const char *)__builtin_thread_pointer() +
				      state.thread_id);
}

static bool is_lock(const pthread_mutex_t *lock)
{
	return lock->__data.__kind == PTHREAD_MUTEX_RECURSIVE;
}

static const volatile struct namespace *namespace_at(uint32_t space)
{
	return (const void *)(state.namespaces + (size_t)space * state.stride);
}

void enx_loader_state_find(void)
{
	/* For debuggers: the field's bits, its count and its offset. */
	const uint32_t *thread_id =
		enx_next_definition("_thread_db_pthread_tid", NULL);
	const char *start = enx_next_definition("_rtld_global", NULL);

	if (!thread_id || !start)
		return;
	state.thread_id = thread_id[2];
	for (uint32_t at = 8; at < MAX_OFFSET; at += 8 * NAMESPACES) {
		const pthread_mutex_t *lock = (const void *)(start + at);

		if (!is_lock(lock) || !is_ours(lock))
			continue;
		state.namespaces = start;
		state.stride = at / NAMESPACES / 8 * 8;
		state.lock = lock;
		while (is_lock(lock))
			lock++;
		state.loads = (const void *)lock;
		return;
	}
}

uint64_t enx_loader_generation(void)
{
	uint64_t loaded = 0;

	for (uint32_t space = 0; space < enx_loader_namespace_count(); space++)
		loaded += namespace_at(space)->count;
	return *state.loads << 32 | loaded;
}

bool enx_loader_state_found(void)
{
	uint32_t count = 0;

	if (!state.lock || enx_loader_namespace_count() - 1 >= NAMESPACES ||
	    namespace_at(0)->first != _r_debug.r_map)
		return false;
	for (const struct link_map *map = _r_debug.r_map; map;
	     map = map->l_next)
		count++;
	return namespace_at(0)->count == count;
}

bool enx_loader_is_locked(void)
{
	return is_ours(state.lock);
}

uint32_t enx_loader_namespace_count(void)
{
	return ((const volatile uint64_t *)state.lock)[-1];
}

const struct link_map *enx_loader_first_object(uint32_t space)
{
	return namespace_at(space)->first;
}

/*
 * dlclose lowers the count before it frees a link_map. So what was read from
 * one is sound if the generation is still the same afterwards. False if it is
 * not.
 */
static bool search(uint32_t space, uint64_t address, uint32_t bounds,
		   const struct link_map **found)
{
	uint64_t before = enx_loader_generation();
	const volatile struct link_map *map = enx_loader_first_object(space);

	while (map) {
		const volatile uint64_t *range =
			(const void *)((const char *)map + bounds);
		bool holds = range[0] <= address && address < range[1];
		const struct link_map *next = map->l_next;

		if (enx_loader_generation() != before)
			return false;
		if (holds)
			break;
		map = next;
	}
	*found = (const struct link_map *)map;
	return true;
}

const struct link_map *enx_loader_search(uint64_t address, uint32_t bounds)
{
	const struct link_map *found = NULL;

	for (uint32_t space = 0;
	     !found && space < enx_loader_namespace_count();)
		space += search(space, address, bounds, &found);
	return found;
}
