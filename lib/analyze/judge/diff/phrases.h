/* The words of a comparison that its text and its page share. */
#pragma once

#include "judge/diff/model.h"

/** "+12.5%", "14x" or "any". */
struct eustall_phrase eustall_phrase_change(double change, const char *unit);
struct eustall_phrase eustall_phrase_interval(struct eustall_interval change, const char *unit);

struct eustall_phrase eustall_phrase_diff_run(const struct eustall_diff *diff,
					      enum eustall_side side);
/** "1,200", or "at least 1,200". */
struct eustall_phrase eustall_phrase_diff_launches(const struct eustall_diff_part *part,
						   enum eustall_side side);
/** Whether the samples of the whole run measure its time: the work is the same, and no
 * weakness could undo the change. */
bool eustall_diff_shows_time(const struct eustall_diff *diff);
/** The change of the whole run. Empty if it is unknown. */
struct eustall_phrase eustall_phrase_diff_answer(const struct eustall_diff *diff);
/** "Passed", "Regression" and so on, or NULL without a limit. */
const char *eustall_gate_title(enum eustall_gate gate);
/** What the run before calls a kernel that was renamed, or else NULL. */
const char *eustall_diff_former_label(const struct eustall_diff *diff,
				      const struct eustall_diff_kernel *kernel);
/** launch, launches, draw or draws */
const char *eustall_diff_launch_noun(const struct eustall_diff_part *part, bool is_plural);
