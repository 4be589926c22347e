// SPDX-License-Identifier: MIT
#include "unwind.h"

#include <dwarf.h>
#include <elf.h>

#include "cfi.h"

#define LONGEST_CALL 7 /* prefixes aside */

/* From `address` to the end of its segment, which has all of `flags`. */
static struct enx_reader segment_at(const struct enx_object *object,
				    uint64_t address, uint32_t flags)
{
	const Elf64_Phdr *phdrs = object->phdrs;

	for (uint32_t i = 0; i < object->phdr_count; i++) {
		uint64_t start = object->bias + phdrs[i].p_vaddr;

		if (phdrs[i].p_type == PT_LOAD &&
		    (phdrs[i].p_flags & flags) == flags &&
		    address - start < phdrs[i].p_filesz)
			return (struct enx_reader){ address,
						    start + phdrs[i].p_filesz };
	}
	return (struct enx_reader){ address, 0 };
}

static uint64_t code_at(const struct enx_object *object, uint64_t address,
			unsigned int size)
{
	struct enx_reader in = segment_at(object, address, PF_R | PF_X);

	return enx_read_fixed(&in, size);
}

/* The length of the call that starts with these three bytes, or 0. */
static unsigned int call_length(uint32_t bytes)
{
	unsigned int opcode = bytes & 0xff, modrm = bytes >> 8 & 0xff;
	unsigned int mod = modrm >> 6, base = modrm & 7, length = 2;

	if (opcode == 0xe8)
		return 5;
	if (opcode != 0xff || (modrm & 0x38) != 0x10)
		return 0;
	if (mod != 3 && base == 4) {
		base = bytes >> 16 & 7;
		length++;
	}
	if (mod == 2 || (mod == 0 && base == 5))
		return length + 4;
	return length + (mod == 1);
}

int enx_unwind_site_kind(const struct enx_object *object, uint64_t address)
{
	/* mov $15, %rax; syscall */
	if (code_at(object, address, 7) == 0x0fc0c748 &&
	    code_at(object, address + 7, 2) == 0x050f)
		return ENX_SITE_SIGRETURN;
	for (unsigned int length = 2; length <= LONGEST_CALL; length++)
		if (call_length(code_at(object, address - length,
					length > 2 ? 3 : 2)) == length)
			return ENX_SITE_INDIRECT;
	return code_at(object, address - 2, 2) == 0x050f ? ENX_SITE_SYSCALL :
							   -1;
}

static uint64_t read_encoded(struct enx_reader *in, unsigned int encoding)
{
	uint64_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? in->at : 0;

	switch (encoding & 0x0f) {
	case DW_EH_PE_sdata4:
		return base + (int32_t)enx_read_fixed(in, 4);
	case DW_EH_PE_udata4:
		return base + enx_read_fixed(in, 4);
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return base + enx_read_fixed(in, 8);
	default:
		in->end = 0;
		return 0;
	}
}

/* The last FDE that starts at or before `address`, or 0. */
static uint64_t find_fde(const struct enx_object *object, uint64_t address)
{
	const Elf64_Phdr *phdrs = object->phdrs;
	uint64_t header = 0, low = 0, high, format, fde = 0;
	struct enx_reader in;

	for (uint32_t i = 0; i < object->phdr_count; i++)
		if (phdrs[i].p_type == PT_GNU_EH_FRAME)
			header = object->bias + phdrs[i].p_vaddr;
	in = segment_at(object, header, PF_R);
	format = enx_read_fixed(&in, 4);
	read_encoded(&in, format >> 8);
	high = (uint32_t)read_encoded(&in, format >> 16);
	if (format >> 24 != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
	    !enx_reader_has(&in, high * 8))
		return 0;

	while (low < high) {
		uint64_t middle = (low + high) / 2;
		struct enx_reader entry = { in.at + middle * 8, in.end };

		if (header + read_encoded(&entry, DW_EH_PE_sdata4) <= address) {
			fde = header + read_encoded(&entry, DW_EH_PE_sdata4);
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return fde;
}

static struct enx_reader open_record(const struct enx_object *object,
				     uint64_t address)
{
	struct enx_reader in = segment_at(object, address, PF_R);

	return enx_read_block(&in, enx_read_fixed(&in, 4));
}

struct augmentation {
	unsigned int encoding;
	bool sized, signal;
};

static struct augmentation read_cie(struct enx_reader in, struct enx_cfi *cfi)
{
	struct augmentation found = { .encoding = DW_EH_PE_absptr };
	struct enx_reader letters, data = { 0, 0 };
	uint64_t letter;

	enx_read_block(&in, 5); /* the id and the version */
	letters = in;
	while (enx_read_fixed(&in, 1))
		;
	cfi->code_factor = enx_read_leb(&in, false);
	cfi->data_factor = enx_read_leb(&in, true);
	enx_read_leb(&in, false); /* the return address's column */

	while ((letter = enx_read_fixed(&letters, 1))) {
		if (letter == 'z') {
			data = enx_read_block(&in, enx_read_leb(&in, false));
			found.sized = true;
		} else if (letter == 'R') {
			found.encoding = enx_read_fixed(&data, 1);
		} else if (letter == 'P') {
			read_encoded(&data, enx_read_fixed(&data, 1));
		} else if (letter == 'L') {
			enx_read_fixed(&data, 1);
		} else if (letter == 'S') {
			found.signal = true;
		}
	}
	cfi->initial = in;
	return found;
}

bool enx_unwind_rule(const struct enx_object *object, uint64_t address,
		     struct enx_rule *rule)
{
	struct enx_reader in = open_record(object, find_fde(object, address));
	uint64_t cie = in.at;
	struct augmentation augmentation;
	struct enx_cfi cfi;

	cie -= enx_read_fixed(&in, 4);
	augmentation = read_cie(open_record(object, cie), &cfi);
	cfi.start = read_encoded(&in, augmentation.encoding);
	if (address - cfi.start >=
	    read_encoded(&in, augmentation.encoding & 0x0f))
		return false;
	if (augmentation.signal) {
		*rule = (struct enx_rule){ .flags = ENX_RULE_SIGNAL };
		return true;
	}
	if (augmentation.sized)
		enx_read_block(&in, enx_read_leb(&in, false));
	cfi.program = in;
	return enx_cfi_run(&cfi, address, rule);
}
