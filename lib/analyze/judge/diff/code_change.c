#include "judge/diff/code.h"
#include "judge/terms.h"

struct eustall_error *eustall_diff_add_code_change(const struct eustall_code_pair *pair,
						   struct eustall_code_words words)
{
	struct eustall_diff *diff = pair->diff;
	struct eustall_code_change change = { words.kind,
					      .numbers = { EUSTALL_NULL, EUSTALL_NULL } };
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		EUSTALL_TRY(eustall_diff_keep(diff, words.subjects[side], &change.subjects[side]));
		EUSTALL_TRY(eustall_diff_keep(diff, words.states[side], &change.states[side]));
	}
	for (int i = 0; i < EUSTALL_CHANGE_LINES; i++) {
		const char *line = words.lines[i];
		struct eustall_phrase translated;
		if (line && pair->is_shader) {
			translated = eustall_in_terms_of_shaders(line);
			line = translated.text;
		}
		EUSTALL_TRY(eustall_diff_keep(diff, line, &change.lines[i]));
	}
	return EUSTALL_APPEND(&diff->code_changes, change);
}
