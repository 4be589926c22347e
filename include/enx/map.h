/* SPDX-License-Identifier: MIT */
/*
 * The map file: what enx-disasm found out about one ELF object.
 *
 * A header is followed by tables, each aligned to 16 bytes. A code offset
 * counts from header.code_start. Maps are a cache, so any change to the layout
 * or to the analysis raises ENX_MAP_VERSION and nothing is migrated.
 */
#ifndef ENX_MAP_H
#define ENX_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENX_MAP_MAGIC 0x0a70616d2d786e65ULL /* "enx-map\n" */
#define ENX_MAP_VERSION 15

#define ENX_MAP_MAX_FILE (8ULL << 30) /* bytes of an ELF file */
#define ENX_MAP_MAX_CODE (1U << 30) /* first to last executable byte */
#define ENX_MAP_MAX_SIZE (1U << 31) /* bytes of a map */

/* No function, or (as a callee or a number) any at all. */
#define ENX_MAP_NONE UINT32_MAX
#define ENX_MAP_ANY UINT32_MAX

#define ENX_MAP_BUCKET_SHIFT 4
#define ENX_MAP_ARGUMENT_SHIFT 6

enum enx_map_table_id {
	/* Every start reads these three, so they lie beside the header. */
	ENX_TABLE_IMPORTS, /* uint32_t: the names that edges lead to, sorted */
	ENX_TABLE_PINS, /* struct enx_pin by offset */
	ENX_TABLE_HOOKS, /* struct enx_hook by offset */
	/* struct enx_site by offset, then one whose offset is UINT32_MAX. */
	ENX_TABLE_SITES,
	/*
	 * uint32_t, (code_size >> ENX_MAP_BUCKET_SHIFT) + 1 of them: the first
	 * site at or after the bucket's first byte.
	 */
	ENX_TABLE_BUCKETS,
	ENX_TABLE_ROWS, /* struct enx_row by offset */
	ENX_TABLE_RULES, /* struct enx_rule, each distinct */
	ENX_TABLE_FUNCTIONS, /* struct enx_function */
	ENX_TABLE_TAILS, /* uint32_t, see struct enx_function */
	ENX_TABLE_EXPORTS, /* struct enx_export, a power of two of them */
	/*
	 * uint32_t: where each node's edges begin, and last where they all end.
	 * The functions come first, then data that holds pointers, and last the
	 * roots.
	 */
	ENX_TABLE_NODES,
	/* Pairs of uint64_t: where that data starts and ends. */
	ENX_TABLE_HOLDERS,
	ENX_TABLE_EDGES, /* uint32_t, see ENX_EDGE_* */
	/*
	 * struct enx_named, sorted: the small numbers that imports are given as
	 * their first argument. For `syscall`, and no other, this is all of
	 * them, or has ENX_MAP_ANY.
	 */
	ENX_TABLE_PASSED,
	/* struct enx_named: exports whose argument is a system call's number.
	 */
	ENX_TABLE_FORWARDERS,
	ENX_TABLE_ARGUMENTS, /* struct enx_argument by offset, then register */
	/* The same as the buckets, for those and by ENX_MAP_ARGUMENT_SHIFT. */
	ENX_TABLE_ARGUMENT_BUCKETS,
	ENX_TABLE_EVENTS, /* struct enx_event, in the order of the code */
	ENX_TABLE_STARTS, /* uint32_t: each function's first event */
	ENX_TABLE_LABELS, /* struct enx_label, one for each function */
	ENX_TABLE_NAMES, /* uint32_t: for each function, a name of it among the
			    exports, or 0 */
	ENX_TABLE_POINTERS, /* struct enx_pointer */
	ENX_TABLE_ENTRIES, /* struct enx_entry by function */
	ENX_TABLE_EXITS, /* struct enx_exit by `via` */
	ENX_TABLE_COUNT
};

