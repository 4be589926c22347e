/* SPDX-License-Identifier: MIT */
/*
 * The frame that the gate builds for a wrapper, as offsets from rsp. The module
 * reads the nonce and the relaxations from it, and the walker the index.
 */
#ifndef ENX_GATE_FRAME_H
#define ENX_GATE_FRAME_H

#define ENX_FRAME_NONCE 0
#define ENX_FRAME_REGS 8 /* the caller's registers, in DWARF's order */
#define ENX_FRAME_INDEX 144 /* the wrapper's position in wrappers.def */
#define ENX_FRAME_RELAXED 148
#define ENX_FRAME_SIZE 152

/*
 * The slots of r11, rsp and rip are free until the walk. They carry three of
 * the argument values to the authorisation's system call.
 */
#define ENX_FRAME_VALUE_0 11
#define ENX_FRAME_VALUE_1 7
#define ENX_FRAME_VALUE_2 16

#endif
