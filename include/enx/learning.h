/* SPDX-License-Identifier: MIT */
/* The file that ENX_LEARN names. Every process that learns maps it shared. */
#ifndef ENX_LEARNING_H
#define ENX_LEARNING_H

#include <stdint.h>

#include <enx/abi.h>

#define ENX_LEARNING_KEYS (1 << 18)
#define ENX_LEARNING_TEXT (8 << 20)

/* Arguments: in all, and as paths that one site has used in one directory. */
#define ENX_LEARNING_VALUES 16384
#define ENX_LEARNING_NEIGHBOURS 64

#define ENX_LEARNING_FLOWS 128

/* The module fills in `steps`. */
struct enx_learned_flow {
	uint64_t key; /* of the program's file, or 0 */
	char program[248]; /* as a profile names it */
	uint8_t steps[ENX_FLOW_CALLS][ENX_FLOW_CALLS];
};

struct enx_learning {
	/* Bytes of text. Past its size, or half of the keys, lines are lost. */
	uint64_t used, key_count;
	/* All processes, and those of them that see every guarded call. */
	uint64_t processes, seeing_all;
	uint64_t flows_lost, value_count;
	uint32_t neighbours[1 << 16]; /* counts, by a hash of site and directory
				       */
	uint64_t keys[ENX_LEARNING_KEYS]; /* a hash set of the lines so far */
	char text[ENX_LEARNING_TEXT]; /* lines, which enx learn turns into a
					 profile's */
	/* Only in the file of a run that learns the order of calls too. */
	struct enx_learned_flow flows[];
};

#endif
