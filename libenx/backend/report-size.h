/* SPDX-License-Identifier: MIT */
/*
 * The word by which a report tells the module its size, its check and whether
 * to kill.
 */
#ifndef LIBENX_REPORT_SIZE_H
#define LIBENX_REPORT_SIZE_H

#include "interface.h"

static inline uint32_t enx_report_size(const struct enx_abilities *can,
				       uint32_t size, enum enx_fault fault,
				       bool audit)
{
	if (!can->reports_by_check)
		return size;
	return ENX_REPORT(size, enx_fault_check(fault)) |
	       (audit ? ENX_REPORT_ONLY : 0);
}

#endif
