/* The verdict on each kind of reset, and on what only looks like one. */
#include "base/clock.h"
#include "schedule.h"
#include "unit.h"

#define PACE 2.0
/* Steady work in which the first Xe-core goes round its ring so often. */
#define LAPS(count, ...)                                                    \
	{                                                                   \
		WORK, (int)((count)*RING_RECORDS / PACE), PACE, __VA_ARGS__ \
	}
#define SPIN .addresses = 1
#define GO_ON                         \
	{                             \
		WORK, 2000, PACE / 10 \
	}
/* In one millisecond. */
#define BURST(count, ...)                                  \
	{                                                  \
		WORK, 1, (count)*RING_RECORDS, __VA_ARGS__ \
	}
#define ELSEWHERE .ring_starts = { 333, 1900, 3000 }
/* What the GPU writes in 15 ms: the last read before a replay, and what was unread. */
#define TWO_PASSES ((uint64_t)(15 * PACE * CORES))

static struct outcome play_replay(const struct schedule *schedule)
{
	struct outcome outcome = play(schedule);
	assert_true(outcome.replayed > 0 || schedule->old_memory == OLD_ZEROS);
	assert_false(outcome.trace_has_old_memory);
	assert_int_equal(outcome.falsely_counted + outcome.untold, 0);
	assert_between(outcome.discarded, 0, TWO_PASSES);
	return outcome;
}

static void assert_resumed(const struct outcome *outcome)
{
	assert_between(outcome->work_end_ns - outcome->last_counted_ns[0], 0, 10 * EUSTALL_MS);
}

static void assert_windows(const struct outcome *outcome, int resets, int suspects, int restarts)
{
	assert_int_equal(outcome->windows[EUSTALL_LOSS_RESET], resets);
	assert_int_equal(outcome->windows[EUSTALL_LOSS_SUSPECT], suspects);
	assert_int_equal(outcome->windows[EUSTALL_LOSS_RESTART], restarts);
}

TEST(a_silent_reset_on_xe_is_established_and_its_replay_is_left_out)
{
	const struct step reset = { ENGINE_RESET };
	const struct schedule schedules[] = {
		{ .steps = { LAPS(0.1), reset, GO_ON } },
		{ .old_memory = OLD_ZEROS, .steps = { LAPS(0.1), reset, GO_ON } },
		{ .old_memory = OLD_SPARSE, .steps = { LAPS(0.1), reset, GO_ON } },
		{ ELSEWHERE, .old_memory = OLD_SMALL_INTEGERS, .steps = { reset, GO_ON } },
		/* Only four records of the replay were never written. */
		{ .ring_starts = { 894 },
		  .steps = { { WORK, 1022, PACE, .cores = 1 }, reset, GO_ON } },
		{ .steps = { LAPS(1.3), reset, GO_ON } },
		{ .steps = { LAPS(2.4), reset, GO_ON } },
		{ .steps = { LAPS(2.4), { ENGINE_RESET, .scanned = 2 }, GO_ON } },
		{ .steps = { LAPS(1.8, .addresses = 4), reset, GO_ON } },
		{ .steps = { LAPS(1.99), { REST, 150 }, reset, GO_ON } },
		{ ELSEWHERE, .steps = { LAPS(2.1), reset, GO_ON } },
		{ ELSEWHERE, .is_unseen = true, .steps = { LAPS(2.1), reset, GO_ON } },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(schedules); i++) {
		struct outcome outcome = play_replay(&schedules[i]);
		assert_windows(&outcome, 1, 0, 0);
		assert_int_equal(outcome.inferred_resets, 1);
		assert_between(outcome.widest_window_ns, 1, EUSTALL_SECOND);
		assert_resumed(&outcome);
	}
}

TEST(a_replay_in_the_last_moments_of_a_run_is_left_out)
{
	struct outcome outcome = play_replay(
		&(struct schedule){ .steps = { LAPS(1.3), { REST, 200 }, { ENGINE_RESET } } });
	assert_windows(&outcome, 1, 0, 0);
	assert_int_equal(outcome.discarded, 0);
}

