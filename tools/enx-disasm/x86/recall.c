// SPDX-License-Identifier: MIT
/*
 * No instruction is the start of another. So bytes that begin as a known one
 * does, its distance aside, are that one.
 */
#include "recall.h"

#include <string.h>

#define SET_BITS 12
#define WAYS 4

struct shape {
	uint64_t bytes, mask; /* 0 if the place is free */
};

static struct shape shapes[1 << SET_BITS][WAYS] __attribute__((aligned(64)));
static struct known {
	struct enx_insn insn;
	struct enx_distance distance;
	bool in_source; /* the operand that the distance leads to */
} knowns[1 << SET_BITS][WAYS];
static uint8_t oldest[1 << SET_BITS];

static uint64_t low_bytes(unsigned int count)
{
	return count < 8 ? (1ULL << count * 8) - 1 : UINT64_MAX;
}

/* A guess at the bytes that tell it from others. A bad one only costs time. */
static unsigned int key_length(uint64_t word)
{
	unsigned int prefix = (word & 0xf0) == 0x40;
	uint8_t opcode = word >> prefix * 8,
		operands = word >> (prefix + 1) * 8;

	if (opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb ||
	    opcode == 0xc3 || opcode >> 4 == 5 || opcode >> 4 == 7)
		return prefix + 1;
	if (opcode == 0x0f)
		return operands >> 4 == 8 ? 2 : prefix + 4;
	if (opcode >> 3 == 0xb8 >> 3)
		return prefix + 3;
	if ((operands & 0xc7) == 5 || (operands >= 0xc0 && opcode >> 2 != 0x20))
		return prefix + 2;
	return prefix + 3 + (operands >= 0x40 && (operands & 7) == 4);
}

static uint32_t set_of(uint64_t word)
{
	return (word & low_bytes(key_length(word))) * 0x9e3779b97f4a7c15ULL >>
	       (64 - SET_BITS);
}

static uint64_t target_of(uint64_t word, uint64_t end,
			  struct enx_distance distance)
{
	word >>= distance.offset * 8;
	return end + (distance.size == 1 ? (int8_t)word : (int32_t)word);
}

bool enx_recall_find(const uint8_t *bytes, uint64_t address,
		     struct enx_insn *insn)
{
	uint64_t word;
	uint32_t set;

	memcpy(&word, bytes, sizeof(word));
	set = set_of(word);
	for (int way = 0; way < WAYS && shapes[set][way].mask; way++) {
		const struct known *known = &knowns[set][way];

		if ((word & shapes[set][way].mask) != shapes[set][way].bytes)
			continue;
		*insn = known->insn;
		insn->address = address;
		if (known->distance.size)
			(known->in_source ? &insn->src : &insn->dst)->value =
				target_of(word, address + known->insn.length,
					  known->distance);
		return true;
	}
	return false;
}

static bool is_relative(const struct enx_operand *operand)
{
	return operand->kind == ENX_OPERAND_MEMORY && operand->reg == ENX_RIP;
}

void enx_recall_add(const uint8_t *bytes, const struct enx_insn *insn,
		    struct enx_distance distance)
{
	struct known known = { *insn, distance, is_relative(&insn->src) };
	uint64_t word, mask;
	uint32_t set, way;

	if (insn->length > ENX_RECALLED_BYTES ||
	    (distance.size && (distance.size == 2 ||
			       !(known.in_source || is_relative(&insn->dst) ||
				 enx_insn_is_direct(insn)))))
		return;
	memcpy(&word, bytes, sizeof(word));
	mask = low_bytes(insn->length) &
	       ~(low_bytes(distance.size) << distance.offset * 8);
	set = set_of(word);
	way = oldest[set]++ % WAYS;
	shapes[set][way] = (struct shape){ word & mask, mask };
	knowns[set][way] = known;
}
