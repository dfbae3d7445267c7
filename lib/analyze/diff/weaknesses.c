/* What could make two runs differ, or look alike, other than the change under test. */
#include <math.h>
#include <stdarg.h>

#include "diff/model.h"

/* The noise, and the change in the share without a name, from which they are worth a word. */
#define NOTABLE_NOISE 0.10
#define NOTABLE_UNNAMED_SHIFT 0.02
#define NOTABLE_LIMIT_EXCESS 1.5

static const char *const side_names[EUSTALL_SIDES] = { "before", "after" };

/* Each query gives a number that is not 0 if the run has the flaw. */
static const struct flaw {
	const char *kind;
	const char *sql;
	/** Follows "The run before". */
	const char *text;
} flaws[] = {
	{ "drops", "SELECT count(*) FROM windows WHERE cause NOT IN ('damage', 'truncation')",
	  "has drop windows, so its samples are too few by an unknown amount." },
	{ "incomplete", "SELECT count(*) FROM traces WHERE complete = 0",
	  "is damaged or cut short, so its samples are too few." },
	{ "incomplete", "SELECT count(*) FROM unreadable_inputs",
	  "lacks inputs that could not be read." },
	{ "incomplete", "SELECT count(*) FROM missing_pieces",
	  "lacks pieces of a split recording." },
	{ "incomplete", "SELECT count(failure) FROM streams",
	  "has a stream that failed, so its samples are too few." },
	{ "paused", "SELECT count(*) FROM events WHERE kind = 'pause'",
	  "was paused, so it covers only part of the work." },
	{ "other_clients", "SELECT count(*) FROM events WHERE kind = 'other_client'",
	  "shared the GPU with other processes, whose samples it includes." },
};

/* Each query gives a text that should be the same for both runs, or NULL if it is unknown. */
static const struct condition {
	const char *kind;
	const char *sql;
	const char *subject;
} conditions[] = {
	{ "other_gpu",
	  "SELECT group_concat(gpu, ', ') FROM (SELECT printf('%s (0x%04x, %d of its tiles busy)', "
	  "device_name, pci_id, "
	  "count(DISTINCT printf('%d %s %d', recording, pci_address, gt))) AS gpu "
	  "FROM stream_totals AS s JOIN traces AS t ON t.id = s.trace "
	  "WHERE samples > 0 AND pci_id IS NOT NULL GROUP BY pci_id)",
	  "GPUs" },
	{ "other_gpu",
	  "SELECT group_concat(layout, ', ') FROM (SELECT DISTINCT layout FROM stream_totals "
	  "WHERE samples > 0 ORDER BY 1)",
	  "GPUs' record layouts" },
	{ "other_tool",
	  "SELECT group_concat(tool, ', ') FROM (SELECT DISTINCT tool FROM traces ORDER BY 1)",
	  "tools" },
	{ "other_filter",
	  "SELECT ifnull(group_concat(filter, ', '), 'none') "
	  "FROM (SELECT DISTINCT filter FROM traces ORDER BY 1)",
	  "filters" },
};

EUSTALL_PRINTF(3, 4)
static struct eustall_error *add(struct eustall_diff *diff, const char *kind, const char *format,
				 ...)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&diff->weaknesses, 1));
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		return eustall_error_nomem();
	diff->weaknesses.items[diff->weaknesses.count++] = (struct eustall_weakness){ kind, text };
	return NULL;
}

/* Of two flags, one for each run, of which at least one is set. */
static const char *which_runs(bool before, bool after)
{
	return before && after ? "each run" : before ? "the run before" : "the run after";
}

static struct eustall_error *check_run(struct eustall_diff *diff, enum eustall_side side,
				       struct eustall_store *store)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(flaws); i++) {
		if (eustall_store_run(store, flaws[i].sql, ""))
			EUSTALL_TRY(add(diff, flaws[i].kind, "The run %s %s", side_names[side],
					flaws[i].text));
	}
	EUSTALL_FOR_EACH_ROW(row, store, "SELECT " EUSTALL_REASON_COLUMNS " FROM totals", "") {
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
			if (!(diff->reasons >> reason & 1) && eustall_query_int(row, reason))
				EUSTALL_TRY(add(diff, "missing_counter",
						"Samples with the reason '%s' are left out of "
						"the run %s, because not every input counts them.",
						eustall_reasons[reason].name, side_names[side]));
		}
	}
	return eustall_store_check(store);
}