TEST(a_small_replay_in_one_read_with_many_real_records_is_suspected)
{
	struct outcome outcome = play(&(struct schedule){ .steps = { LAPS(1.1, .cores = 1),
								     { STALL_READER, 900 },
								     LAPS(0.85, .cores = 1),
								     { ENGINE_RESET },
								     { REST, 900 } } });
	assert_true(outcome.replayed > 0);
	assert_int_equal(outcome.falsely_counted + outcome.untold, 0);
	assert_int_equal(outcome.discarded_reads, 2);
	assert_windows(&outcome, 0, 1, 1);
}

TEST(the_replay_of_a_spin_loop_is_only_suspected)
{
	const struct schedule schedules[] = {
		{ .steps = { LAPS(2.4, SPIN), { ENGINE_RESET }, { REST, 900 } } },
		{ ELSEWHERE, .is_unseen = true,
		  .steps = { LAPS(2.4, SPIN), { ENGINE_RESET }, { REST, 900 } } },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(schedules); i++) {
		struct outcome outcome = play_replay(&schedules[i]);
		assert_windows(&outcome, 0, 1, 1);
	}
}

TEST(a_hang_and_its_reset_count_once)
{
	const struct schedule schedules[] = {
		{ XE_TELLING, .steps = { LAPS(0.1), { HANG }, { ENGINE_RESET }, GO_ON } },
		{ XE_SILENT, .steps = { { WORK, 210, PACE }, { ENGINE_RESET }, { HANG }, GO_ON } },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(schedules); i++) {
		struct outcome outcome = play(&schedules[i]);
		assert_int_equal(outcome.events[EUSTALL_EVENT_HANG], 1);
		assert_int_equal(outcome.events[EUSTALL_EVENT_RESET] + outcome.inferred_resets, 1);
		assert_int_equal(outcome.restarts, 1);
	}
}

TEST(a_second_silent_reset_is_noticed_too)
{
	struct outcome outcome = play(&(struct schedule){
		.steps = { LAPS(2.4), { ENGINE_RESET }, LAPS(3), { ENGINE_RESET }, GO_ON } });
	assert_int_equal(outcome.falsely_counted + outcome.untold, 0);
	assert_between(outcome.discarded, 0, 2 * TWO_PASSES);
	assert_windows(&outcome, 2, 0, 0);
}

TEST(the_replay_after_an_engine_reset_on_i915_is_left_out_and_the_stream_goes_on)
{
	const struct step resets[] = { { ENGINE_RESET },
				       { ENGINE_RESET, .ms = 5 },
				       { ENGINE_RESET, .is_uncounted = true } };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(resets); i++) {
		struct outcome outcome = play_replay(
			&(struct schedule){ I915, .steps = { LAPS(1.3), resets[i], GO_ON } });
		assert_windows(&outcome, 1, 0, 0);
		assert_between(outcome.widest_window_ns, 1, 40 * EUSTALL_MS);
		assert_resumed(&outcome);

		/* A new ring, in which the pointers of an earlier stream carry on. */
		outcome = play_replay(
			&(struct schedule){ I915, .ring_starts = { 2500, 3000, 100 },
					    .steps = { LAPS(0.02), resets[i], GO_ON } });
		assert_windows(&outcome, 1, 0, 0);
		assert_resumed(&outcome);
	}
}

TEST(work_without_records_gives_a_restart_and_no_claim)
{
	const struct schedule schedules[] = {
		{ XE_SILENT, .steps = { { ENGINE_RESET }, GO_ON } },
		{ I915, .steps = { LAPS(0.3), { FULL_RESET }, GO_ON } },
		{ I915, .is_unseen = true,
		  .steps = { LAPS(0.3), { FULL_RESET }, { REST, 10 }, { LAUNCH }, GO_ON } },
		{ I915, .has_dead_counters = true,
		  .steps = { LAPS(0.3), { FULL_RESET }, { REST, 10 }, { LAUNCH }, GO_ON } },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(schedules); i++) {
		struct outcome outcome = play(&schedules[i]);
		assert_int_equal(outcome.untold + outcome.discarded, 0);
		assert_windows(&outcome, 0, 0, 1);
		assert_between(outcome.widest_window_ns, 1, 950 * EUSTALL_MS);
		assert_resumed(&outcome);
	}
}

