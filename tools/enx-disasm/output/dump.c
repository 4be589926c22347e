// SPDX-License-Identifier: MIT
#include "dump.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

struct name {
	uint64_t key;
	const char *text;
};

typedef VEC(struct name) names;

struct dump {
	const struct enx_map *map;
	names by_hash, by_address;
};

static const char *register_name(unsigned int reg)
{
	static const char *const all[] = { "rax", "rdx", "rcx",	 "rbx", "rsi",
					   "rdi", "rbp", "rsp",	 "r8",	"r9",
					   "r10", "r11", "r12",	 "r13", "r14",
					   "r15", "rip", "stack" };

	return reg <= ENX_SEVENTH ? all[reg] : "?";
}

static uint64_t address_of(const struct dump *dump, uint32_t offset)
{
	return dump->map->header->code_start + offset;
}

static bool print_known(const names *known, uint64_t key)
{
	size_t rank = vec_rank(known, key);

	if (!known->items || rank == known->count ||
	    known->items[rank].key != key)
		return false;
	for (const char *c = known->items[rank].text; *c; c++)
		printf(isgraph((unsigned char)*c) ? "%c" : "\\x%02x",
		       (unsigned char)*c);
	return true;
}

static void print_name(const struct dump *dump, uint32_t hash)
{
	fputs(" @", stdout);
	if (!print_known(&dump->by_hash, hash))
		printf("#%08x", hash);
}

static void print_function(const struct dump *dump, uint32_t index)
{
	const struct enx_function *function =
		enx_map_function(dump->map, index);

	putchar(' ');
	if (!function)
		fputs(index == ENX_MAP_ANY ? "any" : "?", stdout);
	else if (!print_known(&dump->by_address,
			      address_of(dump, function->offset)))
		printf("0x%" PRIx64, address_of(dump, function->offset));
}

static void print_flags(unsigned int flags, const char *const *words)
{
	for (; *words; words++, flags >>= 1)
		if (flags & 1 && **words)
			printf(" %s", *words);
}

static void print_saved(int reg, struct enx_saved saved)
{
	if (saved.how == ENX_SAVED_AT_CFA)
		printf(" %s=[cfa%+d]", register_name(reg), saved.offset);
	else if (saved.how != ENX_SAVED_SAME)
		printf(saved.how == ENX_SAVED_AT_REGISTER ? " %s=[%s%+d]" :
							    " %s=%s%+d",
		       register_name(reg), register_name(saved.base),
		       saved.offset);
}

static void print_rule(const struct dump *dump, uint32_t id)
{
	static const char *const words[] = { "",
					     "",
					     "unknown",
					     "inferred",
					     "entry",
					     "thread",
					     "clone-return",
					     "context",
					     "signal",
					     "resume",
					     "",
					     "segment",
					     NULL };
	const struct enx_rule *rule;

	if (id >= dump->map->rule_count) {
		puts(" ?");
		return;
	}
	rule = &dump->map->rules[id];
	if (rule->flags & ENX_RULE_INDEXED)
		printf(" cfa=[%s+8*%s%+d]%+d", register_name(rule->cfa_base),
		       register_name(rule->cfa_index), rule->cfa_offset,
		       rule->cfa_add);
	else if (rule->flags & ENX_RULE_DEREF)
		printf(" cfa=[%s%+d]%+d", register_name(rule->cfa_base),
		       rule->cfa_offset, rule->cfa_add);
	else if (!(rule->flags & ENX_RULE_UNKNOWN))
		printf(" cfa=%s%+d", register_name(rule->cfa_base),
		       rule->cfa_offset);
	for (int reg = 0; reg < ENX_REGISTERS; reg++) {
		struct enx_saved saved = rule->saved[reg];

		if (reg != ENX_RIP || saved.how != ENX_SAVED_AT_CFA ||
		    saved.offset != -8)
			print_saved(reg, saved);
	}
	print_flags(rule->flags, words);
	putchar('\n');
}

static void print_header(const struct enx_map *map)
{
	const struct enx_map_header *header = map->header;

	printf("map version=%u bytes=%u content=%016" PRIx64 "%016" PRIx64
	       " code=0x%" PRIx64 "-0x%" PRIx64 "%s\n",
	       header->version, header->size, header->content.high,
	       header->content.low, header->code_start,
	       header->code_start + header->code_size,
	       header->flags & ENX_MAP_MAKES_CONTEXTS ? " makes-contexts" : "");
}

static void print_functions(const struct dump *dump)
{
	static const char *const words[] = { "open", "plt",	 "binder",
					     "wild", "resolver", "",
					     "",     "switches", "resumable",
					     NULL };
	const uint32_t *tails = enx_map_table(dump->map, ENX_TABLE_TAILS);

	for (uint32_t i = 0; i < enx_map_count(dump->map, ENX_TABLE_FUNCTIONS);
	     i++) {
		const struct enx_function *function =
			enx_map_function(dump->map, i);

		if (!function)
			continue;
		printf("function 0x%" PRIx64,
		       address_of(dump, function->offset));
		print_function(dump, i);
		print_flags(function->flags, words);
		if (function->locals || function->imports)
			fputs(" reaches", stdout);
		for (uint32_t j = 0; j < function->locals; j++)
			print_function(dump, tails[function->first + j]);
		for (uint32_t j = 0; j < function->imports; j++)
			print_name(
				dump,
				tails[function->first + function->locals + j]);
		putchar('\n');
	}
}

