#include "judge/expression/syntax.h"

struct eustall_expression eustall_source_expression(const struct eustall_source *source,
						    int64_t line, int64_t column,
						    enum eustall_class class)
{
	if (line < 1 || (uint64_t)line > source->lines.count || class >= EUSTALL_CLASS_COUNT ||
	    !eustall_class_has_access(class))
		return (struct eustall_expression){ 0 };
	struct eustall_chars text = eustall_line_at(source, (size_t)line - 1);
	size_t size = eustall_chars_size(text);
	if (column < 1 || (uint64_t)column > size || size == EUSTALL_MOST_LINE_BYTES)
		return (struct eustall_expression){ 0 };
	struct eustall_spot spot = { source, (size_t)line - 1, text, text.start + column - 1,
				     class };
	if (source->language == EUSTALL_ORIGIN_FORTRAN)
		return eustall_fortran_expression(&spot);
	return source->language == EUSTALL_ORIGIN_TRITON ? eustall_python_expression(&spot)
							 : eustall_c_expression(&spot);
}

struct eustall_phrase eustall_phrase_expression(struct eustall_expression expression)
{
	if (!eustall_chars_size(expression.text))
		return eustall_phrase("%s", "");
	return eustall_phrase("%.*s%s", (int)eustall_chars_size(expression.text),
			      expression.text.start, eustall_or_empty(expression.rest));
}

struct eustall_error *eustall_sources_quote(struct eustall_sources *sources, int64_t file_id,
					    int64_t line, int64_t column, enum eustall_class class,
					    struct eustall_phrase *ret)
{
	*ret->text = '\0';
	if (line <= 0 || column <= 0)
		return NULL;
	const struct eustall_source *source;
	EUSTALL_TRY(eustall_sources_get(sources, file_id, &source));
	*ret = eustall_phrase_name(
		eustall_phrase_expression(eustall_source_expression(source, line, column, class))
			.text);
	return NULL;
}

const char *eustall_role_words(const struct eustall_view_operation *operation)
{
	static const char *const words[] = {
		[EUSTALL_FEEDS_LEFT] = "the left operand of the multiply",
		[EUSTALL_FEEDS_RIGHT] = "the right operand of the multiply",
		[EUSTALL_FEEDS_BOTH] = "the load that feeds both operands of the multiply",
	};
	return words[operation->feeds];
}
