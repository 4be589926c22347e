// SPDX-License-Identifier: MIT
#include "sealed-data.h"

#include <errno.h>
#include <sys/syscall.h>

#include <enx/seal.h>

#include "libenx/report/operands.h"

struct seal {
	uint64_t start;
	uint32_t size, copy; /* the second is an offset into `copies` */
};

uint32_t enx_sealed_data_count ENX_TABLE;
static uint64_t generation ENX_TABLE; /* counts the changes */
static struct seal seals[ENX_SEAL_MAX_COUNT] ENX_TABLE_RARE;
static char copies[ENX_SEAL_MAX_BYTES] ENX_TABLE_RARE;

static bool overlaps(const struct seal *seal, struct enx_sealing change)
{
	return change.size && (seal->start - change.start < change.size ||
			       change.start - seal->start < seal->size);
}

static bool has_room(struct enx_sealing change)
{
	uint64_t count = 1, size = change.size;

	for (uint32_t i = 0; i < enx_sealed_data_count; i++) {
		count += !overlaps(&seals[i], change);
		size += overlaps(&seals[i], change) ? 0 : seals[i].size;
	}
	return change.size <= sizeof(copies) && size <= sizeof(copies) &&
	       count <= ENX_SEAL_MAX_COUNT;
}

static void append(struct enx_draft draft, uint64_t start, uint32_t size,
		   const void *content)
{
	struct seal *all = enx_draft_of(draft, seals[0]);
	uint32_t count = (*enx_draft_of(draft, enx_sealed_data_count))++;
	uint32_t copy = count ? all[count - 1].copy + all[count - 1].size : 0;

	all[count] = (struct seal){ start, size, copy };
	__builtin_memcpy(enx_draft_of(draft, copies[copy]), content, size);
}

int enx_sealed_data_catch_up(struct enx_draft draft, struct enx_sealing change)
{
	int error = change.seals && !has_room(change) ? ENOMEM : 0;

	if (error)
		change.size = 0;
	*enx_draft_of(draft, generation) += !!change.size;
	*enx_draft_of(draft, enx_sealed_data_count) = 0;
	for (uint32_t i = 0; i < enx_sealed_data_count; i++)
		if (!overlaps(&seals[i], change))
			append(draft, seals[i].start, seals[i].size,
			       copies + seals[i].copy);
	if (change.seals && change.size)
		append(draft, change.start, change.size,
		       (const void *)change.start);
	return error;
}

/* An argument uses data that it points into, or a variable whose value it has.
 */
static bool uses(uint64_t argument, char kind, const struct seal *seal)
{
	uint64_t value = 0;

	if (kind == 'p' && argument - seal->start < seal->size)
		return true;
	if (seal->size != (kind == 'p' ? sizeof(void *) : sizeof(uint32_t)))
		return false;
	__builtin_memcpy(&value, (const void *)seal->start, seal->size);
	return value == (kind == 'p' ? argument : (uint32_t)argument);
}

static bool has_changed(const struct seal *seal)
{
	for (uint32_t i = 0; i < seal->size; i++)
		if (((const char *)seal->start)[i] != copies[seal->copy + i])
			return true;
	return false;
}

static bool is_intact(uint64_t argument, char kind)
{
	for (uint32_t i = 0; i < enx_sealed_data_count; i++) {
		struct seal seal = seals[i];

		/* Half of it may be from before an update, and must not be
		 * followed. */
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (seal.start == __atomic_load_n(&seals[i].start,
						  __ATOMIC_RELAXED) &&
		    uses(argument, kind, &seal) && has_changed(&seal))
			return false;
	}
	return true;
}

/* The index of a new program's argv, or 0. */
static int find_argv(const struct enx_walk *walk, const char *kinds)
{
	int number = enx_operands_number(walk);

	if (number == SYS_clone3)
		return kinds[0] == '-' && kinds[1] == 'p' ? 4 : 0;
	if ((number != SYS_execve && number != SYS_execveat) || !*kinds ||
	    enx_operands_go_to(walk, ENX_WRAPPER_execl) ||
	    enx_operands_go_to(walk, ENX_WRAPPER_execle) ||
	    enx_operands_go_to(walk, ENX_WRAPPER_execlp))
		return 0;
	return enx_operands_first(walk) + (number == SYS_execve ? 1 : 2);
}

static bool is_list_intact(const uint64_t *list)
{
	if (enx_operand_is_wild((uint64_t)list))
		return true;
	for (const uint64_t *at = list; *at; at++)
		if (!is_intact(*at, 'p'))
			return false;
	return is_intact((uint64_t)list, 'p');
}

/* The index of an argument that uses changed data, or -1. */
static int find_changed(const struct enx_walk *walk, const char *kinds)
{
	int number = enx_operands_number(walk), argv = find_argv(walk, kinds);
	int address = enx_operands_first(walk) + 1;

	for (int i = 0; kinds[i]; i++)
		if (kinds[i] != '-' && kinds[i] != 'm' &&
		    !is_intact(enx_operand(walk, i), kinds[i]))
			return i;
	if ((number == SYS_connect || number == SYS_bind) &&
	    !is_intact(enx_operand(walk, address), 'p'))
		return address;
	return argv && !is_list_intact(
			       (const uint64_t *)enx_operand(walk, argv)) ?
		       argv :
		       -1;
}

/* Another thread's update may replace the tables in the middle of a comparison.
 */
bool enx_check_sealed_data_in_full(struct enx_walk *walk, const char *kinds)
{
	uint64_t before;
	int index;

	if (enx_fault_is_in(walk->ignored, ENX_FAULT_CHANGED_VALUE))
		return true;
	do {
		before = __atomic_load_n(&generation, __ATOMIC_ACQUIRE);
		index = find_changed(walk, kinds);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (before != __atomic_load_n(&generation, __ATOMIC_RELAXED));
	if (index < 0)
		return true;
	walk->fault = ENX_FAULT_CHANGED_VALUE;
	walk->argument = index + 1;
	walk->last_ip = walk->regs[ENX_RIP];
	walk->below_ip = 0;
	walk->likeness = ENX_LIKE_NOTHING;
	return false;
}
