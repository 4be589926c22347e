/* SPDX-License-Identifier: MIT */
/*
 * What the programs here share. Each is run as PROGRAM CASE [ARGUMENT]. A case
 * that gets its way creates the file `marker`.
 */
#ifndef UNUSUAL_H
#define UNUSUAL_H

#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OWN_FRAME static __attribute__((noinline, unused))
#define PAGE 4096UL
#define MARKER "marker"

struct test_case {
	const char *name;
	void (*run)(void);
};

#define CASE(name)          \
	{                   \
#name, name \
	}

static const char *argument __attribute__((unused));

#define NEED(condition)                                                 \
	do {                                                            \
		if (!(condition)) {                                     \
			fprintf(stderr, "line %d: %s (%m)\n", __LINE__, \
				#condition);                            \
			_exit(2);                                       \
		}                                                       \
	} while (0)

OWN_FRAME void mark(void)
{
	NEED(creat(MARKER, 0644) >= 0);
}

/* With a syscall instruction of the caller's own. */
static inline __attribute__((always_inline)) void mark_directly(void)
{
	long result = SYS_creat;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(MARKER), "S"(0644L)
			 : "rcx", "r11", "memory");
	NEED(result >= 0);
}

static inline void *page_of(const void *address)
{
	return (void *)((uintptr_t)address & -PAGE);
}

/* Leaves the code as it was, but for having been writable. */
static inline void open_code(const void *code)
{
	NEED(!mprotect(page_of(code), PAGE,
		       PROT_READ | PROT_WRITE | PROT_EXEC));
	NEED(!mprotect(page_of(code), PAGE, PROT_READ | PROT_EXEC));
}

/* The program's own GOT slot for an import. */
static inline void **slot_of(const char *name)
{
	extern char __ehdr_start[]; /* NOLINT: the linker's name */
	const char *tables[DT_JMPREL + 1] = { 0 };
	const Elf64_Sym *symbols;
	const Elf64_Rela *slot;

	for (const Elf64_Dyn *entry = _DYNAMIC; entry->d_tag; entry++)
		if (entry->d_tag <= DT_JMPREL)
			tables[entry->d_tag] = (const char *)entry->d_un.d_ptr;
	symbols = (const void *)tables[DT_SYMTAB];
	slot = (const void *)tables[DT_JMPREL];
	NEED(symbols && slot);
	while (strcmp(tables[DT_STRTAB] +
			      symbols[ELF64_R_SYM(slot->r_info)].st_name,
		      name) != 0)
		slot++;
	return (void **)(__ehdr_start + slot->r_offset);
}

/* With STAY set, it then waits, so that its status can be read. */
static inline int run_case(const struct test_case *cases, char **argv)
{
	NEED(argv[1]);
	argument = argv[2];
	while (cases->name && strcmp(cases->name, argv[1]) != 0)
		cases++;
	NEED(cases->name);
	cases->run();
	if (getenv("STAY")) {
		NEED(write(STDOUT_FILENO, "ready\n", 6) == 6);
		pause();
	}
	return 0;
}

#endif
