/* SPDX-License-Identifier: MIT */
/* The file in which a -dbgsym or -debuginfo package has an object's DWARF. */
#ifndef COMMON_DEBUG_FILE_H
#define COMMON_DEBUG_FILE_H

#include <libelf.h>

/* A descriptor, or -1 if none is installed. */
int enx_debug_file_open(Elf *object);

#endif
