// SPDX-License-Identifier: MIT
/* The wrapped functions under all their names, and the ways round them. */
#include <spawn.h>
#include <sys/prctl.h>

#include "awkward.h"

#define VALIDATE(function, call, kinds)
#define VERSIONS(function, call, kinds, old, current)
#define HOOK(function, hook)
#define GUARD(call, kinds)

#define DIRECT(function, call, kinds) \
	int call_##function(long, ...) __asm__(#function);
#include "wrappers.def"
#undef DIRECT

/* With these arguments each of them fails, or changes nothing. */
/* Kernels differ in whether they look at the descriptor or the pointer first.
 */
CASE(every_direct_wrapper)
{
	int result;

#define DIRECT(function, call, kinds)                     \
	errno = 0;                                        \
	result = call_##function(-1, 0L, 0L, 0L, 0L, 0L); \
	printf("%s %d %d\n", #function, result,           \
	       errno == EBADF ? EFAULT : errno);
#include "wrappers.def"
#undef DIRECT
}

__typeof__(posix_spawn) old_spawn, old_spawnp;
__asm__(".symver old_spawn, posix_spawn@GLIBC_2.2.5");
__asm__(".symver old_spawnp, posix_spawnp@GLIBC_2.2.5");

/* Only the old versions hand a script that has no #! line to the shell. */
CASE(old_symbol_versions)
{
	char *argv[] = { "./script", NULL };
	int fd = creat(*argv, 0700);
	pid_t child;

	CHECK(dprintf(fd, "exit 9\n") > 0 && !close(fd));
	CHECK(posix_spawn(&child, *argv, NULL, NULL, argv, NULL) == ENOEXEC);
	CHECK(posix_spawnp(&child, *argv, NULL, NULL, argv, NULL) == ENOEXEC);
	CHECK(!old_spawn(&child, *argv, NULL, NULL, argv, NULL));
	expect_exit(child, 9);
	CHECK(!old_spawnp(&child, *argv, NULL, NULL, argv, NULL));
	expect_exit(child, 9);
}

CASE(variable_arguments)
{
	char *memory = guarded_memory(2 * PAGE), name[16];
	struct stat file;

	umask(0);
	CHECK(!fstat(open("a", O_CREAT, 0641), &file));
	CHECK((file.st_mode & 0777) == 0641);
	CHECK(!fstat(openat(AT_FDCWD, "b", O_CREAT, 0604), &file));
	CHECK((file.st_mode & 0777) == 0604);
	*memory = 'm';
	CHECK(mremap(memory, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
		     memory + PAGE) == memory + PAGE);
	CHECK(memory[PAGE] == 'm');
	CHECK(!prctl(PR_SET_NAME, "renamed") && !prctl(PR_GET_NAME, name));
	puts(name);
}

/* The sixth argument of the call is the seventh of syscall(), on the stack. */
CASE(syscall_function)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "file", O_RDWR | O_CREAT, 0600);
	char *view;

	CHECK(syscall(SYS_pwrite64, fd, "far", 3, PAGE) == 3);
	view = (char *)syscall(SYS_mmap, 0, PAGE, PROT_READ, MAP_SHARED, fd,
			       PAGE);
	CHECK(view != MAP_FAILED && !strcmp(view, "far"));
	CHECK(syscall(SYS_getpid) == getpid());
	CHECK(syscall(1000) < 0 && errno == ENOSYS);
	CHECK(syscall(-1) < 0 && errno == ENOSYS);
	CHECK(syscall(SYS_brk, 0) == syscall(SYS_brk, 0));
}

static inline __attribute__((always_inline)) long
inline_syscall(long number, const char *path, long second)
{
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(path), "S"(second)
			 : "rcx", "r11", "memory");
	return number;
}

/* A leaf, which may keep its variables in the red zone. */
static NOINLINE long leaf_syscall(long number, const char *path)
{
	volatile long kept[8] = { number };

	return inline_syscall(number, path, 0) + kept[0] - number;
}

CASE(inline_syscalls)
{
	static volatile long numbers[] = { SYS_open, SYS_chmod, SYS_unlink };

	CHECK(inline_syscall(SYS_creat, "file", 0600) > 2);
	for (size_t i = 0; i < COUNT(numbers); i++)
		CHECK(leaf_syscall(numbers[i], "file") >= 0);
	CHECK(inline_syscall(~0UL << 32 | SYS_unlink, "file", 0) == -ENOENT);
}

CASE(wrapper_by_pointer)
{
	void *libc = load("libc.so.6", RTLD_NOW);
	int (*const ways[])(int, mode_t) = {
		fchmod,
		dlsym(RTLD_DEFAULT, "fchmod"),
		dlsym(RTLD_NEXT, "fchmod"),
		dlsym(libc, "fchmod"),
		dlvsym(RTLD_DEFAULT, "fchmod", "GLIBC_2.2.5"),
	};

	CHECK(ways[0] == ways[1]);
	for (size_t i = 0; i < COUNT(ways); i++)
		CHECK(ways[i] && ways[i](-1, 0) && errno == EBADF);
}

/* Hot patches and garbage collectors do these to their own pages. */
CASE(harmless_changes_to_code)
{
	char *code = (char *)case_inline_syscalls;

	code -= (uintptr_t)code % PAGE;
	CHECK(!mprotect(code, PAGE, PROT_READ | PROT_EXEC));
	CHECK(!madvise(code, PAGE, MADV_DONTNEED));
	CHECK(!mlockall(MCL_CURRENT | MCL_ONFAULT) && !munlockall());
	case_inline_syscalls();
}

CASE(own_data_by_proc_mem)
{
	static volatile char data = 'a';
	int fd = open("/proc/self/mem", O_RDONLY);
	char byte;

	CHECK(pread(fd, &byte, 1, (off_t)&data) == 1 && byte == 'a');
	CHECK(pread(fd, &byte, 1, (off_t)open) == 1);
}
