// SPDX-License-Identifier: MIT
/*
 * Analyses seeded, damaged copies of a file. Each ends just before a page that
 * cannot be read, and sample_analyse() aborts on an ill-formed map.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "sample.h"

#define PAGE 4096UL
#define MAX_CHANGES 16

static void damage(uint8_t *data, size_t size)
{
	static const uint64_t edges[] = { 0,	      1,	 0x7f,
					  0xff,	      0xffff,	 INT32_MAX,
					  UINT32_MAX, INT64_MAX, UINT64_MAX };

	for (long left = 1 + random() % MAX_CHANGES; left; left--) {
		size_t at = random() % (size - 8), width = 1UL << random() % 4;

		if (random() % 2)
			data[at] = random();
		else
			memcpy(data + at - at % width,
			       &edges[random() %
				      (sizeof(edges) / sizeof(*edges))],
			       width);
	}
}

int main(int argc, char **argv)
{
	unsigned long count, refused = 0;
	struct sample original;
	uint8_t *end;
	size_t room;

	if (argc != 3)
		errx(2, "usage: mutate FILE COUNT");
	count = strtoul(argv[2], NULL, 10);
	sample_read(&original, argv[1]);
	room = (original.size + PAGE) & -PAGE;
	end = mmap(NULL, room + PAGE, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (end == MAP_FAILED || mprotect(end + room, PAGE, PROT_NONE))
		err(1, "mmap");
	end += room;

	for (unsigned long seed = 1; seed <= count; seed++) {
		struct sample copy = { .size = original.size };

		srandom(seed);
		if (seed % 8 == 0)
			copy.size = 16 + random() % (original.size - 16);
		copy.size &= -8UL;
		copy.data = memcpy(end - copy.size, original.data, copy.size);
		damage(copy.data, copy.size);
		refused += sample_analyse(&copy) != NULL;
		free((void *)copy.map.header);
	}
	printf("mapped=%lu refused=%lu\n", count - refused, refused);
	sample_free(&original);
	return 0;
}
