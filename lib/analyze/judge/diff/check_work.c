/* Whether the runs did the same work. */
#include <inttypes.h>

#include "judge/diff/checks.h"
#include "judge/diff/phrases.h"
#include "store/launches.h"

/* The share of a run's samples that extra launches account for, from which the work differs. */
#define NOTABLE_EXTRA_WORK 0.02

static struct eustall_error *check_failures(struct eustall_diff *diff, enum eustall_side side,
					    struct eustall_store *store)
{
	int64_t status = 0;
	EUSTALL_FOR_EACH(trace, eustall_select_traces(store))
		status = EUSTALL_MAX(status, trace->exit_status);
	if (status)
		EUSTALL_TRY(eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_FAILED_COMMAND, EUSTALL_HARM(VOIDS),
			"The command of the run %s failed with status %" PRId64 ".",
			eustall_side_name(side), status));
	struct eustall_phrase_list ranks = { 0 };
	EUSTALL_FOR_EACH(event, eustall_select_events(store, EUSTALL_EVENT_EXIT))
		eustall_phrase_list_add(&ranks, "rank %s with status %" PRId64,
					eustall_phrase_name(event->text).text, event->value);
	if (ranks.count)
		EUSTALL_TRY(eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_FAILED_RANKS, EUSTALL_HARM(VOIDS),
			"%s of the run %s failed: %s.",
			eustall_phrase_counted(ranks.count, "rank").text, eustall_side_name(side),
			eustall_phrase_list_join(&ranks).text));
	return eustall_store_check(store);
}

static struct eustall_error *check_launches(struct eustall_diff *diff)
{
	struct eustall_phrase_list list = { 0 };
	double extra_work = 0;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		const struct eustall_diff_part *part = &kernel->part;
		const int64_t *launches = part->launches;
		enum eustall_side more = launches[EUSTALL_AFTER] > launches[EUSTALL_BEFORE];
		/* The user who pairs kernels by hand knows that they do the same work. */
		if (launches[more] == launches[!more] || kernel->rule == EUSTALL_PAIRED_BY_OPTION ||
		    part->has_short_launches[!more] || eustall_change_lacks(&part->change, more))
			continue;
		extra_work += (1 - (double)launches[!more] / (double)launches[more]) *
			      part->change.sides[more].corrected /
			      diff->whole.change.sides[more].corrected;
		eustall_phrase_list_add(&list, "%s from %s to %s",
					eustall_diff_kernel_name(diff, kernel).text,
					eustall_phrase_diff_launches(part, EUSTALL_BEFORE).text,
					eustall_phrase_diff_launches(part, EUSTALL_AFTER).text);
	}
	if (extra_work <= NOTABLE_EXTRA_WORK)
		return NULL;
	return eustall_diff_add_weakness(diff, EUSTALL_WEAK_OTHER_LAUNCHES, EUSTALL_HARM(VOIDS),
					 "The number of launches changed: %s.",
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
			eustall_phrase_list_add(&skipped, "%s",
						eustall_diff_kernel_name(diff, kernel).text);
	}
	if (own_shares[EUSTALL_BEFORE] <= NOTABLE_EXTRA_WORK ||
	    own_shares[EUSTALL_AFTER] > NOTABLE_EXTRA_WORK ||
	    !eustall_store_launch_overview(stores[EUSTALL_AFTER])->kernels)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_OTHER_LAUNCHES, EUSTALL_HARM(VOIDS),
		"The run after did not launch %s. If another kernel took over that work, say so with --pair.",
		eustall_phrase_list_join(&skipped).text);
}

struct eustall_error *eustall_diff_check_work(struct eustall_diff *diff,
					      struct eustall_store *const *stores)
{
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(check_failures(diff, side, stores[side]));
	EUSTALL_TRY(check_launches(diff));
	return check_skipped_kernels(diff, stores);
}

/* Whether a run is shown to have launched each kernel at least as often as the other did. */
static bool did_no_less(const struct eustall_diff *diff, enum eustall_side side)
{
	bool any = false;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_part *part = &diff->kernels.items[i].part;
		if (eustall_change_has_both(&part->change) &&
		    (!part->launches[side] || part->launches[side] < part->launches[!side]))
			return false;
		any |= part->launches[side] > 0;
	}
	return any && !diff->runs[!side].coverage.has_short_launches;
}

struct eustall_error *eustall_diff_check_short_launches(struct eustall_diff *diff,
							struct eustall_store *const *stores)
{
	bool is_counted[EUSTALL_SIDES];
	for (int side = 0; side < EUSTALL_SIDES; side++)
		is_counted[side] = eustall_store_launch_overview(stores[side])->kernels > 0;
	/* The program's launches can be counted, so their absence is a loss and not its nature. */
	if (is_counted[EUSTALL_BEFORE] != is_counted[EUSTALL_AFTER])
		return eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_SHORT_LAUNCHES, EUSTALL_HARM(UNPROVEN),
			"Only %s has counts of launches, so nothing shows that the work was the same.",
			eustall_which_runs(is_counted[EUSTALL_BEFORE], is_counted[EUSTALL_AFTER]));
	bool before = diff->runs[EUSTALL_BEFORE].coverage.has_short_launches;
	bool after = diff->runs[EUSTALL_AFTER].coverage.has_short_launches;
	if (!before && !after)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_SHORT_LAUNCHES,
		did_no_less(diff, EUSTALL_AFTER)    ? EUSTALL_HARM(FEIGNS)
		: did_no_less(diff, EUSTALL_BEFORE) ? EUSTALL_HARM(HIDES)
						    : EUSTALL_HARM_UNKNOWN,
		"The counts of launches may be short in %s, so they do not show that the work was the same.",
		eustall_which_runs(before, after));
}
