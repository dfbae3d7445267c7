/* The expression of the source that makes an access to memory, where that is certain. */
#pragma once

#include "judge/source.h"
#include "view/kernel.h"

struct eustall_expression {
	/** A part of its line. Empty if there is none, or if another could be meant. */
	struct eustall_chars text;
	/** NULL, or what stands for a rest that is not one piece of the line, such as "(...)". */
	const char *rest;
};

/** @param column From the line table, counting from 1. */
struct eustall_expression eustall_source_expression(const struct eustall_source *source,
						    int64_t line, int64_t column,
						    enum eustall_class class);

struct eustall_phrase eustall_phrase_expression(struct eustall_expression expression);

/** Cut to fit a sentence. Empty also if the place or its text is unknown. */
struct eustall_error *eustall_sources_quote(struct eustall_sources *sources, int64_t file_id,
					    int64_t line, int64_t column, enum eustall_class class,
					    struct eustall_phrase *ret);

/** What to call a load that cannot be quoted, as "the right operand of the multiply", or NULL. */
const char *eustall_role_words(const struct eustall_view_operation *operation);
