// SPDX-License-Identifier: MIT
/* This runs in vfork's child too, so it writes to nothing but its stack. */
#include "children.h"

#include <limits.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "libenx/base/hints.h"
#include "libenx/base/message.h"
#include "libenx/base/path.h"
#include "libenx/base/process.h"
#include "libenx/base/read-only.h"
#include "libenx/base/variable.h"
#include "libenx/config/settings.h"
#include "ids.h"
#include "readable.h"

#define VARIABLE_COUNT 19
#define PRELOAD "LD_PRELOAD="
/* The kernel refuses a longer argument or variable. */
#define MAX_STRING (32 * ENX_PAGE)

static const char *const handed_on[VARIABLE_COUNT] = {
	"ENX_MODE=",	      "ENX_REQUIRE=",	  "ENX_JIT=",
	"ENX_CHECKS=",	      "ENX_AUDIT=",	  "ENX_STORE=",
	"ENX_CHILDREN=",      "ENX_ALLOW=",	  "ENX_SYSCALLS=",
	"ENX_ERRNO=",	      "ENX_PROFILE=",	  "ENX_LEARN=",
	"ENX_MTD=",	      "ENX_BACKEND=",	  "ENX_NO_NEW_PRIVS=",
	"ENX_SWITCH_STACKS=", "ENX_PER_PROGRAM=", "ENX_ALIGN_IDS=",
	"ENX_TYPES=",
};

/* How this program was started. */
static struct {
	int pid; /* of the process that it was started in */
	bool script;
	/* Copies, as daemons overwrite their environment with a title. */
	const char *variables[VARIABLE_COUNT + 1];
	char library[PATH_MAX], path[PATH_MAX];
	char user[LOGIN_NAME_MAX]; /* its ENX_SESSION_VARIABLE */
	char text[6 * PATH_MAX];
} start ENX_FIXED_LARGE;

static size_t length_of(const char *string)
{
	const char *end = string;

	while (*end)
		end++;
	return end - string;
}

static bool equal(const char *a, const char *b)
{
	const char *rest = enx_text_after(a, b);

	return rest && !*rest;
}

static bool same_name(const char *a, const char *b)
{
	for (; *a == *b && *a; a++, b++)
		if (*a == '=')
			return true;
	return false;
}

static bool is_set(char *const *environment, const char *variable)
{
	for (; environment && *environment; environment++)
		if (same_name(*environment, variable))
			return true;
	return false;
}

static bool is_separator(char c)
{
	return c == ' ' || c == ':';
}

/* The loader goes by the last. */
static const char *preloads_in(char *const *environment)
{
	const char *list = "";

	for (; environment && *environment; environment++)
		list = enx_text_after(*environment, PRELOAD) ?: list;
	while (is_separator(*list))
		list++;
	return list;
}

/* The first entry of a list of preloads that names this library, or NULL. */
static const char *find_ours(const char *list)
{
	const char *name = enx_text_basename(start.library);

	for (const char *entry = list, *at = list; *at; at++) {
		const char *rest = enx_text_after(at, name);

		if (is_separator(*at))
			entry = at + 1;
		else if ((at == entry || at[-1] == '/') && rest &&
			 (!*rest || is_separator(*rest)))
			return entry;
	}
	return NULL;
}

/* In place: programs find auxv, and room for a title, by the old layout. */
static void withdraw(char **environment)
{
	char *entry;

	while ((entry = (char *)find_ours(preloads_in(environment))))
		while (*entry && !is_separator(*entry))
			*entry++ = ' ';
}

static bool is_script(const char *path)
{
	char magic[2] = "";
	struct stat st;
	int fd;

	if (!enx_sys_stat(AT_FDCWD, path, &st) || !S_ISREG(st.st_mode) ||
	    !(st.st_mode & 0111))
		return false;
	fd = enx_sys_open(AT_FDCWD, path, O_RDONLY);
	enx_sys_read(fd, magic, sizeof(magic));
	enx_sys(SYS_close, fd);
	return magic[0] == '#' && magic[1] == '!';
}

/* The kernel puts a script after its interpreter and one option at most. */
static bool runs_script(char **argv)
{
	return argv[0] && argv[1] &&
	       (is_script(argv[1]) || (argv[2] && is_script(argv[2])));
}

static void copy_variables(char **environment)
{
	struct enx_text text = enx_text_in(start.text, sizeof(start.text));
	const char **next = start.variables;

	for (int i = 0; i < VARIABLE_COUNT; i++) {
		char **at = environment;

		while (*at && !same_name(*at, handed_on[i]))
			at++;
		if (!*at)
			continue;
		*next++ = text.start + text.length;
		enx_text_add(&text, *at);
		if (!enx_text_room(&text)) {
			enx_message_fatal(
				"cannot hand on", *at,
				"the ENX_ variables pass 24 KiB; shorten them");
		}
		text.length++;
	}
}

void enx_children_start(const char *library, char **argv, char **environment)
{
	struct enx_text path = enx_text_in(start.path, PATH_MAX);
	struct enx_text user = enx_text_in(start.user, sizeof(start.user));
	enum enx_children children = enx_settings()->children;

	start.pid = enx_sys(SYS_getpid);
	start.script = (children == ENX_CHILDREN_INHERIT ||
			children == ENX_CHILDREN_HELPERS) &&
		       runs_script(argv);
	enx_text_add(&user,
		     enx_variable(environment, ENX_SESSION_VARIABLE) ?: "");
	enx_ids_start(environment);
	enx_path_join(start.library, library, "");
	enx_text_add(&path, (const char *)getauxval(AT_EXECFN));
	copy_variables(environment);
	if (children == ENX_CHILDREN_NONE)
		withdraw(environment);
}

