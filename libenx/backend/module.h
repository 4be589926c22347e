/* SPDX-License-Identifier: MIT */
/*
 * The back end `module`: the kernel module enforces. <enx/abi.h> defines each
 * request to it.
 */
#ifndef LIBENX_MODULE_H
#define LIBENX_MODULE_H

#include "interface.h"

extern const struct enx_backend enx_backend_module;

#endif
