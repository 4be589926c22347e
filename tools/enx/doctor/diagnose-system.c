// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <enx/store.h>

#include "diagnosis.h"
#include "tools/enx/base/module.h"
#include "tools/enx/base/files.h"
#include "tools/enx/base/places.h"
#include "tools/enx/status/census.h"
#include "tools/enx/systemd/unit.h"

#define ABSTRACTION "/etc/apparmor.d/abstractions/base.d/enx"

static void check_aslr(json_object *findings)
{
	g_autofree char *level =
		enx_file_read("/proc/sys/kernel/randomize_va_space");

	if (level && *level == '2')
		enx_diagnose(findings, "aslr", "ok", NULL, "it is on");
	else
		enx_diagnose(
			findings, "aslr",
			level && *level == '0' ? "fail" : "warn",
			"set the sysctl kernel.randomize_va_space to 2",
			"it is not fully on, so a whole stack is easier to forge");
}

static void check_library(json_object *findings)
{
	const char *path = enx_place_library(),
		   *fault = enx_place_library_fault();

	if (fault)
		enx_diagnose(findings, "library", "fail", fault,
			     "%s cannot be preloaded", path);
	else if (access(enx_place_analyser(), X_OK))
		enx_diagnose(findings, "library", "fail", "install enx again",
			     "%s is missing", enx_place_analyser());
	else if (!g_str_has_prefix(path, "/usr/lib/") &&
		 !g_str_has_prefix(path, "/usr/lib64/"))
		enx_diagnose(
			findings, "library", "warn",
			"install it with PREFIX=/usr",
			"a hardened unit skips %s, as it is outside /usr/lib",
			path);
	else
		enx_diagnose(findings, "library", "ok", NULL,
			     "%s can be preloaded", path);
}

static bool serves_everyone(const struct stat *st)
{
	mode_t needed = S_ISDIR(st->st_mode) ? S_IXOTH : S_IROTH;

	return enx_store_trusts(st, 0) && st->st_mode & needed;
}

static void check_store(json_object *findings)
{
	const char *cure = "run chown -R root: " ENX_STORE_SYSTEM
			   " and chmod -R u=rwX,go=rX " ENX_STORE_SYSTEM;
	g_auto(GStrv) maps = enx_file_glob(ENX_STORE_SYSTEM "/*.map");
	char **map = maps;
	struct stat st;

	if (stat(ENX_STORE_SYSTEM, &st)) {
		enx_diagnose(findings, "store", "warn",
			     "run enx enable or enx prepare as root",
			     ENX_STORE_SYSTEM ": %s", strerror(errno));
		return;
	}
	if (!serves_everyone(&st)) {
		enx_diagnose(
			findings, "store", "fail", cure,
			ENX_STORE_SYSTEM
			" must be root's to write, and everyone's to read");
		return;
	}
	while (*map && !stat(*map, &st) && serves_everyone(&st))
		map++;
	if (*map)
		enx_diagnose(
			findings, "store", "fail", cure,
			"%s must be root's to write, and everyone's to read",
			*map);
	else
		enx_diagnose(findings, "store", "ok", NULL,
			     ENX_STORE_SYSTEM " holds %u maps",
			     g_strv_length(maps));
}

/* A daemon that lacks a map or the library, with the label that confines it. */
static char *find_hindered_in(const char *unit, const char *label_file,
			      const char *confined)
{
	g_autoptr(GArray) services = enx_systemd_services(unit);
	struct enx_census census;

	if (!services)
		return NULL;
	enx_for_each_service(service, services) {
		g_autofree char *label = NULL;

		if (!enx_census_take(service, &census) ||
		    (census.state != ENX_UNPROTECTED &&
		     !(census.reasons & ENX_RELAXED(NO_MAP))))
			continue;
		label = enx_file_read("/proc/%d/attr/%s",
				      census.first->task.pid, label_file);
		if (label && strstr(label, confined) &&
		    !strstr(label, "unconfined"))
			return g_strdup_printf("%s, confined as %s,",
					       service->name,
					       g_strchomp(label));
	}
	return NULL;
}

static char *find_hindered(const char *label_file, const char *confined)
{
	g_auto(GStrv) units = enx_unit_list_enabled();
	char *found = NULL;

	for (char **unit = units;
	     *unit && !found && enx_systemd_runs() && !geteuid(); unit++)
		found = find_hindered_in(*unit, label_file, confined);
	return found;
}

static void check_apparmor(json_object *findings)
{
	g_autofree char *enabled =
		enx_file_read("/sys/module/apparmor/parameters/enabled");
	bool used = enabled && *enabled == 'Y' &&
		    !access("/etc/apparmor.d/abstractions/base", F_OK);
	g_autofree char *hindered =
		used ? find_hindered("apparmor/current", "(enforce)") : NULL;

	if (hindered)
		enx_diagnose(
			findings, "apparmor", "fail",
			"add \"include <abstractions/enx>\" to the profile, reload AppArmor and restart the unit",
			"%s lacks the library or a map", hindered);
	else if (used && access(ABSTRACTION, F_OK))
		enx_diagnose(findings, "apparmor", "warn",
			     "install enx again, and reload AppArmor",
			     "without " ABSTRACTION
			     ", a confined daemon cannot read its maps");
	else
		enx_diagnose(findings, "apparmor", "ok", NULL,
			     used ? "no profile is in the way" :
				    "it is not in use");
}

static void check_selinux(json_object *findings)
{
	const char *cure = "run chcon -R -t lib_t " ENX_STORE_SYSTEM
			   ", and look for denials with ausearch -m avc";
	g_autofree char *mode = enx_file_read("/sys/fs/selinux/enforce");
	bool used = mode && *mode == '1';
	g_autofree char *hindered = used ? find_hindered("current", ":") : NULL;

	if (hindered)
		enx_diagnose(findings, "selinux", "fail", cure,
			     "%s lacks the library or a map", hindered);
	else if (used)
		enx_diagnose(findings, "selinux", "warn", cure,
			     "it is enforcing, and enx ships no policy for it");
	else
		enx_diagnose(findings, "selinux", "ok", NULL,
			     "it is not enforcing");
}

/* Turning dispatch off succeeds if the kernel has it. */
static void check_user_backend(json_object *findings)
{
	if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0))
		enx_diagnose(
			findings, "user",
			enx_module_is_loaded() ? "ok" : "warn",
			enx_module_is_loaded() ?
				NULL :
				"run Linux 5.13 or later, outside any sandbox that denies prctl",
			"without the module, injected code could make system calls");
	else
		enx_diagnose(
			findings, "user", "ok", NULL,
			"without the module, the user back end takes its place");
}

void enx_diagnose_system(json_object *findings)
{
	check_aslr(findings);
	check_library(findings);
	check_user_backend(findings);
	check_store(findings);
	check_apparmor(findings);
	check_selinux(findings);
}
