// SPDX-License-Identifier: MIT
#include "uprobes.h"

#include <sys/ioctl.h>

#include <enx/syscall-numbers.h>
#include <enx/text.h>

#include "libenx/base/hints.h"
#include "libenx/base/sys.h"
#include "libenx/intercept/page.h"
#include "violation.h"

/* The kernel's struct procmap_query, which is as new as those calls. */
struct query {
	uint64_t size, flags, address, about_mapping[6];
	uint32_t device[2], name_size, build_id_size;
	char *name, *build_id;
};

/* Only the kernel can give a mapping such a name. */
static __attribute__((noinline)) bool is_trampoline(uint64_t address)
{
	char name[32] = "";
	struct query query = { .size = sizeof(query),
			       .address = address,
			       .name_size = sizeof(name),
			       .name = name };
	int fd = enx_sys_open(AT_FDCWD, "/proc/thread-self/maps", O_RDONLY);

	enx_sys(SYS_ioctl, fd, _IOWR('f', 17, struct query), &query);
	enx_sys(SYS_close, fd);
	return enx_text_after(name, "[uprobes");
}

bool enx_user_yield_to_uprobe(struct enx_user_call *call)
{
	if ((call->number != __NR_uretprobe && call->number != __NR_uprobe) ||
	    enx_is_sandboxed() || !is_trampoline(call->regs[ENX_RIP]) ||
	    !enx_user_set_dispatch(false))
		return false;
	enx_user_relax(call, ENX_RELAX_NO_DISPATCH);
	enx_user_answer(call, (long)call->number);
	call->regs[ENX_RIP] -= 2;
	return true;
}
