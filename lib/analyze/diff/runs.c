/* What is known of each run as a whole. */
#include <math.h>

#include "diff/model.h"

/* The variance per sample that is assumed where a file does not tell the size of its records. */
#define ASSUMED_DISPERSION 16
#define ASSUMED_SUBSAMPLED_DISPERSION 64
/* Only some records are measured, and a kernel's can be larger than those of the whole run. */
#define DISPERSION_ALLOWANCE 1.5

static double real_or_nan(struct eustall_query *row, int column)
{
	return eustall_query_is_null(row, column) ? NAN : eustall_query_real(row, column);
}

static struct eustall_error *describe_inputs(struct eustall_diff *diff, struct eustall_store *store,
					     struct eustall_diff_run *run)
{
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT min(path) || iif(count(*) > 1, printf(' and %d more', count(*) - 1), ''), "
		"(SELECT group_concat(tool, ', ') "
		"FROM (SELECT DISTINCT tool FROM traces ORDER BY 1)), "
		"(SELECT group_concat(name, ', ') "
		"FROM (SELECT DISTINCT device_name AS name FROM streams ORDER BY 1)), "
		"total(1.0 * end_ns - start_ns) / 1e9 / "
		"count(DISTINCT iif(end_ns, recording, NULL)), "
		"iif(min(loss_known) OR EXISTS (SELECT 1 FROM windows), "
		"(SELECT count(*) FROM windows), -1), "
		"max(tool = 'iaprof') FROM traces",
		"") {
		EUSTALL_TRY(eustall_diff_keep(diff, eustall_query_text(row, 0), &run->path));
		EUSTALL_TRY(eustall_diff_keep(diff, eustall_query_text(row, 1), &run->tool));
		EUSTALL_TRY(eustall_diff_keep(diff, eustall_query_text(row, 2), &run->gpu));
		run->duration_s = real_or_nan(row, 3);
		run->drop_windows = eustall_query_int(row, 4);
		run->is_subsampled = eustall_query_int(row, 5);
	}
	return eustall_store_check(store);
}

static void describe_streams(struct eustall_diff *diff, struct eustall_store *store,
			     struct eustall_diff_run *run)
{
	double samples = 0, records = 0, squares = 0;
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT rate_cycles, reference_clock_hz, records, samples, dispersion, " EUSTALL_REASON_COLUMNS
		" FROM stream_totals WHERE samples > 0",
		"") {
		int64_t rate_cycles = eustall_query_int(row, 0);
		run->rate_cycles =
			samples == 0 || run->rate_cycles == rate_cycles ? rate_cycles : 0;
		diff->rates_known &= rate_cycles > 0;
		diff->clocks_known &= rate_cycles > 0 && eustall_query_int(row, 1) > 0;
		records += real_or_nan(row, 2);
		samples += eustall_query_real(row, 3);
		squares += eustall_query_real(row, 3) * real_or_nan(row, 4);
		struct eustall_counts counts;
		diff->reasons &= eustall_query_counts(row, 5, &counts);
	}

	if (squares > 0)
		run->dispersion = DISPERSION_ALLOWANCE * squares / samples;
	else if (records > 0) /* As if their sizes were geometric. */
		run->dispersion = fmax(1, 2 * samples / records - 1);
	else
		run->dispersion =
			run->is_subsampled ? ASSUMED_SUBSAMPLED_DISPERSION : ASSUMED_DISPERSION;
}

static void compare_periods(struct eustall_diff *diff, struct eustall_store *store)
{
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT " EUSTALL_PERIOD_SQL
			     " FROM stream_totals WHERE samples > 0 ORDER BY id",
			     "ii", (int64_t)diff->rates_known, (int64_t)diff->clocks_known) {
		double period = eustall_query_real(row, 0);
		if (diff->reference_period == 0)
			diff->reference_period = period;
		diff->rates_differ |= period != diff->reference_period;
	}
}

struct eustall_error *eustall_diff_describe(struct eustall_diff *diff,
					    struct eustall_store *const *stores)
{
	diff->reasons = EUSTALL_ALL_REASONS;
	diff->rates_known = diff->clocks_known = true;
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		EUSTALL_TRY(describe_inputs(diff, stores[side], &diff->runs[side]));
		describe_streams(diff, stores[side], &diff->runs[side]);
	}
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		compare_periods(diff, stores[side]);
		EUSTALL_TRY(eustall_store_check(stores[side]));
	}
	return NULL;
}
