// SPDX-License-Identifier: MIT
/* A plugin with a syscall instruction of its own. */
#include "unusual.h"

void plugin_mark(void);

#ifdef RELOCATED
__asm__(".text\n.quad plugin_mark");
#endif

void plugin_mark(void)
{
	mark_directly();
}
