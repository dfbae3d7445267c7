/* When streams are read, restarted and given up, and how wide the windows are. */
#include "base/clock.h"
#include "schedule.h"
#include "unit.h"

#define LIGHT(ms)                        \
	{                                \
		WORK, ms, FULL_PACE / 10 \
	}

static const enum driver each_driver[] = { XE_SILENT, I915 };
#define FOR_EACH_DRIVER(name) \
	for (__auto_type(name) = each_driver; (name) < each_driver + 2; (name)++)

static void assert_lossless(const struct outcome *outcome)
{
	assert_true(outcome->produced > 0);
	assert_int_equal(outcome->counted, outcome->produced);
	assert_int_equal(outcome->widest_window_ns, 0);
	assert_int_equal(outcome->restarts, 0);
}

TEST(the_last_records_are_fetched_at_any_tick_rate_of_the_kernel)
{
	for (int period_ms = 5; period_ms <= 20; period_ms++) {
		for (int work_ms = 1; work_ms <= 20; work_ms++) {
			struct outcome outcome = play(
				&(struct schedule){ .worker_period_ms = period_ms,
						    .steps = { { WORK, work_ms, FULL_PACE } } });
			assert_lossless(&outcome);
			assert_between(outcome.end_ns - outcome.work_end_ns, 0, 30 * EUSTALL_MS);
		}
	}
}

TEST(an_overflow_lies_in_a_narrow_window)
{
	FOR_EACH_DRIVER(driver)
	{
		for (int phase_ms = 0; phase_ms < 25; phase_ms++) {
			const struct step flood = { WORK, 1, 3 * RING_RECORDS, .cores = 1 };
			struct outcome outcome = play(&(struct schedule){
				*driver, .steps = { LIGHT(400 + phase_ms), flood, LIGHT(400) } });
			assert_int_equal(outcome.windows[EUSTALL_LOSS_OVERFLOW], 1);
			assert_int_equal(outcome.untold, 0);
			assert_between(outcome.widest_window_ns, 1, 35 * EUSTALL_MS);
		}
	}
}

TEST(the_window_of_an_overflow_reaches_back_to_before_a_late_worker)
{
	FOR_EACH_DRIVER(driver)
	{
		struct outcome outcome = play(&(struct schedule){
			*driver,
			.steps = { LIGHT(30), { STARVE_WORKER, 600 }, { WORK, 700, FULL_PACE } } });
		assert_true(outcome.counted < outcome.produced);
		assert_int_equal(outcome.untold, 0);
		assert_between(outcome.widest_window_ns, 1, 650 * EUSTALL_MS);
	}
}

/* One Xe-core fills its ring in 430 ms. */
#define HOT_CORE                                  \
	{                                         \
		WORK, 3000, FULL_PACE, .cores = 4 \
	}

TEST(a_long_interval_is_shortened_before_anything_is_lost)
{
	struct outcome outcome =
		play(&(struct schedule){ .interval_ms = 2000, .steps = { HOT_CORE } });
	assert_lossless(&outcome);
	assert_between(outcome.last[EUSTALL_EVENT_INTERVAL].value, 50 * EUSTALL_MS,
		       215 * EUSTALL_MS);
	assert_between(outcome.reads, 1, 100);
}

TEST(an_interval_that_is_to_be_kept_loses_records_in_windows)
{
	struct outcome outcome = play(&(struct schedule){
		.interval_ms = 2000, .keeps_interval = true, .steps = { HOT_CORE } });
	assert_true(outcome.counted < outcome.produced);
	assert_int_equal(outcome.untold + outcome.events[EUSTALL_EVENT_INTERVAL], 0);
}

TEST(an_idle_gpu_is_read_forty_times_a_second)
{
	struct outcome outcome = play(&(struct schedule){ .steps = { { REST, 10000 } } });
	assert_between(outcome.reads, 400, 405);
}

TEST(reads_that_fail_for_a_while_cost_nothing)
{
	struct outcome outcome = play(
		&(struct schedule){ .steps = { LIGHT(30), { FAIL_READS, 1400 }, LIGHT(1500) } });
	assert_lossless(&outcome);
	assert_int_equal(outcome.events[EUSTALL_EVENT_STREAM_FAILED], 0);
}

