// SPDX-License-Identifier: MIT
/* Built in many ways: a switch, an import, a tail call and a cold path. */
#include <stdio.h>
#include <stdlib.h>

int choose(int number);
int relay(const char *text);

__attribute__((noinline)) int relay(const char *text)
{
	return puts(text);
}

__attribute__((noinline)) int choose(int number)
{
	switch (number) {
	case 1:
		return relay("one") + 1;
	case 2:
		return relay("two") * 3;
	case 3:
		return putchar('3') - 2;
	case 4:
		return printf("%d", number) ^ 5;
	case 5:
		abort();
	default:
		return 0;
	}
}

int main(int argc, char **argv)
{
	(void)argv;
	return choose(argc) < 0;
}
