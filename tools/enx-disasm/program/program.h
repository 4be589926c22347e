/* SPDX-License-Identifier: MIT */
/* All that the passes of the analysis have found out about one object. */
#ifndef DISASM_PROGRAM_H
#define DISASM_PROGRAM_H

#include "tools/enx-disasm/x86/frame.h"
#include "tools/enx-disasm/x86/rule.h"
#include "tools/enx-disasm/x86/values.h"

/* What is known of a byte of code. */
enum {
	ENX_BYTE_OWNED = 0x01, /* by a function */
	ENX_BYTE_START = 0x02, /* of a function, for certain */
	ENX_BYTE_TAKEN = 0x04, /* its address is a value somewhere */
	ENX_BYTE_FRAGMENT = 0x08, /* a later function jumps back to it */
	ENX_BYTE_SEEN = 0x10, /* by the search that is under way */
	ENX_BYTE_PROBED = 0x20, /* the next flag has been decided */
	ENX_BYTE_NO_RETURN = 0x40,
	ENX_BYTE_DESCRIBED = 0x80, /* by unwind data that is of use */
};

struct enx_routine {
	uint64_t address;
	uint16_t flags; /* ENX_FUNCTION_* */
	bool resumes; /* it leaves for a frame that is being resumed */
	bool leaps; /* it has an indirect jump that is no switch that we know */
};

/* Instructions in a row that share a function and a rule. */
struct enx_span {
	uint64_t start, end;
	uint32_t function, rule;
};

/* Changes the rule of one instruction. */
struct enx_patch {
	uint64_t start, end;
	uint32_t rule; /* or ENX_MAP_NONE to keep it */
	uint16_t flags; /* to add */
};

enum enx_target_kind {
	ENX_TARGET_ANY,
	ENX_TARGET_ADDRESS,
	ENX_TARGET_IMPORT, /* `value` is a name */
	ENX_TARGET_IFUNC, /* `value` is the resolver's address */
	ENX_TARGET_NUMBER, /* of a function or a system call */
};

struct enx_target {
	uint64_t value;
	enum enx_target_kind kind;
};

/* A site in the making. */
struct enx_call {
	uint64_t end;
	struct enx_target callee; /* for an indirect call, see `pointers` */
	uint32_t function, rule;
	uint8_t kind; /* enum enx_site_kind */
	uint8_t length;
	bool by_table; /* its callee stands for the entries of one */
	bool constrained;
};

/* A way out of a function that is neither a call nor a return. */
struct enx_link {
	uint64_t function;
	struct enx_target target;
	uint64_t jump; /* the instruction, if it goes through a pointer */
};

/* A jump through a table, which is read once all tables' starts are known. */
struct enx_dispatch {
	uint32_t function;
	struct enx_value table;
	uint64_t jump;
};

enum enx_mention_kind {
	/* By the instruction at `from`, directly or through the word at `to`.
	 */
	ENX_MENTION_CALL,
	ENX_MENTION_JUMP,
	ENX_MENTION_TAKE, /* the address becomes a value */
	ENX_MENTION_PASS, /* the same, but only as an argument of the next call
			   */
	ENX_MENTION_READ, /* of a word that the loader relocates */
	ENX_MENTION_STORE, /* of a small constant */
	ENX_MENTION_COMPARE, /* with a local address in the GOT, which is not
				read out */
	/* These have no instruction. */
	ENX_MENTION_DATA, /* a pointer to code */
	ENX_MENTION_EXPORT, /* `from` is the symbol's index */
	ENX_MENTION_LANDING,
};

/* A reference to an address. */
struct enx_mention {
	uint64_t to;
	uint32_t from; /* counts from image.code_start */
	uint32_t kind;
};

/* An event in the making. */
struct enx_happening {
	uint64_t key; /* twice its address, plus 1 unless it precedes the
			 instruction */
	uint64_t target : 56, target_kind : 8;
	uint32_t function;
	uint8_t kind; /* enum enx_event_kind */
	uint8_t length;
	bool leaves, falls;
};

/* A jump into code that has no unwind data. */
struct enx_arrival {
	uint64_t address;
	struct enx_frame frame;
	struct enx_value
		rax; /* unwind data may end just before a system call */
};

