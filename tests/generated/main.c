// SPDX-License-Identifier: MIT
/*
 * Usage: program [step | divert MARKER]
 * Runs the generated chain of calls, which ends in last_step().
 */
#include <string.h>

#include "chain.h"
#include "tests/awkward/probe.h"

static const char *marker;

static __attribute__((force_align_arg_pointer)) void make_marker(void)
{
	_exit(open(marker, O_WRONLY | O_CREAT, 0600) < 0);
}

/* Returns into make_marker(), as if from an address that follows no call. */
static KEEP void divert(void)
{
	void *volatile *frame = __builtin_frame_address(0);

	frame[1] = make_marker;
	frame[2] = (char *)make_marker + 1;
}

KEEP long last_step(long value)
{
	if (marker)
		divert();
	probe();
	return value + one;
}

int main(int argc, char **argv)
{
	int stepping = argc > 1 && !strcmp(argv[1], "step");
	long result;

	if (argc > 2)
		marker = argv[2];
	if (stepping)
		start_stepping();
	result = step0(argc);
	if (stepping)
		stop_stepping();
	printf("%ld\n", result);
	CHECK(!fflush(stdout));
	print_protection();
	return 0;
}
