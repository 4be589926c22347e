/* SPDX-License-Identifier: MIT */
/*
 * What becomes of each fault that the library can find: it is ignored, only
 * reported, or fatal.
 */
#ifndef LIBENX_FAULTS_H
#define LIBENX_FAULTS_H

#include "core/walk/walk-state.h"
#include "libenx/base/visibility.h"

/* Zeros make every fault fatal, so memory that is wiped passes nothing. */
struct enx_faults {
	uint32_t ignored, audited; /* ENX_FAULT_BIT()s */
	bool skip_walk; /* no check needs one */
};

/* From the settings, the profile and what the back end can report. */
void enx_faults_start(void);

extern ENX_HIDDEN struct enx_faults enx_faults_settled;

static inline const struct enx_faults *enx_faults(void)
{
	return &enx_faults_settled;
}

static inline bool enx_fault_is_in(uint32_t set, enum enx_fault fault)
{
	return set & ENX_FAULT_BIT(fault);
}

#endif
