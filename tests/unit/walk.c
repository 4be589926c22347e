// SPDX-License-Identifier: MIT
/* The walker, on made-up stacks. */
#include <setjmp.h>
#include <stdarg.h>
#include <sys/ucontext.h>

#include "world.h"

#include <cmocka.h>

#define GENERATED 0x7e0000001234UL

static struct world world;
static struct enx_delivery delivery;

static int set_up(void **state)
{
	(void)state;
	world_start(&world);
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	world_end(&world);
	return 0;
}

static void ignore(struct enx_walk *walk, uint64_t ip)
{
	(void)walk, (void)ip;
}

/* A visitor forces the complete walk, which must agree with the usual one. */
static int fault(void)
{
	struct enx_walk complete = world.walk;
	bool passed = enx_walk(&world.walk);

	complete.visit = ignore;
	assert_int_equal(enx_walk(&complete), passed);
	assert_int_equal(complete.fault, world.walk.fault);
	assert_int_equal(complete.relaxed, world.walk.relaxed);
	assert_int_equal(passed, world.walk.fault == ENX_FAULT_NONE);
	return world.walk.fault;
}

#define assert_rooted()                                    \
	do {                                               \
		assert_int_equal(fault(), ENX_FAULT_NONE); \
		assert_int_equal(world.walk.verdict, 0);   \
	} while (0)

