// SPDX-License-Identifier: MIT
#include "process.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <enx/status.h>

#include "tools/enx/base/files.h"
#include "tools/enx/base/task.h"

#define LASTING                                              \
	(ENX_RELAXED(IO_URING) | ENX_RELAXED(TABLE_LIFTED) | \
	 ENX_RELAXED(ANY_NUMBER) | ENX_RELAXED(NO_DISPATCH))

static void add_count(struct enx_protection *answer, const char *pair)
{
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++) {
		const char *word = enx_relaxation_word(i);

		if (g_str_has_prefix(pair, word) && pair[strlen(word)] == '=')
			answer->relaxed[i] +=
				strtoull(pair + strlen(word) + 1, NULL, 10);
	}
}

/* An older module has no such file. */
static void read_counts(pid_t pid, struct enx_protection *answer)
{
	g_auto(GStrv) lines = enx_file_lines("/proc/enx/relaxations");
	g_autofree char *start = g_strdup_printf("pid=%d ", pid);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) pairs = g_str_has_prefix(*line, start) ?
					      g_strsplit(*line, " ", 0) :
					      NULL;

		for (char **pair = pairs; pair && *pair; pair++)
			add_count(answer, *pair);
		if (pairs)
			return;
	}
}

static bool ask_module(pid_t pid, struct enx_protection *answer)
{
	FILE *list = fopen("/proc/enx/processes", "re");
	struct enx_protection entry = *answer;
	bool found = false;
	char line[256];
	pid_t listed;

	if (!list)
		return false;
	/* An older module does not say. */
	entry.in_force = ENX_RELAXED(OLD_RELEASE);
	entry.own_audit = UINT_MAX;
	while (!found && fgets(line, sizeof(line), list))
		found = sscanf(line,
			       "pid=%d checks=%u audit=%u jit=%u objects=%u mapless=%u io_uring=%u syscalls=%u lifted=%u relaxed=%u require_full=%u own_audit=%u",
			       &listed, &entry.checks, &entry.audit, &entry.jit,
			       &entry.objects, &entry.mapless, &entry.io_uring,
			       &entry.syscalls, &entry.lifted, &entry.in_force,
			       &entry.require_full, &entry.own_audit) >= 7 &&
			listed == pid;
	fclose(list);
	entry.own_audit &= entry.audit;
	entry.active = entry.enrolled = true;
	entry.backend = ENX_BACKEND_MODULE;
	if (found) {
		*answer = entry;
		read_counts(pid, answer);
	}
	return found;
}

struct search {
	pid_t pid;
	Dwarf_Addr status; /* of the library's `enx_status`, or 0 */
};

/*
 * The file may have been upgraded since, or lie in another mount namespace.
 * libdw reads an object from the process's memory if it is named as a vDSO.
 */
static int find_in_memory(Dwfl_Module *module, void **context, const char *path,
			  Dwarf_Addr base, char **file, Elf **elf)
{
	const struct search *search = *context;
	char name[32];

	(void)path;
	snprintf(name, sizeof(name), "[vdso: %d]", search->pid);
	return dwfl_linux_proc_find_elf(module, context, name, base, file, elf);
}

/* libdw's own search for debug files might ask a server. */
static int find_nothing(Dwfl_Module *module, void **context, const char *path,
			Dwarf_Addr base, const char *file, const char *link,
			GElf_Word crc, char **found)
{
	(void)module, (void)context, (void)path, (void)base;
	(void)file, (void)link, (void)crc, (void)found;
	return -1;
}

static int search_module(Dwfl_Module *module, void **context, const char *path,
			 Dwarf_Addr base, void *argument)
{
	struct search *search = argument;
	Dwarf_Addr address;
	GElf_Sym symbol;

	(void)base;
	if (!strstr(basename(path), "libenx"))
		return DWARF_CB_OK;
	*context = search;
	for (int i = dwfl_module_getsymtab(module) - 1; i > 0; i--) {
		const char *name = dwfl_module_getsym_info(
			module, i, &symbol, &address, NULL, NULL, NULL);

		if (name && !strcmp(name, "enx_status")) {
			search->status = address;
			return DWARF_CB_ABORT;
		}
	}
	return DWARF_CB_OK;
}

static const char *locate_status(struct search *search)
{
	static const Dwfl_Callbacks callbacks = { .find_elf = find_in_memory,
						  .find_debuginfo =
							  find_nothing };
	Dwfl *session = dwfl_begin(&callbacks);
	int error = session ? dwfl_linux_proc_report(session, search->pid) : -1;

	if (!error)
		error = dwfl_report_end(session, NULL, NULL);
	if (!error)
		dwfl_getmodules(session, search_module, search, 0);
	dwfl_end(session);
	if (!error)
		return NULL;
	return error > 0 ? strerror(error) : dwfl_errmsg(-1);
}

static bool peek(int memory, uint64_t address, void *to, size_t size)
{
	return pread(memory, to, size, address) == (ssize_t)size;
}

/* An older library has fewer fields, and those it lacks stay 0. */
static const char *read_status(pid_t pid, int memory, struct enx_status *status)
{
	struct search search = { .pid = enx_task_living(pid) };
	const char *error = locate_status(&search);
	uint32_t size;

	*status = (struct enx_status){ 0 };
	/* A file that is only mapped, not loaded, has no such address. */
	if (!error && search.status &&
	    peek(memory, search.status, &size, sizeof(size)))
		peek(memory, search.status, status, MIN(size, sizeof(*status)));
	return error;
}