TEST(reads_that_go_on_failing_end_the_stream_without_spinning)
{
	struct outcome outcome = play(
		&(struct schedule){ .steps = { LIGHT(30), { FAIL_READS, 9000 }, LIGHT(3000) } });
	assert_int_equal(outcome.events[EUSTALL_EVENT_STREAM_FAILED], 1);
	assert_between(outcome.last[EUSTALL_EVENT_STREAM_FAILED].start_ns, 0, 40 * EUSTALL_MS);
	assert_between(outcome.reads, 70, 100);
}

TEST(a_pause_holds_all_that_is_missed)
{
	FOR_EACH_DRIVER(driver)
	{
		struct outcome outcome = play(&(struct schedule){
			*driver,
			.steps = { LIGHT(100), { PAUSE }, LIGHT(300), { RESUME }, LIGHT(100) } });
		const struct eustall_event *pause = &outcome.last[EUSTALL_EVENT_PAUSE];
		assert_int_equal(outcome.untold + outcome.widest_window_ns, 0);
		assert_between(pause->start_ns, 101 * EUSTALL_MS, 102 * EUSTALL_MS);
		assert_between(pause->end_ns, 401 * EUSTALL_MS, 402 * EUSTALL_MS);
	}
}

TEST(a_stream_is_not_restarted_without_a_reason)
{
	FOR_EACH_DRIVER(driver)
	{
		const struct schedule schedules[] = {
			{ *driver,
			  .steps = { LIGHT(10), { REST, 1500 }, LIGHT(10), { REST, 9000 } } },
			{ *driver, .is_unseen = true,
			  .steps = { { LAUNCH },
				     LIGHT(10),
				     { REST, 1500 },
				     LIGHT(10),
				     { REST, 900 } } },
			/* The counters run ahead of the records. */
			{ *driver, .steps = { { REST, 700 }, { BUSY, 300 }, LIGHT(10) } },
			/* They also overrule a launch that gave no sample. */
			{ *driver,
			  .steps = { LIGHT(10), { REST, 300 }, { LAUNCH }, { REST, 2000 } } },
			{ *driver, .has_two_tiles = true,
			  .steps = { { WORK, 3000, FULL_PACE / 10, .tiles = 1 } } },
		};
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(schedules); i++) {
			struct outcome outcome = play(&schedules[i]);
			assert_lossless(&outcome);
		}
	}
}

TEST(restarts_that_bring_no_records_grow_rare)
{
	struct outcome outcome = play(&(struct schedule){ .steps = { { BUSY, 60000 } } });
	assert_between(outcome.restarts, 5, 8);
}

TEST(where_resets_are_reported_work_without_records_is_told_and_restarts_nothing)
{
	for (enum driver driver = XE_TELLING; driver <= I915_ROOT; driver += 2) {
		struct outcome outcome =
			play(&(struct schedule){ driver, .steps = { { BUSY, 1300 } } });
		assert_int_equal(outcome.restarts + outcome.widest_window_ns, 0);
		assert_between(outcome.last[EUSTALL_EVENT_BUSY].value, 1000 * EUSTALL_MS,
			       1300 * EUSTALL_MS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_records_are_fetched_at_any_tick_rate_of_the_kernel),
		cmocka_unit_test(an_overflow_lies_in_a_narrow_window),
		cmocka_unit_test(the_window_of_an_overflow_reaches_back_to_before_a_late_worker),
		cmocka_unit_test(a_long_interval_is_shortened_before_anything_is_lost),
		cmocka_unit_test(an_interval_that_is_to_be_kept_loses_records_in_windows),
		cmocka_unit_test(an_idle_gpu_is_read_forty_times_a_second),
		cmocka_unit_test(reads_that_fail_for_a_while_cost_nothing),
		cmocka_unit_test(reads_that_go_on_failing_end_the_stream_without_spinning),
		cmocka_unit_test(a_pause_holds_all_that_is_missed),
		cmocka_unit_test(a_stream_is_not_restarted_without_a_reason),
		cmocka_unit_test(restarts_that_bring_no_records_grow_rare),
		cmocka_unit_test(
			where_resets_are_reported_work_without_records_is_told_and_restarts_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
