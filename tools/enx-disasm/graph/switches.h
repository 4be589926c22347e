/* SPDX-License-Identifier: MIT */
/* Finds the functions at which a stack may be switched, or may begin. */
#ifndef DISASM_SWITCHES_H
#define DISASM_SWITCHES_H

#include "tools/enx-disasm/program/program.h"

/*
 * Completes ENX_FUNCTION_SWITCHES and sets ENX_FUNCTION_RESUMABLE, once the
 * tails are known.
 */
void enx_switches_mark(struct enx_program *program);

#endif
