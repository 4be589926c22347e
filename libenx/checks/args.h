/* SPDX-License-Identifier: MIT */
/*
 * The check `args`, which has two parts. A call's constant arguments are those
 * that its site passes, which core/walk/arguments.c decides. And a program that
 * is started is one that the profile lists.
 */
#ifndef LIBENX_ARGS_H
#define LIBENX_ARGS_H

#include "core/walk/arguments.h"
#include "libenx/backend/interface.h"
#include "libenx/report/faults.h"

void enx_check_args_start(void);

/* The `kinds` (see wrappers.def) of a system call's arguments. */
const char *enx_check_args_of_call(uint32_t number);
/* The same for syscall(), which takes the number first. The call is guarded. */
const char *enx_check_args_of_syscall(uint32_t number);

static inline bool enx_check_args(struct enx_walk *walk, const char *kinds)
{
	return enx_fault_is_in(walk->ignored, ENX_FAULT_WRONG_ARGUMENT) ||
	       enx_arguments_check(walk, kinds);
}

/*
 * Whether a wrapper of this system call must check the arguments before it goes
 * on, although the call will be walked later.
 */
bool enx_check_args_come_first(int number, bool authorises);

/* Whether wrappers look at the programs that are started. */
bool enx_check_args_sees_programs(bool sandboxed);
/*
 * Learns the program that a wrapper is about to start, or reports it if the
 * profile lacks it.
 */
void enx_check_args_program(struct enx_walk *walk, uint32_t wrapper);
/* The same for the system call itself, which may have passed no wrapper. */
void enx_check_args_exec(struct enx_walk *walk, int directory,
			 const char *path);
/* Gives the back end the profile's list of programs, if it takes one. */
void enx_check_args_fill(struct enx_rules *rules);

#endif
