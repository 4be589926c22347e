// SPDX-License-Identifier: MIT
#include "frames.h"

static FRAME(inner, in_program);
FRAME(in_library, inner);