/* The object imports makecontext. */
#define ENX_MAP_MAKES_CONTEXTS 0x1
/* The loader may bind its imports as they are first called. */
#define ENX_MAP_LAZY 0x2
/* The file had DWARF, in it or installed beside it. */
#define ENX_MAP_DEBUGGED 0x4

struct enx_map_table {
	uint32_t offset; /* bytes from the start of the map */
	uint32_t count;
};

struct enx_digest {
	uint64_t low, high;
};

struct enx_map_header {
	uint64_t magic;
	uint32_t version;
	uint32_t size; /* of the whole map */
	uint64_t checksum; /* enx_map_checksum(): all that follows */
	struct enx_digest content; /* enx_digest_content() of the file */
	uint64_t head; /* enx_digest_head(): ties the map to a loaded image */
	uint64_t code_start; /* lowest p_vaddr of an executable segment */
	uint32_t code_size; /* up to the end of the highest one */
	uint32_t flags;
	uint32_t entry; /* the function at e_entry, or ENX_MAP_NONE */
	uint32_t unused;
	/* Each has the enx_map_sieve() of every such name. */
	uint64_t import_sieve, export_sieve;
	struct enx_map_table tables[ENX_TABLE_COUNT];
};

enum enx_site_kind {
	ENX_SITE_DIRECT, /* callee: a function of this object */
	ENX_SITE_IMPORT, /* callee: enx_map_name() of the relocation's symbol */
	ENX_SITE_INDIRECT, /* callee: a struct enx_pointer, or ENX_MAP_ANY */
	ENX_SITE_SYSCALL, /* callee: its number, or ENX_MAP_ANY */
	/* The next two are return addresses that follow no call. */
	ENX_SITE_SIGRETURN, /* the start of "mov $15, %rax; syscall" */
	ENX_SITE_CONTEXT, /* where makecontext's functions return to */
};

/* The address after a call or syscall instruction. */
struct enx_site {
	uint32_t offset;
	uint32_t function; /* the one that holds the instruction */
	uint32_t callee;
	uint32_t rule : 19; /* as it stands before the instruction runs */
	uint32_t kind : 3;
	uint32_t constrained : 1; /* ENX_TABLE_ARGUMENTS has rows for it */
	uint32_t usual : 1, words : 8; /* see enx_site_abridge() */
};

/*
 * Covers the instructions from offset to the next row, for frames that a
 * signal interrupted. Where there is no code, function is ENX_MAP_NONE.
 */
struct enx_row {
	uint32_t offset;
	uint32_t function;
	uint32_t rule;
};

/* DWARF's numbering. */
enum enx_register {
	ENX_RAX,
	ENX_RDX,
	ENX_RCX,
	ENX_RBX,
	ENX_RSI,
	ENX_RDI,
	ENX_RBP,
	ENX_RSP,
	ENX_R8,
	ENX_R15 = 15,
	ENX_RIP,
	ENX_REGISTERS
};

enum enx_saved_how {
	ENX_SAVED_SAME, /* unchanged; for ENX_RSP, equal to the CFA */
	ENX_SAVED_AT_CFA, /* in memory at CFA + offset */
	ENX_SAVED_AT_REGISTER, /* in memory at base + offset */
	ENX_SAVED_IN_REGISTER, /* equal to base + offset */
};

/* Where the caller's value of a register is. */
struct enx_saved {
	int32_t offset : 24;
	uint32_t base : 5;
	uint32_t how : 3;
};

/*
 * The CFA is rsp or rbp plus cfa_offset, the return address lies just below
 * it, and rbp_offset says all there is to say about rbp. Set only with no other
 * flag, ENX_RULE_INFERRED aside.
 */
