/* What is known of each run as a whole. */
#include <inttypes.h>
#include <math.h>

#include "judge/diff/model.h"
#include "judge/phrase.h"

/* The variance per sample that is assumed where a file does not tell the size of its records. */
#define ASSUMED_DISPERSION 16
#define ASSUMED_SUBSAMPLED_DISPERSION 64
/* Only some records are measured, and a kernel's can be larger than those of the whole run. */
#define DISPERSION_ALLOWANCE 1.5

static struct eustall_error *describe_inputs(struct eustall_diff *diff,
					     const struct eustall_overview_row *inputs,
					     struct eustall_diff_run *run)
{
	struct eustall_phrase several =
		eustall_phrase("%s and %" PRId64 " more", inputs->path, inputs->traces - 1);
	EUSTALL_TRY(eustall_diff_keep(diff, inputs->traces > 1 ? several.text : inputs->path,
				      &run->path));
	EUSTALL_TRY(eustall_diff_keep(diff, inputs->tool_names, &run->tool));
	run->duration_s = inputs->mean_duration_s;
	run->drop_windows = inputs->all_know_loss || inputs->windows > 0
				    ? eustall_or_zero(inputs->windows)
				    : -1;
	run->knows_loss = inputs->all_know_loss;
	run->is_subsampled = inputs->is_subsampled;
	return eustall_diff_keep(diff, inputs->device_names, &run->gpu);
}

static void describe_streams(struct eustall_diff *diff, struct eustall_store *store,
			     struct eustall_diff_run *run)
{
	double samples = 0, records = 0, squares = 0;
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT)) {
		if (!stream->sums.samples)
			continue;
		int64_t rate_cycles = eustall_or_zero(stream->rate_cycles);
		run->rate_cycles =
			samples == 0 || run->rate_cycles == rate_cycles ? rate_cycles : 0;
		diff->rates_known &= rate_cycles > 0;
		diff->clocks_known &= rate_cycles > 0 && stream->reference_clock_hz > 0;
		records += eustall_or_nan(stream->records);
		samples += (double)stream->sums.samples;
		squares += (double)stream->sums.samples * stream->dispersion;
		diff->reasons &= stream->sums.known;
	}

	if (squares > 0)
		run->dispersion = DISPERSION_ALLOWANCE * squares / samples;
	else if (records > 0) /* As if their sizes were geometric. */
		run->dispersion = fmax(1, 2 * samples / records - 1);
	else
		run->dispersion =
			run->is_subsampled ? ASSUMED_SUBSAMPLED_DISPERSION : ASSUMED_DISPERSION;
}

double eustall_diff_period(const struct eustall_diff *diff, int64_t rate_cycles, int64_t clock_hz)
{
	return (diff->rates_known ? (double)rate_cycles : 1) /
	       (diff->clocks_known ? (double)clock_hz : 1);
}

static void compare_periods(struct eustall_diff *diff, struct eustall_store *store)
{
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT)) {
		if (!stream->sums.samples)
			continue;
		double period =
			eustall_diff_period(diff, stream->rate_cycles, stream->reference_clock_hz);
		if (diff->reference_period == 0)
			diff->reference_period = period;
		diff->rates_differ |= period != diff->reference_period;
	}
}

/* A window can hold all that its stream had to give, so the rate is the highest of any stream. */
static double find_peak_samples_per_ns(const struct eustall_diff *diff,
				       struct eustall_store *const *stores)
{
	double most = 0;
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_FOR_EACH(peak, eustall_select_stream_peaks(stores[side]))
			most = fmax(most, peak->samples_per_ns *
						  eustall_diff_period(diff, peak->rate_cycles,
								      peak->reference_clock_hz) /
						  diff->reference_period);
	return most;
}

struct eustall_error *eustall_diff_describe(struct eustall_diff *diff,
					    struct eustall_store *const *stores)
{
	diff->reasons = EUSTALL_ALL_REASONS;
	diff->rates_known = diff->clocks_known = true;
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		EUSTALL_TRY(describe_inputs(diff, eustall_store_overview(stores[side]),
					    &diff->runs[side]));
		describe_streams(diff, stores[side], &diff->runs[side]);
		diff->runs[side].conditions = eustall_store_conditions(stores[side]);
		diff->runs[side].coverage = eustall_store_coverage(stores[side]);
	}
	for (int side = 0; side < EUSTALL_SIDES; side++)
		compare_periods(diff, stores[side]);
	diff->peak_samples_per_ns = find_peak_samples_per_ns(diff, stores);
	return eustall_store_check(stores[EUSTALL_BEFORE])
		       ?: eustall_store_check(stores[EUSTALL_AFTER]);
}
