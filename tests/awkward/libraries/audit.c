// SPDX-License-Identifier: MIT
/* An LD_AUDIT library, which the loader calls at each load and each binding. */
#include <link.h>

#include "../probe.h"

unsigned int la_version(unsigned int version)
{
	probe();
	return version;
}

unsigned int la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
	(void)map, (void)space, (void)cookie;
	probe();
	return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned int index, uintptr_t *from,
		       uintptr_t *to, unsigned int *flags, const char *name)
{
	(void)index, (void)from, (void)to, (void)flags, (void)name;
	probe();
	return symbol->st_value;
}