#define ENX_RULE_PLAIN 0x001
/* The CFA is cfa_add plus the word at cfa_base + cfa_offset. */
#define ENX_RULE_DEREF 0x002
/* There is no way to the next frame. Only the flags have a meaning. */
#define ENX_RULE_UNKNOWN 0x004
/* From disassembly rather than unwind data. */
#define ENX_RULE_INFERRED 0x008
/* The code at e_entry, and what it jumps or falls into. */
#define ENX_RULE_ENTRY 0x010
/* The code that a new thread runs first, on the child's side of a clone. */
#define ENX_RULE_THREAD 0x020
/* Just after a clone, run by both sides. The rule is the parent's. */
#define ENX_RULE_CLONE_RETURN 0x040
/* The code at an ENX_SITE_CONTEXT. */
#define ENX_RULE_CONTEXT 0x080
/* The code at an ENX_SITE_SIGRETURN: rsp points at the saved context. */
#define ENX_RULE_SIGNAL 0x100
/*
 * Part of the way through longjmp, setcontext or the landing of an exception:
 * the next frame is the one being resumed, which never called this one.
 */
#define ENX_RULE_RESUME 0x200
/* With ENX_RULE_DEREF: the word lies 8 times cfa_index further up. */
#define ENX_RULE_INDEXED 0x400
/*
 * In __morestack, which runs the rest of its caller on a new segment of a split
 * stack. The next frame lies in another segment.
 */
#define ENX_RULE_SEGMENT 0x800

/* How to get from a frame to its caller's. */
struct enx_rule {
	uint16_t flags;
	uint8_t cfa_base, cfa_index; /* enum enx_register */
	int32_t cfa_offset;
	int32_t rbp_offset; /* plain rules: from the CFA, or 0 if unchanged */
	int32_t cfa_add;
	struct enx_saved saved[ENX_REGISTERS];
};

#define ENX_SITE_BY_RULE UINT8_MAX

/*
 * Copies the usual rule into its site, so that a walk need not fetch it: the
 * return address lies `words` above rsp. Any other gives ENX_SITE_BY_RULE.
 * A `usual` site has such a frame, and calls `callee` or, if that is
 * ENX_MAP_ANY, goes through a pointer of which nothing is known.
 */
static inline void enx_site_abridge(struct enx_site *site,
				    const struct enx_rule *rule)
{
	int32_t size = rule->cfa_offset;

	site->words = ENX_SITE_BY_RULE;
	if (!(rule->flags & ENX_RULE_PLAIN) || rule->cfa_base != ENX_RSP ||
	    size <= 0 || size % 8 || size / 8 > ENX_SITE_BY_RULE)
		return;
	site->words = size / 8 - 1;
	site->usual =
		site->callee == ENX_MAP_ANY ?
			site->kind == ENX_SITE_INDIRECT && !site->constrained :
			site->kind == ENX_SITE_DIRECT;
}

/* It may leave by an indirect jump, and so reach what a pointer can. */
#define ENX_FUNCTION_OPEN 0x1
/* A PLT stub, which any import call in the same object may pass through. */
#define ENX_FUNCTION_PLT 0x2
/* The loader's lazy binding trampoline: any import call may pass through. */
#define ENX_FUNCTION_BINDER 0x4
/* It has too many tails to list: see the relaxation many-tails. */
#define ENX_FUNCTION_WILD 0x8
/* Of an IFUNC. glibc's own are left out, as they make no system call. */
#define ENX_FUNCTION_RESOLVER 0x10
/*
 * The object exports it or takes its address, or such a function jumps to it.
 * Whatever is looked up or loaded, no pointer can lead to any other.
 */
#define ENX_FUNCTION_FINDABLE 0x20
/* Another function of the object jumps or falls into it. */
#define ENX_FUNCTION_JUMPED_TO 0x40
/* It, or a function that it jumps to, loads the stack pointer. */
#define ENX_FUNCTION_SWITCHES 0x80
/*
 * Its frame can be put aside and resumed when its callers have long returned,
 * as after setjmp. So a coroutine's stack can begin there.
 */
#define ENX_FUNCTION_RESUMABLE 0x100
/* ENX_TABLE_ENTRIES has every way in which a pointer leads to it. */
#define ENX_FUNCTION_TAGGED 0x200

/*
 * What a call to the function can turn into with no further call: the closure
 * over tail jumps, cold fragments and falling through. From tails[first] on
 * come `locals` sorted function indices (not its own), then `imports` names.
 */
