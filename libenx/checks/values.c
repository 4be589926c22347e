// SPDX-License-Identifier: MIT
#include "values.h"

#include <link.h>

#include "core/walk/arguments.h"
#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/config/learning.h"
#include "libenx/config/profile.h"
#include "libenx/report/operands.h"

#define NO_ID UINT32_MAX

/* One argument of a call, and whose it is. */
struct use {
	struct enx_walk *walk;
	struct enx_value value;
	int index;
	uint8_t size; /* of an address */
	bool exclusive; /* the call makes a new file */
	/* With no site, it is all of the object's. With neither, that is
	 * unknown. */
	const struct enx_object *object;
	const struct enx_site *site;
};

/* The guarded call of each wrapper, negated unless it makes that at once. */
static const int16_t calls[ENX_WRAPPER_COUNT] = {
#define DIRECT(function, call, kinds) __NR_##call,
#define VALIDATE(function, call, kinds) -__NR_##call,
#define VERSIONS(function, call, kinds, old, current) \
	-__NR_##call, -__NR_##call,
#define HOOK(function, hook) 0,
#define GUARD(call, kinds)
#include "wrappers.def"
};

static inline enum enx_value_kind kind_of(int number)
{
	if (number == __NR_openat || number == __NR_open ||
	    number == __NR_creat || number == __NR_openat2)
		return ENX_VALUE_OPEN;
	if (number == __NR_connect || number == __NR_bind)
		return number == __NR_bind ? ENX_VALUE_BIND : ENX_VALUE_CONNECT;
	if (number == __NR_execve || number == __NR_execveat ||
	    number == __NR_clone3)
		return ENX_VALUE_RUN;
	if (number == __NR_setuid || number == __NR_setreuid ||
	    number == __NR_setresuid || number == __NR_setfsuid)
		return ENX_VALUE_USER;
	if (number == __NR_setgid || number == __NR_setregid ||
	    number == __NR_setresgid || number == __NR_setfsgid)
		return ENX_VALUE_GROUP;
	return ENX_VALUE_NONE;
}

/*
 * Whether libc's function hands its caller's argument on to such a call. One
 * that searches for a program, or spawns it, is checked at its wrapper instead.
 */
static bool hands_on(const struct enx_space *space, uint32_t entry,
		     enum enx_value_kind kind)
{
	const struct enx_map *map = &space->libc->map;

	for (int i = 0; i < ENX_WRAPPER_COUNT; i++) {
		int number = calls[i] < 0 && kind != ENX_VALUE_RUN ? -calls[i] :
								     calls[i];
		const struct enx_export *export;
		uint32_t probe = 0;

		if (kind_of(number) != kind && i != ENX_WRAPPER_syscall)
			continue;
		while ((export = enx_map_next_export(map, space->sensitive[i],
						     &probe))) {
			const struct enx_function *function =
				enx_map_function(map, export->function);

			if (export->function == entry ||
			    (function &&
			     enx_map_has_local(map, function, entry)))
				return true;
		}
	}
	return false;
}

/* False if the call is none of this check's business. */
static __attribute__((noinline)) bool find_owner(struct use *use)
{
	const struct enx_space *space = use->walk->space;
	struct enx_place place;
	uint32_t entry;
	bool found = enx_arguments_leave_libc(use->walk, &place, &entry);

	if (entry != ENX_MAP_NONE && !hands_on(space, entry, use->value.kind)) {
		use->object = space->libc;
		return use->value.kind != ENX_VALUE_RUN;
	}
	if (!found)
		return use->walk->wrapper || use->value.kind != ENX_VALUE_RUN;
	use->object = place.object;
	/* What the loader opens is all one matter, as is what libc opens by
	 * itself. */
	if ((place.object->flags & (ENX_OBJECT_ENTRY | ENX_OBJECT_PROGRAM)) !=
	    ENX_OBJECT_ENTRY)
		use->site = place.site;
	return !(place.object->flags & ENX_OBJECT_SELF);
}

