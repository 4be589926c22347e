// SPDX-License-Identifier: MIT
/* The map reader, on a made-up map and on damaged copies of it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <enx/store.h>

#include "world.h"

#include <cmocka.h>

static struct enx_map_header *header;
static struct enx_map map;

static int set_up(void **state)
{
	(void)state;
	header = program_map();
	return !!enx_map_open(&map, header, header->size);
}

static int tear_down(void **state)
{
	(void)state;
	free(header);
	return 0;
}

static void assert_refused(const char *why)
{
	const char *error;

	seal(header);
	error = enx_map_open(&map, header, header->size);
	assert_non_null(error);
	assert_string_equal(error, why);
}

static void *table(enum enx_map_table_id id)
{
	return (char *)header + header->tables[id].offset;
}

#define TEST(name) static void name(void **state __attribute__((unused)))

TEST(every_shorter_file_is_refused)
{
	for (size_t size = 0; size < header->size; size++)
		assert_non_null(enx_map_open(&map, header, size));
}

TEST(every_flipped_bit_is_refused)
{
	const size_t size = header->size;
	uint8_t *bytes = (uint8_t *)header;

	for (size_t bit = 0; bit < 8 * size; bit++) {
		bytes[bit / 8] ^= 1 << bit % 8;
		assert_non_null(enx_map_open(&map, header, size));
		bytes[bit / 8] ^= 1 << bit % 8;
	}
	assert_null(enx_map_open(&map, header, size));
}

TEST(another_version_is_named)
{
	header->version++;
	assert_refused("the map is from another release");
}

TEST(a_table_must_lie_inside_and_be_aligned)
{
	for (int id = 0; id < ENX_TABLE_COUNT; id++) {
		const struct enx_map_table sound = header->tables[id];

		header->tables[id].count = 1U << 31;
		assert_refused("the map's tables do not fit");
		header->tables[id] = sound;
		header->tables[id].offset += 4;
		assert_refused("the map's tables do not fit");
		header->tables[id] = sound;
	}
}

TEST(the_buckets_must_cover_the_code)
{
	header->code_size += 1 << ENX_MAP_BUCKET_SHIFT;
	assert_refused("the map's tables do not fit");
}

TEST(the_buckets_of_arguments_must_cover_it_too)
{
	header->tables[ENX_TABLE_ARGUMENT_BUCKETS].count--;
	assert_refused("the map's tables do not fit");
}

TEST(only_its_own_stamp_stands_in_for_the_checksum)
{
	long stamp = enx_store_stamp(header);

	header->entry++;
	assert_null(enx_map_open_stamped(&map, header, header->size, stamp));
	assert_string_equal(
		enx_map_open_stamped(&map, header, header->size, stamp + 1),
		"the map is corrupt");
}

TEST(the_sites_must_end)
{
	header->tables[ENX_TABLE_SITES].count--;
	assert_refused("the map's sites have no end");
}

static struct enx_site abridged(int flags, int base, int size, int rbp_offset)
{
	const struct enx_rule rule = { flags, base, .cfa_offset = size,
				       .rbp_offset = rbp_offset };
	struct enx_site site = { 0 };

	enx_site_abridge(&site, &rule);
	return site;
}

static bool goes_by_rule(int flags, int base, int size, int rbp_offset)
{
	struct enx_site site = abridged(flags, base, size, rbp_offset);

	return site.words == ENX_SITE_BY_RULE && !site.usual;
}

TEST(only_a_short_frame_counted_from_rsp_is_abridged)
{
	assert_int_equal(abridged(ENX_RULE_PLAIN, ENX_RSP, 2040, 0).words, 254);
	assert_false(goes_by_rule(ENX_RULE_PLAIN, ENX_RSP, 16, -16));
	assert_true(goes_by_rule(ENX_RULE_PLAIN, ENX_RSP, 2048, 0));
	assert_true(goes_by_rule(ENX_RULE_PLAIN, ENX_RSP, 12, 0));
	assert_true(goes_by_rule(ENX_RULE_PLAIN, ENX_RSP, -8, 0));
	assert_true(goes_by_rule(ENX_RULE_PLAIN, ENX_RBP, 16, -16));
	assert_true(goes_by_rule(ENX_RULE_DEREF, ENX_RSP, 16, 0));
}

static bool is_usual(int kind, uint32_t callee, bool constrained)
{
	const struct enx_rule rule = { ENX_RULE_PLAIN, ENX_RSP,
				       .cfa_offset = 8 };
	struct enx_site site = { .callee = callee,
				 .kind = kind,
				 .constrained = constrained };

	enx_site_abridge(&site, &rule);
	return site.usual;
}

TEST(only_a_direct_call_or_an_unknown_pointer_is_usual)
{
	assert_true(is_usual(ENX_SITE_DIRECT, WORK, true));
	assert_true(is_usual(ENX_SITE_INDIRECT, ENX_MAP_ANY, false));
	assert_false(is_usual(ENX_SITE_INDIRECT, ENX_MAP_ANY, true));
	assert_false(is_usual(ENX_SITE_IMPORT, WORK, false));
	assert_false(is_usual(ENX_SITE_SYSCALL, WORK, false));
	assert_false(is_usual(ENX_SITE_SYSCALL, ENX_MAP_ANY, false));
}

TEST(only_a_sites_own_offset_finds_it)
{
	uint32_t found = 0;

	for (uint32_t offset = 0; offset <= CODE_SIZE; offset++) {
		const struct enx_site *site = enx_map_site(&map, offset);

		assert_true(!site || site->offset == offset);
		found += !!site;
	}
	assert_int_equal(found, map.site_count - 1);
}

TEST(a_row_reaches_to_the_next)
{
	assert_null(enx_map_row(&map, 0x1ff));
	assert_int_equal(enx_map_row(&map, 0x200)->function, WORK);
	assert_int_equal(enx_map_row(&map, 0x2ff)->function, WORK);
	assert_null(enx_map_row(&map, 0x300));
	assert_null(enx_map_row(&map, CODE_SIZE));
}

TEST(an_index_out_of_range_finds_nothing)
{
	struct enx_function *functions = table(ENX_TABLE_FUNCTIONS);
	struct enx_site *sites = table(ENX_TABLE_SITES);
	struct enx_row *rows = table(ENX_TABLE_ROWS);
	uint32_t *buckets = table(ENX_TABLE_BUCKETS);

	sites[1].rule = map.rule_count;
	assert_null(enx_map_site(&map, sites[1].offset));
	buckets[sites[0].offset >> ENX_MAP_BUCKET_SHIFT] = map.site_count;
	assert_null(enx_map_site(&map, sites[0].offset));
	rows[0].rule = map.rule_count;
	assert_null(enx_map_row(&map, rows[0].offset));
	functions[RELAY].first = UINT32_MAX;
	assert_null(enx_map_function(&map, RELAY));
	assert_null(enx_map_function(&map, PROGRAM_FUNCTIONS));
}

TEST(tails_and_exports_are_found)
{
	const struct enx_function *relay = enx_map_function(&map, RELAY);
	struct enx_map_header *library = library_map();
	uint32_t probe = 0;

	assert_true(enx_map_has_local(&map, relay, WORK));
	assert_false(enx_map_has_local(&map, relay, MAIN));
	assert_null(enx_map_next_export(&map, enx_map_name("open"), &probe));
	assert_null(enx_map_open(&map, library, library->size));
	assert_non_null(
		enx_map_next_export(&map, enx_map_name("open"), &probe));
	assert_null(enx_map_next_export(&map, enx_map_name("open"), &probe));
	free(library);
}

#define RUN(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(every_shorter_file_is_refused),
		RUN(every_flipped_bit_is_refused),
		RUN(another_version_is_named),
		RUN(a_table_must_lie_inside_and_be_aligned),
		RUN(the_buckets_must_cover_the_code),
		RUN(the_buckets_of_arguments_must_cover_it_too),
		RUN(only_its_own_stamp_stands_in_for_the_checksum),
		RUN(the_sites_must_end),
		RUN(only_a_short_frame_counted_from_rsp_is_abridged),
		RUN(only_a_direct_call_or_an_unknown_pointer_is_usual),
		RUN(only_a_sites_own_offset_finds_it),
		RUN(a_row_reaches_to_the_next),
		RUN(an_index_out_of_range_finds_nothing),
		RUN(tails_and_exports_are_found),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
