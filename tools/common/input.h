/* SPDX-License-Identifier: MIT */
/* A file to be analysed, or the vDSO, in memory. */
#ifndef COMMON_INPUT_H
#define COMMON_INPUT_H

#include <stdbool.h>
#include <sys/stat.h>
#include <time.h>

#include <enx/map.h>

struct enx_input {
	const void *data;
	size_t size;
	int fd; /* -1 for the vDSO */
	struct stat st;
	time_t opened_at;
	struct enx_digest digest; /* zeros until it is asked for */
};

/* NULL, or the cause of failure. Close the input in either case. */
const char *enx_input_open(struct enx_input *input, const char *path);
void enx_input_close(struct enx_input *input);

/* Its enx_digest_content(), which is worked out only once. */
struct enx_digest enx_input_digest(struct enx_input *input);
/* Whether the file has been written to since it was opened. */
bool enx_input_changed(const struct enx_input *input);

#endif
