// SPDX-License-Identifier: MIT
#include "times.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "options.h"

/* 0 unless it is a number and a unit. */
static int64_t parse_age(const char *text)
{
	static const struct {
		const char *word;
		int64_t length;
	} units[] = {
		{ "s", G_TIME_SPAN_SECOND },   { "m", G_TIME_SPAN_MINUTE },
		{ "min", G_TIME_SPAN_MINUTE }, { "h", G_TIME_SPAN_HOUR },
		{ "d", G_TIME_SPAN_DAY },      { "w", 7 * G_TIME_SPAN_DAY }
	};
	size_t digits = strspn(text, "0123456789");
	const char *word = text + digits + strspn(text + digits, " ");

	for (size_t i = 0; digits <= 6 && i < G_N_ELEMENTS(units); i++)
		if (!g_ascii_strcasecmp(word, units[i].word))
			return g_ascii_strtoll(text, NULL, 10) *
			       units[i].length;
	return 0;
}

static GDateTime *parse_date(const char *text)
{
	static const char *const endings[] = { "", ":00", "T00:00:00" };
	g_autoptr(GTimeZone) local = g_time_zone_new_local();
	GDateTime *time = NULL;

	for (size_t i = 0; !time && i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *whole = g_strconcat(text, endings[i], NULL);

		time = g_date_time_new_from_iso8601(whole, local);
	}
	return time;
}

uint64_t enx_time_parse(const char *option, const char *text)
{
	g_autofree char *bare = g_strstrip(g_ascii_strup(text, -1));
	g_autoptr(GDateTime) date = parse_date(bare);
	int64_t age = parse_age(bare), time = g_get_real_time() - age;

	if (!age && !date)
		enx_quit(
			EXIT_USAGE, option,
			"expected an age such as 90m, 12h or 7d, or a time such as 2026-12-30 or \"2026-12-30 08:15\"");
	if (date)
		time = g_date_time_to_unix(date) * G_USEC_PER_SEC +
		       g_date_time_get_microsecond(date);
	return MAX(time, 1);
}

static uint64_t microseconds(struct timespec time)
{
	return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

uint64_t enx_time_of_boot(void)
{
	struct timespec up;

	clock_gettime(CLOCK_BOOTTIME, &up);
	return g_get_real_time() - microseconds(up);
}

uint64_t enx_time_of_file(const char *path)
{
	struct stat st;

	return stat(path, &st) ? 0 : microseconds(st.st_mtim);
}

void enx_put_time(json_object *record, const char *key, uint64_t time)
{
	g_autoptr(GDateTime) date = g_date_time_new_from_unix_local(
		(int64_t)(time / G_USEC_PER_SEC));
	g_autofree char *text =
		time && date ? g_date_time_format_iso8601(date) : NULL;

	enx_put_text(record, key, text);
}
