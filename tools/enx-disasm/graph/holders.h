/* SPDX-License-Identifier: MIT */
/*
 * Finds the data whose pointers count only once something refers to it. Every
 * other pointer is a root. A stripped file does not say where its variables
 * end, so a holder is a whole section. Only in glibc, whose shapes a test
 * checks, is it a single table of methods.
 */
#ifndef DISASM_HOLDERS_H
#define DISASM_HOLDERS_H

#include "tools/enx-disasm/program/program.h"

/* In order. Needs the mentions complete. */
void enx_holders_find(struct enx_program *program, enx_ranges *holders);

#endif
