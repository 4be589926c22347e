/* SPDX-License-Identifier: MIT */
/* Turns what the processes of a run have noted into lines of a profile. */
#ifndef TOOL_LESSONS_H
#define TOOL_LESSONS_H

/*
 * Names the symbols of edges, and generalises the arguments. `old` is the text
 * of the profile so far, or NULL; a value that it matches gives no line.
 */
char **enx_lessons_draw(char **notes, const char *old);

#endif
