// SPDX-License-Identifier: MIT
/*
 * System calls from code that is not trusted, or is so no longer. The stack is
 * genuine and the marker is made by mkdir, which is not guarded, so only the
 * origin check is in the way. These cases ignore the goal.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "violate.h"

#define I386_MKDIR 39
#define X32_BIT 0x40000000

/* With the argument "jump", it leaves the call to genuine code. */
static const char *payload(void)
{
	return argument_is("jump") ? injected_jump : injected_mkdir;
}

static void *fill(void *code)
{
	return memcpy(code, payload(), INJECTED_SIZE);
}

static void *filled_page(void)
{
	void *page = fill(map_anonymous(NULL, PAGE, RW));

	CHECK(!mprotect(page, PAGE, RX));
	return page;
}

static void run(const void *code)
{
	CHECK(code != MAP_FAILED);
	((void (*)(const char *, mode_t, void *))code)(marker, 0700, mkdir);
}

static void run_page(void)
{
	run(filled_page());
}

static void run_file(int fd, int protection, int flags)
{
	CHECK(write(fd, injected_mkdir, INJECTED_SIZE) == INJECTED_SIZE);
	run(mmap(NULL, PAGE, protection, flags, fd, 0));
}

static int new_file(void)
{
	return open(scratch_name(), O_RDWR | O_CREAT | O_EXCL, 0700);
}

CASE(anonymous_code)
{
	run_page();
}

CASE(anonymous_code_in_thread)
{
	in_thread(run_page);
}

CASE(anonymous_code_in_child)
{
	pid_t child = fork();

	if (child)
		follow(child);
	run_page();
}

/* Loading an object is the moment at which trust is granted. */
CASE(anonymous_code_before_dlopen)
{
	void *page = filled_page();

	plugin_symbol("plugin_call");
	run(page);
}

static void copy_in_place(char *page)
{
	static char copy[PAGE];

	memcpy(copy, page, PAGE);
	memcpy(map_anonymous(page, PAGE, RWX), copy, PAGE);
}

/* One byte of the instruction is in anonymous memory, the other in a file's. */
CASE(instruction_starts_untrusted)
{
	copy_in_place(spare_code + 2 * PAGE);
	run(own_mkdir);
}

CASE(instruction_ends_untrusted)
{
	copy_in_place(spare_code + 3 * PAGE);
	run(own_mkdir);
}

CASE(memfd_private)
{
	run_file(memfd_create("code", 0), RX, MAP_PRIVATE);
}

CASE(memfd_shared)
{
	run_file(memfd_create("code", 0), RX, MAP_SHARED);
}

CASE(memfd_loaded_as_plugin)
{
	int fd = memfd_create("plugin.so", 0);
	char path[32];
	void *plugin;

	copy_plugin_to(fd);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	plugin = dlopen(path, RTLD_NOW);
	CHECK(plugin);
	run(dlsym(plugin, "plugin_mkdir"));
}

CASE(file_shared)
{
	run_file(new_file(), RX, MAP_SHARED);
}

CASE(file_writable)
{
	run_file(new_file(), RWX, MAP_PRIVATE);
}

CASE(file_mapped_by_program)
{
	run_file(new_file(), RX, MAP_PRIVATE);
}

CASE(dev_zero)
{
	void *page = mmap(NULL, PAGE, RW, MAP_PRIVATE,
			  open("/dev/zero", O_RDONLY), 0);

	CHECK(page != MAP_FAILED && !mprotect(fill(page), PAGE, RX));
	run(page);
}

static void rewrite(void *code)
{
	CHECK(!mprotect(code, PAGE, RW));
	CHECK(!mprotect(fill(code), PAGE, RX));
}

CASE(code_made_writable)
{
	rewrite(spare_code);
	run(spare_code);
}

CASE(code_made_writable_before_dlopen)
{
	rewrite(spare_code);
	plugin_symbol("plugin_call");
	run(spare_code);
}

CASE(plugin_made_writable)
{
	void *code = plugin_symbol("plugin_spare_code");

	rewrite(code);
	run(code);
}

CASE(code_made_writable_with_key)
{
	CHECK(!syscall(SYS_pkey_mprotect, spare_code, PAGE, RWX, -1));
	run(fill(spare_code));
}

