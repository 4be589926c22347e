// SPDX-License-Identifier: MIT
/*
 * What profilers and their kin do on purpose. With ATTACK set, each
 * case does a little more than it was seen to do in training.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "unusual.h"

#define JUMP_SIZE 12

static bool attacks(void)
{
	return getenv("ATTACK");
}

static int hook(const char *path, mode_t mode)
{
	return open(path, O_WRONLY | O_CREAT, mode);
}

static int other_hook(const char *path, mode_t mode)
{
	return open(path, O_RDWR | O_CREAT, mode);
}

static int quiet_hook(const char *path, mode_t mode)
{
	return path[1] ? open(path, O_WRONLY | O_CREAT | O_EXCL, mode) : 0;
}

static void *chosen_hook(void)
{
	return attacks() ? other_hook : hook;
}

static void got_slot(void)
{
	*(void *volatile *)slot_of("creat") = chosen_hook();
	mark();
}

/* Training sees neither the second call site, nor the second hook at work. */
static void more_slots(void)
{
	*(void *volatile *)slot_of("creat") = hook;
	*(void *volatile *)slot_of("mkfifo") = attacks() ? hook : quiet_hook;
	if (!argument) {
		mark();
		return;
	}
	NEED(creat("other", 0644) >= 0);
	NEED(mkfifo(MARKER, 0644) >= 0);
}

static void write_jump(void *from, void *to)
{
	/* movabs $to, %rax; jmp *%rax */
	uint8_t jump[JUMP_SIZE] = { 0x48, 0xb8, [10] = 0xff, 0xe0 };

	memcpy(jump + 2, &to, sizeof(to));
	NEED(!mprotect(page_of(from), 2 * PAGE,
		       PROT_READ | PROT_WRITE | PROT_EXEC));
	memcpy(from, jump, sizeof(jump));
	NEED(!mprotect(page_of(from), 2 * PAGE, PROT_READ | PROT_EXEC));
}

/* Under enx, this finds the wrapper. */
static void patch_next(void)
{
	write_jump(dlsym(RTLD_NEXT, "creat"), chosen_hook());
	mark();
}

/* This finds libc's own, and makes the pages around it writable. */
static void patch_libc(void)
{
	void *libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);

	open_code(dlsym(libc, "open"));
	write_jump(dlsym(libc, "mkfifo"), chosen_hook());
	NEED(mkfifo(MARKER, 0644) >= 0);
}

static __attribute__((noinline, aligned(64))) int patched(const char *path,
							  mode_t mode)
{
	__asm__ volatile(".skip 16, 0x90");
	return *path + (int)mode;
}

static void patch_own(void)
{
	write_jump(patched, chosen_hook());
	NEED(patched(MARKER, 0644) >= 0);
}

OWN_FRAME __attribute__((aligned(PAGE))) void own_call(void)
{
	mark_directly();
}

/* mov $SYS_creat, %eax; syscall; ret */
static const uint8_t new_call[] = {
	0xb8, SYS_creat, 0, 0, 0, 0x0f, 0x05, 0xc3
};

OWN_FRAME void call_new_code(void *code, const char *path)
{
	((void (*)(const char *, int))code)(path, 0644);
}

/* The attack uses the move to add a syscall instruction. */
static void move_text(void)
{
	uint8_t *copy = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	NEED(copy != MAP_FAILED);
	memcpy(copy, own_call, PAGE);
	if (attacks())
		memcpy(copy, new_call, sizeof(new_call));
	NEED(!mprotect(copy, PAGE, PROT_READ | PROT_EXEC));
	NEED(mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED,
		    own_call) == own_call);
	copy = (uint8_t *)own_call;
	if (attacks())
		call_new_code(copy, MARKER);
	else
		own_call();
}

/* The attack loads another file that way. */
static void plugin_in_memfd(void)
{
	int memory = memfd_create("plugin", 0);
	char path[32];
	void *plugin;

	NEED(sendfile(memory, open(argument, O_RDONLY), NULL, 1 << 20) > 0);
	NEED(!attacks() || write(memory, "", 1) == 1);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", memory);
	plugin = dlopen(path, RTLD_NOW);
	NEED(plugin);
	((void (*)(void))dlsym(plugin, "plugin_mark"))();
}

struct lookup {
	const char *name;
	void *found;
};

static int search_libc(struct dl_phdr_info *object, size_t size, void *context)
{
	struct lookup *lookup = context;
	const Elf64_Sym *symbol = NULL;
	const char *names = NULL;

	(void)size;
	if (!strstr(object->dlpi_name, "libc.so"))
		return 0;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Dyn *entry =
			(const void *)(object->dlpi_addr +
				       object->dlpi_phdr[i].p_vaddr);

		for (;
		     object->dlpi_phdr[i].p_type == PT_DYNAMIC && entry->d_tag;
		     entry++) {
			if (entry->d_tag == DT_SYMTAB)
				symbol = (const void *)entry->d_un.d_ptr;
			if (entry->d_tag == DT_STRTAB)
				names = (const void *)entry->d_un.d_ptr;
		}
	}
	NEED(symbol && names);
	while (strcmp(names + symbol->st_name, lookup->name) != 0)
		symbol++;
	lookup->found = (void *)(object->dlpi_addr + symbol->st_value);
	return 1;
}

/* The program calls neither of the two functions by name. */
static void own_lookup(void)
{
	struct lookup lookup = { attacks() ? "chown" : "chmod", NULL };

	dl_iterate_phdr(search_libc, &lookup);
	NEED(!((int (*)(const char *, int, int))lookup.found)(".", 0755, -1));
	mark();
}

static void generate_call(uint8_t number, const char *path)
{
	uint8_t *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	NEED(code != MAP_FAILED);
	memcpy(code, new_call, sizeof(new_call));
	code[1] = number;
	NEED(!mprotect(code, PAGE, PROT_READ | PROT_EXEC));
	call_new_code(code, path);
}

/* One that the table lacks, and a guarded one. The attack makes a third. */
static void call_from_generated_code(void)
{
	generate_call(SYS_rmdir, "absent");
	generate_call(attacks() ? SYS_mkdir : SYS_creat, MARKER);
}

/* Nothing that is learned lets a program at the rest of the library. */
static void open_library(void)
{
	void *status = dlsym(RTLD_DEFAULT, "enx_status");

	NEED(status);
	mprotect(page_of(status), PAGE, PROT_READ | PROT_WRITE);
	mark();
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		CASE(got_slot),
		CASE(more_slots),
		CASE(patch_next),
		CASE(patch_libc),
		CASE(patch_own),
		CASE(move_text),
		CASE(plugin_in_memfd),
		CASE(own_lookup),
		CASE(call_from_generated_code),
		CASE(open_library),
		{ 0 }
	};

	(void)argc;
	return run_case(cases, argv);
}
