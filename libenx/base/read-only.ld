/* SPDX-License-Identifier: MIT */
/* Gathers the read-only area into whole pages. See read-only.h. */
SECTIONS {
	.enx_read_only (NOLOAD) : ALIGN(4096) {
		HIDDEN(enx_area_start = .);
		*(.bss.enx_table)
		HIDDEN(enx_area_small_end = .);
		*(.bss.enx_table_large)
		. = ALIGN(4096);
		HIDDEN(enx_area_tables_end = .);
		*(.bss.enx_fixed)
		*(.bss.enx_fixed_large)
		. = ALIGN(4096);
		HIDDEN(enx_area_end = .);
	}
} INSERT BEFORE .bss;
