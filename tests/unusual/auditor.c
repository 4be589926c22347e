// SPDX-License-Identifier: MIT
/* For LD_AUDIT. It asks to see each function return, so the loader calls them.
 */
#include <link.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN: <link.h> declares these, with names of its own */
unsigned int la_version(unsigned int version)
{
	return version;
}

unsigned int la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
	(void)map, (void)space, (void)cookie;
	return LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

Elf64_Addr la_x86_64_gnu_pltenter(Elf64_Sym *symbol, unsigned int index,
				  uintptr_t *from, uintptr_t *to,
				  La_x86_64_regs *regs, unsigned int *flags,
				  const char *name, long *frame_size)
{
	(void)index, (void)from, (void)to, (void)regs, (void)flags;
	if (!strcmp(name, "creat"))
		*frame_size = 32;
	return symbol->st_value;
}

unsigned int la_x86_64_gnu_pltexit(Elf64_Sym *symbol, unsigned int index,
				   uintptr_t *from, uintptr_t *to,
				   const La_x86_64_regs *regs,
				   La_x86_64_retval *result, const char *name)
{
	(void)symbol, (void)index, (void)from, (void)to, (void)regs,
		(void)result;
	return write(STDOUT_FILENO, name, strlen(name)) < 0;
}
/* NOLINTEND */
