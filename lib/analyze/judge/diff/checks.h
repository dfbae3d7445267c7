/* The search for weaknesses, which eustall_diff_weigh() directs. */
#pragma once

#include "judge/diff/model.h"

static inline const char *eustall_side_name(enum eustall_side side)
{
	return side == EUSTALL_BEFORE ? "before" : "after";
}

/** Of two flags, one for each run, of which at least one is set. */
static inline const char *eustall_which_runs(bool before, bool after)
{
	return before && after ? "each run" : before ? "the run before" : "the run after";
}

EUSTALL_PRINTF(4, 5)
struct eustall_error *eustall_diff_add_weakness(struct eustall_diff *diff,
						enum eustall_weakness_kind kind,
						struct eustall_harm harm, const char *format, ...);

/** The harm if these runs lack an unknown amount of their work. */
struct eustall_harm eustall_harm_of_lack(const struct eustall_diff *diff, bool before, bool after);

/** Failed commands and other launches, which show that the work differs. */
struct eustall_error *eustall_diff_check_work(struct eustall_diff *diff,
					      struct eustall_store *const *stores);
/** Counts of launches that cannot show whether it does. */
struct eustall_error *eustall_diff_check_short_launches(struct eustall_diff *diff,
							struct eustall_store *const *stores);
/** Work of one run that went unsampled, and samples that are not its work. */
struct eustall_error *eustall_diff_check_coverage(struct eustall_diff *diff, enum eustall_side side,
						  struct eustall_store *store);
/** Work that keeps less of the GPU busy, and so takes longer than its samples say. */
struct eustall_error *eustall_diff_check_spread(struct eustall_diff *diff,
						struct eustall_store *const *stores);
/** Growth that lies outside the kernels that were surely found in both runs. */
struct eustall_error *eustall_diff_check_names(struct eustall_diff *diff);
