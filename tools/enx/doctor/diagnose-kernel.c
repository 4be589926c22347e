// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "diagnosis.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/module.h"

#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define DKMS_KEY "/var/lib/dkms/mok.pub"
#define SUPPORTED "boot your distribution's usual kernel, Linux 6.1 or later"

static char *read_config(const char *release)
{
	return enx_file_read("/boot/config-%s", release) ?:
		       enx_file_read("/lib/modules/%s/build/.config", release);
}

static bool is_installed(const char *release)
{
	g_autofree char *modules = g_strconcat("/lib/modules/", release, NULL);

	return !access(modules, F_OK);
}

static void check_kernel(json_object *findings, const char *release,
			 bool running, const struct enx_module *module)
{
	g_autofree char *config = read_config(release);

	if (!running && !is_installed(release))
		enx_diagnose(findings, "kernel", "fail",
			     "name a directory of /lib/modules",
			     "%s is not installed", release);
	/* An older kernel may have all that the module needs, by backports. */
	else if (!module->path && strverscmp(release, "6.1") < 0)
		enx_diagnose(findings, "kernel", "fail", SUPPORTED,
			     "%s is not supported", release);
	else if (config && strstr(config, "\nCONFIG_PREEMPT_RT=y"))
		enx_diagnose(findings, "kernel", "fail", SUPPORTED,
			     "%s is a real-time kernel, whose locks sleep",
			     release);
	else if (config && !strstr(config, "\nCONFIG_FTRACE_SYSCALLS=y"))
		enx_diagnose(findings, "kernel", "fail", SUPPORTED,
			     "%s lacks CONFIG_FTRACE_SYSCALLS", release);
	else
		enx_diagnose(findings, "kernel", "ok", NULL, "%s is supported",
			     release);
}

static void check_loaded(json_object *findings)
{
	if (!enx_module_is_ready())
		enx_diagnose(
			findings, "module", "fail",
			"upgrade the kernel to 6.1.84 or later",
			"it is loaded, but cannot cancel a call on this kernel");
	else if (enx_module_awaits_reboot())
		enx_diagnose(
			findings, "module", "warn",
			"reboot when it suits you; protection holds until then",
			"another version is installed than is loaded");
	else
		enx_diagnose(findings, "module", "ok", NULL,
			     "it is loaded, and has passed its self-test");
}

static void check_module(json_object *findings, const char *release,
			 bool running, const struct enx_module *module)
{
	g_autofree char *headers =
		g_strdup_printf("/lib/modules/%s/build", release);
	g_autofree char *cure = g_strdup_printf(
		"install enx-dkms and linux-headers-%s", release);
	g_autofree char *word = running ? enx_module_switch() : NULL;

	if (running && enx_module_is_loaded())
		check_loaded(findings);
	else if (word)
		enx_diagnose(
			findings, "module", "fail", "boot without that word",
			"%s on the kernel's command line keeps it out", word);
	else if (!module->path)
		enx_diagnose(
			findings, "module", "fail",
			access(headers, F_OK) ?
				cure :
				"install enx-dkms, or read its make.log under /var/lib/dkms/enx",
			"it has not been built for %s", release);
	else if (running)
		enx_diagnose(findings, "module", "fail",
			     "run modprobe enx, and restart the enabled units",
			     "it is built, but not loaded");
	else
		enx_diagnose(findings, "module", "ok", NULL,
			     "it is built for %s", release);
}

/* The variable's value follows four bytes of attributes. */
static bool needs_signature(void)
{
	g_autofree char *enforced =
		enx_file_read("/sys/module/module/parameters/sig_enforce");
	g_autofree char *lockdown =
		enx_file_read("/sys/kernel/security/lockdown");
	g_autofree char *variable = NULL;
	gsize size;

	return (enforced && *enforced == 'Y') ||
	       (lockdown && !strstr(lockdown, "[none]")) ||
	       (g_file_get_contents(SECURE_BOOT, &variable, &size, NULL) &&
		size == 5 && variable[4]);
}

static void check_signature(json_object *findings,
			    const struct enx_module *module)
{
	g_autofree char *keys = enx_file_read("/proc/keys");

	if (!needs_signature())
		enx_diagnose(findings, "secure-boot", "ok", NULL,
			     "modules need no signature");
	else if (!module->signer)
		enx_diagnose(
			findings, "secure-boot", "fail",
			"let DKMS build it, which signs it",
			"modules must be signed, and there is no signed enx module");
	else if (keys && strstr(keys, module->signer))
		enx_diagnose(findings, "secure-boot", "ok", NULL,
			     "the kernel trusts \"%s\"", module->signer);
	else
		enx_diagnose(
			findings, "secure-boot", geteuid() ? "warn" : "fail",
			geteuid() ? "run enx doctor as root" :
				    "run mokutil --import " DKMS_KEY
				    ", reboot and confirm",
			"modules must be signed, and \"%s\" is not among the kernel's keys",
			module->signer);
}

void enx_diagnose_kernel(json_object *findings, const char *release,
			 bool running)
{
	struct enx_module module;

	enx_module_find(release, &module);
	check_kernel(findings, release, running, &module);
	check_module(findings, release, running, &module);
	check_signature(findings, &module);
}