TEST(every_tile_is_restarted_when_their_gpu_works_without_records)
{
	struct outcome outcome = play(&(struct schedule){ I915, .has_two_tiles = true,
							  .steps = { { FULL_RESET }, GO_ON } });
	assert_windows(&outcome, 0, 0, 2);
	assert_int_equal(outcome.untold, 0);
}

TEST(work_without_records_at_the_end_of_a_run_is_a_suspicion)
{
	struct outcome outcome = play(&(struct schedule){
		I915, .steps = { LAPS(0.1), { REST, 300 }, { FULL_RESET }, { WORK, 300, PACE } } });
	assert_windows(&outcome, 0, 1, 0);
	assert_int_equal(outcome.untold, 0);
}

TEST(a_reset_that_nothing_could_show_lies_in_a_silence)
{
	const struct schedule schedules[] = {
		{ I915, .is_unseen = true, .steps = { LAPS(0.3), { FULL_RESET }, GO_ON } },
		{ I915, .has_dead_counters = true, .steps = { LAPS(0.3), { FULL_RESET }, GO_ON } },
		/* The window of a later reset does not reach back so far. */
		{ I915, .is_unseen = true,
		  .steps = { LAPS(0.3),
			     { FULL_RESET },
			     { WORK, 9000, PACE / 10 },
			     { ENGINE_RESET },
			     GO_ON } },
		/* The counters have not been looked at since the launch. */
		{ I915, .steps = { LAPS(0.3),
				   { REST, 950 },
				   { FULL_RESET },
				   { LAUNCH },
				   { WORK, 20, PACE } } },
		/* The other tile's records explain the counters. */
		{ I915, .has_two_tiles = true,
		  .steps = { LAPS(0.3), { FULL_RESET, .tiles = 2 }, GO_ON } },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(schedules); i++) {
		struct outcome outcome = play(&schedules[i]);
		assert_true(outcome.untold > 0);
		assert_int_equal(outcome.ruled_out, 0);
	}
}

TEST(the_counters_rule_out_a_loss_while_the_gpu_is_idle)
{
	struct outcome outcome =
		play(&(struct schedule){ I915, .steps = { LAPS(0.3), { REST, 3000 } } });
	const struct eustall_event *silence = &outcome.last[EUSTALL_EVENT_SILENCE];
	assert_int_equal(outcome.events[EUSTALL_EVENT_SILENCE], 1);
	assert_between(silence->end_ns - silence->start_ns, 0, 30 * EUSTALL_MS);
}

TEST(real_bursts_are_counted_at_any_speed_whatever_the_unused_bytes_hold)
{
	const struct step rest = { REST, 900 };
	for (int number = 0; number < 2 * 4 * 4; number++) {
		struct schedule schedules[] = {
			{ .steps = { BURST(0.01) } },
			{ .steps = { BURST(0.99, SPIN), rest } },
			{ .steps = { LAPS(1), { REST, 30 }, BURST(0.9), rest } },
			{ .steps = { BURST(0.05), rest, BURST(0.1), rest, BURST(0.2), rest } },
		};
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(schedules); i++) {
			schedules[i].driver = number % 2 ? XE_SILENT : I915;
			schedules[i].unused_bytes = number / 2 % 4;
			schedules[i].old_memory = number / 8;
			struct outcome outcome = play(&schedules[i]);
			assert_int_equal(outcome.counted, outcome.produced);
			assert_windows(&outcome, 0, 0, 0);
			assert_false(outcome.trace_has_old_memory);
		}
	}
}

TEST(a_stream_that_goes_on_has_proved_its_reads_real_on_xe)
{
	struct outcome outcome = play(&(struct schedule){ .steps = { LAPS(1.2, SPIN),
								     { REST, 30 },
								     BURST(0.7, SPIN),
								     { REST, 200 },
								     LAPS(0.1) } });
	assert_int_equal(outcome.counted, outcome.produced);
	assert_windows(&outcome, 0, 0, 0);
}

TEST(a_burst_that_cannot_be_told_from_a_replay_is_a_suspicion)
{
	struct outcome outcome = play(&(struct schedule){
		.steps = { LAPS(1.2, SPIN), { REST, 450 }, BURST(0.7, SPIN), { REST, 900 } } });
	assert_windows(&outcome, 0, 1, 0);
	assert_int_equal(outcome.discarded_reads, 1);
	assert_int_equal(outcome.untold, 0);
}

