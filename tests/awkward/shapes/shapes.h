/* SPDX-License-Identifier: MIT */
/* The library's half of the program that is built in every way. */
#ifndef TESTS_SHAPES_H
#define TESTS_SHAPES_H

#include "../probe.h"

int library_leaf(int value);
int library_tail_to_libc(int fd);
int library_tail_to_program(int value);
int library_call_back(int (*callback)(int), int value);
int library_chosen(int value);
/* The program's definition takes the place of the library's. */
int replaced(int value);
int library_call_replaced(int value);

int program_leaf(int value);

#endif
