#include "judge/diff/code.h"

struct eustall_error *eustall_diff_add_code_change(struct eustall_diff *diff,
						   struct eustall_code_words words)
{
	struct eustall_code_change change = { words.kind,
					      .numbers = { EUSTALL_NULL, EUSTALL_NULL } };
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		EUSTALL_TRY(eustall_diff_keep(diff, words.subjects[side], &change.subjects[side]));
		EUSTALL_TRY(eustall_diff_keep(diff, words.states[side], &change.states[side]));
	}
	for (int i = 0; i < EUSTALL_CHANGE_LINES; i++)
		EUSTALL_TRY(eustall_diff_keep(diff, words.lines[i], &change.lines[i]));
	return EUSTALL_APPEND(&diff->code_changes, change);
}
