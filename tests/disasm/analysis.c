// SPDX-License-Identifier: MIT
/* What the analyser makes of each piece of shapes.S. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>

#include "tools/enx-disasm/elf/image.h"
#include "sample.h"
#include "tools/enx-disasm/elf/dynamic.h"

#define ROOTS                                                       \
	(ENX_RULE_ENTRY | ENX_RULE_THREAD | ENX_RULE_CLONE_RETURN | \
	 ENX_RULE_CONTEXT | ENX_RULE_SIGNAL)
#define TEST(name) static void name(void **state __attribute__((unused)))

static struct sample shapes;
static struct enx_image labels;

static uint64_t at(const char *label)
{
	vec_for_each(symbol, &labels.symbols)
		if (!strcmp(symbol->name, label))
			return symbol->address;
	fail_msg("no label %s", label);
	abort();
}

static const struct enx_site *site(const char *label)
{
	const struct enx_site *found = sample_site(&shapes, at(label));

	if (found)
		return found;
	fail_msg("no site at %s", label);
	abort();
}

static const struct enx_row *row(const char *label)
{
	const struct enx_row *found = sample_row(&shapes, at(label));

	if (found)
		return found;
	fail_msg("no row at %s", label);
	abort();
}

static const struct enx_rule *site_rule(const char *label)
{
	return &shapes.map.rules[site(label)->rule];
}

static const struct enx_rule *row_rule(const char *label)
{
	return &shapes.map.rules[row(label)->rule];
}

static const struct enx_function *function(const char *label)
{
	return enx_map_function(&shapes.map, row(label)->function);
}

/* Without those that say how other code gets to it. */
static uint32_t own_flags(const char *label)
{
	return function(label)->flags &
	       ~(ENX_FUNCTION_FINDABLE | ENX_FUNCTION_JUMPED_TO);
}

static bool reaches(const struct enx_function *from, const char *label)
{
	return enx_map_has_local(&shapes.map, from, row(label)->function);
}

#define assert_cfa(rule, base, offset)                                       \
	do {                                                                 \
		assert_false(                                                \
			(rule)->flags &(ENX_RULE_UNKNOWN | ENX_RULE_DEREF)); \
		assert_int_equal((rule)->cfa_base, base);                    \
		assert_int_equal((rule)->cfa_offset, offset);                \
	} while (0)

