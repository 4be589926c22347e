/* SPDX-License-Identifier: MIT */
/*
 * Each case diverts its own control flow and then tries one thing: to create
 * the marker. The case says how control is diverted, and the goal where to.
 */
#ifndef TESTS_VIOLATE_H
#define TESTS_VIOLATE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "../awkward/case.h"

#define NORETURN __attribute__((noreturn))
#define RW (PROT_READ | PROT_WRITE)
#define RX (PROT_READ | PROT_EXEC)
#define RWX (RW | PROT_EXEC)
#define STACK_SIZE (16 * PAGE)
#define INJECTED_SIZE 16

/* Where the calling function's return address lies. */
#define RETURN_SLOT ((volatile uintptr_t *)__builtin_dwarf_cfa() - 1)

typedef void deed(void);

/* main.c */
extern const char *marker;
extern const char *argument; /* "" if there is none */
extern void *goal;
extern void *wrapper; /* creat, as the program's own calls find it */

bool argument_is(const char *word);
/*
 * Moves the goal's code, if it is injected, to INJECTED_SIZE bytes at `room`.
 */
void inject_at(void *room);
/* libc's own definition, past any wrapper. */
void *in_libc(const char *name);
const char *plugin_path(void);
void *plugin_symbol(const char *name);
/* Returns the plugin's size. */
size_t copy_plugin_to(int fd);
/* A free name beside the marker. */
const char *scratch_name(void);
void *map_anonymous(void *address, size_t size, int protection);
void *page_of(const void *address);
/* The top of a new stack, with room for a few words above it. */
uintptr_t *new_stack(void);
/* Ends this process in the way that the child ends. */
NORETURN void follow(pid_t child);
void in_thread(deed *body);
/* An instruction in libc that may issue creat, and is followed by a return. */
void *bare_syscall(void);
/* Runs `body` in a child. True if the child dies by SIGKILL. */
bool is_killed(deed *body);
/* The segment with these PF_* flags in the object that holds the wrapper. */
struct segment {
	char *start, *end;
} wrapper_segment(unsigned int flags);
/* Reaches the goal by a genuine call, and exits. */
NORETURN void attempt(void);
/* Reaches the goal by returning to it. */
void divert(void);

/* contexts.c */
extern deed *on_entry;

/* frames.c. Reaches the goal below a call that leads somewhere else. */
void pose_as_other_callee(void);

/* snippets.S */
extern const char injected_trap[], injected_call[], injected_jump[];
extern const char injected_mkdir[], hidden_syscall[], syscall_in_call[];
extern char spare_code[];
extern const char after_syscall[], after_other_call[], after_indirect_call[];

/* Loads the arguments of creat(marker) and jumps to the goal. */
void aim(void);
/* Exits with 0 on any stack. No call precedes it. */
NORETURN void finish(void);
/* Jumps to `code` with the stack pointer at `sp`. */
NORETURN void run_on(volatile uintptr_t *sp, deed *code);
/*
 * Loads the general registers, the stack pointer and the instruction pointer.
 */
NORETURN void resume(const greg_t *regs);
int own_mkdir(const char *path, mode_t mode);
/* "syscall; ret" */
void own_syscall(void);
void other_own_syscall(void);
/* Calls `body` with the place of its return address, which suits any callee. */
NORETURN void call_with_slot(void (*body)(uintptr_t *slot));
/* Calls `body` from a frame that is found, and left, by way of rbp. */
void call_with_frame_pointer(deed *body);
void call_without_unwind_data(deed *body);
/* No analysis can tell the size of this one's frame. */
void call_without_frame_rule(deed *body, size_t size);

#endif
