// SPDX-License-Identifier: MIT
/*
 * An allocator that maps every block, the first of them from an IFUNC's
 * resolver and so before any constructor.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "../probe.h"

static int blocks;

/* The page before a block holds its size. */
void *calloc(size_t count, size_t size)
{
	char *block = mmap(NULL, PAGE + count * size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (block == MAP_FAILED)
		return NULL;
	*(size_t *)block = count * size;
	blocks++;
	return block + PAGE;
}

void *malloc(size_t size)
{
	return calloc(1, size);
}

static size_t size_of(const void *block)
{
	return *(const size_t *)((const char *)block - PAGE);
}

void free(void *block)
{
	if (block)
		munmap((char *)block - PAGE, PAGE + size_of(block));
}

void *realloc(void *old, size_t size)
{
	void *block = calloc(1, size);

	if (block && old) {
		memcpy(block, old, size < size_of(old) ? size : size_of(old));
		free(old);
	}
	return block;
}

static int count_blocks(void)
{
	return blocks;
}

static int (*allocate_while_relocated(void))(void)
{
	free(calloc(1, 1));
	return count_blocks;
}

static int early_blocks(void)
	__attribute__((ifunc("allocate_while_relocated")));

static __attribute__((constructor)) void check_early_use(void)
{
	CHECK(early_blocks());
}
