// SPDX-License-Identifier: MIT
#include "hooks.h"

#include "tools/enx-disasm/program/mentions.h"
#include "tools/enx-disasm/x86/decode.h"

/* How far a jump of two bytes reaches. */
#define HOP 127
/* How far before that a run of padding can begin. */
#define MAX_PADDING 64
/* A distance below this still fits in 32 bits when its instruction has moved.
 */
#define NEAR (1UL << 29)

struct finder {
	struct enx_program *program;
	uint64_t used; /* padding below this may have been given out */
};

static uint8_t fall_into(const struct enx_program *program, uint64_t address)
{
	return program->falls[address - program->image.code_start];
}

static bool can_move(const struct enx_image *image, const struct enx_insn *insn)
{
	size_t left;

	return !(insn->writes & ENX_BIT(ENX_RSP)) &&
	       (insn->movable ||
		(insn->length == ENX_LEA_SIZE &&
		 insn->src.value - insn->address + NEAR < 2 * NEAR &&
		 enx_is_relative_lea(
			 enx_image_bytes(image, insn->address, &left))));
}

/*
 * The length of the instructions before `trap`, back to one that a jump can
 * overwrite. Clears `sole` if there is another way into them.
 */
static uint8_t find_displaced(const struct enx_program *program, uint64_t trap,
			      bool *sole)
{
	struct enx_insn insn = { .address = trap };

	do {
		uint8_t length = fall_into(program, insn.address);

		*sole &= !enx_mentions_exist(program, insn.address);
		if (!length ||
		    trap - insn.address + length > ENX_MAX_DISPLACED ||
		    !enx_insn_decode(&program->image, insn.address - length,
				     &insn) ||
		    !can_move(&program->image, &insn))
			return 0;
	} while (insn.length < ENX_JUMP_SIZE);
	return trap - insn.address;
}

/* The end of the padding after the instruction that ends at `start`. */
static uint64_t end_of_padding(const struct enx_program *program,
			       uint64_t start)
{
	struct enx_insn insn;
	uint64_t at = start;

	while (at - start < MAX_PADDING && !enx_mentions_exist(program, at) &&
	       !(enx_program_byte(program, at) &
		 (ENX_BYTE_START | ENX_BYTE_TAKEN)) &&
	       enx_insn_decode(&program->image, at, &insn) &&
	       insn.op == ENX_OP_NOP)
		at += insn.length;
	/* Only alignment says for sure that these are no code. */
	return at % 8 ? start : at;
}

/* Looks after each return and jump of a span. Gives 0 if there is no room. */
static uint64_t find_room_in(struct finder *finder, const struct enx_span *span,
			     struct enx_range reach)
{
	struct enx_program *program = finder->program;
	struct enx_insn insn;

	for (uint64_t at = span->start;
	     at < span->end && at < reach.end &&
	     enx_program_spend(program, 1) &&
	     enx_insn_decode(&program->image, at, &insn);
	     at += insn.length) {
		uint64_t start = enx_insn_end(&insn),
			 room = start > reach.start ? start : reach.start;

		if ((insn.op == ENX_OP_RET || insn.op == ENX_OP_JUMP) &&
		    room <= reach.end &&
		    room + ENX_JUMP_SIZE <= end_of_padding(program, start))
			return room;
	}
	return 0;
}

/* Sites come in order, and so does the padding that they get. */
static int8_t find_hop(struct finder *finder, uint64_t site)
{
	const struct enx_program *program = finder->program;
	struct enx_range reach = { site - HOP > finder->used ? site - HOP :
							       finder->used,
				   site + HOP };
	size_t first = vec_rank(&program->spans, reach.start - MAX_PADDING);

	for (size_t i = first - !!first;
	     i < program->spans.count &&
	     program->spans.items[i].start < reach.end;
	     i++) {
		uint64_t room =
			find_room_in(finder, &program->spans.items[i], reach);

		if (room && room != site) {
			finder->used = room + ENX_JUMP_SIZE;
			return (int8_t)(room - site);
		}
	}
	return 0;
}

static void add_hook(struct finder *finder, const struct enx_call *call)
{
	struct enx_program *program = finder->program;
	bool known = call->callee.kind == ENX_TARGET_NUMBER &&
		     call->callee.value < ENX_MAP_CALLS;
	uint64_t trap = call->end - call->length;
	bool sole = true;
	struct enx_hook hook = {
		.offset = call->end - program->image.code_start,
		.function = call->function,
		.number = known ? call->callee.value : ENX_MAP_CALLS,
		.displaced = find_displaced(program, trap, &sole),
	};

	if (!hook.displaced || !sole)
		hook.hop = find_hop(finder, call->end);
	if (hook.hop)
		hook.displaced = 0;
	if (hook.hop || hook.displaced)
		vec_push(&program->hooks, hook);
}

void enx_hooks_find(struct enx_program *program)
{
	struct finder finder = { program,
				 program->image.code_start + MAX_PADDING };

	vec_for_each(call, &program->calls)
		if (call->kind == ENX_SITE_SYSCALL && call->length == 2 &&
		    call->end > HOP)
			add_hook(&finder, call);
}
