// SPDX-License-Identifier: MIT
#include "diagnosis.h"

void enx_diagnose(json_object *findings, const char *check, const char *result,
		  const char *cure, const char *format, ...)
{
	json_object *record = enx_add_record(findings);
	g_autofree char *detail = NULL;
	va_list arguments;

	va_start(arguments, format);
	detail = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	enx_put_text(record, "check", check);
	enx_put_text(record, "result", result);
	enx_put_text(record, "detail", detail);
	enx_put_text(record, "cure", cure);
}
