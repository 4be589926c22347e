/* SPDX-License-Identifier: MIT */
/* What the generated sources share with main.c. */
#ifndef TESTS_CHAIN_H
#define TESTS_CHAIN_H

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

typedef long step(long value);

/* The compiler cannot know that it is 1. */
extern volatile int one;

step step0, last_step;

#endif