#define assert_saved(rule, reg, way, from, by)                             \
	do {                                                               \
		assert_int_equal((rule)->saved[reg].how, ENX_SAVED_##way); \
		assert_int_equal((rule)->saved[reg].base, from);           \
		assert_int_equal((rule)->saved[reg].offset, by);           \
	} while (0)

#define assert_site(label, what, target)                              \
	do {                                                          \
		assert_int_equal(site(label)->kind, ENX_SITE_##what); \
		assert_int_equal(site(label)->callee, target);        \
	} while (0)

TEST(calls_name_their_callees)
{
	assert_site("after_direct", DIRECT, row("leaf")->function);
	assert_site("after_plt", IMPORT, enx_map_name("puts"));
	assert_site("after_got", IMPORT, enx_map_name("putchar"));
	assert_site("after_register", INDIRECT, ENX_MAP_ANY);
	assert_site("after_variable", INDIRECT, ENX_MAP_ANY);
	assert_int_equal(site("after_direct")->function,
			 row("caller")->function);
	assert_null(sample_site(&shapes, at("after_direct") + 1));
	assert_null(sample_site(&shapes, at("leaf")));
}

TEST(sound_unwind_data_gives_plain_rules)
{
	assert_int_equal(site_rule("after_direct")->flags, ENX_RULE_PLAIN);
	assert_cfa(site_rule("after_direct"), ENX_RSP, 16);
	assert_int_equal(site_rule("after_direct")->rbp_offset, -16);
	assert_cfa(row_rule("caller"), ENX_RSP, 8);
}

TEST(tail_jumps_are_closed_over)
{
	const struct enx_function *first = function("tail_first");
	const uint32_t *tails = enx_map_table(&shapes.map, ENX_TABLE_TAILS);

	assert_int_equal(own_flags("tail_first"), 0);
	assert_int_equal(first->locals, 2);
	assert_true(reaches(first, "tail_second") && reaches(first, "leaf"));
	assert_int_equal(first->imports, 1);
	assert_int_equal(tails[first->first + 2], enx_map_name("puts"));
	assert_int_equal(function("caller")->locals, 0);
	assert_int_equal(function("caller")->flags, ENX_FUNCTION_FINDABLE);
	assert_true(function("tail_second")->flags & ENX_FUNCTION_JUMPED_TO);
}

TEST(jumps_to_anywhere_make_a_function_open)
{
	assert_int_equal(own_flags("tail_pointer"), ENX_FUNCTION_OPEN);
	assert_int_equal(own_flags("tail_to_open"), ENX_FUNCTION_OPEN);
	assert_int_equal(own_flags("tail_table"), ENX_FUNCTION_OPEN);
	assert_int_equal(own_flags("push_and_return"), ENX_FUNCTION_OPEN);
	assert_int_equal(own_flags("retpoline"), ENX_FUNCTION_OPEN);
	assert_true(row_rule("in_retpoline")->flags & ENX_RULE_RESUME);
	assert_int_equal(row_rule("in_retpoline")->saved[ENX_RSP].offset, 8);
}

TEST(a_function_may_fall_into_the_next)
{
	assert_true(reaches(function("falls"), "fallen_into"));
	assert_cfa(row_rule("falls_padding"), ENX_RSP, 8);
	assert_int_equal(function("ends_in_call")->locals, 0);
}

TEST(cases_and_landing_pads_lead_to_fragments)
{
	assert_int_equal(own_flags("switcher"), 0);
	assert_int_equal(function("switcher")->locals, 1);
	assert_true(reaches(function("switcher"), "switcher_cold"));
	assert_true(reaches(function("catcher"), "catcher_cold"));
	assert_cfa(row_rule("catcher_pad"), ENX_RSP, 48);
}

TEST(an_ifunc_stands_for_its_candidates)
{
	const struct enx_function *stub =
		enx_map_function(&shapes.map, site("after_ifunc")->callee);
	const struct enx_export *export;
	uint32_t probe = 0, count = 0;

	assert_int_equal(site("after_ifunc")->kind, ENX_SITE_DIRECT);
	assert_int_equal(stub->locals, 2);
	assert_true(reaches(stub, "leaf") && reaches(stub, "other_leaf"));

	for (; (export = enx_map_next_export(&shapes.map,
					     enx_map_name("choice"), &probe));
	     count++)
		assert_true(export->function == row("leaf")->function ||
			    export->function == row("other_leaf")->function);
	assert_int_equal(count, 2);

	probe = 0;
	export = enx_map_next_export(&shapes.map,
				     enx_map_name("unknown_choice"), &probe);
	assert_true(export && export->function == ENX_MAP_ANY);
	probe = 0;
	assert_null(enx_map_next_export(&shapes.map,
					enx_map_name("hidden_choice"), &probe));
}

TEST(a_system_call_has_a_number_only_if_all_paths_agree)
{
	assert_site("after_open", SYSCALL, 2);
	assert_site("after_either", SYSCALL, ENX_MAP_ANY);
	assert_site("after_result", SYSCALL, ENX_MAP_ANY);
}

TEST(only_the_child_of_a_clone_is_a_root)
{
	assert_site("after_clone", SYSCALL, 56);
	assert_cfa(site_rule("after_clone"), ENX_RSP, 8);
	assert_int_equal(row_rule("after_clone")->flags & ROOTS,
			 ENX_RULE_CLONE_RETURN);
	assert_int_equal(row_rule("clone_child")->flags & ROOTS,
			 ENX_RULE_THREAD);
	assert_int_equal(site_rule("after_thread")->flags & ROOTS,
			 ENX_RULE_THREAD);
	assert_int_equal(row_rule("clone_parent")->flags & ROOTS, 0);
	assert_int_equal(row_rule("past_exit")->flags & ROOTS, 0);
	assert_int_equal(row_rule("after_fork")->flags & ROOTS, 0);
	assert_int_equal(site_rule("after_fork_child")->flags & ROOTS, 0);
}

TEST(a_signal_trampoline_is_a_return_address)
{
	assert_int_equal(site("restorer")->kind, ENX_SITE_SIGRETURN);
	assert_int_equal(row_rule("restorer")->flags & ROOTS, ENX_RULE_SIGNAL);
	assert_int_equal(row_rule("restorer_trap")->flags & ROOTS,
			 ENX_RULE_SIGNAL);
}

TEST(the_entry_extends_over_jumps_but_not_calls)
{
	assert_int_equal(row_rule("start")->flags & ROOTS, ENX_RULE_ENTRY);
	assert_int_equal(site_rule("after_entry")->flags & ROOTS,
			 ENX_RULE_ENTRY);
	assert_int_equal(row_rule("leaf")->flags & ROOTS, 0);
	assert_int_equal(row_rule("switch_stacks")->flags & ROOTS, 0);
}

TEST(a_switch_of_stacks_resumes_another_frame)
{
	const struct enx_rule *rule = row_rule("switched");

	assert_false(row_rule("switch_stacks")->flags & ENX_RULE_RESUME);
	assert_true(rule->flags & ENX_RULE_RESUME);
	assert_saved(rule, ENX_RBP, AT_REGISTER, ENX_RSP, 0);
	assert_saved(rule, ENX_RIP, AT_REGISTER, ENX_RSP, 8);
	assert_saved(rule, ENX_RSP, IN_REGISTER, ENX_RSP, 16);
	assert_int_equal(own_flags("switch_stacks"), ENX_FUNCTION_SWITCHES);
}

TEST(wrong_unwind_data_is_overridden)
{
	assert_cfa(site_rule("after_silent_push"), ENX_RSP, 16);
	assert_int_equal(site_rule("after_silent_push")->rbp_offset, -16);
	assert_cfa(row_rule("second_exit"), ENX_RSP, 16);
	assert_cfa(row_rule("subroutine"), ENX_RSP, 8);
}

TEST(unwind_data_that_knows_more_is_kept)
{
	assert_cfa(row_rule("lent_frame"), ENX_RBP, 32);
	assert_int_equal(row_rule("lent_frame")->flags, ENX_RULE_PLAIN);
}

TEST(data_is_not_taken_for_code)
{
	assert_site("after_data", DIRECT, row("leaf")->function);
	assert_null(sample_row(&shapes, at("constants")));
	assert_null(sample_site(&shapes, at("constants") + 5));
}

TEST(frames_are_inferred)
{
	const struct enx_rule *stashed = site_rule("after_stashed");

	assert_int_equal(site_rule("after_bare")->flags,
			 ENX_RULE_PLAIN | ENX_RULE_INFERRED);
	assert_cfa(site_rule("after_bare"), ENX_RSP, 48);
	assert_saved(site_rule("after_bare"), ENX_RBX, AT_CFA, 0, -16);
	assert_cfa(row_rule("bare_return"), ENX_RSP, 8);
	assert_cfa(site_rule("after_aligned"), ENX_RBP, 16);
	assert_cfa(site_rule("after_vfork"), ENX_RSP, 0);
	assert_saved(site_rule("after_vfork"), ENX_RIP, IN_REGISTER, ENX_RDI,
		     0);

	assert_int_equal(stashed->flags, ENX_RULE_DEREF | ENX_RULE_INFERRED);
	assert_int_equal(stashed->cfa_base, ENX_RSP);
	assert_int_equal(stashed->cfa_offset, 8);
	assert_int_equal(stashed->cfa_add, 8);
	assert_true(site_rule("after_unknowable")->flags & ENX_RULE_UNKNOWN);
}

TEST(inference_follows_computed_jumps)
{
	assert_cfa(row_rule("bare_case"), ENX_RSP, 16);
	assert_int_equal(own_flags("bare_switch"), 0);
	assert_cfa(row_rule("bare_label"), ENX_RSP, 16);
}

TEST(inference_finds_calls_that_do_not_return)
{
	assert_cfa(row_rule("unnamed"), ENX_RSP, 8);
	assert_cfa(site_rule("after_unnamed"), ENX_RSP, 16);
	assert_cfa(row_rule("rejoined"), ENX_RSP, 8);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(calls_name_their_callees),
		cmocka_unit_test(sound_unwind_data_gives_plain_rules),
		cmocka_unit_test(tail_jumps_are_closed_over),
		cmocka_unit_test(jumps_to_anywhere_make_a_function_open),
		cmocka_unit_test(a_function_may_fall_into_the_next),
		cmocka_unit_test(cases_and_landing_pads_lead_to_fragments),
		cmocka_unit_test(an_ifunc_stands_for_its_candidates),
		cmocka_unit_test(
			a_system_call_has_a_number_only_if_all_paths_agree),
		cmocka_unit_test(only_the_child_of_a_clone_is_a_root),
		cmocka_unit_test(a_signal_trampoline_is_a_return_address),
		cmocka_unit_test(the_entry_extends_over_jumps_but_not_calls),
		cmocka_unit_test(a_switch_of_stacks_resumes_another_frame),
		cmocka_unit_test(wrong_unwind_data_is_overridden),
		cmocka_unit_test(unwind_data_that_knows_more_is_kept),
		cmocka_unit_test(data_is_not_taken_for_code),
		cmocka_unit_test(frames_are_inferred),
		cmocka_unit_test(inference_follows_computed_jumps),
		cmocka_unit_test(inference_finds_calls_that_do_not_return),
	};
	char path[4096];
	int failed;

	(void)argc;
	snprintf(path, sizeof(path), "%s-shapes.so", argv[0]);
	sample_read(&shapes, path);
	if (sample_analyse(&shapes) ||
	    enx_image_open(&labels, shapes.data, shapes.size))
		return 1;
	enx_dynamic_read(&labels);
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	enx_image_close(&labels);
	sample_free(&shapes);
	return failed;
}
