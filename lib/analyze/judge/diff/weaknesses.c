/* What could make two runs differ, or look alike, other than the change under test. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "judge/diff/model.h"
#include "store/launches.h"

/* The noise, and the change in the share without a name, from which they are worth a word. */
#define NOTABLE_NOISE 0.10
#define NOTABLE_UNNAMED_SHIFT 0.02
#define NOTABLE_LIMIT_EXCESS 1.5
/* The share of a run's samples that extra launches account for, from which the work differs. */
#define NOTABLE_EXTRA_WORK 0.02

static const char *const side_names[EUSTALL_SIDES] = { "before", "after" };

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

static struct eustall_error *check_failures(struct eustall_diff *diff, enum eustall_side side,
					    struct eustall_store *store)
{
	int64_t status = 0;
	EUSTALL_FOR_EACH(trace, eustall_select_traces(store))
		status = EUSTALL_MAX(status, trace->exit_status);
	if (status)
		EUSTALL_TRY(add(diff, "failed_command",
				"The command of the run %s failed with status %" PRId64 ".",
				side_names[side], status));
	struct eustall_phrase_list ranks = { 0 };
	EUSTALL_FOR_EACH(event, eustall_select_events(store, "rank_exit"))
		eustall_phrase_list_add(&ranks, "rank %s with status %" PRId64,
					eustall_phrase_name(event->text).text, event->value);
	if (ranks.count)
		EUSTALL_TRY(add(diff, "failed_ranks", "%s of the run %s failed: %s.",
				eustall_phrase_counted(ranks.count, "rank").text, side_names[side],
				eustall_phrase_list_join(&ranks).text));
	return eustall_store_check(store);
}

static struct eustall_error *check_launches(struct eustall_diff *diff)
{
	struct eustall_phrase_list list = { 0 };
	double extra_work = 0;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		const int64_t *launches = kernel->part.launches;
		enum eustall_side more = launches[EUSTALL_AFTER] > launches[EUSTALL_BEFORE];
		/* The user who pairs kernels by hand knows that they do the same work. */
		if (launches[more] == launches[!more] || kernel->rule == EUSTALL_PAIRED_BY_OPTION ||
		    eustall_change_lacks(&kernel->part.change, more))
			continue;
		extra_work += (1 - (double)launches[!more] / (double)launches[more]) *
			      kernel->part.change.sides[more].corrected /
			      diff->whole.change.sides[more].corrected;
		eustall_phrase_list_add(
			&list, "%s from %s to %s",
			eustall_phrase_name(eustall_diff_latest(diff, kernel->labels)).text,
			eustall_phrase_count(launches[EUSTALL_BEFORE]).text,
			eustall_phrase_count(launches[EUSTALL_AFTER]).text);
	}
	if (extra_work <= NOTABLE_EXTRA_WORK)
		return NULL;
	return add(diff, "other_launches", "The number of launches changed: %s.",
		   eustall_phrase_list_join(&list).text);
}

/* With a new kernel in its place, it may have been renamed or fused. */
static struct eustall_error *check_skipped_kernels(struct eustall_diff *diff,
						   struct eustall_store *const *stores)
{
	struct eustall_phrase_list skipped = { 0 };
	double own_shares[EUSTALL_SIDES] = { 0 };
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		enum eustall_side side = kernel->labels[EUSTALL_BEFORE] == EUSTALL_NOT_FOUND;
		if (kernel->labels[!side] != EUSTALL_NOT_FOUND)
			continue;
		own_shares[side] += kernel->part.change.sides[side].corrected /
				    diff->whole.change.sides[side].corrected;
		if (side == EUSTALL_BEFORE)
			eustall_phrase_list_add(
				&skipped, "%s",
				eustall_phrase_name(eustall_diff_latest(diff, kernel->labels))
					.text);
	}
	if (own_shares[EUSTALL_BEFORE] <= NOTABLE_EXTRA_WORK ||
	    own_shares[EUSTALL_AFTER] > NOTABLE_EXTRA_WORK ||
	    !eustall_store_launch_overview(stores[EUSTALL_AFTER])->launches)
		return NULL;
	return add(
		diff, "other_launches",
		"The run after did not launch %s. If another kernel took over that work, say so with --pair.",
		eustall_phrase_list_join(&skipped).text);
}

