// SPDX-License-Identifier: MIT
/* For libFuzzer: any bytes give a well-formed map or a refusal. */
#include <string.h>

#include "sample.h"
#include "tools/common/vec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sample sample = { .data = enx_alloc(size, 1), .size = size };

	memcpy(sample.data, data, size);
	sample_analyse(&sample);
	sample_free(&sample);
	return 0;
}
