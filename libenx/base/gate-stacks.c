// SPDX-License-Identifier: MIT
#include "gate-stacks.h"

#include "sys.h"

char enx_gate_stacks[ENX_GATE_STACKS_SIZE] __attribute__((aligned(ENX_PAGE)));