static const char *ask_library(pid_t pid, int memory,
			       struct enx_protection *answer)
{
	struct enx_status status;
	const char *error = read_status(pid, memory, &status);
	uint32_t count = MIN(status.allowed_count, ENX_MAX_ALLOWED);
	struct enx_hints hints = { 0 };

	if (error || !status.active)
		return error;
	if (!peek(memory, (uint64_t)status.hints, &hints,
		  status.counts_relaxations ?
			  sizeof(hints) :
			  offsetof(struct enx_hints, unused)) ||
	    !peek(memory, (uint64_t)status.allowed, answer->allowed,
		  count * sizeof(*answer->allowed)))
		return "its memory changed while it was being read";
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		answer->relaxed[i] += hints.relaxed[i];
	answer->allowed_count = count;
	answer->require_kernel = status.require_kernel;
	answer->require_user = status.require_user;
	answer->switches = status.switches;
	answer->per_program = status.per_program;
	answer->program = status.program;
	answer->align_ids = status.align_ids;
	answer->types = status.types;
	answer->children = status.children;
	answer->narrowing = status.narrowing;
	answer->profile = status.profile;
	answer->picks = status.picks;
	answer->flow = status.flow;
	answer->stale = status.stale;
	answer->blind =
		status.unbounded || (status.looks_up && hints.sandboxed);
	answer->offered |= status.offered;
	/* It may have enrolled since the module was asked. */
	if (answer->enrolled || status.enrolled)
		return answer->enrolled || ask_module(pid, answer) ?
			       NULL :
			       "it has enrolled, but the module does not list it; name a process, not a thread";
	answer->active = true;
	answer->backend = status.backend == ENX_BACKEND_USER ?
				  ENX_BACKEND_USER :
				  ENX_BACKEND_WRAPPERS;
	answer->denied = status.denied;
	answer->syscalls = status.syscalls;
	/* With no module to see these causes, their use has to show them. */
	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		if (answer->backend == ENX_BACKEND_USER && hints.relaxed[i] &&
		    1U << i & LASTING)
			answer->in_force |= 1U << i;
	answer->checks = status.checks;
	answer->audit = answer->own_audit = status.audit;
	answer->jit = status.jit;
	answer->objects = status.objects;
	answer->mapless = status.mapless ?: hints.mapless;
	return NULL;
}

const char *enx_process_ask(pid_t pid, struct enx_protection *answer)
{
	const char *error;
	char path[32];
	int memory;

	*answer = (struct enx_protection){ .offered = ENX_CHECKS_BASIC };
	ask_module(pid, answer);
	snprintf(path, sizeof(path), "/proc/%d/mem", enx_task_living(pid));
	memory = open(path, O_RDONLY | O_CLOEXEC);
	if (memory >= 0) {
		error = ask_library(pid, memory, answer);
		close(memory);
	} else if (errno == EACCES || errno == EPERM) {
		error = "Permission denied; run enx as root";
	} else {
		error = strerror(errno == ENOENT ? ESRCH : errno);
	}
	return answer->enrolled ? NULL : error;
}

bool enx_process_audits(const struct enx_protection *process)
{
	return (process->audit & process->checks) == process->checks &&
	       process->audit;
}

/* The other checks are extras, which count only if the module lacks them. */
static bool lacks_check(const struct enx_protection *process)
{
	unsigned int working = enx_process_audits(process) ?
				       process->checks :
				       process->checks & ~process->audit;

	return (process->offered | (process->checks & ENX_CHECKS_DEFAULT)) &
	       ~(working & ENX_CHECKS_DEFAULT);
}

unsigned int enx_process_reasons(const struct enx_protection *process)
{
	/* Where any use of a relaxation kills, its mere cause weakens nothing.
	 */
	if (!process->active ||
	    (process->require_full && !enx_process_audits(process)))
		return 0;
	return (process->in_force & enx_relaxations_wide()) |
	       !process->enrolled << ENX_RELAX_NO_MODULE |
	       !!process->mapless << ENX_RELAX_NO_MAP |
	       !!process->jit << ENX_RELAX_JIT |
	       !!process->switches << ENX_RELAX_SWITCHED_STACK |
	       !!process->io_uring << ENX_RELAX_IO_URING |
	       lacks_check(process) << ENX_RELAX_CHECKS |
	       (process->lifted && !process->mapless)
		       << ENX_RELAX_TABLE_LIFTED |
	       (process->blind && !process->enrolled)
		       << ENX_RELAX_UNSEEN_LOOKUPS;
}

unsigned int enx_process_relaxations(const struct enx_protection *process)
{
	unsigned int set = enx_process_reasons(process);

	for (int i = 0; i < ENX_RELAXATION_COUNT; i++)
		set |= !!process->relaxed[i] << i;
	return set;
}

enum enx_state enx_process_state(const struct enx_protection *process)
{
	if (!process->active)
		return ENX_UNPROTECTED;
	return enx_process_reasons(process) ? ENX_REDUCED : ENX_FULL;
}