TEST(new_records_that_happen_to_end_where_a_replay_would_are_counted)
{
	struct outcome outcome =
		play(&(struct schedule){ .steps = { LAPS(2, .cores = 1), { REST, 900 } } });
	assert_true(outcome.was_aligned_by_chance);
	assert_int_equal(outcome.counted, outcome.produced);
	assert_windows(&outcome, 0, 0, 1);
}

TEST(a_burst_long_before_an_engine_reset_on_i915_is_counted)
{
	struct outcome outcome = play(&(struct schedule){
		I915, .steps = { BURST(0.05), { REST, 1200 }, { ENGINE_RESET }, { REST, 500 } } });
	assert_int_equal(outcome.counted, outcome.produced);
	assert_windows(&outcome, 1, 0, 0);
}

TEST(a_second_reset_that_i915_does_not_count_is_found_too)
{
	const struct step reset = { ENGINE_RESET, .is_uncounted = true };
	struct outcome outcome = play(
		&(struct schedule){ I915, .steps = { LAPS(1.3), reset, LAPS(1.3), reset, GO_ON } });
	assert_int_equal(outcome.falsely_counted + outcome.untold, 0);
	assert_between(outcome.discarded, 0, 2 * TWO_PASSES);
	assert_windows(&outcome, 2, 0, 0);
}

TEST(of_bursts_that_recur_on_i915_only_the_first_is_suspected)
{
	const struct step rest = { REST, 200 }, burst = BURST(0.7, SPIN);
	struct outcome outcome =
		play(&(struct schedule){ I915, .steps = { LAPS(1.2, SPIN), rest, burst, LAPS(0.1),
							  burst, LAPS(0.1), burst } });
	assert_int_equal(outcome.discarded_reads, 1);
	assert_windows(&outcome, 0, 1, 0);
}

TEST(a_slow_reader_does_not_hide_a_replay_that_i915_did_not_count)
{
	struct outcome outcome =
		play(&(struct schedule){ I915, .steps = { LAPS(1.1),
							  { STALL_READER, 900 },
							  { REST, 800 },
							  { ENGINE_RESET, .is_uncounted = true },
							  { REST, 200 },
							  GO_ON } });
	assert_true(outcome.replayed > 0);
	assert_int_equal(outcome.falsely_counted + outcome.untold, 0);
	assert_windows(&outcome, 0, 1, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_silent_reset_on_xe_is_established_and_its_replay_is_left_out),
		cmocka_unit_test(a_replay_in_the_last_moments_of_a_run_is_left_out),
		cmocka_unit_test(a_small_replay_in_one_read_with_many_real_records_is_suspected),
		cmocka_unit_test(the_replay_of_a_spin_loop_is_only_suspected),
		cmocka_unit_test(a_hang_and_its_reset_count_once),
		cmocka_unit_test(a_second_silent_reset_is_noticed_too),
		cmocka_unit_test(
			the_replay_after_an_engine_reset_on_i915_is_left_out_and_the_stream_goes_on),
		cmocka_unit_test(work_without_records_gives_a_restart_and_no_claim),
		cmocka_unit_test(every_tile_is_restarted_when_their_gpu_works_without_records),
		cmocka_unit_test(work_without_records_at_the_end_of_a_run_is_a_suspicion),
		cmocka_unit_test(a_reset_that_nothing_could_show_lies_in_a_silence),
		cmocka_unit_test(the_counters_rule_out_a_loss_while_the_gpu_is_idle),
		cmocka_unit_test(
			real_bursts_are_counted_at_any_speed_whatever_the_unused_bytes_hold),
		cmocka_unit_test(a_stream_that_goes_on_has_proved_its_reads_real_on_xe),
		cmocka_unit_test(a_burst_that_cannot_be_told_from_a_replay_is_a_suspicion),
		cmocka_unit_test(new_records_that_happen_to_end_where_a_replay_would_are_counted),
		cmocka_unit_test(a_burst_long_before_an_engine_reset_on_i915_is_counted),
		cmocka_unit_test(a_second_reset_that_i915_does_not_count_is_found_too),
		cmocka_unit_test(of_bursts_that_recur_on_i915_only_the_first_is_suspected),
		cmocka_unit_test(a_slow_reader_does_not_hide_a_replay_that_i915_did_not_count),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
