/* SPDX-License-Identifier: MIT */
/* The file that ENX_LEARN names. Every process that learns maps it shared. */
#ifndef ENX_LEARNING_H
#define ENX_LEARNING_H

#include <stdint.h>

#define ENX_LEARNING_KEYS (1 << 18)
#define ENX_LEARNING_TEXT (8 << 20)

struct enx_learning {
	/* Bytes of text. Past its size, or half of the keys, lines are lost. */
	uint64_t used, key_count;
	uint64_t processes, enrolled;
	uint64_t keys[ENX_LEARNING_KEYS]; /* a hash set of the lines so far */
	char text[ENX_LEARNING_TEXT]; /* lines of a profile */
};

#endif
