/* Thousands of seeded schedules, whose reports must agree with the truth. */
#include "base/clock.h"
#include "schedule.h"
#include "unit.h"

#define PICK(draft, ...)                         \
	((const double[]){ __VA_ARGS__ })[below( \
		draft, EUSTALL_ARRAY_SIZE(((const double[]){ __VA_ARGS__ })))]

#define DRIVERS (I915_ROOT + 1)
/* For each tile and reset: two passes of the reader, each of at most two reads. */
#define MAX_DISCARDED_READS 4

struct draft {
	struct schedule schedule;
	uint64_t random;
	int step_count;
	/** The sampling clock, against the one that is assumed. */
	double clock;
	bool has_spin;
	bool has_late_worker;
};

static int below(struct draft *draft, size_t limit)
{
	return (int)(next_random(&draft->random) % limit);
}

static bool one_in(struct draft *draft, size_t count)
{
	return below(draft, count) == 0;
}

static void add(struct draft *draft, struct step step)
{
	assert_true(draft->step_count < MAX_STEPS - 1);
	draft->schedule.steps[draft->step_count++] = step;
}

static void add_work(struct draft *draft, int least_ms)
{
	struct step work = { WORK, least_ms + (int)PICK(draft, 2, 20, 100, 400, 900) };
	work.pace = FULL_PACE * draft->clock * PICK(draft, 0.1, 0.5, 1);
	work.addresses = (int)PICK(draft, 1, 4, 30, 30, 300, 300);
	work.cores = one_in(draft, 4) ? 1 + (unsigned)below(draft, (1 << CORES) - 1) : 0;
	draft->has_spin |= work.addresses == 1;
	add(draft, (struct step){ LAUNCH });
	add(draft, work);
}

static void add_phases(struct draft *draft)
{
	for (int count = 1 + below(draft, 3); count--;) {
		if (one_in(draft, 8)) {
			draft->has_late_worker = true;
			add(draft, (struct step){ STARVE_WORKER, (int)PICK(draft, 20, 40) });
		}
		if (one_in(draft, 8))
			add(draft, (struct step){ STALL_READER, (int)PICK(draft, 30, 200, 700) });
		add_work(draft, 0);
		/* A worker that is late at a pause or at the end loses records unseen. */
		add(draft, (struct step){ REST, (int)PICK(draft, 45, 45, 150, 700) });
		if (!one_in(draft, 8))
			continue;
		add(draft, (struct step){ PAUSE });
		add(draft, (struct step){ REST, (int)PICK(draft, 10, 100) });
		add(draft, (struct step){ RESUME });
	}
}

static struct draft draft_of(uint64_t seed, enum driver driver)
{
	struct draft draft = { .random = seed * 4 + driver };
	struct schedule *schedule = &draft.schedule;
	schedule->seed = seed;
	schedule->driver = driver;
	schedule->has_two_tiles = driver >= I915 && one_in(&draft, 3);
	for (int core = 0; seed % 2 && core < CORES; core++)
		schedule->ring_starts[core] = below(&draft, 2 * RING_RECORDS);
	schedule->old_memory = below(&draft, OLD_SPARSE + 1);
	schedule->unused_bytes = one_in(&draft, 2) ? UNUSED_ZEROED : below(&draft, 4);
	schedule->worker_period_ms = (int)PICK(&draft, 5, 6, 12, 20);
	schedule->is_unseen = one_in(&draft, 4);
	schedule->stall_chance = PICK(&draft, 0, 0, 0.002, 0.02);
	schedule->interval_ms = (int)PICK(&draft, 0, 0, 0, 0, 50, 200);
	draft.clock = PICK(&draft, 0.125, 1, 1, 1, 8);
	add_phases(&draft);
	return draft;
}

static void add_reset(struct draft *draft)
{
	struct step reset = { one_in(draft, 2) ? ENGINE_RESET : FULL_RESET };
	reset.scanned = one_in(draft, 4);
	reset.ms = (int)PICK(draft, 0, 0, 1, 4);
	if (!one_in(draft, 3))
		add_work(draft, 0);
	add(draft, reset);
	if (one_in(draft, 4))
		add(draft, (struct step){ HANG });
	add(draft, (struct step){ REST, (int)PICK(draft, 1, 20, 300) });
}

