/* SPDX-License-Identifier: MIT */
/* The subcommands. Each gets its own name as argv[0], and returns a status. */
#ifndef ENX_COMMANDS_H
#define ENX_COMMANDS_H

int enx_status_command(int argc, char **argv);

#endif
