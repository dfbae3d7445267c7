/*
 * Debug information points at one character of an expression: the start of a load or a call, a
 * member's name, or the = of a store. The expression is the chain of names and brackets around it.
 */
#include "judge/source.h"

static bool is_name(char character)
{
	return eustall_is_name_character((unsigned char)character);
}

/* The place beyond the partner of the bracket at `at`, or NULL. */
static const char *pass_brackets(struct eustall_chars line, const char *at, int direction)
{
	for (int depth = 0; at >= line.start && at < line.end; at += direction) {
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (!depth)
			return direction > 0 ? at + 1 : at;
		if (at == line.start && direction < 0)
			break;
	}
	return NULL;
}

static const char *find_end(struct eustall_chars line, const char *start)
{
	struct eustall_chars rest = { start, line.end };
	eustall_chars_skip(&rest, "*");
	for (;;) {
		const char *closed = strchr("([", eustall_chars_peek(rest) ?: ' ')
					     ? pass_brackets(line, rest.start, 1)
					     : NULL;
		/* The arguments of a template that is called. */
		if (eustall_chars_peek(rest) == '<' && rest.start > start &&
		    eustall_chars_find(rest, ">("))
			closed = eustall_chars_find(rest, ">(") + 1;
		if (closed)
			rest.start = closed;
		else if (!eustall_chars_size(eustall_chars_name(&rest)) &&
			 !eustall_chars_skip(&rest, "::") && !eustall_chars_skip(&rest, ".") &&
			 !eustall_chars_skip(&rest, "->"))
			return rest.start;
	}
}

static const char *find_start(struct eustall_chars line, const char *end)
{
	struct eustall_chars before = { line.start, end };
	while (before.end > before.start) {
		char last = before.end[-1];
		const char *opened =
			last == ')' || last == ']' ? pass_brackets(line, before.end - 1, -1) : NULL;
		if (opened)
			before.end = opened;
		else if (is_name(last) || last == '.')
			before.end--;
		else if (!eustall_chars_drop(&before, "::") && !eustall_chars_drop(&before, "->"))
			break;
	}
	return before.end;
}

struct eustall_chars eustall_source_expression(const struct eustall_source *source, int64_t line,
					       int64_t column)
{
	if (line < 1 || (uint64_t)line > source->lines.count || column < 1 ||
	    (uint64_t)column > strlen(source->lines.items[line - 1]))
		return eustall_chars_of("");
	struct eustall_chars text = eustall_chars_of(source->lines.items[line - 1]);
	const char *at = text.start + column - 1;
	if (at[strspn(at, "+-*/|&^<>")] == '=') {
		struct eustall_chars target =
			eustall_chars_trim((struct eustall_chars){ text.start, at });
		const char *start = find_start(text, target.end);
		return (struct eustall_chars){ start - (start > text.start && start[-1] == '*'),
					       target.end };
	}
	bool is_member = at > text.start && (at[-1] == '.' || at[-1] == '>');
	struct eustall_chars found = { is_member ? find_start(text, at) : at, find_end(text, at) };
	/* A lone operator says nothing. */
	return eustall_chars_size(found) > 1 || is_name(*at) ? found
							     : (struct eustall_chars){ at, at };
}

struct eustall_error *eustall_sources_quote(struct eustall_sources *sources, int64_t file_id,
					    int64_t line, int64_t column,
					    struct eustall_phrase *ret)
{
	*ret->text = '\0';
	if (line <= 0 || column <= 0)
		return NULL;
	const struct eustall_source *source;
	EUSTALL_TRY(eustall_sources_get(sources, file_id, &source));
	struct eustall_chars text = eustall_source_expression(source, line, column);
	if (eustall_chars_size(text))
		*ret = eustall_phrase_name(
			eustall_phrase("%.*s", (int)eustall_chars_size(text), text.start).text);
	return NULL;
}