static uint64_t seed_count(void)
{
	const char *text = getenv("EUSTALL_SCHEDULES");
	return (text ? strtoull(text, NULL, 10) : 2400) / 2 / DRIVERS;
}

#define EXPECT(draft, condition)                                            \
	do {                                                                \
		if (!(condition))                                           \
			fail_msg("seed %llu on driver %d: %s",              \
				 (unsigned long long)(draft).schedule.seed, \
				 (draft).schedule.driver, #condition);      \
	} while (0)

TEST(without_a_reset_every_record_is_counted_or_in_a_window)
{
	uint64_t doubted = 0;
	for (uint64_t number = 0; number < DRIVERS * seed_count(); number++) {
		struct draft draft = draft_of(number / DRIVERS, number % DRIVERS);
		struct outcome outcome = play(&draft.schedule);
		EXPECT(draft, outcome.untold == 0 && !outcome.trace_has_old_memory);
		EXPECT(draft, outcome.windows[EUSTALL_LOSS_RESET] == 0);
		/* A spin loop that suddenly runs ten times as fast cannot be told from its replay.
		 */
		EXPECT(draft, outcome.discarded == 0 || draft.has_spin);
		EXPECT(draft, outcome.discarded_reads <= MAX_DISCARDED_READS);
		/* Without counters, a launch that gives no sample is a reason. */
		EXPECT(draft, outcome.restarts == 0 || draft.schedule.is_unseen ||
				      outcome.was_aligned_by_chance);
		doubted += outcome.discarded > 0;
	}
	print_message("%llu of %llu schedules had real records left out as suspect\n",
		      (unsigned long long)doubted, (unsigned long long)(DRIVERS * seed_count()));
	assert_between(doubted, 0, 1 + DRIVERS * seed_count() / 400);
}

TEST(after_a_reset_nothing_old_is_counted_and_little_else_is_discarded)
{
	uint64_t replays = 0, missed = 0;
	for (uint64_t number = 0; number < DRIVERS * seed_count(); number++) {
		struct draft draft = draft_of(number / DRIVERS, number % DRIVERS);
		const struct schedule *schedule = &draft.schedule;
		add_reset(&draft);
		bool goes_on = !one_in(&draft, 4);
		if (goes_on)
			add_work(&draft, 1600);
		add(&draft, (struct step){ REST, 45 });
		struct outcome outcome = play(schedule);
		replays += outcome.replayed > 0;
		missed += outcome.falsely_counted > 0;

		/* Nor can a spin loop that has the time to fill much of a ring between reads. */
		bool reads_are_large = draft.clock > 1 || schedule->stall_chance > 0;
		EXPECT(draft, outcome.falsely_counted == 0 || (draft.has_spin && reads_are_large));
		EXPECT(draft, !outcome.trace_has_old_memory);
		unsigned reads = schedule->driver == XE_TELLING ? 0 : MAX_DISCARDED_READS;
		EXPECT(draft, outcome.discarded_reads <= reads << schedule->has_two_tiles);
		/* What a late worker delivers can be older than the window of its read. */
		uint64_t late = draft.has_late_worker ? outcome.discarded : 0;
		EXPECT(draft, outcome.ruled_out <= late);
		if (goes_on && !schedule->is_unseen) {
			EXPECT(draft, outcome.untold <= late);
			EXPECT(draft,
			       outcome.last_counted_ns[0] > outcome.work_end_ns - 700 * EUSTALL_MS);
		}
	}
	print_message("%llu of %llu replays were counted\n", (unsigned long long)missed,
		      (unsigned long long)replays);
	assert_true(replays > seed_count());
	assert_between(missed, 0, 1 + replays / 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_a_reset_every_record_is_counted_or_in_a_window),
		cmocka_unit_test(after_a_reset_nothing_old_is_counted_and_little_else_is_discarded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
