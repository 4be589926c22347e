// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include <enx/version.h>

#include "kmod/call/binding.h"
#include "kmod/report/log.h"
#include "kmod/checks/nonce.h"
#include "kmod/entry/probes.h"
#include "kmod/entry/proc.h"
#include "kmod/memory/ranges.h"
#include "kmod/call/self-test.h"
#include "kmod/state/units.h"

static bool enable = true;
module_param(enable, bool, 0444);
MODULE_PARM_DESC(enable,
		 "enx.enable=0 on the kernel's command line keeps it out");

static int __init start(void)
{
	int error;

	/* systemd does not count this error as a failure to boot. */
	if (!enable) {
		pr_notice("enx: switched off by enx.enable=0\n");
		return -ENODEV;
	}
	enx_binding_start();
	error = enx_ranges_start() ?: enx_nonce_start();
	if (error)
		return error;
	error = enx_proc_start();
	if (error)
		goto stop_nonce;
	error = enx_probes_start();
	if (error)
		goto stop_proc;
	error = enx_self_test_start();
	if (error)
		goto stop_probes;
	return 0;

stop_probes:
	enx_probes_stop();
stop_proc:
	enx_proc_stop();
stop_nonce:
	enx_nonce_stop();
	return error;
}

/* Each enrolled process holds a reference, so there is none. */
static void __exit stop(void)
{
	enx_self_test_stop();
	enx_probes_stop();
	enx_log_stop();
	enx_proc_stop();
	enx_units_stop();
	enx_nonce_stop();
	/* Pins are freed by a callback of ours. */
	rcu_barrier();
}

module_init(start);
module_exit(stop);
MODULE_DESCRIPTION(
	"Checks the origin and nonce of enrolled processes' system calls");
MODULE_VERSION(ENX_VERSION);
MODULE_LICENSE("GPL");
