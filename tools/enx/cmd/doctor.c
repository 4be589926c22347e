// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "commands.h"
#include "tools/enx/doctor/diagnosis.h"

static const char usage[] =
	"Usage: enx doctor [--kernel RELEASE] [--json]\n"
	"\n"
	"Checks what enx needs of this machine, and gives the cure for each fault.\n"
	"\n"
	"  --kernel RELEASE  check only that kernel, before booting it\n"
	"\n"
	"Exit status: 0 if nothing fails, 1 if something does, 2 for a mistake.\n";

static void print_finding(json_object *finding)
{
	const char *result = enx_get_text(finding, "result");

	enx_print_word(result);
	printf("%*s%-13s", 6 - (int)strlen(result), "",
	       enx_get_text(finding, "check"));
	enx_print_plain(enx_get_text(finding, "detail"));
	if (*enx_get_text(finding, "cure")) {
		printf("\n%19scure: ", "");
		enx_print_plain(enx_get_text(finding, "cure"));
	}
	putchar('\n');
}

int enx_doctor_command(int argc, char **argv)
{
	gboolean json = false;
	char *release = NULL;
	const GOptionEntry options[] = {
		ENX_VALUE("kernel", &release),
		ENX_FLAG("json", &json),
		{ 0 },
	};
	json_object *report = json_object_new_object();
	json_object *findings = enx_put_list(report, "checks");
	struct utsname running;
	bool failed = false;

	enx_options_parse(argc, argv,
			  &(struct enx_syntax){ usage, options, 0, 0,
						"it takes only options",
						false });
	if (release && (!*release || strchr(release, '/')))
		enx_quit(EXIT_USAGE, "--kernel",
			 "expected a release, as uname -r prints it");
	uname(&running);
	enx_diagnose_kernel(findings, release ?: running.release,
			    !release || !strcmp(release, running.release));
	if (!release)
		enx_diagnose_system(findings);
	enx_for_each(finding, findings) {
		failed |= !strcmp(enx_get_text(finding, "result"), "fail");
		if (!json)
			print_finding(finding);
	}
	if (json)
		enx_print(report, true);
	return failed;
}
