/* SPDX-License-Identifier: MIT */
/* Reads DWARF's encodings within bounds. Past them it gives 0 and fails. */
#ifndef CORE_DWARF_READER_H
#define CORE_DWARF_READER_H

#include <stdbool.h>
#include <stdint.h>

struct enx_reader {
	uint64_t at, end; /* end is 0 once a read has failed */
};

static inline bool enx_reader_has(struct enx_reader *in, uint64_t size)
{
	if (in->at <= in->end && size <= in->end - in->at)
		return true;
	in->end = 0;
	return false;
}

static inline uint64_t enx_read_fixed(struct enx_reader *in, unsigned int size)
{
	uint64_t value = 0;

	if (!enx_reader_has(in, size))
		return 0;
	for (unsigned int i = 0; i < size; i++) {
		const uint8_t *byte = (const uint8_t *)in->at++;

		/* NOLINTNEXTLINE: no segment of a loaded object starts at 0 */
		value |= (uint64_t)*byte << 8 * i;
	}
	return value;
}

static inline uint64_t enx_read_leb(struct enx_reader *in, bool is_signed)
{
	unsigned int shift = 0;
	uint64_t value = 0, byte;

	do {
		byte = enx_read_fixed(in, 1);
		value |= (byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 64);
	if (is_signed && shift < 64 && byte & 0x40)
		value |= ~0ULL << shift;
	return value;
}

/* Splits off the next `size` bytes. */
static inline struct enx_reader enx_read_block(struct enx_reader *in,
					       uint64_t size)
{
	struct enx_reader block = { in->at, 0 };

	if (enx_reader_has(in, size))
		block.end = in->at += size;
	return block;
}

#endif