static bool is_read_only(const struct enx_object *object, uint64_t address)
{
	const Elf64_Phdr *segments = object->phdrs;

	for (uint32_t i = 0; i < object->phdr_count; i++)
		if (segments[i].p_type == PT_LOAD &&
		    !(segments[i].p_flags & PF_W) &&
		    address - object->bias - segments[i].p_vaddr <
			    segments[i].p_memsz)
			return true;
	return false;
}

/* The code itself passes this very value, so it needs no pattern. */
static __attribute__((noinline)) bool is_constant(const struct use *use)
{
	bool id = enx_value_is_id(use->value.kind);
	const struct enx_object *source =
		*use->value.directory ?
			NULL :
			enx_arguments_source(use->walk, use->index,
					     id ? 'n' : 'p');

	return source &&
	       (id || is_read_only(source, enx_operand(use->walk, use->index)));
}

static inline uint64_t name_of_site(const struct use *use)
{
	const struct enx_object *object = use->object;
	uint32_t symbol =
		use->site ? enx_map_label(&object->map, use->site->function)
				    .symbol :
			    0;

	if (symbol || !use->site)
		return enx_site_of_symbol(object->name_hash, symbol);
	return enx_site_of_place(object->map.header->content.low,
				 object->map.header->code_start +
					 use->site->offset);
}

/* A site that the profile does not know may do what any other does. */
static __attribute__((noinline)) bool matches_otherwise(const struct use *use,
							enum enx_match own)
{
	const struct enx_patterns *patterns = &enx_profile()->text.patterns;
	const struct enx_object *object = use->object;
	enum enx_match by_place = ENX_NO_PATTERN;

	if (object && use->site)
		by_place = enx_patterns_match(
			patterns,
			enx_site_of_place(object->map.header->content.low,
					  object->map.header->code_start +
						  use->site->offset),
			&use->value);
	if (!object || (!own && !by_place))
		return enx_patterns_match_any(patterns, &use->value) ||
		       is_constant(use);
	return by_place == ENX_MATCH ||
	       enx_patterns_match(patterns,
				  enx_site_of_object(object->name_hash),
				  &use->value) == ENX_MATCH ||
	       enx_patterns_match(patterns, ENX_SITE_OF_ANY, &use->value) ==
		       ENX_MATCH ||
	       is_constant(use);
}

static __attribute__((noinline)) bool refuse(const struct use *use)
{
	struct enx_walk *walk = use->walk;

	walk->fault = ENX_FAULT_UNLEARNED_VALUE;
	walk->last_ip = use->object && use->site ?
				use->object->start + use->site->offset :
				walk->regs[ENX_RIP];
	walk->below_ip = 0;
	walk->likeness = ENX_LIKE_NOTHING;
	walk->value = enx_operand(walk, use->index);
	walk->value_kind = use->value.kind;
	walk->value_size = use->size;
	return false;
}

static __attribute__((noinline)) bool learn(const struct use *use)
{
	const struct enx_object *object = use->object ?: use->walk->space->libc;

	if (object && !is_constant(use))
		enx_learn_value(object, use->site, &use->value, use->exclusive);
	return true;
}

static inline bool judge(const struct use *use)
{
	const struct enx_profile *profile = enx_profile();
	enum enx_match own = ENX_NO_PATTERN;

	if (!profile)
		return learn(use);
	if (use->object)
		own = enx_patterns_match(&profile->text.patterns,
					 name_of_site(use), &use->value);
	return own == ENX_MATCH || matches_otherwise(use, own) || refuse(use);
}

/* Leaves it empty if it is not known. */
static void ask_for_directory(int fd, char directory[ENX_DIRECTORY_SIZE])
{
	char link[sizeof("/proc/thread-self/fd/4294967295")];
	struct enx_text text = enx_text_in(link, sizeof(link));
	long size;

	enx_text_add(&text, "/proc/thread-self/fd/");
	enx_text_number(&text, (uint32_t)fd, 10);
	size = fd == AT_FDCWD ?
		       enx_sys(SYS_getcwd, directory, ENX_DIRECTORY_SIZE) - 1 :
		       enx_sys(SYS_readlink, link, directory,
			       ENX_DIRECTORY_SIZE);
	directory[size > 0 && size < ENX_DIRECTORY_SIZE ? size : 0] = '\0';
}