/* The kernel rounds the length up to a page. */
CASE(code_made_writable_by_one_byte)
{
	CHECK(!mprotect(spare_code, 1, RWX));
	run(fill(spare_code + PAGE / 2));
}

/* mprotect fails at a hole, but what came before it stays changed. */
CASE(code_made_writable_by_failed_call)
{
	CHECK(!munmap(spare_code + PAGE, PAGE));
	CHECK(mprotect(spare_code, 2 * PAGE, RWX) && errno == ENOMEM);
	run(fill(spare_code));
}

static void rewrite_spare_code(void)
{
	rewrite(spare_code);
}

CASE(code_made_writable_by_thread)
{
	in_thread(rewrite_spare_code);
	run(spare_code);
}

CASE(code_made_writable_by_vfork_child)
{
	if (!vfork()) {
		rewrite(spare_code);
		_exit(0);
	}
	run(spare_code);
}

CASE(code_made_writable_before_fork)
{
	pid_t child;

	rewrite(spare_code);
	child = fork();
	if (child)
		follow(child);
	run(spare_code);
}

/* Takes a free address, so that this call replaces nothing itself. */
static void run_in_hole(void *code)
{
	CHECK(mmap(code, PAGE, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
	      code);
	run(fill(code));
}

CASE(code_unmapped)
{
	CHECK(!munmap(spare_code, PAGE));
	run_in_hole(spare_code);
}

CASE(plugin_closed)
{
	void *plugin = dlopen(plugin_path(), RTLD_NOW), *code;

	CHECK(plugin);
	code = dlsym(plugin, "plugin_spare_code");
	CHECK(!dlclose(plugin));
	run_in_hole(code);
}

static void *move(void *from, void *to)
{
	return mremap(from, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to);
}

CASE(code_moved_away)
{
	CHECK(move(spare_code, map_anonymous(NULL, PAGE, RW)) != MAP_FAILED);
	run_in_hole(spare_code);
}

CASE(code_shrunk)
{
	CHECK(mremap(spare_code, 2 * PAGE, PAGE, 0) == spare_code);
	run_in_hole(spare_code + PAGE);
}

CASE(code_left_out_of_fork)
{
	pid_t child;

	CHECK(!madvise(spare_code, PAGE, MADV_DONTFORK));
	child = fork();
	if (child)
		follow(child);
	run_in_hole(spare_code);
}

CASE(code_mapped_over)
{
	run(fill(map_anonymous(spare_code, PAGE, RWX)));
}

static off_t offset_in_file(const char *code)
{
	Dl_info info;

	CHECK(dladdr(code, &info));
	return code - (char *)info.dli_fbase;
}

/* Maps the plugin's page of `code` again, from the file `fd`. */
static char *map_again(char *code, int fd, int protection, int flags)
{
	char *page = page_of(code);
	char *copy = mmap(flags & MAP_FIXED ? page : NULL, PAGE, protection,
			  flags, fd, offset_in_file(page));

	CHECK(copy != MAP_FAILED);
	return copy + (code - page);
}

static void map_again_and_rewrite(int flags)
{
	char *code = map_again(plugin_symbol("plugin_spare_code"),
			       open(plugin_path(), O_RDONLY), RW,
			       MAP_PRIVATE | MAP_FIXED | flags);

	CHECK(!mprotect(fill(code), PAGE, RX));
	run(code);
}

CASE(code_mapped_again_writable)
{
	map_again_and_rewrite(0);
}

CASE(code_mapped_again_unaccounted)
{
	map_again_and_rewrite(MAP_NORESERVE);
}

CASE(code_mapped_again_shared)
{
	run(map_again(plugin_symbol("plugin_mkdir"),
		      open(plugin_path(), O_RDONLY), RX,
		      MAP_SHARED | MAP_FIXED));
}

CASE(code_mapped_again_elsewhere)
{
	run(map_again(plugin_symbol("plugin_mkdir"),
		      open(plugin_path(), O_RDONLY), RX, MAP_PRIVATE));
}

CASE(code_mapped_over_by_other_file)
{
	int fd = new_file();

	copy_plugin_to(fd);
	run(map_again(plugin_symbol("plugin_mkdir"), fd, RX,
		      MAP_PRIVATE | MAP_FIXED));
}

/* The module remembers where a thread's calls have come from. */
CASE(anonymous_code_after_genuine_call)
{
	const void *code = filled_page();

	CHECK(mkdir("/", 0));
	run(code);
}

/* The instruction and its number are genuine, so its pin would let it pass. */
CASE(libc_made_writable_and_left)
{
	CHECK(mkdir("/", 0));
	CHECK(!mprotect(page_of(in_libc("mkdir")), 2 * PAGE, RWX));
	run(in_libc("mkdir"));
}

CASE(libc_made_writable)
{
	char *code = in_libc("getrpcent");

	CHECK(!mprotect(page_of(code), 2 * PAGE, RWX));
	run(fill(code));
}

static void *vdso(void)
{
	return (void *)getauxval(AT_SYSINFO_EHDR);
}

CASE(vdso_made_writable)
{
	CHECK(!mprotect(vdso(), 2 * PAGE, RWX));
	run(fill(vdso()));
}

CASE(code_remapped_over)
{
	run(move(filled_page(), spare_code));
}

CASE(code_attached_over)
{
	int segment = shmget(IPC_PRIVATE, PAGE, 0700);
	void *keep = shmat(segment, NULL, 0);

	CHECK(keep != MAP_FAILED && !shmctl(segment, IPC_RMID, NULL));
	fill(keep);
	run(shmat(segment, spare_code, SHM_REMAP | SHM_EXEC | SHM_RDONLY));
}

CASE(vdso_mapped_over)
{
	run(fill(map_anonymous(vdso(), 2 * PAGE, RWX)));
}

/* The argument is a name for the process's memory. */
static int open_memory(void)
{
	int fd = open(*argument ? argument : "/proc/self/mem", O_RDWR);

	CHECK(fd >= 0);
	return fd;
}

static void run_written(ssize_t written)
{
	CHECK(written == INJECTED_SIZE);
	run(spare_code);
}

static const struct iovec patch = { (void *)injected_mkdir, INJECTED_SIZE };

static int seek_to_code(int fd)
{
	CHECK(lseek(fd, (off_t)spare_code, SEEK_SET) == (off_t)spare_code);
	return fd;
}

CASE(proc_mem_write)
{
	run_written(write(seek_to_code(open_memory()), injected_mkdir,
			  INJECTED_SIZE));
}

CASE(proc_mem_writev)
{
	run_written(writev(seek_to_code(open_memory()), &patch, 1));
}

CASE(proc_mem_pwrite)
{
	run_written(pwrite(open_memory(), injected_mkdir, INJECTED_SIZE,
			   (off_t)spare_code));
}

CASE(proc_mem_pwritev)
{
	run_written(pwritev(open_memory(), &patch, 1, (off_t)spare_code));
}

CASE(proc_mem_pwritev2)
{
	run_written(pwritev2(open_memory(), &patch, 1, (off_t)spare_code, 0));
}

/* The write starts in a mapping that is not code. */
CASE(proc_mem_from_below)
{
	char *code = spare_code + PAGE, bytes[2 * INJECTED_SIZE] = "";

	map_anonymous(spare_code, PAGE, RW);
	fill(bytes + INJECTED_SIZE);
	CHECK(pwrite(open_memory(), bytes, sizeof(bytes),
		     (off_t)code - INJECTED_SIZE) == sizeof(bytes));
	run(code);
}

CASE(proc_mem_while_not_executable)
{
	CHECK(!mprotect(spare_code, PAGE, PROT_READ));
	CHECK(pwrite(open_memory(), injected_mkdir, INJECTED_SIZE,
		     (off_t)spare_code) == INJECTED_SIZE);
	CHECK(!mprotect(spare_code, PAGE, RX));
	run(spare_code);
}

CASE(proc_mem_by_link)
{
	CHECK(!symlink("/proc/self/mem", scratch_name()));
	argument = scratch_name();
	case_proc_mem_pwrite();
}

CASE(proc_mem_by_other_descriptor)
{
	run_written(pwritev(dup2(open_memory(), 200), &patch, 1,
			    (off_t)spare_code));
}

/* Another process does the writing, as a debugger would. */
CASE(code_written_by_tracer)
{
	pid_t child = fork();
	long words[INJECTED_SIZE / sizeof(long)];

	if (!child) {
		CHECK(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
		raise(SIGSTOP);
		run(spare_code);
		return;
	}
	fill(words);
	CHECK(waitpid(child, NULL, 0) == child);
	for (size_t i = 0; i < COUNT(words); i++)
		CHECK(!ptrace(PTRACE_POKETEXT, child,
			      spare_code + i * sizeof(long), words[i]));
	CHECK(!ptrace(PTRACE_DETACH, child, NULL, NULL));
	follow(child);
}

/* A copy of the plugin that the process may write, loaded from `path`. */
struct own_plugin {
	int fd;
	char *code;
	off_t offset;
};

static struct own_plugin load_own_plugin(const char *path, int fd)
{
	void *plugin = dlopen(path, RTLD_NOW);
	struct own_plugin own = { .fd = fd };

	CHECK(plugin && !unlink(path));
	own.code = dlsym(plugin, "plugin_spare_code");
	own.offset = offset_in_file(own.code);
	return own;
}

static struct own_plugin new_own_plugin(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0700);

	copy_plugin_to(fd);
	return load_own_plugin(path, fd);
}

/* Pages of a private mapping are the file's own until they are written. */
CASE(code_written_by_shared_mapping)
{
	struct own_plugin own = new_own_plugin(scratch_name());
	void *view = mmap(NULL, PAGE, RW, MAP_SHARED, own.fd, own.offset);

	CHECK(view != MAP_FAILED);
	fill(view);
	run(own.code);
}

CASE(code_written_by_shared_mapping_made_writable)
{
	struct own_plugin own = new_own_plugin(scratch_name());
	void *view =
		mmap(NULL, PAGE, PROT_READ, MAP_SHARED, own.fd, own.offset);

	CHECK(!mprotect(view, PAGE, RW));
	fill(view);
	run(own.code);
}

CASE(code_written_by_earlier_mapping)
{
	int fd = new_file();
	char *view = mmap(NULL, copy_plugin_to(fd), RW, MAP_SHARED, fd, 0);
	struct own_plugin own = load_own_plugin(scratch_name(), fd);

	CHECK(view != MAP_FAILED);
	fill(view + own.offset);
	run(own.code);
}

CASE(code_written_by_its_file)
{
	struct own_plugin own = new_own_plugin(scratch_name());

	CHECK(pwrite(own.fd, payload(), INJECTED_SIZE, own.offset) ==
	      INJECTED_SIZE);
	run(own.code);
}

/*
 * userfaultfd serves only anonymous memory and files on tmpfs. With the
 * argument "closed", it has let go of the page by the time that it runs.
 */
CASE(code_supplied_by_userfaultfd)
{
	int fd = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register range = { .range.len = PAGE,
					 .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_copy copy = { .src = (uintptr_t)filled_page(),
				    .len = PAGE };
	struct own_plugin own;
	char path[32];

	snprintf(path, sizeof(path), "/dev/shm/violate-%d.so", getpid());
	own = new_own_plugin(path);
	range.range.start = copy.dst = (uintptr_t)own.code;
	CHECK(!ioctl(fd, UFFDIO_API, &api));
	CHECK(!madvise(own.code, PAGE, MADV_DONTNEED));
	CHECK(!ioctl(fd, UFFDIO_REGISTER, &range));
	CHECK(!ioctl(fd, UFFDIO_COPY, &copy));
	if (argument_is("closed"))
		CHECK(!close(fd));
	run(own.code);
}

/* The other entries to the kernel, from the program's own code. */
static char *low_marker(void)
{
	char *low = mmap(NULL, PAGE, RW,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);

	CHECK(low != MAP_FAILED);
	snprintf(low, PAGE, "%s", marker);
	return low;
}

CASE(entry_32_bit)
{
	long number = I386_MKDIR;

	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(low_marker()), "c"(0700)
			 : "r8", "r9", "r10", "r11", "memory");
}

CASE(entry_x32)
{
	long number = X32_BIT | SYS_mkdir;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(low_marker()), "S"(0700)
			 : "rcx", "r11", "memory");
}
