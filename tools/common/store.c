// SPDX-License-Identifier: MIT
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include <enx/store.h>

#include "core/map/map.h"
#include "debug-file.h"
#include "vec.h"

#define DIRECTORY_MODE 0755
#define MAP_MODE 0644

static char *join(const char *directory, const char *rest)
{
	char *path = enx_alloc(strlen(directory) + strlen(rest) + 1, 1);

	stpcpy(stpcpy(path, directory), rest);
	return path;
}

char *enx_store_default(void)
{
	const char *store = getenv("ENX_STORE");
	const char *cache = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");

	if (store && *store)
		return join(store, "");
	if (!geteuid())
		return join(ENX_STORE_SYSTEM, "");
	if (cache && *cache == '/')
		return join(cache, "/enx");
	return home && *home == '/' ? join(home, "/.cache/enx") : NULL;
}

/*
 * Parents follow the umask, as they are not ours; the store is for all to read.
 */
static int make_directories(const char *path)
{
	char *parent = join(path, "");
	size_t length = strlen(parent);
	int error = 0;
	mode_t mask;

	while (length > 1 && parent[length - 1] == '/')
		parent[--length] = '\0';
	for (char *slash = parent;
	     !error && *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(parent, DIRECTORY_MODE) && errno != EEXIST)
			error = -errno;
		*slash = '/';
	}
	free(parent);

	mask = umask(0);
	if (!error && mkdir(path, DIRECTORY_MODE) && errno != EEXIST)
		error = -errno;
	umask(mask);
	return error;
}

const char *enx_store_open(const char *path, int *store)
{
	int error = access(path, F_OK) ? make_directories(path) : 0;
	struct stat st;

	*store = error ? -1 : open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (*store < 0)
		return strerror(error ? -error : errno);
	if (!fstat(*store, &st) && enx_store_trusts(&st, geteuid()))
		return NULL;
	close(*store);
	*store = -1;
	return "another user can write to it";
}

/* Only root's maps go by it. One that lacks it is just slower to load. */
static void stamp(int fd, const struct enx_map_header *map)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
					  { time(NULL) - 1,
					    enx_store_stamp(map) } };

	if (!geteuid() && !fdatasync(fd))
		futimens(fd, times);
}

static struct enx_map_header *read_map(int fd, struct enx_digest content)
{
	struct enx_map_header *header;
	struct enx_map map;
	struct stat st;

	if (fstat(fd, &st) || !S_ISREG(st.st_mode) ||
	    !enx_store_trusts(&st, geteuid()) || st.st_size > ENX_MAP_MAX_SIZE)
		return NULL;
	header = enx_alloc(st.st_size, 1);
	if (read(fd, header, st.st_size) == st.st_size &&
	    !enx_map_open(&map, header, st.st_size) &&
	    enx_digests_equal(header->content, content)) {
		if (st.st_mtim.tv_nsec != enx_store_stamp(header))
			stamp(fd, header);
		return header;
	}
	free(header);
	return NULL;
}

static bool predates_dwarf(const struct enx_map_header *map,
			   const struct enx_input *input)
{
	Elf *elf;
	int fd;

	if (map->flags & ENX_MAP_DEBUGGED)
		return false;
	elf_version(EV_CURRENT);
	elf = elf_memory((char *)input->data, input->size);
	fd = enx_debug_file_open(elf);
	elf_end(elf);
	return fd >= 0 && !close(fd);
}

struct enx_map_header *enx_store_find(int store, struct enx_input *input)
{
	struct enx_digest content = enx_input_digest(input);
	char name[ENX_STORE_NAME_SIZE];
	struct enx_map_header *map;
	int fd;

	enx_store_name(name, content, ".map");
	fd = openat(store, name,
		    O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	map = read_map(fd, content);
	close(fd);
	if (map && predates_dwarf(map, input)) {
		free(map);
		return NULL;
	}
	return map;
}

bool enx_store_has_link(int store, const struct enx_input *input)
{
	char name[ENX_STORE_NAME_SIZE];

	enx_store_name(name, enx_digest_identity(&input->st), ".id");
	return input->fd >= 0 && !faccessat(store, name, F_OK, 0);
}

int enx_store_write(int fd, const struct enx_map_header *map)
{
	for (size_t done = 0; done < map->size;) {
		ssize_t written =
			write(fd, (const char *)map + done, map->size - done);

		if (written < 0)
			return -errno;
		done += written;
	}
	return 0;
}

static void name_temporary(char name[ENX_STORE_NAME_SIZE])
{
	struct enx_digest random = { .low = getpid() };

	/* Should this fail, a clash of names is still only an error. */
	(void)!getrandom(&random.high, sizeof(random.high), GRND_INSECURE);
	enx_store_name(name, random, ".new");
}

/* Puts `temporary` in the place of `name` unless there has been an error. */
static int commit(int store, const char *temporary, const char *name, int error)
{
	if (!error && renameat(store, temporary, store, name))
		error = -errno;
	if (error)
		unlinkat(store, temporary, 0);
	return error;
}

static int fill(int fd, const struct enx_map_header *map)
{
	int error = fchmod(fd, MAP_MODE) ? -errno : enx_store_write(fd, map);

	if (!error)
		stamp(fd, map);
	return error;
}

/* The file has no name until it is whole, so even SIGKILL leaves nothing. */
static int add_unnamed(int store, const char *temporary,
		       const struct enx_map_header *map)
{
	int fd = openat(store, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, MAP_MODE);
	char path[32];
	int error;

	if (fd < 0)
		return -errno;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	error = fill(fd, map);
	if (!error &&
	    linkat(AT_FDCWD, path, store, temporary, AT_SYMLINK_FOLLOW))
		error = -errno;
	close(fd);
	return error;
}

static int add_named(int store, const char *temporary,
		     const struct enx_map_header *map)
{
	int fd = openat(store, temporary,
			O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, MAP_MODE);
	int error;

	if (fd < 0)
		return -errno;
	error = fill(fd, map);
	return close(fd) && !error ? -errno : error;
}

/*
 * What a power cut damages has no stamp, fails its checksum and is rebuilt.
 */
int enx_store_add(int store, const struct enx_map_header *map)
{
	char name[ENX_STORE_NAME_SIZE], temporary[ENX_STORE_NAME_SIZE];
	int error;

	enx_store_name(name, map->content, ".map");
	name_temporary(temporary);
	error = add_unnamed(store, temporary, map);
	/* Not every file system has O_TMPFILE, nor every root a /proc. */
	if (error == -EOPNOTSUPP || error == -ENOENT)
		error = add_named(store, temporary, map);
	return commit(store, temporary, name, error);
}

int enx_store_link(int store, const struct enx_input *input,
		   const struct enx_map_header *map)
{
	char name[ENX_STORE_NAME_SIZE], target[ENX_STORE_NAME_SIZE];
	char temporary[ENX_STORE_NAME_SIZE], present[ENX_STORE_NAME_SIZE] = "";

	if (input->fd < 0 || !enx_store_settled(&input->st, input->opened_at))
		return 0;
	enx_store_name(name, enx_digest_identity(&input->st), ".id");
	enx_store_name(target, map->content, ".map");
	if (readlinkat(store, name, present, sizeof(present) - 1) > 0 &&
	    !strcmp(present, target))
		return 0;
	name_temporary(temporary);
	return commit(store, temporary, name,
		      symlinkat(target, store, temporary) ? -errno : 0);
}
