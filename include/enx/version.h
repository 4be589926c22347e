/* SPDX-License-Identifier: MIT */
#ifndef ENX_VERSION_H
#define ENX_VERSION_H

#define ENX_VERSION "0.1.0"

#endif
