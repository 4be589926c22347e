/* SPDX-License-Identifier: MIT */
/* Stacks to be walked. Each function adds `depth` frames, then runs `work`. */
#ifndef BENCH_FRAMES_H
#define BENCH_FRAMES_H

typedef void descent(int depth);

/* In memory, as most pointers are. One that is handed down costs more. */
extern void (*work)(void);

/* A frame that calls `next` directly, and not as a tail call. */
#define FRAME(name, next)                              \
	__attribute__((noinline)) void name(int depth) \
	{                                              \
		if (depth > 1)                         \
			next(depth - 1);               \
		else                                   \
			work();                        \
		__asm__ volatile("# " #name);          \
	}                                              \
	descent name

/* These two call each other, so every second call is through a PLT. */
descent in_program, in_library;

#endif