struct enx_function {
	uint32_t offset;
	uint32_t first;
	uint32_t locals;
	uint32_t imports : 20;
	uint32_t flags : 12;
};

/* What a function can be known by in another build of its file. */
struct enx_label {
	uint32_t symbol; /* its enx_map_symbol(), or 0 */
	uint32_t table; /* a number for a read-only table that holds it, or 0 */
	uint32_t type; /* a hash of its type, or 0 */
};

/*
 * A tag says what kind of function a pointer is for, or what kind a function
 * is. include/enx/tags.h defines them. One that is 0 says nothing.
 */
enum enx_tag_kind {
	ENX_TAG_SLOT,
	ENX_TAG_TYPE,
	ENX_TAG_KINDS
};

/* What is known of the pointer that an indirect call goes through. */
struct enx_pointer {
	uint64_t tags[ENX_TAG_KINDS];
	/* A function with no code, whose tails are all its values. Or none. */
	uint32_t values;
	uint32_t unused;
};

/* A pointer to `via`, which has these tags, leads to `function`. */
struct enx_entry {
	uint32_t via, function;
	uint64_t tags[ENX_TAG_KINDS];
};

/*
 * `via`, which has the tags `from`, can end in a jump to an import or, if that
 * is 0, through a pointer with the tags `to`. With no `via`, the object takes
 * the import's address.
 */
struct enx_exit {
	uint32_t import, via;
	uint64_t from[ENX_TAG_KINDS], to[ENX_TAG_KINDS];
};

/*
 * An open-addressed table, at most half full: probe upwards from the name
 * modulo the size, until a slot whose name is 0. A name has an entry for each
 * version and each IFUNC candidate; ENX_MAP_ANY stands for unknown candidates.
 */
struct enx_export {
	uint32_t name;
	uint32_t function;
};

/*
 * An edge says that if its node can run, or be read, then so can something
 * else. The low bits hold a node, an index into the imports or a call's number.
 */
#define ENX_EDGE_NODE 0x00000000U
#define ENX_EDGE_IMPORT 0x40000000U
#define ENX_EDGE_NUMBER 0x80000000U
#define ENX_EDGE_KIND 0xc0000000U
#define ENX_EDGE_TAKES 0x20000000U /* the address, rather than control */
#define ENX_EDGE_INDEX 0x1fffffffU

/* Above every system call's number. */
#define ENX_MAP_CALLS 1024
/* Not all of the instruction's numbers are known. */
#define ENX_PIN_UNRESOLVED ENX_MAP_ANY
/* It is syscall()'s, and issues what ENX_TABLE_PASSED says in any object. */
#define ENX_PIN_PASSED (ENX_MAP_ANY - 1)
/* No pin, but a call of syscall() whose numbers are not all known. */
#define ENX_PIN_CALLER (ENX_MAP_ANY - 2)

/* A number that the syscall instruction before `offset` can issue. */
struct enx_pin {
	uint32_t number;
	uint32_t offset;
};

#define ENX_JUMP_SIZE 5
#define ENX_MAX_DISPLACED 19
#define ENX_LEA_SIZE 7

/* "lea distance(%rip), %reg", whose last four bytes are the distance. */
static inline bool enx_is_relative_lea(const uint8_t *code)
{
	return (code[0] & 0xfb) == 0x48 && code[1] == 0x8d &&
	       (code[2] & 0xc7) == 5;
}

/*
 * Where there is room for a jump that takes the place of the syscall
 * instruction before `offset`. If `displaced` is not 0, the instructions in
 * that many bytes before it can run at any address, and the jump overwrites the
 * first. That one may also be a relative lea, which has to be adjusted.
 * Otherwise the jump goes in padding that is never run, `hop` bytes from
 * `offset`, and the syscall instruction becomes a short jump to there.
 */
struct enx_hook {
	uint32_t offset;
	uint32_t function;
	uint16_t number; /* the only one that it issues, or ENX_MAP_CALLS */
	uint8_t displaced;
	int8_t hop;
};

