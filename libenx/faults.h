/* SPDX-License-Identifier: MIT */
/* What becomes of each fault that the library can find. */
#ifndef LIBENX_FAULTS_H
#define LIBENX_FAULTS_H

#include "walk.h"

/* This way round, so that wiped tables pass nothing. */
struct enx_faults {
	uint32_t ignored, audited; /* ENX_FAULT_BIT()s */
	bool skip_walk;
};

/* From the settings, the profile and what the module can report. */
void enx_faults_settle(void);

#endif
