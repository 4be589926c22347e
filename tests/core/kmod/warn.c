// SPDX-License-Identifier: MIT
/* Makes the kernel warn, to show that a guest's run fails then. */
#include <linux/module.h>

static int __init warn_init(void)
{
	WARN(1, "a warning on request\n");
	return 0;
}
module_init(warn_init);

MODULE_DESCRIPTION("Warns when loaded");
MODULE_LICENSE("Dual MIT/GPL");
