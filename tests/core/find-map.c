// SPDX-License-Identifier: MIT
/*
 * Usage: find-map FILE [falsify]
 * Prints the name of FILE's map. With "falsify", also rewrites that map, in the
 * working directory, so that it is well-formed but knows none of FILE's calls.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include <enx/store.h>

static void *map_file(const char *path, bool writable, size_t *size)
{
	int fd = open(path, writable ? O_RDWR : O_RDONLY);
	struct stat st;
	void *data;

	if (fd < 0 || fstat(fd, &st))
		err(1, "%s", path);
	*size = st.st_size;
	data = mmap(NULL, *size, PROT_READ | (writable ? PROT_WRITE : 0),
		    MAP_SHARED, fd, 0);
	if (data == MAP_FAILED)
		err(1, "%s", path);
	return data;
}

static void falsify(struct enx_map_header *map)
{
	const struct enx_map_table *table = &map->tables[ENX_TABLE_SITES];
	struct enx_site *sites = (void *)((char *)map + table->offset);

	for (uint32_t i = 0; i + 1 < table->count; i++) {
		sites[i].kind = ENX_SITE_SYSCALL;
		sites[i].callee = ENX_MAP_ANY;
	}
	map->checksum = enx_map_checksum(map);
}

int main(int argc, char **argv)
{
	char name[ENX_STORE_NAME_SIZE];
	size_t size;
	void *file;

	if (argc < 2)
		errx(2, "usage: find-map FILE [falsify]");
	file = map_file(argv[1], false, &size);
	enx_store_name(name, enx_digest_content(file, size), ".map");
	if (argc > 2)
		falsify(map_file(name, true, &size));
	puts(name);
	return 0;
}
