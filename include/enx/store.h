/* SPDX-License-Identifier: MIT */
/*
 * The map store: what its files are called, and which may be trusted.
 *
 * <content>.map is the map of a file with that content. <identity>.id is a
 * symbolic link to it, named after the file's inode, size and times, so that a
 * start need not read every library. <key>.link holds what a program and its
 * libraries can reach: see libenx/linker.h.
 */
#ifndef ENX_STORE_H
#define ENX_STORE_H

#include <elf.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define XXH_INLINE_ALL
/* In freestanding code, each of its reads would be a call. */
#define memcpy __builtin_memcpy
#include <xxhash.h>
#undef memcpy

#include <enx/map.h>

#define ENX_STORE_SYSTEM "/var/cache/enx"
#define ENX_STORE_NAME_SIZE 40
/* Stands for the running kernel's vDSO wherever a file is named. */
#define ENX_STORE_VDSO "[vdso]"

static inline uint64_t enx_map_checksum(const struct enx_map_header *map)
{
	size_t skip = offsetof(struct enx_map_header, content);

	return XXH3_64bits((const char *)map + skip, map->size - skip);
}

/*
 * Once a map has been checked and is on disk, its time of modification gets
 * these nanoseconds. Any later write changes them. So while they hold, a start
 * need not read the whole map for its checksum.
 */
static inline long enx_store_stamp(const struct enx_map_header *map)
{
	return (long)(map->checksum % 999999999) + 1;
}

/* The IDs that operators store derive from this, so it never changes. */
static inline struct enx_digest enx_digest_content(const void *data,
						   size_t size)
{
	XXH128_hash_t hash = XXH3_128bits(data, size);

	return (struct enx_digest){ hash.low64, hash.high64 };
}

static inline bool enx_digests_equal(struct enx_digest a, struct enx_digest b)
{
	return a.low == b.low && a.high == b.high;
}

static inline struct enx_digest enx_digest_identity(const struct stat *st)
{
	const uint64_t key[] = { st->st_dev,	      st->st_ino,
				 st->st_size,	      st->st_mtim.tv_sec,
				 st->st_mtim.tv_nsec, st->st_ctim.tv_sec,
				 st->st_ctim.tv_nsec };

	return enx_digest_content(key, sizeof(key));
}

/* Whether the loader puts all of a segment's file bytes in readable memory. */
static inline bool enx_segment_loaded(const Elf64_Phdr *phdrs, size_t count,
				      const Elf64_Phdr *part)
{
	for (const Elf64_Phdr *load = phdrs; load < phdrs + count; load++) {
		uint64_t skip = part->p_vaddr - load->p_vaddr;

		if (load->p_type == PT_LOAD && (load->p_flags & PF_R) &&
		    skip <= load->p_filesz &&
		    part->p_filesz <= load->p_filesz - skip &&
		    part->p_offset == load->p_offset + skip)
			return true;
	}
	return false;
}

/*
 * Digests the program headers and notes, which tells whether a file is still
 * the one that was loaded. `base` is the load bias if `loaded`, or else the
 * start of the file, which the caller has checked to hold every PT_LOAD.
 */
static inline uint64_t enx_digest_head(const Elf64_Phdr *phdrs, size_t count,
				       uintptr_t base, bool loaded)
{
	uint64_t hash = XXH3_64bits(phdrs, count * sizeof(*phdrs));

	for (const Elf64_Phdr *note = phdrs; note < phdrs + count; note++) {
		uintptr_t at = base + (loaded ? note->p_vaddr : note->p_offset);

		if (note->p_type == PT_NOTE &&
		    enx_segment_loaded(phdrs, count, note))
			hash = XXH3_64bits_withSeed((const void *)at,
						    note->p_filesz, hash);
	}
	return hash;
}

/* The vDSO's content: its one segment, as the rest may not be mapped. */
static inline size_t enx_vdso_size(const Elf64_Ehdr *vdso)
{
	const Elf64_Phdr *load =
		(const void *)((const char *)vdso + vdso->e_phoff);

	while (load->p_type != PT_LOAD)
		load++;
	return load->p_filesz;
}

/* `suffix` is ".map", ".id" or ".link". Each format has names of its own. */
static inline void enx_store_name(char name[ENX_STORE_NAME_SIZE],
				  struct enx_digest digest, const char *suffix)
{
	digest.low ^= ENX_MAP_VERSION;
	for (int i = 0; i < 32; i++) {
		uint64_t half = i < 16 ? digest.high : digest.low;

		*name++ = "0123456789abcdef"[half >> (60 - i % 16 * 4) & 15];
	}
	do
		*name++ = *suffix;
	while (*suffix++);
}

/* No unprivileged user but `user` can have written this store or map. */
static inline bool enx_store_trusts(const struct stat *st, uid_t user)
{
	return (st->st_uid == 0 || st->st_uid == user) &&
	       !(st->st_mode & (S_IWGRP | S_IWOTH));
}

/*
 * A file can change twice within one tick of its timestamps, so it gets an
 * identity link only when that tick had passed before it was read.
 */
static inline bool enx_store_settled(const struct stat *st, time_t read_at)
{
	return st->st_ctim.tv_sec + 2 < read_at;
}

#endif