static void print_sites(const struct dump *dump)
{
	static const char *const kinds[] = { "calls",	  "calls",
					     "calls any", "syscall",
					     "sigreturn", "context" };

	for (const struct enx_site *site = dump->map->sites;
	     site->offset != UINT32_MAX; site++) {
		printf("site 0x%" PRIx64, address_of(dump, site->offset));
		print_function(dump, site->function);
		printf(" %s", site->kind <= ENX_SITE_CONTEXT ?
				      kinds[site->kind] :
				      "?");
		if (site->kind == ENX_SITE_DIRECT)
			print_function(dump, site->callee);
		else if (site->kind == ENX_SITE_IMPORT)
			print_name(dump, site->callee);
		else if (site->kind == ENX_SITE_SYSCALL)
			printf(site->callee == ENX_MAP_ANY ? " any" : " %u",
			       site->callee);
		print_rule(dump, site->rule);
	}
}

static void print_rows(const struct dump *dump)
{
	const struct enx_row *rows = enx_map_table(dump->map, ENX_TABLE_ROWS);

	for (uint32_t i = 0; i < enx_map_count(dump->map, ENX_TABLE_ROWS);
	     i++) {
		printf("row 0x%" PRIx64, address_of(dump, rows[i].offset));
		if (rows[i].function == ENX_MAP_NONE) {
			puts(" none");
			continue;
		}
		print_function(dump, rows[i].function);
		print_rule(dump, rows[i].rule);
	}
}

static void print_exports(const struct dump *dump)
{
	const struct enx_export *slots =
		enx_map_table(dump->map, ENX_TABLE_EXPORTS);

	for (uint32_t i = 0; i < enx_map_count(dump->map, ENX_TABLE_EXPORTS);
	     i++) {
		if (!slots[i].name)
			continue;
		fputs("export", stdout);
		print_name(dump, slots[i].name);
		print_function(dump, slots[i].function);
		putchar('\n');
	}
}

static void print_pins(const struct dump *dump)
{
	static const char *const words[] = { "unresolved", "passed", "caller" };
	const struct enx_pin *pins = enx_map_table(dump->map, ENX_TABLE_PINS);

	for (uint32_t i = 0; i < enx_map_count(dump->map, ENX_TABLE_PINS);
	     i++) {
		printf("pin 0x%" PRIx64, address_of(dump, pins[i].offset));
		if (pins[i].number >= ENX_PIN_CALLER)
			printf(" %s\n",
			       words[ENX_PIN_UNRESOLVED - pins[i].number]);
		else
			printf(" %u\n", pins[i].number);
	}
}

static void print_hooks(const struct dump *dump)
{
	const struct enx_hook *hooks =
		enx_map_table(dump->map, ENX_TABLE_HOOKS);

	for (uint32_t i = 0; i < enx_map_count(dump->map, ENX_TABLE_HOOKS); i++)
		printf("hook 0x%" PRIx64 " %s %d\n",
		       address_of(dump, hooks[i].offset),
		       hooks[i].displaced ? "displaces" : "hops",
		       hooks[i].displaced ?: hooks[i].hop);
}

static void print_arguments(const struct dump *dump)
{
	const struct enx_argument *rows =
		enx_map_table(dump->map, ENX_TABLE_ARGUMENTS);

	for (uint32_t i = 0; i < enx_map_count(dump->map, ENX_TABLE_ARGUMENTS);
	     i++) {
		const struct enx_argument *row = &rows[i];

		printf("argument 0x%" PRIx64 " %s",
		       address_of(dump, row->offset), register_name(row->reg));
		if (row->kind == ENX_ARGUMENT_TAIL_IMPORT)
			print_name(dump, row->value);
		else if (row->kind >= ENX_ARGUMENT_FROM_CALLER)
			print_function(dump, row->value);
		if (row->kind > ENX_ARGUMENT_FROM_CALLER)
			printf(" by 0x%" PRIx64 "\n",
			       address_of(dump, row->set));
		else if (row->kind == ENX_ARGUMENT_FROM_CALLER)
			printf(" %s&%#x|%#x\n", register_name(row->from),
			       row->keep, row->set);
		else
			printf(" %s%#x\n",
			       row->kind == ENX_ARGUMENT_ADDRESS ? "&" : "",
			       row->value);
	}
}

static void print_holders(const struct dump *dump)
{
	const struct enx_range *holders =
		enx_map_table(dump->map, ENX_TABLE_HOLDERS);

	for (uint32_t i = 0; i < enx_map_count(dump->map, ENX_TABLE_HOLDERS);
	     i++)
		printf("holder 0x%" PRIx64 "-0x%" PRIx64 "\n", holders[i].start,
		       holders[i].end);
}

static void gather_names(struct dump *dump, const struct enx_image *image)
{
	vec_for_each(symbol, &image->symbols) {
		if (symbol->exported)
			vec_push(&dump->by_hash,
				 { enx_map_name(symbol->name), symbol->name });
		if (*symbol->name)
			vec_push(&dump->by_address,
				 { symbol->address, symbol->name });
	}
	vec_for_each(slot, &image->slots)
		if (slot->kind == ENX_SLOT_IMPORT)
			vec_push(&dump->by_hash,
				 { enx_map_name(slot->name), slot->name });
	vec_sort(&dump->by_hash);
	vec_sort(&dump->by_address);
}

void enx_dump(const struct enx_map *map, const struct enx_image *image)
{
	struct dump dump = { .map = map };

	if (image)
		gather_names(&dump, image);
	print_header(map);
	print_functions(&dump);
	print_sites(&dump);
	print_rows(&dump);
	print_exports(&dump);
	print_pins(&dump);
	print_hooks(&dump);
	print_arguments(&dump);
	print_holders(&dump);
	free(dump.by_address.items);
	free(dump.by_hash.items);
}
