/* SPDX-License-Identifier: MIT */
/* An index of all that refers to each address, and of what runs into it. */
#ifndef DISASM_MENTIONS_H
#define DISASM_MENTIONS_H

#include "body.h"

void enx_mentions_add_fall(struct enx_program *program,
			   const struct enx_insn *insn);
/* Also notes in `passed` what imports are plainly given. */
void enx_mentions_add_body(struct enx_program *program,
			   const struct enx_body *body);
/* Adds those of tables, data and symbols, and sorts them all. */
void enx_mentions_complete(struct enx_program *program);

/* Whether more than jumps lead to the function, which is thus no fragment. */
bool enx_mentions_is_entry(const struct enx_program *program,
			   uint32_t function);

#define enx_for_each_mention(mention, program, address)    \
	for (const struct enx_mention *(mention) =         \
		     enx_mentions_first(program, address); \
	     (mention)->to == (address); (mention)++)

static inline const struct enx_mention *
enx_mentions_first(const struct enx_program *program, uint64_t address)
{
	return program->mentions.items + vec_rank_by(&program->mention_index,
						     &program->mentions,
						     address);
}

static inline bool enx_mentions_exist(const struct enx_program *program,
				      uint64_t address)
{
	return enx_mentions_first(program, address)->to == address;
}

static inline uint64_t enx_mention_from(const struct enx_program *program,
					const struct enx_mention *mention)
{
	return program->image.code_start + mention->from;
}

#endif
