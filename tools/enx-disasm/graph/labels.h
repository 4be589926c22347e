/* SPDX-License-Identifier: MIT */
/* Gives each function its struct enx_label. */
#ifndef DISASM_LABELS_H
#define DISASM_LABELS_H

#include "tools/enx-disasm/program/program.h"

void enx_labels_find(struct enx_program *program);

#endif
