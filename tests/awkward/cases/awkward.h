/* SPDX-License-Identifier: MIT */
/* Innocent cases. Each checks its own results, and may print others. */
#ifndef TESTS_AWKWARD_H
#define TESTS_AWKWARD_H

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "../probe.h"

#define STACK_SIZE (16 * PAGE)
#define NOBODY 65534

typedef void deed(void);

/* main.c */
extern char **arguments; /* those after the case's name */

/* For a case that cannot return. */
__attribute__((noreturn)) void done(void);
/* A file that was built beside this program. */
const char *built(const char *name);
void copy_file(const char *from, const char *to);
void *load(const char *path, int flags);
/* Has the plugin probe, and returns its number. */
int use(void *plugin);
/* The lowest byte of new memory that has a guard page on each side. */
char *guarded_memory(size_t size);
void on_signal(int number, void (*handler)(int), int flags);
pthread_t start_thread(deed *body);
void join(pthread_t thread);
void expect_exit(pid_t child, int status);
void make_context(ucontext_t *context, deed *body, ucontext_t *link);
/* Calls `body` from below that many frames. */
void descend(int frames, deed *body);

/* signals.c. SIGALRM, as often as the machine can take it. Its handler makes no
 * guarded call. */
void start_storm(void (*also)(void), int flags);
int signals_so_far(void);
void stop_storm(void);

/* snippets.S. These call `body` from frames that have no unwind data. */
void bare_fixed_frame(deed *body);
void bare_frame_pointer(deed *body, size_t size);
void bare_realigned(deed *body);
void bare_branches(deed *body, int which);
/* Makes the system call in such a frame. */
long bare_syscall(long number, long first);
/* Calls `body` with the stack pointer at `sp`, and has unwind data for that. */
void call_lower_down(deed *body, void *sp);

#endif
