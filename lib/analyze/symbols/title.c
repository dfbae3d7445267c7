#include "symbols/title.h"

#include <stdio.h>
#include <string.h>

#include "symbols/names.h"

/* The first line of the outermost code of the user's, which is the lambda's own body. */
static const struct eustall_frame *find_start(const struct eustall_listing *listing,
					      const bool *is_own)
{
	const struct eustall_frame *start = NULL;
	for (size_t i = 0; i < listing->instructions.count; i++) {
		const struct eustall_listed_instruction *instruction =
			&listing->instructions.items[i];
		for (uint32_t depth = instruction->frame_count; depth-- > 0;) {
			const struct eustall_frame *frame =
				&listing->frames.items[instruction->first_frame + depth];
			if (frame->file == EUSTALL_NO_INDEX || !frame->line || !is_own[frame->file])
				continue;
			if (!start || (frame->file == start->file && frame->line < start->line))
				start = frame;
			break;
		}
	}
	return start;
}

struct eustall_error *eustall_kernel_title(struct eustall_module *module, size_t section,
					   const struct eustall_boundary *boundary,
					   struct eustall_listing *outline, char **ret)
{
	char *owner EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_name_of_lambda_owner(outline->kernel.name, &owner));
	*ret = NULL;
	if (!owner) {
		EUSTALL_TRY(eustall_name_of_rounded(outline->kernel.name, &owner));
		if (!owner || asprintf(ret, "%s.rounded", owner) >= 0)
			return NULL;
		*ret = NULL;
		return eustall_error_nomem();
	}
	EUSTALL_TRY(eustall_module_add_lines(module, section, outline));
	bool *is_own EUSTALL_AUTO(free) = calloc(outline->files.count + 1, sizeof(*is_own));
	if (!is_own)
		return eustall_error_nomem();
	for (size_t i = 0; i < outline->files.count; i++)
		is_own[i] = !eustall_path_is_library(boundary, outline->files.items[i]);
	const struct eustall_frame *start = find_start(outline, is_own);
	bool reduces = strcasestr(outline->kernel.name, "reduc") && !strcasestr(owner, "reduc");
	const char *role = reduces					   ? ".reduction"
			   : eustall_name_is_rounded(outline->kernel.name) ? ".rounded"
									   : "";
	const char *class = eustall_name_of_local_class(outline->kernel.name);
	if (start && asprintf(ret, "%s%s%s%s@%.*s:%u", owner, class ? "::" : "", class ?: "", role,
			      EUSTALL_SHORT_NAME_BYTES, basename(outline->files.items[start->file]),
			      start->line) < 0) {
		*ret = NULL;
		return eustall_error_nomem();
	}
	return NULL;
}