#define assert_fails(why, where)                             \
	do {                                                 \
		assert_int_equal(fault(), ENX_FAULT_##why);  \
		assert_int_equal(world.walk.last_ip, where); \
	} while (0)

static uint64_t *sp(void)
{
	return (uint64_t *)world.regs[ENX_RSP];
}

static void genuine_stack(void)
{
	STACK(&world, WORK_CALLS_OPEN, MAIN_CALLS_WORK, START_CALLS_ANY);
}

/* Interrupts `ip`, with rsp at `at`. The handler is work, which calls open. */
static greg_t *deliver(uint64_t ip, uint64_t *at)
{
	uint64_t *frame = world.stack + 2;
	greg_t *regs = ((ucontext_t *)(frame + 1))->uc_mcontext.gregs;

	regs[REG_RIP] = (greg_t)ip;
	regs[REG_RSP] = (greg_t)at;
	frame[0] = RESTORER;
	frame[-2] = WORK_CALLS_OPEN;
	world.regs[ENX_RSP] = (uint64_t)(frame - 2);
	delivery = (struct enx_delivery){ (uint64_t)frame, ip, (uint64_t)at,
					  world.walk.stack };
	world.walk.deliveries = &delivery;
	world.walk.delivery_count = 1;
	return regs;
}

#define TEST(name) static void name(void **state __attribute__((unused)))

TEST(a_genuine_stack_passes)
{
	STACK(&world, WORK_CALLS_OPEN, WORK_CALLS_WORK, WORK_CALLS_WORK,
	      MAIN_CALLS_WORK, START_CALLS_ANY);
	assert_rooted();
}

TEST(tail_jumps_are_followed)
{
	STACK(&world, WORK_CALLS_OPEN, MAIN_CALLS_RELAY, START_CALLS_ANY);
	assert_rooted();
	STACK(&world, MAIN_CALLS_RELAY, START_CALLS_ANY);
	assert_rooted();
}

TEST(a_wrapper_counts_as_its_function)
{
	genuine_stack();
	world.regs[ENX_RIP] = *sp();
	world.regs[ENX_RSP] += 8;
	world.walk.wrapper = enx_map_name("open");
	assert_rooted();
	world.walk.wrapper = enx_map_name("execve");
	assert_fails(WRONG_CALLEE, WORK_CALLS_OPEN);
}

TEST(an_import_reaches_only_a_function_of_that_name)
{
	const struct enx_object *program = &world.objects[0];
	struct enx_site *site = (struct enx_site *)enx_map_site(
		&program->map, WORK_CALLS_OPEN - program->start);

	genuine_stack();
	assert_rooted();
	site->callee = enx_map_name("close");
	assert_fails(WRONG_CALLEE, WORK_CALLS_OPEN);
}

TEST(a_call_must_come_from_a_syscall_instruction)
{
	genuine_stack();
	world.regs[ENX_RIP]++;
	assert_fails(NO_SYSCALL, OPEN_SYSCALL + 1);
	world.regs[ENX_RIP] = WORK_CALLS_OPEN;
	world.regs[ENX_RSP] += 8;
	assert_fails(NO_SYSCALL, WORK_CALLS_OPEN);
}

TEST(a_return_address_must_follow_a_call)
{
	STACK(&world, WORK_CALLS_OPEN, INSIDE_WORK, START_CALLS_ANY);
	assert_fails(NO_CALL, INSIDE_WORK);
	STACK(&world, WORK_CALLS_OPEN, OPEN_SYSCALL, START_CALLS_ANY);
	assert_fails(NO_CALL, OPEN_SYSCALL);
}

TEST(a_call_must_reach_the_frame_below)
{
	STACK(&world, MAIN_CALLS_WORK, START_CALLS_ANY);
	assert_fails(WRONG_CALLEE, MAIN_CALLS_WORK);
	STACK(&world, WORK_CALLS_OPEN, WORK_CALLS_OPEN, MAIN_CALLS_WORK,
	      START_CALLS_ANY);
	assert_fails(WRONG_CALLEE, WORK_CALLS_OPEN);
	STACK(&world, WORK_CALLS_OPEN, MAIN_CALLS_FRAMED, START_CALLS_ANY);
	assert_fails(WRONG_CALLEE, MAIN_CALLS_FRAMED);
}

TEST(not_being_able_to_go_on_is_no_pass)
{
	STACK(&world, WORK_CALLS_OPEN, 0, START_CALLS_ANY);
	assert_fails(UNKNOWN_CODE, 0);
	assert_int_equal(world.walk.likeness, ENX_LIKE_NOTHING);
	STACK(&world, WORK_CALLS_OPEN, GENERATED, START_CALLS_ANY);
	assert_fails(UNKNOWN_CODE, GENERATED);
	assert_int_equal(world.walk.likeness, ENX_LIKE_JIT);
	STACK(&world, WORK_CALLS_BLIND, START_CALLS_ANY);
	assert_fails(NO_RULE, WORK_CALLS_BLIND);
	STACK(&world, WORK_CALLS_OPEN, MAIN_CALLS_WORK);
	assert_fails(UNREADABLE, MAIN_CALLS_WORK);
}

TEST(a_frame_pointer_must_lead_up_the_stack)
{
	STACK(&world, WORK_CALLS_OPEN, FRAMED_CALLS_WORK, MAIN_CALLS_FRAMED,
	      START_CALLS_ANY);
	world.regs[ENX_RBP] = (uint64_t)(sp() + 3);
	assert_rooted();
	world.regs[ENX_RBP] = (uint64_t)world.stack;
	assert_fails(BACKWARDS, FRAMED_CALLS_WORK);
	world.regs[ENX_RBP] = 0;
	assert_fails(UNREADABLE, FRAMED_CALLS_WORK);
	world.regs[ENX_RBP] = (uint64_t)(sp() + 1);
	sp()[1] = world.regs[ENX_RBP];
	assert_int_not_equal(fault(), ENX_FAULT_NONE);
}

TEST(a_step_down_to_a_true_root_is_refused)
{
	STACK(&world, WORK_CALLS_OPEN, FRAMED_CALLS_WORK);
	sp()[-2] = START_CALLS_ANY;
	world.regs[ENX_RBP] = (uint64_t)(sp() - 3);
	assert_fails(BACKWARDS, FRAMED_CALLS_WORK);
}

TEST(the_entry_must_stand_where_the_process_began)
{
	genuine_stack();
	world.walk.root = world.space.entry_sp += 128;
	assert_fails(FALSE_ROOT, START_CALLS_ANY);
}

TEST(the_entry_is_no_root_for_a_thread_or_in_a_library)
{
	STACK(&world, WORK_CALLS_OPEN, LIBRARY_ENTRY_CALLS_ANY);
	assert_fails(FALSE_ROOT, LIBRARY_ENTRY_CALLS_ANY);
	genuine_stack();
	world.walk.root += 4096;
	assert_fails(FALSE_ROOT, START_CALLS_ANY);
}

TEST(a_thread_must_end_at_its_recorded_root)
{
	STACK(&world, WORK_CALLS_OPEN, THREAD_CALLS_ANY);
	assert_fails(FALSE_ROOT, THREAD_CALLS_ANY);
	world.space.entry_sp += 1 << 20;
	assert_rooted();
	world.walk.root += 64;
	assert_fails(FALSE_ROOT, THREAD_CALLS_ANY);
	world.walk.root = 0;
	assert_rooted();
}

TEST(the_walk_goes_on_above_a_signal)
{
	genuine_stack();
	deliver(INSIDE_WORK, sp() + 1);
	assert_rooted();
	STACK(&world, WORK_CALLS_OPEN, MAIN_CALLS_FRAMED, START_CALLS_ANY);
	deliver(INSIDE_WORK, sp() + 1);
	assert_fails(WRONG_CALLEE, MAIN_CALLS_FRAMED);
	deliver(BETWEEN_FUNCTIONS, sp() + 1);
	assert_fails(NO_RULE, BETWEEN_FUNCTIONS);
}

TEST(a_signal_frame_must_match_a_delivery)
{
	genuine_stack();
	deliver(INSIDE_WORK, sp() + 1);
	delivery.frame += 16;
	assert_fails(NO_DELIVERY, RESTORER);
}

TEST(the_modules_record_of_a_signal_wins)
{
	genuine_stack();
	deliver(INSIDE_WORK, sp() + 1)[REG_RIP] = GENERATED;
	assert_rooted();
}

TEST(only_a_signal_ends_a_walk_in_generated_code)
{
	genuine_stack();
	deliver(GENERATED, sp());
	assert_int_equal(fault(), ENX_FAULT_NONE);
	assert_int_equal(world.walk.verdict, ENX_VERDICT_UNROOTED);
	assert_int_equal(world.walk.relaxed, ENX_RELAXED(INTERRUPTED_CODE));
	STACK(&world, WORK_CALLS_OPEN, GENERATED, START_CALLS_ANY);
	deliver(INSIDE_WORK, sp() + 1);
	assert_fails(UNKNOWN_CODE, GENERATED);
}

TEST(a_frame_of_run_time_length_is_crossed)
{
	uint64_t *low = world.stack + 200;

	STACK(&world, START_CALLS_ANY);
	low[5] = (uint64_t)sp();
	deliver(INSIDE_BIGNUM, low)[REG_R8] = 5;
	assert_rooted();
}

TEST(an_exception_lands_in_a_frame_that_has_a_root)
{
	uint64_t *low = world.stack + 200;

	genuine_stack();
	low[2] = MAIN_CALLS_WORK;
	deliver(INSIDE_UNWINDER, low);
	assert_rooted();
	assert_int_equal(world.walk.relaxed, ENX_RELAXED(EXCEPTION_LANDING));
	world.stack[STACK_WORDS - 1] = 0;
	assert_int_not_equal(fault(), ENX_FAULT_NONE);
}

static const struct enx_object *invent(uint64_t address,
				       const struct enx_object *listed,
				       struct enx_object *scratch)
{
	(void)listed;
	*scratch = (struct enx_object){ .start = address, .size = 1 };
	return scratch;
}

/* As if the loader's lists had been written to. */
TEST(an_unlisted_object_needs_the_modules_word)
{
	genuine_stack();
	world.regs[ENX_RIP] = GENERATED;
	world.space.identify = invent;
	world.walk.unlisted = ENX_UNLISTED_NONE;
	assert_fails(UNKNOWN_CODE, GENERATED);
	assert_int_equal(world.walk.relaxed, 0);
	world.walk.unlisted = ENX_UNLISTED_SOME;
	fault();
	assert_int_equal(world.walk.relaxed, ENX_RELAXED(UNLISTED_CODE));
}

TEST(only_a_taken_function_is_called_through_a_pointer)
{
	const uint64_t taken = 1 << MAIN;

	world.objects[0].taken = &taken;
	world.objects[0].taken_decides = PROGRAM_FUNCTIONS;
	STACK(&world, WORK_CALLS_OPEN, MAIN_CALLS_WORK, FRAMED_CALLS_ANY,
	      MAIN_CALLS_FRAMED, START_CALLS_ANY);
	assert_rooted();
	STACK(&world, WORK_CALLS_OPEN, FRAMED_CALLS_ANY, MAIN_CALLS_FRAMED,
	      START_CALLS_ANY);
	assert_fails(NOT_TAKEN, FRAMED_CALLS_ANY);
}

TEST(a_saved_frame_pointer_is_found_again)
{
	STACK(&world, WORK_CALLS_OPEN, WORK_SAVES_RBP, WORK_CALLS_WORK,
	      FRAMED_CALLS_WORK, MAIN_CALLS_FRAMED, START_CALLS_ANY);
	sp()[3] = (uint64_t)(sp() + 7);
	assert_rooted();
	/* What rbp holds further down has no say. */
	world.regs[ENX_RBP] = sp()[3];
	sp()[3] = 0;
	assert_fails(UNREADABLE, FRAMED_CALLS_WORK);
}

/* No site has the first two addresses; they pass as main's known frames. */
TEST(the_floor_takes_its_own_frames_below_main_and_no_others)
{
	const uint64_t helper = LIBRARY + 1, starter = LIBRARY + 2;
	const struct enx_map *map = &world.objects[0].map;

	world.space.program = &world.objects[0];
	world.space.main_frames =
		(struct enx_main_frames){ { world.space.program, MAIN },
					  { helper, starter, START_CALLS_ANY },
					  { 16, 16 },
					  &map->rules[map->sites->rule] };
	STACK(&world, WORK_CALLS_OPEN, MAIN_CALLS_WORK, helper, starter,
	      START_CALLS_ANY);
	assert_true(enx_walk(&world.walk));
	for (int slot = 4; slot <= 8; slot += 2) {
		sp()[slot]++;
		assert_false(enx_walk(&world.walk));
		sp()[slot]--;
	}
	world.space.entry_sp = world.walk.root += 4096;
	assert_false(enx_walk(&world.walk));
	world.space.entry_sp = world.walk.root -= 4096;
	STACK(&world, WORK_CALLS_OPEN, helper, starter, START_CALLS_ANY);
	assert_false(enx_walk(&world.walk));
}

#define RUN(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RUN(a_genuine_stack_passes),
		RUN(tail_jumps_are_followed),
		RUN(a_wrapper_counts_as_its_function),
		RUN(an_import_reaches_only_a_function_of_that_name),
		RUN(a_call_must_come_from_a_syscall_instruction),
		RUN(a_return_address_must_follow_a_call),
		RUN(a_call_must_reach_the_frame_below),
		RUN(not_being_able_to_go_on_is_no_pass),
		RUN(a_frame_pointer_must_lead_up_the_stack),
		RUN(a_step_down_to_a_true_root_is_refused),
		RUN(the_entry_must_stand_where_the_process_began),
		RUN(the_entry_is_no_root_for_a_thread_or_in_a_library),
		RUN(a_thread_must_end_at_its_recorded_root),
		RUN(the_walk_goes_on_above_a_signal),
		RUN(a_signal_frame_must_match_a_delivery),
		RUN(the_modules_record_of_a_signal_wins),
		RUN(only_a_signal_ends_a_walk_in_generated_code),
		RUN(a_frame_of_run_time_length_is_crossed),
		RUN(an_exception_lands_in_a_frame_that_has_a_root),
		RUN(an_unlisted_object_needs_the_modules_word),
		RUN(only_a_taken_function_is_called_through_a_pointer),
		RUN(a_saved_frame_pointer_is_found_again),
		RUN(the_floor_takes_its_own_frames_below_main_and_no_others),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
