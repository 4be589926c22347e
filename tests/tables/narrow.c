// SPDX-License-Identifier: MIT
/*
 * Usage: MARKER=PATH narrow CASE [ARGUMENT...]
 * Its own code never makes a directory, and most cases try to. One build can
 * load and look up code, and one computes the number of a call.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../awkward/case.h"

/* "mov $NUMBER, %eax; syscall" */
#define STUB_SIZE 7

static const char *marker;
static char **arguments;

struct search {
	const void *bytes;
	size_t size;
	char *found;
};

static int search_libc(struct dl_phdr_info *object, size_t size, void *context)
{
	struct search *search = context;

	(void)size;
	for (int i = 0;
	     strstr(object->dlpi_name, "/libc.so") && i < object->dlpi_phnum;
	     i++)
		if (object->dlpi_phdr[i].p_flags & PF_X)
			search->found =
				memmem((char *)object->dlpi_addr +
					       object->dlpi_phdr[i].p_vaddr,
				       object->dlpi_phdr[i].p_memsz,
				       search->bytes, search->size);
	return search->found != NULL;
}

static char *stub_in_libc(unsigned char number)
{
	const unsigned char stub[STUB_SIZE] = { 0xb8, number, 0,   0,
						0,    0x0f,   0x05 };
	struct search search = { stub, sizeof(stub), NULL };

	CHECK(dl_iterate_phdr(search_libc, &search));
	return search.found;
}

static void call_with_number(const void *code, long number)
{
	const char *path = marker;
	long mode = 0700;

	__asm__ volatile("sub $128, %%rsp; call *%3; add $128, %%rsp"
			 : "+a"(number), "+D"(path), "+S"(mode)
			 : "b"(code)
			 : "rcx", "rdx", "r11", "memory");
}

/* The number is an argument, so that no analysis finds it in the program. */
static long given(void)
{
	return atol(arguments[0]);
}

CASE(unused_function)
{
	call_with_number(stub_in_libc(given()), 0);
}

CASE(borrowed_instruction)
{
	CHECK(getppid());
	call_with_number(stub_in_libc(SYS_getppid) + STUB_SIZE - 2, given());
}

/* The module remembers this call in the slot that mkdir has too. */
CASE(borrowed_from_slot_mate)
{
	struct statfs unused;

	CHECK(fstatfs(-1, &unused));
	call_with_number(stub_in_libc(SYS_fstatfs) + STUB_SIZE - 2, given());
}

__asm__(".text\n"
	"holds_hidden_bytes:\n"
	".cfi_startproc\n"
	"mov $0xc3050f, %eax\n"
	"ret\n"
	".cfi_endproc");
extern const char holds_hidden_bytes[];

CASE(hidden_bytes)
{
	call_with_number(holds_hidden_bytes + 1, given());
}

CASE(in_child)
{
	int status;

	if (!fork()) {
		case_unused_function();
		_exit(0);
	}
	CHECK(wait(&status) > 0);
	if (WIFSIGNALED(status))
		raise(WTERMSIG(status));
}

CASE(create)
{
	puts(creat(marker, 0600) < 0 ? strerrorname_np(errno) : "created");
}

/* Stopping and continuing a sleep makes the kernel issue restart_syscall. */
CASE(restarted)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(nanosleep(&(struct timespec){ .tv_sec = 1 }, NULL));
	while (!waitpid(child, &status, WNOHANG)) {
		usleep(100000);
		kill(child, SIGSTOP);
		usleep(10000);
		kill(child, SIGCONT);
	}
	CHECK(!status);
}

#ifdef COMPUTING
CASE(computed)
{
	syscall(given(), marker, 0700);
}
#endif

#ifdef LOOKING
typedef int maker(const char *path, mode_t mode);

/* No analysis sees which function this names. */
static const char *hidden(const char *name)
{
	static const char *volatile copy;

	copy = name;
	return copy;
}

static void *load(const char *name, int flags)
{
	return dlopen(beside(program_invocation_name, name), RTLD_NOW | flags);
}

static void make_with(void *function)
{
	CHECK(function && !((maker *)function)(marker, 0700));
}

CASE(looked_up)
{
	make_with(dlsym(RTLD_DEFAULT, hidden("mkdir")));
}

CASE(looked_up_by_version)
{
	make_with(dlvsym(RTLD_DEFAULT, hidden("mkdir"), "GLIBC_2.2.5"));
}

CASE(looked_up_past_the_wrapper)
{
	void *libc = dlopen("libc.so.6", RTLD_NOW);
	void *(*look_up)(void *, const char *) = dlsym(libc, "dlsym");

	make_with(look_up(libc, hidden("mkdir")));
}

CASE(looked_up_syscall)
{
	long (*make)(long, ...) = dlsym(RTLD_DEFAULT, "syscall");

	CHECK(!make(given(), marker, 0700));
}

CASE(looked_up_in_sandbox)
{
	struct sock_filter allow = BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);

	CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){ 1, &allow }));
	case_looked_up();
}

CASE(plugin)
{
	make_with(dlsym(load("plugin.so", 0), arguments[1]));
}

CASE(plugin_bound_deeply)
{
	make_with(dlsym(load("plugin.so", RTLD_DEEPBIND),
			hidden("plugin_look_up")));
}

CASE(plugin_in_namespace)
{
	make_with(dlsym(dlmopen(LM_ID_NEWLM,
				beside(program_invocation_name, "plugin.so"),
				RTLD_NOW),
			arguments[1]));
}

CASE(plugin_without_init)
{
	CHECK(load("bare.so", 0));
}

CASE(after_other_lookups)
{
	CHECK(dlsym(load("plugin.so", 0), "plugin_idle"));
	CHECK(dlsym(RTLD_DEFAULT, "rmdir") && !dlsym(RTLD_DEFAULT, "no_such"));
	case_unused_function();
}

CASE(after_failed_load)
{
	CHECK(!load("broken.so", 0));
	case_unused_function();
}

CASE(after_name_services)
{
	CHECK(!getpwnam("no such user"));
	case_unused_function();
}

CASE(borrowed_in_plugin)
{
	const char *function =
		dlsym(load("plugin.so", 0), hidden("plugin_trap"));

	call_with_number(memmem(function, 64, "\x0f\x05", 2), given());
}
#endif

int main(int argc, char **argv)
{
	marker = getenv("MARKER");
	CHECK(argc > 1 && marker);
	arguments = argv + 2;
	find_case(argv[1])->run();
	return 0;
}
