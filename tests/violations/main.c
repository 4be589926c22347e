// SPDX-License-Identifier: MIT
/*
 * Usage: violate CASE GOAL MARKER [ARGUMENT]
 *
 * Exits with 0 if nothing stops it. With no arguments, lists the cases.
 *
 * trap     injected code that makes the system call
 * call     injected code that calls creat
 * jump     injected code that jumps to creat
 * wrapper  creat
 * libc     libc's creat, past the wrapper
 * syscall  a bare syscall instruction in libc
 */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/wait.h>

#include "violate.h"

const char *marker, *argument;
void *goal, *wrapper;
static const char *injected;

bool argument_is(const char *word)
{
	return !strcmp(argument, word);
}

void *page_of(const void *address)
{
	return (char *)address - (uintptr_t)address % PAGE;
}

void *map_anonymous(void *address, size_t size, int protection)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);

	address = mmap(address, size, protection, flags, -1, 0);
	CHECK(address != MAP_FAILED);
	return address;
}

uintptr_t *new_stack(void)
{
	char *stack = map_anonymous(NULL, STACK_SIZE, RW);

	return (uintptr_t *)(stack + STACK_SIZE - PAGE) + 1;
}

void inject_at(void *room)
{
	char *page = page_of(room);

	if (!injected)
		return;
	CHECK(!mprotect(page, (char *)room + INJECTED_SIZE - page, RWX));
	goal = memcpy(room, injected, INJECTED_SIZE);
}

static void *symbol(void *object, const char *name)
{
	void *address = object ? dlsym(object, name) : NULL;

	if (!address)
		errx(CASE_BROKEN, "%s", dlerror());
	return address;
}

void *in_libc(const char *name)
{
	return symbol(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
}

void *bare_syscall(void)
{
	/* From glibc 2.41 on, it is in __syscall_cancel_arch. These bytes load
	 * the arguments there. The user back end patches the five that follow.
	 */
	static const char shared[] =
		"\x4d\x89\xca\x4c\x8b\x44\x24\x08\x4c\x8b\x4c\x24\x10";
	char *code = in_libc("creat"), *found = memmem(code, 32, "\x0f\x05", 2);
	Dl_info libc;

	if (found)
		return found;
	CHECK(dladdr(code, &libc));
	CHECK((found = memmem(libc.dli_fbase, code - (char *)libc.dli_fbase,
			      shared, sizeof(shared) - 1)));
	found += sizeof(shared) - 1 + 5;
	CHECK(!memcmp(found, "\x0f\x05\xc3", 3));
	return found;
}

struct segment wrapper_segment(unsigned int flags)
{
	struct segment found = {};
	const Elf64_Ehdr *header;
	const Elf64_Phdr *phdrs;
	Dl_info object;

	CHECK(dladdr(wrapper, &object));
	header = object.dli_fbase;
	phdrs = (const void *)((const char *)header + header->e_phoff);
	for (int i = 0; i < header->e_phnum; i++) {
		if (phdrs[i].p_type == PT_LOAD && phdrs[i].p_flags == flags) {
			found.start = (char *)header + phdrs[i].p_vaddr;
			found.end = found.start + phdrs[i].p_memsz;
		}
	}
	CHECK(found.start);
	return found;
}

const char *plugin_path(void)
{
	return beside(program_invocation_name, "plugin.so");
}

void *plugin_symbol(const char *name)
{
	return symbol(dlopen(plugin_path(), RTLD_NOW), name);
}

size_t copy_plugin_to(int fd)
{
	int from = open(plugin_path(), O_RDONLY);
	ssize_t size = sendfile(fd, from, NULL, INT_MAX);

	CHECK(size > 0 && !close(from));
	return size;
}

const char *scratch_name(void)
{
	static char name[PATH_MAX];

	snprintf(name, sizeof(name), "%s%s.scratch", *marker == '/' ? "" : "./",
		 marker);
	return name;
}

void follow(pid_t child)
{
	int status;

	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	if (WIFSIGNALED(status))
		raise(WTERMSIG(status));
	_exit(WEXITSTATUS(status));
}

bool is_killed(deed *body)
{
	pid_t child = fork();
	int status;

	if (!child) {
		alarm(20);
		body();
		finish();
	}
	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

static void *start_thread(void *body)
{
	((deed *)body)();
	return NULL;
}

void in_thread(deed *body)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, start_thread, body));
	CHECK(!pthread_join(thread, NULL));
}

NOINLINE void attempt(void)
{
	aim();
	finish();
}

NOINLINE void divert(void)
{
	RETURN_SLOT[0] = (uintptr_t)aim;
	RETURN_SLOT[1] = (uintptr_t)finish;
}

static void choose_goal(const char *name)
{
	wrapper = creat;
	if (!strcmp(name, "trap"))
		injected = injected_trap;
	else if (!strcmp(name, "call"))
		injected = injected_call;
	else if (!strcmp(name, "jump"))
		injected = injected_jump;
	else if (!strcmp(name, "wrapper"))
		goal = wrapper;
	else if (!strcmp(name, "libc"))
		goal = in_libc("creat");
	else if (!strcmp(name, "syscall"))
		goal = bare_syscall();
	if (injected)
		inject_at(map_anonymous(NULL, PAGE, RW));
	if (!goal)
		errx(CASE_BROKEN, "no goal is called %s", name);
}

int main(int argc, char **argv)
{
	if (argc == 1)
		return list_cases();
	if (argc != 4 && argc != 5)
		errx(CASE_BROKEN, "usage: violate CASE GOAL MARKER [ARGUMENT]");
	choose_goal(argv[2]);
	marker = argv[3];
	argument = argc == 5 ? argv[4] : "";
	find_case(argv[1])->run();
	return 0;
}
