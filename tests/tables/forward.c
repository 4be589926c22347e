// SPDX-License-Identifier: MIT
/* A library that makes whichever call it is asked for. */
#include <unistd.h>

long forward(long number);

long forward(long number)
{
	return syscall(number, 0, 0, 0);
}
