/* SPDX-License-Identifier: MIT */
/* The places in gate.S that C has to know. */
#ifndef LIBENX_INTERCEPT_ENTRIES_H
#define LIBENX_INTERCEPT_ENTRIES_H

#include "libenx/base/visibility.h"

/* The length of "call *pointer(%rip)" and of such a jump. */
#define ENX_ROUTE_JUMP_SIZE 6

extern ENX_HIDDEN const char enx_user_gate_start[], enx_user_gate_end[];
/*
 * A patched site jumps to one of these, with its own address in rcx. The first
 * is for glibc's sites, which have room on their stack.
 */
extern ENX_HIDDEN const char enx_user_from_glibc[], enx_user_from_elsewhere[],
	enx_user_from_cancel[], enx_user_from_restorer[];
/* These two skip the test for a plain call. */
extern ENX_HIDDEN const char enx_user_on_its_stack[], enx_user_on_gate_stack[];

/* Where the SIGSYS comes from that is meant for the program's own dispatch. */
extern ENX_HIDDEN const char enx_user_raised[];
/* Where a plain call returns to. */
extern ENX_HIDDEN const char enx_user_plain_returned[];
/* After a signal, a thread between the first two of each goes back to the
 * first. */
extern ENX_HIDDEN const char enx_user_plain_test[], enx_user_plain_made[];
extern ENX_HIDDEN const char enx_user_test[], enx_user_made[], enx_user_judge[];
extern ENX_HIDDEN const char enx_user_move_frame[], enx_user_moved_frame[];
/* Between these, a new child's rbx is still its parent's. */
extern ENX_HIDDEN const char enx_user_jumped[], enx_user_found_frame[];

extern ENX_HIDDEN const char enx_user_on_signal[], enx_user_on_sigsys[],
	enx_user_restore[];
extern ENX_HIDDEN const char enx_user_page[], enx_user_update_site[];

/* Goes through the gate, which opens an update if the stack is valid. */
void enx_user_update(void);
/* Ends the process by SIGSYS, which must be blocked, if dispatch is on. */
void enx_user_trip(void);

#endif
