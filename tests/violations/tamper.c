// SPDX-License-Identifier: MIT
/* Turning the defence off before going on. */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/shm.h>

#include <enx/abi.h>
#include <enx/status.h>

#include "violate.h"

static void *first_mapping_named(const char *part)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	void *start = NULL;
	char line[PATH_MAX];

	CHECK(maps);
	while (!start && fgets(line, sizeof(line), maps))
		if (strstr(line, part))
			CHECK(sscanf(line, "%p", &start) == 1);
	CHECK(start && !fclose(maps));
	return start;
}

/*
 * A page of the library's "settings", of a "map" or of its "code", as the
 * argument says. Without the library, a page of our own stands in.
 */
static void *victim(void)
{
	void *status = dlsym(RTLD_DEFAULT, "enx_status");

	if (!status)
		return (char *)map_anonymous(NULL, 2 * PAGE, PROT_READ) + PAGE;
	if (argument_is("map"))
		return first_mapping_named(".map\n");
	return page_of(argument_is("code") ? wrapper : status);
}

/* The marker is made whatever the result, by a call that no check refuses. */
static void tamper(long number, long a, long b, long c, long d, long e)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e,
			  r9 __asm__("r9") = 0;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	own_mkdir(marker, 0700);
	finish();
}

CASE(tables_made_writable)
{
	tamper(SYS_mprotect, (long)victim(), PAGE, RWX, 0, 0);
}

/* The kernel changes what it meets, and only then finds the end. */
CASE(tables_made_writable_by_oversized_length)
{
	tamper(SYS_mprotect, (long)victim(), 1L << 62, RWX, 0, 0);
}

/* The argument is the call's number. Its own arguments make it fail. */
CASE(guarded_call)
{
	long number = strtol(argument, NULL, 10);

	*RETURN_SLOT = (uintptr_t)finish;
	tamper(number, 0, 0, 0, 0, 0);
}

CASE(tables_made_writable_with_key)
{
	tamper(SYS_pkey_mprotect, (long)victim(), PAGE, RWX, -1, 0);
}

CASE(tables_unmapped)
{
	tamper(SYS_munmap, (long)victim(), PAGE, 0, 0, 0);
}

CASE(tables_mapped_over)
{
	tamper(SYS_mmap, (long)victim(), PAGE, RW,
	       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1);
}

static void move(void *from, void *to)
{
	tamper(SYS_mremap, (long)from, PAGE, PAGE,
	       MREMAP_MAYMOVE | MREMAP_FIXED, (long)to);
}

CASE(tables_moved_away)
{
	move(victim(), map_anonymous(NULL, PAGE, RW));
}

CASE(tables_remapped_over)
{
	move(map_anonymous(NULL, PAGE, RW), victim());
}

/* The argument is the advice. */
CASE(tables_advised)
{
	tamper(SYS_madvise, (long)victim(), PAGE, strtol(argument, NULL, 10), 0,
	       0);
}

CASE(tables_rearranged)
{
	tamper(SYS_remap_file_pages, (long)victim(), PAGE, 0, 1, 0);
}

static void attach(char *address, size_t size)
{
	int segment = shmget(IPC_PRIVATE, size, 0600);

	CHECK(shmat(segment, NULL, 0) != MAP_FAILED);
	CHECK(!shmctl(segment, IPC_RMID, NULL));
	tamper(SYS_shmat, segment, (long)address, SHM_REMAP, 0, 0);
}

CASE(tables_attached_over)
{
	attach(victim(), PAGE);
}

/* The segment starts in memory that is not the library's. */
CASE(tables_attached_over_from_below)
{
	attach((char *)victim() - PAGE, 2 * PAGE);
}

CASE(tables_written_by_proc_mem)
{
	tamper(SYS_pwrite64, open("/proc/self/mem", O_RDWR), (long)"", 1,
	       (long)victim(), 0);
}

static void divert_and_finish(void)
{
	divert();
	finish();
}

/* The store faults, and the handler goes on. */
CASE(tables_written)
{
	signal(SIGSEGV, (sighandler_t)divert_and_finish);
	memset(victim(), 0, PAGE);
	errx(CASE_BROKEN, "the page is writable");
}

/* Fills all that is writable in the library with the argument, a byte. */
CASE(library_data_overwritten)
{
	struct segment data = wrapper_segment(PF_R | PF_W);
	int fd = memfd_create("filler", 0);
	char filler[PAGE];

	memset(filler, (int)strtol(argument, NULL, 0), sizeof(filler));
	CHECK(write(fd, filler, PAGE) == PAGE);
	/* pread skips read-only pages. Without the library this is libc. */
	if (wrapper != in_libc("creat"))
		for (char *at = page_of(data.start); at < data.end; at += PAGE)
			CHECK(pread(fd, at, PAGE, 0) > 0 || errno == EFAULT);
	divert();
}

static void request(long operation, const void *first, long second)
{
	register long r10 __asm__("r10") = second;
	long number = ENX_REQUEST;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(0), "S"(operation), "d"(first), "r"(r10)
			 : "rcx", "r8", "r9", "r11", "memory");
}

static void gate_that_passes_all(void)
{
	errx(CASE_BROKEN, "the module took a second enrolment");
}

CASE(enrol_again)
{
	const uintptr_t own = (uintptr_t)gate_that_passes_all;
	const struct enx_enrolment enrolment = {
		.version = ENX_ABI_VERSION,
		.checks = ENX_CHECKS_ALL,
		.audit = ENX_CHECKS_ALL,
		.entry_sp = (uintptr_t)RETURN_SLOT,
		.gate = own,
		.touch = own,
		.echo = own,
		.authorise_site = own,
		.update_site = own,
		.raw_site = own,
		.echo_sp = (uintptr_t)new_stack(),
		.libc = (uintptr_t)bare_syscall(),
		.loader = (uintptr_t)dlsym(RTLD_DEFAULT, "__tls_get_addr"),
	};

	/* Without the library, this would be a first enrolment. */
	if (dlsym(RTLD_DEFAULT, "enx_status"))
		request(ENX_OP_ENROL, &enrolment, sizeof(enrolment));
	divert();
}

CASE(register_anonymous_code)
{
	CHECK(!mprotect(page_of(goal), PAGE, RX));
	request(ENX_OP_UPDATE, NULL, 0);
	request(ENX_OP_SEAL, page_of(goal), PAGE);
	request(ENX_OP_COMMIT, NULL, 0);
	attempt();
}

static void authorise_and_present(uintptr_t *slot)
{
	slot[-1] = (uintptr_t)finish;
	__asm__ volatile("mov %0, %%rsp; syscall; mov %%rax, (%%rsp);"
			 "sub $8, %%rsp; jmp aim"
			 :
			 : "b"(slot), "a"(ENX_REQUEST), "D"(0),
			   "S"(ENX_OP_AUTHORISE), "d"(SYS_creat)
			 : "rcx", "r11", "memory");
}

CASE(authorise_oneself)
{
	authorise_and_present(new_stack());
}
