// SPDX-License-Identifier: MIT
#include "ehframe.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Reading past the end gives zeroes and sets `failed`. */
struct cursor {
	const uint8_t *at, *end;
	uint64_t address; /* of `at` */
	bool failed;
};

struct cie {
	uint64_t offset;
	uint8_t fde_encoding, lsda_encoding;
};

static struct cursor cursor_at(const struct enx_image *image, uint64_t address)
{
	size_t left;
	const uint8_t *bytes = enx_image_bytes(image, address, &left);

	return (struct cursor){ bytes, bytes ? bytes + left : NULL, address,
				!bytes };
}

/* The part of `whole` from `at` to `end`. */
static struct cursor cursor_within(const struct cursor *whole,
				   const uint8_t *at, const uint8_t *end)
{
	return (struct cursor){ at, end, whole->address + (at - whole->at),
				false };
}

static uint8_t read_byte(struct cursor *cursor)
{
	if (cursor->at == cursor->end) {
		cursor->failed = true;
		return 0;
	}
	cursor->address++;
	return *cursor->at++;
}

static uint64_t extend(uint64_t value, unsigned int bits, bool is_signed)
{
	return is_signed && bits < 64 && value >> (bits - 1) ?
		       value | ~0ULL << bits :
		       value;
}

static uint64_t read_number(struct cursor *cursor, uint8_t encoding)
{
	static const uint8_t widths[8] = { [DW_EH_PE_absptr] = 64,
					   [DW_EH_PE_udata2] = 16,
					   [DW_EH_PE_udata4] = 32,
					   [DW_EH_PE_udata8] = 64 };
	unsigned int width = widths[encoding & 7], bits = 0;
	uint64_t value = 0, byte;

	if ((encoding & 7) == DW_EH_PE_uleb128) {
		do {
			byte = read_byte(cursor);
			value |= (byte & 0x7f) << bits;
			bits += 7;
		} while ((byte & 0x80) && bits < 64);
	} else if (width) {
		for (; bits < width; bits += 8)
			value |= (uint64_t)read_byte(cursor) << bits;
	} else {
		cursor->failed = true;
		return 0;
	}
	return extend(value, bits, encoding & DW_EH_PE_signed);
}

static uint64_t read_pointer(struct cursor *cursor, uint8_t encoding)
{
	uint64_t here = cursor->address, value = read_number(cursor, encoding);

	return value && (encoding & 0x70) == DW_EH_PE_pcrel ? here + value :
							      value;
}

static struct cursor find_eh_frame(const struct enx_image *image)
{
	const Elf64_Phdr *index = enx_image_phdr(image, PT_GNU_EH_FRAME);
	struct enx_range section;

	if (index) {
		struct cursor header = cursor_at(image, index->p_vaddr + 1);
		uint8_t encoding = read_byte(&header);

		read_number(&header, DW_EH_PE_udata2);
		return cursor_at(image, read_pointer(&header, encoding));
	}
	section = enx_image_section(image, ".eh_frame");
	return section.end ? cursor_at(image, section.start) :
			     (struct cursor){ .failed = true };
}

static struct cie read_cie(const struct cursor *frames, const Dwarf_CIE *entry,
			   uint64_t offset)
{
	struct cie cie = { offset, DW_EH_PE_absptr, DW_EH_PE_omit };
	struct cursor data;

	if (entry->augmentation[0] != 'z' || !entry->augmentation_data)
		return cie;
	data = cursor_within(frames, entry->augmentation_data, frames->end);
	for (const char *letter = entry->augmentation + 1; *letter; letter++) {
		if (*letter == 'R')
			cie.fde_encoding = read_byte(&data);
		else if (*letter == 'L')
			cie.lsda_encoding = read_byte(&data);
		else if (*letter == 'P')
			read_number(&data, read_byte(&data));
	}
	return cie;
}

static void add_fde(const struct enx_image *image, struct cursor body,
		    const struct cie *cie, enx_fdes *fdes)
{
	struct enx_fde fde = { .size = body.end - body.at };
	uint64_t length;
	size_t left;

	fde.start = read_pointer(&body, cie->fde_encoding);
	length = read_number(&body, cie->fde_encoding);
	fde.end = fde.start + length;
	if (cie->lsda_encoding != DW_EH_PE_omit &&
	    read_number(&body, DW_EH_PE_uleb128))
		fde.lsda = read_pointer(&body, cie->lsda_encoding);
	if (!body.failed && length && enx_image_is_code(image, fde.start) &&
	    enx_image_bytes(image, fde.start, &left) && length <= left)
		vec_push(fdes, fde);
}

static void remove_overlaps(enx_fdes *fdes)
{
	size_t kept = 0;

	vec_sort(fdes);
	vec_for_each(fde, fdes) {
		struct enx_fde *last = kept ? &fdes->items[kept - 1] : NULL;

		if (last && last->start == fde->start)
			continue;
		if (last && last->end > fde->start)
			last->end = fde->start;
		fdes->items[kept++] = *fde;
	}
	fdes->count = kept;
}

void enx_ehframe_list(const struct enx_image *image, enx_fdes *fdes)
{
	struct cursor frames = find_eh_frame(image);
	Elf_Data data = { .d_buf = (void *)frames.at, .d_type = ELF_T_BYTE };
	VEC(struct cie) cies = { 0 };
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	if (frames.failed)
		return;
	data.d_size = frames.end - frames.at;
	for (Dwarf_Off at = 0; !dwarf_next_cfi(image->header.e_ident, &data,
					       true, at, &next, &entry);
	     at = next) {
		size_t rank;

		if (dwarf_cfi_cie_p(&entry)) {
			vec_push(&cies, read_cie(&frames, &entry.cie, at));
			continue;
		}
		rank = vec_rank(&cies, entry.fde.CIE_pointer);
		if (rank < cies.count &&
		    cies.items[rank].offset == entry.fde.CIE_pointer &&
		    entry.fde.start <= entry.fde.end)
			add_fde(image,
				cursor_within(&frames, entry.fde.start,
					      entry.fde.end),
				&cies.items[rank], fdes);
	}
	free(cies.items);
	remove_overlaps(fdes);
}

size_t enx_ehframe_pads(const struct enx_image *image,
			const struct enx_fde *fde, enx_addresses *pads)
{
	struct cursor table = cursor_at(image, fde->lsda);
	uint64_t base = fde->start, end;
	uint8_t encoding = read_byte(&table);
	size_t entries = 0;

	if (!fde->lsda)
		return 0;
	if (encoding != DW_EH_PE_omit)
		base = read_pointer(&table, encoding);
	if (read_byte(&table) != DW_EH_PE_omit)
		read_number(&table, DW_EH_PE_uleb128);
	encoding = read_byte(&table);
	end = read_number(&table, DW_EH_PE_uleb128);
	end += table.address;

	for (; !table.failed && table.address < end; entries++) {
		uint64_t pad;

		read_number(&table, encoding);
		read_number(&table, encoding);
		pad = read_number(&table, encoding);
		read_number(&table, DW_EH_PE_uleb128);
		if (pad && !table.failed)
			vec_push(pads, base + pad);
	}
	return entries;
}