static struct eustall_error *check_run(struct eustall_diff *diff, enum eustall_side side,
				       struct eustall_store *store)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	int64_t broken = eustall_store_count_windows(store, "damage") +
			 eustall_store_count_windows(store, "truncation");
	const struct {
		bool applies;
		const char *kind;
		const char *text;
	} flaws[] = {
		{ run->windows > broken, "drops",
		  "has drop windows, so its samples are too few by an unknown amount." },
		{ run->incomplete_traces, "incomplete",
		  "is damaged or cut short, so its samples are too few." },
		{ run->unreadable_inputs, "incomplete", "lacks inputs that could not be read." },
		{ run->missing_pieces, "incomplete", "lacks pieces of a split recording." },
		{ run->failed_streams, "incomplete",
		  "has a stream that failed, so its samples are too few." },
		{ run->was_paused, "paused", "was paused, so it covers only part of the work." },
		{ run->had_other_clients, "other_clients",
		  "shared the GPU with other processes, whose samples it includes." },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(flaws); i++)
		if (flaws[i].applies)
			EUSTALL_TRY(add(diff, flaws[i].kind, "The run %s %s", side_names[side],
					flaws[i].text));
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (!(diff->reasons >> reason & 1) && run->sums.counts.of[reason])
			EUSTALL_TRY(add(diff, "missing_counter",
					"Samples with the reason '%s' are left out of "
					"the run %s, because not every input counts them.",
					eustall_reasons[reason].name, side_names[side]));
	return eustall_store_check(store);
}

/* Either text is NULL if it is unknown. */
static struct eustall_error *check_alike(struct eustall_diff *diff, const char *kind,
					 const char *subject, const char *before, const char *after)
{
	if (!before || !after || strcmp(before, after) == 0)
		return NULL;
	return add(diff, kind, "The %s differ: %s before, %s after.", subject, before, after);
}

/* The flags say which runs the option cut off. */
static struct eustall_error *check_end(struct eustall_diff *diff, const char *option, bool before,
				       bool after)
{
	if (!before && !after)
		return NULL;
	diff->gate_obstacle = "a run was cut off at a fixed time";
	return add(
		diff, "fixed_end",
		"%s gives %s a fixed end, by which slower code has done less work in as many samples.",
		option, which_runs(before, after));
}

static struct eustall_error *check_conditions(struct eustall_diff *diff,
					      struct eustall_store *before,
					      struct eustall_store *after)
{
	struct eustall_conditions_row old = eustall_store_conditions(before),
				      new = eustall_store_conditions(after);
	/* The same work gives the same samples on any number of tiles, but not on another model. */
	if (old.gpus && new.gpus && diff->runs[EUSTALL_BEFORE].gpu != diff->runs[EUSTALL_AFTER].gpu)
		diff->gate_obstacle = "the runs are from different GPUs";
	EUSTALL_TRY(check_alike(diff, "other_gpu", "GPUs", old.gpus, new.gpus));
	EUSTALL_TRY(
		check_alike(diff, "other_gpu", "GPUs' record layouts", old.layouts, new.layouts));
	EUSTALL_TRY(check_alike(diff, "other_tool", "tools",
				eustall_store_overview(before)->tool_names,
				eustall_store_overview(after)->tool_names));
	EUSTALL_TRY(check_alike(diff, "other_filter", "filters", old.filters ?: "none",
				new.filters ?: "none"));
	EUSTALL_TRY(check_end(diff, "--time", old.has_time_limit, new.has_time_limit));
	EUSTALL_TRY(check_end(diff, "--duration", old.has_deadline, new.has_deadline));
	return eustall_store_check(before) ?: eustall_store_check(after);
}

static struct eustall_error *check_common_kernels(struct eustall_diff *diff)
{
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (eustall_change_has_both(&diff->kernels.items[i].part.change))
			return NULL;
	if (!diff->kernels.count)
		return NULL;
	diff->gate_obstacle = "the runs have no kernel in common";
	return add(
		diff, "other_kernels",
		"The runs have no kernel in common. If they do the same work, say which kernels belong together with --pair.");
}

static struct eustall_error *check_names(struct eustall_diff *diff)
{
	double shares[EUSTALL_SIDES];
	for (int side = 0; side < EUSTALL_SIDES; side++)
		shares[side] = diff->unnamed.change.sides[side].corrected /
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
	double smallest = 100 * expm1(eustall_margin_floor(
					eustall_margin_for(diff->kernels.count + 1, noise / 100)));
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
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(check_failures(diff, side, stores[side]));
	EUSTALL_TRY(check_launches(diff));
	EUSTALL_TRY(check_skipped_kernels(diff, stores));
	diff->work_differences = diff->weaknesses.count;

	EUSTALL_TRY(check_amounts(diff));
	EUSTALL_TRY(check_limit(diff));
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(check_run(diff, side, stores[side]));
	EUSTALL_TRY(check_conditions(diff, stores[EUSTALL_BEFORE], stores[EUSTALL_AFTER]));
	EUSTALL_TRY(check_common_kernels(diff));
	return check_names(diff);
}
