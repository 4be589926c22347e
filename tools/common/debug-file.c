// SPDX-License-Identifier: MIT
#include "debug-file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>

#define DIRECTORY "/usr/lib/debug/.build-id/"
#define MAX_ID 64

/* libdwfl's own search would ask servers on the network too. */
int enx_debug_file_open(Elf *object)
{
	char path[sizeof(DIRECTORY "/.debug") + 2UL * MAX_ID] = DIRECTORY;
	char *end = path + sizeof(DIRECTORY) - 1;
	const unsigned char *id;
	ssize_t size = dwelf_elf_gnu_build_id(object, (const void **)&id);

	if (size < 2 || size > MAX_ID)
		return -1;
	for (ssize_t i = 0; i < size; i++)
		end += sprintf(end, i ? "%02x" : "%02x/", id[i]);
	sprintf(end, ".debug");
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}