struct enx_program {
	struct enx_image image;
	struct enx_rules rules;
	uint8_t *bytes; /* ENX_BYTE_* from image.code_start on */
	/* For each byte: the length of the instruction that runs on into it. */
	uint8_t *falls;
	int64_t budget; /* steps left: bounds the time that any file can take */
	int64_t reserve; /* what a map can do without leaves this many alone */

	VEC(struct enx_routine) routines;
	VEC(struct enx_span) spans;
	VEC(struct enx_patch) patches;
	VEC(struct enx_call) calls;
	VEC(struct enx_link) links;
	VEC(struct enx_dispatch) dispatches;
	VEC(struct enx_arrival) arrivals;
	VEC(struct enx_mention) mentions;
	VEC(struct enx_happening) happenings;
	struct enx_index span_index, mention_index, happening_index;
	/* Pairs of a function and the offset of one of its landing pads. */
	enx_addresses pads;
	/* Pairs of a function and a system call that it can cause. */
	enx_addresses issues;
	/* Pairs of a function and the offset of its jump to who knows where. */
	enx_addresses leaps;
	bool slides_stack; /* its code adds a variable to the stack pointer */
	bool far_addresses; /* its code forms addresses that we cannot follow */
	enx_addresses
		references; /* to data: each one ends the table before it */

	/* The map's last tables, as they will be written. */
	VEC(struct enx_function) functions;
	enx_words tails;
	VEC(struct enx_export) exports;
	enx_ranges holders;
	enx_words nodes, edges, imports;
	/* Each is a struct enx_pin or a struct enx_named. */
	enx_addresses pins, passed, forwarders;
	VEC(struct enx_hook) hooks;
	VEC(struct enx_argument) arguments;
	VEC(struct enx_event) events;
	enx_words starts;
	VEC(struct enx_label) labels;
	VEC(struct enx_pointer) pointers;
	VEC(struct enx_entry) entries;
	VEC(struct enx_exit) exits;
	bool debugged;
};

/* NULL, or the cause of failure. Close the program in either case. */
const char *enx_program_open(struct enx_program *program, const void *data,
			     size_t size);
void enx_program_close(struct enx_program *program);

uint32_t enx_program_add_function(struct enx_program *program, uint64_t address,
				  uint8_t flags);

/* Notes the addresses that an instruction calls or mentions. */
void enx_program_note(struct enx_program *program, const struct enx_insn *insn);

/* Where a call or a jump goes, as far as the instruction alone can tell. */
struct enx_target enx_program_target(const struct enx_program *program,
				     const struct enx_insn *insn);

/* The row of an indirect call, which gets one if it has none. */
struct enx_pointer *enx_program_pointer(struct enx_program *program,
					struct enx_call *call);

/* These two need `spans` and `calls` sorted. */
uint32_t enx_program_function_at(const struct enx_program *program,
				 uint64_t address);
const struct enx_call *enx_program_call_at(const struct enx_program *program,
					   uint64_t end);

/* Sorts by `high` first, and is laid out as a struct of `low` and `high`. */
static inline uint64_t enx_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

/* Whatever lies outside the code counts as owned. */
static inline uint8_t enx_program_byte(const struct enx_program *program,
				       uint64_t address)
{
	const struct enx_image *image = &program->image;

	if (address < image->code_start || address >= image->code_end)
		return ENX_BYTE_OWNED;
	return program->bytes[address - image->code_start];
}

static inline void enx_program_mark(struct enx_program *program,
				    uint64_t address, uint8_t flags)
{
	if (address >= program->image.code_start &&
	    address < program->image.code_end)
		program->bytes[address - program->image.code_start] |= flags;
}

/* `address` has been marked. */
static inline void enx_program_unmark(struct enx_program *program,
				      uint64_t address, uint8_t flags)
{
	program->bytes[address - program->image.code_start] &= ~flags;
}

/* False once the budget has run out. The analysis then unwinds and fails. */
static inline bool enx_program_spend(struct enx_program *program, size_t steps)
{
	program->budget -= (int64_t)steps;
	return program->budget > 0;
}

/* Valid until the next rule is added. */
static inline const struct enx_rule *
enx_program_rule(const struct enx_program *program, uint32_t id)
{
	return &program->rules.all.items[id];
}

/*
 * Whether `function` can become `tail` by direct jumps. Until enx_tails_close()
 * has run, any function may.
 */
bool enx_program_has_tail(const struct enx_program *program, uint32_t function,
			  uint32_t tail);

#endif
