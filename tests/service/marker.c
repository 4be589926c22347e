// SPDX-License-Identifier: MIT
/* Shows that it ran. */
#include <fcntl.h>

int main(void)
{
	return creat("marker", 0644) < 0;
}
