// SPDX-License-Identifier: MIT
#include "detours.h"

#include "core/walk/edge.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/glibc/symbols.h"

struct scan {
	const struct enx_object *caller;
	const Elf64_Sym *symbols;
	const char *names;
	struct enx_callee callee;
	uint32_t wanted; /* the name of the import that was called, or 0 */
	const char *symbol; /* that name's text, once found */
	bool found; /* a slot leads to the callee */
};

static uint64_t address_of(struct enx_callee function)
{
	const struct enx_map *map = &function.object->map;

	return map->header->code_start +
	       enx_map_function(map, function.id)->offset;
}

/* Either `symbol` or `target` says what is hooked. */
static void record(const char *symbol, struct enx_callee target,
		   struct enx_callee hook)
{
	struct enx_detour detour = {
		.hook_file = hook.object->map.header->content.low,
		.hook = address_of(hook),
	};

	if (symbol) {
		detour.name = enx_map_name(symbol);
	} else {
		detour.target_file = target.object->map.header->content.low;
		detour.target = address_of(target);
	}
	enx_learn_detour(&detour, symbol, target.object, hook.object);
}

static void see_slot(struct scan *scan, const Elf64_Rela *slot)
{
	const char *name =
		scan->names + scan->symbols[ELF64_R_SYM(slot->r_info)].st_name;
	uint64_t value =
		*(const enx_word *)(scan->caller->bias + slot->r_offset);
	struct enx_callee hook = { scan->callee.object, 0 };
	const struct enx_map *map = &hook.object->map;
	const struct enx_row *row =
		enx_object_holds(hook.object, value) ?
			enx_map_row(map, value - hook.object->start) :
			NULL;
	const struct enx_function *function =
		row ? enx_map_function(map, row->function) : NULL;

	if (enx_map_name(name) == scan->wanted)
		scan->symbol = name;
	if (!function || function->flags & ENX_FUNCTION_PLT)
		return;
	hook.id = row->function;
	if (enx_callee_is_named(hook, enx_map_name(name)))
		return;
	record(name, hook, hook);
	scan->found |= (!scan->wanted || enx_map_name(name) == scan->wanted) &&
		       (hook.id == scan->callee.id ||
			enx_map_has_local(map, function, scan->callee.id));
}

static void see_slots(struct scan *scan, const Elf64_Dyn *dynamic, int table,
		      int size)
{
	const Elf64_Rela *slots =
		enx_symbols_table(scan->caller->bias, dynamic, table);
	size_t count = enx_symbols_value(dynamic, size) / sizeof(*slots);

	for (size_t i = 0; slots && i < count; i++)
		if (ELF64_R_TYPE(slots[i].r_info) == R_X86_64_JUMP_SLOT ||
		    ELF64_R_TYPE(slots[i].r_info) == R_X86_64_GLOB_DAT)
			see_slot(scan, &slots[i]);
}

/*
 * A hook shows only when a system call is made below it, and training may never
 * see that of `realloc`, say. So one sighting records each of the caller's
 * slots that leads into the hook's object.
 */
static void scan_got(struct scan *scan)
{
	const Elf64_Dyn *dynamic = enx_symbols_dynamic(scan->caller);
	uint64_t bias = scan->caller->bias;

	if (!dynamic)
		return;
	scan->symbols = enx_symbols_table(bias, dynamic, DT_SYMTAB);
	scan->names = enx_symbols_table(bias, dynamic, DT_STRTAB);
	if (!scan->symbols || !scan->names)
		return;
	see_slots(scan, dynamic, DT_JMPREL, DT_PLTRELSZ);
	see_slots(scan, dynamic, DT_RELA, DT_RELASZ);
}

static bool learn(const struct enx_object *caller, const struct enx_site *site,
		  struct enx_callee callee)
{
	struct enx_callee target = { caller, site->callee };
	bool imports = site->kind == ENX_SITE_IMPORT;
	struct scan scan = { .caller = caller,
			     .callee = callee,
			     .wanted = imports ? site->callee : 0 };

	if (!callee.object ||
	    !enx_map_function(&callee.object->map, callee.id) ||
	    (caller->flags | callee.object->flags) & ENX_OBJECT_SELF ||
	    (!imports && !enx_map_function(&caller->map, target.id)))
		return false;
	scan_got(&scan);
	if (imports && !scan.symbol)
		return false;
	/* Then the target's own code has been changed. */
	if (!scan.found)
		record(scan.symbol, target, callee);
	return true;
}

void enx_detours_start(struct enx_space *space)
{
	const struct enx_profile *profile = enx_profile();

	if (enx_is_learning())
		space->learn_detour = learn;
	if (!profile)
		return;
	space->detours = profile->text.detours;
	space->detour_count = profile->text.detour_count;
}
