// SPDX-License-Identifier: MIT
#include "each.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/enx/base/output.h"

/* In a child, as a change that fails ends its process. */
static int change_one(struct enx_change change, const char *unit,
		      enx_changer *changer, const void *context,
		      json_object *list)
{
	int output = memfd_create("report", MFD_CLOEXEC), status = 0;
	pid_t child = output < 0 ? -1 : fork();
	json_object *record;

	if (child < 0)
		enx_quit(EXIT_FAILURE, unit, "%s", strerror(errno));
	if (!child) {
		change.json = true;
		dup2(output, STDOUT_FILENO);
		exit(changer(change, unit, context));
	}
	waitpid(child, &status, 0);
	lseek(output, 0, SEEK_SET);
	record = status ? NULL : json_object_from_fd(output);
	close(output);
	if (record) {
		json_object_array_add(list, record);
		return 0;
	}
	record = enx_add_record(list);
	enx_put_text(record, "unit", unit);
	enx_put_flag(record, "failed", true);
	return WEXITSTATUS(status) ?: EXIT_FAILURE;
}

int enx_change_all(struct enx_change change, char **units, enx_changer *changer,
		   const void *context)
{
	json_object *report = json_object_new_object();
	json_object *list = enx_put_list(report, "units");
	int worst = 0;

	for (; *units; units++) {
		int status = change_one(change, *units, changer, context, list);

		worst = MAX(worst, status);
	}
	enx_print(report, change.json);
	return worst;
}

int enx_change_each(struct enx_change change, char **units,
		    enx_changer *changer, const void *context)
{
	return g_strv_length(units) == 1 ?
		       changer(change, *units, context) :
		       enx_change_all(change, units, changer, context);
}