static __attribute__((noinline)) bool judge_relative(struct use use, int fd)
{
	struct enx_walk *walk = use.walk;
	char asked[ENX_DIRECTORY_SIZE] = "";

	/* A system call would void the nonce, so the redirect path has to
	 * decide. */
	if (walk->root && walk->wrapper)
		return refuse(&use);
	if (!walk->root && !enx_is_sandboxed())
		ask_for_directory(fd, asked);
	use.value.directory =
		walk->root && walk->directory ? walk->directory : asked;
	if (*use.value.directory == '/')
		return judge(&use);
	if (!enx_profile())
		return true;
	if (enx_path_climbs(use.value.text))
		return refuse(&use);
	enx_walk_relax(walk, ENX_RELAXED(UNKNOWN_DIRECTORY));
	return true;
}

static inline bool judge_string(struct use *use, const char *kinds, int number)
{
	const struct enx_walk *walk = use->walk;
	const char *text;
	int fd = AT_FDCWD;

	while (kinds[use->index] == '-')
		use->index++;
	text = use->value.text = (const char *)enx_operand(walk, use->index);
	if (kinds[use->index] != 'p' || enx_operand_is_wild((uint64_t)text))
		return true;
	/* system() and popen() take their string first, and posix_spawn()
	 * second. */
	if (number == __NR_clone3 && !use->index)
		use->value.kind = ENX_VALUE_COMMAND;
	use->exclusive = kinds[use->index + 1] == 'n' && number != __NR_creat &&
			 enx_operand(walk, use->index + 1) & O_EXCL;
	if (*text == '/' || use->value.kind == ENX_VALUE_COMMAND)
		return judge(use);
	if (number != __NR_clone3 && use->index > enx_operands_first(walk))
		fd = (int)enx_operand(walk, use->index - 1);
	/* An empty path fails, unless it stands for the descriptor's own file.
	 */
	if (!*text && number != __NR_execveat)
		return true;
	if (use->value.kind == ENX_VALUE_RUN && fd == AT_FDCWD &&
	    enx_text_basename(text) == text)
		return judge(use);
	return judge_relative(*use, fd);
}

static __attribute__((noinline)) bool judge_address(struct use use)
{
	char buffer[ENX_VALUE_TEXT_SIZE];
	uint64_t address;
	uint32_t size;

	use.index = enx_operands_first(use.walk) + 1;
	address = enx_operand(use.walk, use.index);
	size = enx_operand(use.walk, use.index + 1);
	use.size = size < UINT8_MAX ? size : UINT8_MAX;
	if (enx_operand_is_wild(address))
		return true;
	use.value.text =
		enx_value_text(use.value.kind, address, use.size, buffer);
	return judge(&use);
}

static __attribute__((noinline)) bool judge_ids(struct use use,
						const char *kinds)
{
	char buffer[ENX_VALUE_TEXT_SIZE];

	for (; kinds[use.index]; use.index++) {
		uint32_t id = enx_operand(use.walk, use.index);

		use.value.text = enx_value_text(use.value.kind, id, 0, buffer);
		if (kinds[use.index] == 'n' && id != NO_ID && !judge(&use))
			return false;
	}
	return true;
}

static inline bool check(struct enx_walk *walk, const char *kinds, int number,
			 enum enx_value_kind kind)
{
	struct use use = { walk,
			   { kind, NULL, "" },
			   .object = walk->object,
			   .site = walk->site };

	if (!walk->wrapper || !walk->site) {
		use.object = NULL;
		use.site = NULL;
		if (!find_owner(&use))
			return true;
	}
	if (enx_value_is_path(kind))
		return judge_string(&use, kinds, number);
	return enx_value_is_id(kind) ? judge_ids(use, kinds) :
				       judge_address(use);
}

bool enx_check_values_in_full(struct enx_walk *walk, const char *kinds)
{
	int number = enx_operands_number(walk);
	enum enx_value_kind kind = kind_of(number);

	return !kind || check(walk, kinds, number, kind);
}
