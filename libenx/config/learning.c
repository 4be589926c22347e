// SPDX-License-Identifier: MIT
#include "learning.h"

#include <sys/auxv.h>

#include <enx/exemptions.h>
#include <enx/learning.h>
#include <enx/store.h>

#include "core/profile/profile-text.h"
#include "libenx/base/message.h"
#include "libenx/base/process.h"
#include "libenx/base/read-only.h"
#include "settings.h"

/* The file, which every process of the run maps. NULL unless it is learning. */
static struct enx_learning *learning ENX_FIXED;
static uint32_t flow_count ENX_FIXED;

/* True for the first process to come with this key. */
static bool claim(uint64_t key)
{
	for (uint32_t i = 0; learning && i < ENX_LEARNING_KEYS / 2; i++) {
		uint64_t *slot =
			&learning->keys[((key >> 2) + i) % ENX_LEARNING_KEYS];
		uint64_t found = __atomic_load_n(slot, __ATOMIC_RELAXED);

		if (!found && __atomic_compare_exchange_n(
				      slot, &found, key, false,
				      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			return __atomic_fetch_add(&learning->key_count, 1,
						  __ATOMIC_RELAXED) <
			       ENX_LEARNING_KEYS / 2;
		if (found == key)
			break;
	}
	return false;
}

/* Takes room for a line, and leaves what it does not use as NULs. */
static struct enx_text begin(const char *word, size_t size, char spare[1])
{
	uint64_t at =
		__atomic_fetch_add(&learning->used, size, __ATOMIC_RELAXED);
	struct enx_text text = at < ENX_LEARNING_TEXT - size ?
				       enx_text_in(learning->text + at, size) :
				       enx_text_in(spare, 1);

	enx_text_add(&text, word);
	return text;
}

static size_t escaped_size(const char *string)
{
	size_t size = 0;

	for (; *string; string++)
		size += *string > '#' && *string < 0x7f && *string != '\\' ? 1 :
									     4;
	return size;
}

/* Room for a line's first word, its digits and its end. */
#define LINE_ROOM 100

static void add_object(struct enx_text *text, const struct enx_object *object)
{
	enx_text_add(text, " ");
	enx_text_escape(text, object->name, " #");
	enx_text_add(text, "@");
	enx_text_hex(text, object->map.header->content.low, 8);
}

static void add_place(struct enx_text *text, const struct enx_object *object,
		      uint64_t address)
{
	add_object(text, object);
	enx_text_add(text, "+0x");
	enx_text_number(text, address, 16);
}

/* Only its hash is known here. `enx learn` finds the name, by the "file" lines.
 */
static void add_symbol(struct enx_text *text, uint32_t symbol)
{
	enx_text_add(text, " ");
	enx_text_hex(text, symbol, 8);
}

bool enx_learn_describe(const struct enx_space *space,
			const struct enx_object *caller,
			const struct enx_site *site, struct enx_callee callee,
			struct enx_edge *edge)
{
	const struct enx_object *object = callee.object ?: space->libc;
	const struct enx_function *function;

	if (!object || !object->map.header)
		return false;
	/* Both paths into the gate give the same edge. */
	if (!callee.object) {
		uint32_t probe = 0;
		const struct enx_export *export =
			enx_map_next_export(&object->map, callee.id, &probe);

		callee.id = export ? export->function : ENX_MAP_NONE;
	}
	function = enx_map_function(&object->map, callee.id);
	if (!function)
		return false;
	edge->callee = object;
	edge->caller_label = enx_map_label(&caller->map, site->function);
	edge->callee_label = enx_map_label(&object->map, callee.id);
	edge->site = caller->map.header->code_start + site->offset;
	edge->function = object->map.header->code_start + function->offset;
	edge->key = enx_profile_edge_key(
		caller->map.header->content.low, edge->site,
		object->map.header->content.low, edge->function);
	return true;
}

void enx_learn_edge(const struct enx_object *caller,
		    const struct enx_edge *edge)
{
	struct enx_text text;
	char spare;

	if (!claim(edge->key))
		return;
	text = begin("edge",
		     LINE_ROOM + escaped_size(caller->name) +
			     escaped_size(edge->callee->name),
		     &spare);
	add_place(&text, caller, edge->site);
	add_place(&text, edge->callee, edge->function);
	add_symbol(&text, edge->caller_label.symbol);
	add_symbol(&text, edge->callee_label.symbol);
	enx_text_add(&text, "\n");
}

void enx_learn_object(const struct enx_object *object, const char *path)
{
	struct enx_text text;
	char spare;

	if (!claim(enx_profile_file_key(object->map.header->content.low)))
		return;
	text = begin("object", LINE_ROOM + escaped_size(object->name), &spare);
	add_object(&text, object);
	enx_text_add(&text, "\n");
	text = begin("file ", LINE_ROOM + escaped_size(path), &spare);
	enx_text_escape(&text, path, " #");
	enx_text_add(&text, "\n");
}

static uint64_t hash_on(uint64_t hash, const char *start, const char *end)
{
	return XXH3_64bits_withSeed(start, end - start, hash);
}

static const char *end_of(const char *string)
{
	while (*string)
		string++;
	return string;
}

/* A server may open any number of files, and a few of them show the pattern. */
static bool claim_value(uint64_t site, const struct enx_value *value)
{
	const char *name = enx_text_basename(value->text);
	uint64_t place = hash_on(hash_on(site + value->kind, value->directory,
					 end_of(value->directory)),
				 value->text, name);
	uint32_t *neighbours = &learning->neighbours[(uint16_t)place];

	if ((value->kind == ENX_VALUE_OPEN &&
	     __atomic_load_n(neighbours, __ATOMIC_RELAXED) >=
		     ENX_LEARNING_NEIGHBOURS) ||
	    __atomic_load_n(&learning->value_count, __ATOMIC_RELAXED) >
		    ENX_LEARNING_VALUES ||
	    !claim(hash_on(place, name, end_of(name)) | 1))
		return false;
	__atomic_fetch_add(neighbours, 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&learning->value_count, 1, __ATOMIC_RELAXED);
	return true;
}

void enx_learn_value(const struct enx_object *object,
		     const struct enx_site *site, const struct enx_value *value,
		     bool exclusive)
{
	uint64_t address =
		site ? object->map.header->code_start + site->offset : 0;
	struct enx_text text;
	char spare;

	if (!learning ||
	    !claim_value(
		    enx_site_of_place(object->map.header->content.low, address),
		    value))
		return;
	text = begin("value ",
		     LINE_ROOM + escaped_size(object->name) +
			     escaped_size(value->directory) +
			     escaped_size(value->text),
		     &spare);
	enx_text_add(&text, enx_value_word(value->kind));
	add_place(&text, object, address);
	add_symbol(&text,
		   site ? enx_map_label(&object->map, site->function).symbol :
			  0);
	enx_text_add(&text, exclusive ? " new " : " any ");
	enx_text_escape(&text, value->directory, " #");
	enx_text_add(&text, *value->directory ? "/" : "");
	enx_text_escape(&text, value->text, " #");
	enx_text_add(&text, "\n");
}

void enx_learn_program(const char *path)
{
	struct enx_text text;
	size_t length = 0;
	char spare;

	while (path[length])
		length++;
	if (!claim(XXH3_64bits(path, length) | 1))
		return;
	text = begin("exec ", LINE_ROOM + escaped_size(path), &spare);
	enx_text_escape(&text, path, " #");
	enx_text_add(&text, "\n");
}

uint64_t enx_learn_flow(const struct enx_object *program)
{
	uint64_t key = enx_profile_file_key(program->map.header->content.low);

	for (uint32_t i = 0; i < flow_count; i++) {
		struct enx_learned_flow *flow = &learning->flows[i];
		uint64_t found = 0;

		if (__atomic_compare_exchange_n(&flow->key, &found, key, false,
						__ATOMIC_RELAXED,
						__ATOMIC_RELAXED)) {
			struct enx_text text = enx_text_in(
				flow->program, sizeof(flow->program));

			add_object(&text, program);
		}
		if (!found || found == key)
			return (uint64_t)flow->steps;
	}
	learning->flows_lost = flow_count;
	return 0;
}

void enx_learn_jit(void)
{
	char spare;

	if (claim(1))
		begin("jit yes\n", LINE_ROOM, &spare);
}

void enx_learn_switch(void)
{
	char spare;

	if (claim(3))
		begin("switch-stacks yes\n", LINE_ROOM, &spare);
}

void enx_learn_detour(const struct enx_detour *detour, const char *symbol,
		      const struct enx_object *target,
		      const struct enx_object *hook)
{
	struct enx_text text;
	char spare;

	if (!claim(enx_profile_detour_key(detour)))
		return;
	text = begin("hook",
		     LINE_ROOM + escaped_size(symbol ?: target->name) +
			     escaped_size(hook->name),
		     &spare);
	if (symbol) {
		enx_text_add(&text, " ");
		enx_text_escape(&text, symbol, " #");
	} else {
		add_place(&text, target, detour->target);
	}
	add_place(&text, hook, detour->hook);
	enx_text_add(&text, "\n");
}

void enx_learn_exemption(uint64_t id, const char *what)
{
	struct enx_text text;
	char spare;

	if (!claim(id | 1))
		return;
	text = begin("allow ", LINE_ROOM + escaped_size(what), &spare);
	enx_text_hex(&text, id, ENX_ID_DIGITS);
	enx_text_add(&text, "  # ");
	enx_text_add(&text, what);
	enx_text_add(&text, "\n");
}

bool enx_learn_call(uint32_t check, uint64_t id, const char *what)
{
	/* A program that could undo enx itself would need no other exemption.
	 */
	bool undoes = enx_text_after(what, "reason=sealed") ||
		      enx_text_after(what, "reason=false-sandbox");

	if (!learning || !(check & (ENX_CHECK_ORIGIN | ENX_CHECK_ALLOWLIST)) ||
	    (undoes && id != enx_exemption_of_wrappers()))
		return false;
	enx_learn_exemption(id, what);
	return true;
}

bool enx_is_learning(void)
{
	return learning;
}

void enx_learn_start(bool sees_all)
{
	const char *path = enx_settings()->learn;
	struct stat st;
	int fd;

	if (!*path)
		return;
	fd = enx_sys_open(AT_FDCWD, path, O_RDWR);
	if (enx_sys_stat(fd, "", &st) &&
	    (size_t)st.st_size >= sizeof(*learning))
		learning = enx_sys_map(st.st_size, PROT_READ | PROT_WRITE,
				       MAP_SHARED, fd);
	enx_sys(SYS_close, fd);
	if (!learning) {
		enx_message("nothing is learned of", enx_process()->program,
			    "it cannot reach the file of a running enx learn");
		return;
	}
	__atomic_fetch_add(&learning->processes, 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&learning->seeing_all, sees_all, __ATOMIC_RELAXED);
	flow_count =
		(st.st_size - sizeof(*learning)) / sizeof(*learning->flows);
	enx_learn_program((const char *)getauxval(AT_EXECFN));
}