static bool is_this_program(const char *path)
{
	const char *started = start.path;

	return equal(path, enx_process()->program) || equal(path, started) ||
	       equal(path, enx_text_basename(started)) ||
	       equal(path, "/proc/self/exe");
}

/* `path` is NULL if unknown. */
static bool applies(const char *path, bool in_place)
{
	return enx_settings()->children == ENX_CHILDREN_ALL || start.script ||
	       (path && is_this_program(path)) ||
	       (in_place && !enx_is_sandboxed() &&
		enx_sys(SYS_getpid) == start.pid);
}

/* A search of PATH might find another file, which would keep aligned IDs. */
static bool is_own_file(const char *path)
{
	return *path == '/' && is_this_program(path);
}

static bool is_helper(char *const *environment)
{
	const char *user;

	if (enx_settings()->children != ENX_CHILDREN_HELPERS ||
	    !enx_is_readable_list(environment))
		return false;
	user = enx_variable(environment, ENX_SESSION_VARIABLE);
	return !user || equal(user, start.user);
}

static size_t count_of(char *const *environment)
{
	size_t count = 0;

	while (environment && environment[count])
		count++;
	return count;
}

/* The loader would complain on the new program's standard error. */
static bool root_lacks_library(void)
{
	struct stat st;

	return !enx_is_sandboxed() &&
	       !enx_sys_stat(AT_FDCWD, start.library, &st) &&
	       !enx_inode_equal(enx_process()->root,
				enx_sys_inode(AT_FDCWD, "/"));
}

/* `first` is a variable that takes the place of any of its name, or NULL. */
static int run_changed(char *const *environment, bool protects,
		       const char *first, enx_launcher *run,
		       const void *context)
{
	const char *others = preloads_in(environment);
	const size_t count = count_of(environment);
	const char *list[count + VARIABLE_COUNT + 3], **next = list;
	char preload[sizeof(PRELOAD " ") + length_of(start.library) +
		     length_of(others)];
	struct enx_text text = enx_text_in(preload, sizeof(preload));

	if (first)
		*next++ = first;
	for (size_t i = 0; i < count; i++)
		if (!same_name(environment[i], PRELOAD) &&
		    !(first && same_name(environment[i], first)))
			*next++ = environment[i];
	for (const char *const *at = start.variables; protects && *at; at++)
		if (!is_set(environment, *at))
			*next++ = *at;
	enx_text_add(&text, PRELOAD);
	if (protects && !find_ours(others)) {
		enx_text_add(&text, start.library);
		enx_text_add(&text, *others ? " " : "");
	}
	enx_text_add(&text, others);
	*next++ = preload;
	*next = NULL;
	if (!protects)
		withdraw((char **)list);
	return run(context, (char *const *)list);
}

int enx_children_run(const char *path, bool in_place, char *const *environment,
		     enx_launcher *run, const void *context)
{
	bool lacks = root_lacks_library();
	struct enx_ids ids;
	int result;

	/* What cannot be read is left for the kernel to refuse. */
	if ((path && !enx_is_readable_string(path)) ||
	    !(lacks || applies(path, in_place) || is_helper(environment)) ||
	    !enx_is_readable_list(environment) ||
	    (lacks && !find_ours(preloads_in(environment))))
		return run(context, environment);
	if (lacks || !path || !is_own_file(path) || !enx_ids_align(&ids))
		return run_changed(environment, !lacks, NULL, run, context);
	result = run_changed(environment, true, ids.variable, run, context);
	enx_ids_restore(&ids);
	return result;
}

/* A quote becomes four characters. */
static size_t quoted_size(const char *string)
{
	return 4 * length_of(string) + sizeof(" ''");
}

static void add_quoted(struct enx_text *text, const char *string)
{
	enx_text_add(text, "'");
	for (; *string; string++)
		enx_text_add(text, *string == '\'' ?
					   "'\\''" :
					   (const char[]){ *string, '\0' });
	enx_text_add(text, "'");
}

#define EXPORT "export " PRELOAD
#define OTHERS "\"${LD_PRELOAD:+ $LD_PRELOAD}\""

size_t enx_children_command_size(const char *command)
{
	size_t size = sizeof(EXPORT OTHERS "; ") + quoted_size(start.library);

	if (root_lacks_library()) {
		withdraw(environ);
		return 0;
	}
	if (!command || !(applies(NULL, false) || is_helper(environ)) ||
	    find_ours(preloads_in(environ)))
		return 0;
	for (const char *const *at = start.variables; *at; at++)
		size += quoted_size(*at);
	size += length_of(command);
	return size < MAX_STRING ? size : 0;
}

void enx_children_command(struct enx_text *text, const char *command)
{

	enx_text_add(text, EXPORT);
	add_quoted(text, start.library);
	enx_text_add(text, OTHERS);
	for (const char *const *at = start.variables; *at; at++) {
		if (!is_set(environ, *at)) {
			enx_text_add(text, " ");
			add_quoted(text, *at);
		}
	}
	enx_text_add(text, "; ");
	enx_text_add(text, command);
}
