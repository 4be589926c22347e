// SPDX-License-Identifier: GPL-2.0-only
#include "random.h"

DEFINE_PER_CPU(struct enx_random_pool, enx_random_pool);
