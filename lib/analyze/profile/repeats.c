#include "profile/repeats.h"

#include "base/intern.h"

#define PROBES 256
#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
/* Short runs survive small reads. Long ones stand out even among few different records. */
#define SHORT_RUN 4
#define LONG_RUN 16
#define MIN_ECHOES 8
#define MIN_ECHO_SHARE 0.1
#define CONTROL_MARGIN 2

/* Runs of records, spread evenly over one stretch. */
struct probes {
	size_t first;
	size_t size;
	/** A replay keeps the order of records, so reversed runs recur only by chance. */
	bool reversed;
	size_t count;
	size_t positions[PROBES];
	uint32_t runs[PROBES];
};

enum probe_set {
	NEW,
	NEW_REVERSED,
	EARLIER,
	SET_COUNT
};

struct search {
	const uint64_t *hashes;
	size_t count;
	size_t run_length;
	struct eustall_intern runs;
	/** For each run, where it occurs earliest. */
	size_t oldest[SET_COUNT * PROBES];
};

static void search_deinit(struct search *search)
{
	eustall_intern_deinit(&search->runs);
}

static struct eustall_error *place_probes(struct search *search, struct probes *probes)
{
	size_t length = search->run_length;
	size_t choices = probes->size < length ? 0 : probes->size - length + 1;
	probes->count = EUSTALL_MIN(choices, PROBES);
	for (size_t i = 0; i < probes->count; i++) {
		size_t position = probes->positions[i] =
			probes->first + i * choices / probes->count;
		uint64_t run = 0;
		for (size_t k = 0; k < length; k++)
			run = run * MULTIPLIER +
			      search->hashes[position + (probes->reversed ? k : length - 1 - k)];
		EUSTALL_TRY(eustall_intern_add(&search->runs, &run, sizeof(run), &probes->runs[i]));
	}
	return NULL;
}

static void find_oldest(struct search *search)
{
	uint64_t leaving = 1;
	for (size_t k = 0; k < search->run_length; k++)
		leaving *= MULTIPLIER;
	uint64_t run = 0;
	for (size_t position = search->count; position-- > 0;) {
		size_t end = position + search->run_length;
		run = run * MULTIPLIER + search->hashes[position] -
		      (end < search->count ? leaving * search->hashes[end] : 0);
		uint32_t number = eustall_intern_find(&search->runs, &run, sizeof(run));
		if (number != EUSTALL_NOT_FOUND && end <= search->count)
			search->oldest[number] = EUSTALL_MAX(search->oldest[number], position);
	}
}

struct matches {
	size_t all;
	size_t distinct;
	double distinct_share;
};

static struct matches count_matches(const struct search *search, const struct probes *probes)
{
	struct matches matches = { 0 };
	bool counted[SET_COUNT * PROBES] = { 0 };
	for (size_t i = 0; i < probes->count; i++) {
		uint32_t run = probes->runs[i];
		if (search->oldest[run] < probes->positions[i] + search->run_length)
			continue;
		matches.all++;
		matches.distinct += !counted[run];
		counted[run] = true;
	}
	matches.distinct_share = (double)matches.distinct / (double)EUSTALL_MAX(probes->count, 1);
	return matches;
}

static struct eustall_error *search_runs(const uint64_t *hashes, size_t count, size_t new_count,
					 size_t real_count, size_t run_length,
					 struct eustall_repeats *repeats)
{
	struct search search EUSTALL_CLEANUP(search_deinit) = { hashes, count, run_length };
	struct probes sets[SET_COUNT] = {
		[NEW] = { 0, new_count },
		[NEW_REVERSED] = { 0, new_count, .reversed = true },
		[EARLIER] = { new_count, EUSTALL_MIN(new_count, real_count) },
	};
	for (size_t set = 0; set < SET_COUNT; set++)
		EUSTALL_TRY(place_probes(&search, &sets[set]));
	find_oldest(&search);

	struct matches found = count_matches(&search, &sets[NEW]);
	double by_chance = count_matches(&search, &sets[NEW_REVERSED]).distinct_share;
	double by_habit = count_matches(&search, &sets[EARLIER]).distinct_share;
	repeats->are_stale |= 2 * found.all > sets[NEW].count;
	double excess = found.distinct_share - CONTROL_MARGIN * EUSTALL_MAX(by_chance, by_habit);
	repeats->echo |= found.distinct >= MIN_ECHOES && excess >= MIN_ECHO_SHARE;
	repeats->faint_echo |= run_length == LONG_RUN && excess > 0;
	return NULL;
}

struct eustall_error *eustall_find_repeats(const uint64_t *hashes, size_t count, size_t new_count,
					   size_t real_count, struct eustall_repeats *ret)
{
	*ret = (struct eustall_repeats){ 0 };
	new_count = EUSTALL_MIN(new_count, count);
	real_count = EUSTALL_MIN(real_count, count - new_count);
	EUSTALL_TRY(search_runs(hashes, count, new_count, real_count, SHORT_RUN, ret));
	return search_runs(hashes, count, new_count, real_count, LONG_RUN, ret);
}
