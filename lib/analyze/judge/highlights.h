/* Which instructions of a kernel matter to one who wants it faster. */
#pragma once

#include "view/totals.h"

/** Of the possible causes of one wait. */
#define EUSTALL_CAUSES_LISTED 4

/**
 * The hot instructions, their causes and loops, and some on each side.
 *
 * @param[out] is_shown One for each place of the view, all false at first.
 */
struct eustall_error *eustall_highlights_choose(const struct eustall_kernel_view *view,
						const eustall_view_holdups *holdups,
						bool *is_shown);
