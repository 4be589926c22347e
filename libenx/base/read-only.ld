/* SPDX-License-Identifier: MIT */
/*
 * Gathers the read-only area into whole pages. See read-only.h.
 *
 * fork pays for each mapping, and for each 2 MiB that has a page in use. So the
 * pieces that every process uses come first. And the few
 * writable variables lie in the file, where they share the mapping of .data.
 */
SECTIONS {
	.enx_writable : {
		BYTE(0)
		*(.bss)
	}
	.enx_read_only (NOLOAD) : ALIGN(4096) {
		HIDDEN(enx_area_start = .);
		*(.bss.enx_fixed)
		*(.bss.enx_fixed_large)
		. = ALIGN(4096);
		HIDDEN(enx_area_tables_start = .);
		*(.bss.enx_table)
		HIDDEN(enx_area_small_end = .);
		*(.bss.enx_table_large)
		*(.bss.enx_table_huge)
		*(.bss.enx_table_rare)
		. = ALIGN(4096);
		HIDDEN(enx_area_end = .);
	}
} INSERT BEFORE .bss;