struct enx_named {
	uint32_t value; /* a number, or for a forwarder its function */
	uint32_t name;
};

enum enx_argument_kind {
	ENX_ARGUMENT_NUMBER, /* its low 32 bits are `value` */
	ENX_ARGUMENT_ADDRESS, /* of the object's own data */
	/* What the function `value` got in `from`, and-ed and then or-ed. */
	ENX_ARGUMENT_FROM_CALLER,
	/*
	 * The function at `offset` has one way to the function, or the import,
	 * in `value`: a jump that ends at `set`. `reg` is ENX_RIP.
	 */
	ENX_ARGUMENT_TAIL,
	ENX_ARGUMENT_TAIL_IMPORT,
};

/* In place of a register: a function's first argument on the stack. */
#define ENX_SEVENTH ENX_REGISTERS

/*
 * What a register can hold at the call, system call or jump that ends at
 * `offset`. If it has any row, it has one for each such value, and one at most
 * is ENX_ARGUMENT_FROM_CALLER. ENX_RSP stands for an indirect call's pointer.
 */
struct enx_argument {
	uint8_t kind, from;
	uint16_t reg;
	uint32_t offset;
	uint32_t value, keep, set, unused;
};

/* The register of an argument, of a function or of a system call. */
static inline int enx_argument_register(int index, int of_system_call)
{
	static const uint8_t registers[] = { ENX_RDI, ENX_RSI, ENX_RDX,
					     ENX_RCX, ENX_R8,  ENX_R8 + 1 };

	return index == 3 && of_system_call ? ENX_R8 + 2 : registers[index];
}

enum enx_event_kind {
	ENX_EVENT_STOP,
	ENX_EVENT_RETURN,
	ENX_EVENT_CALL, /* of the event in `value` */
	ENX_EVENT_IMPORT, /* `value` is an index into the imports */
	ENX_EVENT_INDIRECT,
	ENX_EVENT_SYSCALL, /* `value` is the index of its first pin */
	/* Control can get here from anywhere, as after longjmp or a throw. */
	ENX_EVENT_RESUME,
};

/* The control-flow graph, without the instructions that only lead to the next.
 */
struct enx_event {
	uint32_t value : 27;
	uint32_t kind : 3;
	uint32_t leaves : 1; /* the call is a jump */
	/* The next event follows the call, or can come in place of the jump. */
	uint32_t falls : 1;
};

#define ENX_EVENT_NONE ((1U << 27) - 1)

/* FNV-1a, up to `end` or a NUL. Never 0. */
static inline uint32_t enx_map_hash(const char *name, const char *end)
{
	uint32_t hash = 2166136261U;

	while (name != end && *name)
		hash = (hash ^ (uint8_t)*name++) * 16777619U;
	return hash ? hash : 1;
}

/* Of a symbol's name without its version. */
static inline uint32_t enx_map_name(const char *name)
{
	return enx_map_hash(name, NULL);
}

/* One bit, so that most small objects need not be searched for a name. */
static inline uint64_t enx_map_sieve(uint32_t name)
{
	return 1ULL << (name >> 26);
}

/* A compiler names the parts and copies of a function NAME.cold and so on. */
static inline size_t enx_map_symbol_length(const char *name)
{
	size_t length = 0;

	while (name[length] && name[length] != '.' && name[length] != '@')
		length++;
	return length;
}

/* As enx_map_name(), but without such an ending. 0 if nothing is left. */
static inline uint32_t enx_map_symbol(const char *name)
{
	size_t length = enx_map_symbol_length(name);

	return length ? enx_map_hash(name, name + length) : 0;
}

_Static_assert(sizeof(struct enx_map_header) == 280, "map layout");
_Static_assert(sizeof(struct enx_site) == 16, "map layout");
_Static_assert(sizeof(struct enx_rule) == 84, "map layout");
_Static_assert(sizeof(struct enx_function) == 16, "map layout");

#endif