static struct eustall_error *check_condition(struct eustall_diff *diff,
					     struct eustall_store *const *stores,
					     const struct condition *condition)
{
	uint32_t values[EUSTALL_SIDES] = { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND };
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		EUSTALL_FOR_EACH_ROW(row, stores[side], condition->sql, "")
			EUSTALL_TRY(
				eustall_diff_keep(diff, eustall_query_text(row, 0), &values[side]));
		EUSTALL_TRY(eustall_store_check(stores[side]));
	}
	const char *before = eustall_diff_string(diff, values[EUSTALL_BEFORE]);
	const char *after = eustall_diff_string(diff, values[EUSTALL_AFTER]);
	if (!before || !after || before == after)
		return NULL;
	return add(diff, condition->kind, "The %s differ: %s before, %s after.", condition->subject,
		   before, after);
}

static struct eustall_error *check_names(struct eustall_diff *diff)
{
	double shares[EUSTALL_SIDES];
	for (int side = 0; side < EUSTALL_SIDES; side++)
		shares[side] = diff->unnamed.sides[side].corrected /
			       diff->whole.change.sides[side].corrected;
	double before = shares[EUSTALL_BEFORE], after = shares[EUSTALL_AFTER];
	if (before == 1 || after == 1)
		return add(diff, "no_names",
			   "Kernel names are missing in %s, so only the whole runs are compared.",
			   which_runs(before == 1, after == 1));
	if (fabs(after - before) > NOTABLE_UNNAMED_SHIFT)
		return add(
			diff, "unnamed_samples",
			"%.1f%% of the samples before and %.1f%% after fit no kernel, so a kernel "
			"may only seem to have changed.",
			100 * before, 100 * after);
	return NULL;
}

static struct eustall_error *check_amounts(struct eustall_diff *diff)
{
	if (diff->obstacle)
		return add(diff, "not_comparable", "The amounts of samples cannot be compared: %s.",
			   diff->obstacle);
	if (!diff->rates_known)
		EUSTALL_TRY(add(diff, "unknown_rates",
				"A sampling rate is unknown, so both are taken to be the same. If "
				"they were not, only the shares mean anything."));
	bool before = diff->runs[EUSTALL_BEFORE].drop_windows < 0;
	bool after = diff->runs[EUSTALL_AFTER].drop_windows < 0;
	if (before || after)
		EUSTALL_TRY(add(diff, "unknown_loss",
				"Whether samples were lost is unknown for %s.",
				which_runs(before, after)));
	const struct eustall_change *whole = &diff->whole.change;
	if (whole->verdict == EUSTALL_VERDICT_NOISE &&
	    whole->growth.high - whole->growth.estimate > NOTABLE_NOISE)
		return add(diff, "few_samples",
			   "The noise could hide a change of a tenth. Run longer, or sample more "
			   "often with a lower --rate.");
	return NULL;
}

/* A limit far below what can ever stand out would give false comfort. */
static struct eustall_error *check_limit(struct eustall_diff *diff)
{
	double noise = diff->options.run_noise_percent;
	double z = eustall_margin_for(diff->kernels.count + 1, 0).z;
	double smallest = 100 * expm1(z * M_SQRT2 * noise / 100);
	if (!(smallest > NOTABLE_LIMIT_EXCESS * diff->options.fail_above_percent))
		return NULL;
	return add(diff, "limit_within_noise",
		   "Equal runs are taken to vary by %g%%, so no growth under %.1f%% can fail. If "
		   "yours vary less, lower --noise.",
		   noise, smallest);
}

struct eustall_error *eustall_diff_weigh(struct eustall_diff *diff,
					 struct eustall_store *const *stores)
{
	EUSTALL_TRY(check_amounts(diff));
	EUSTALL_TRY(check_limit(diff));
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(check_run(diff, side, stores[side]));
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(conditions); i++)
		EUSTALL_TRY(check_condition(diff, stores, &conditions[i]));
	return check_names(diff);
}
