/*
 * ifx gives a load the column of its statement, or that of another array in it. So the column
 * tells nothing, and a load is known only where its statement reads a single array.
 */
#include <strings.h>

#include "judge/expression/syntax.h"

/* Between a line and its continuation. After more of them, it counts as continued. */
#define MOST_COMMENT_LINES 64

/*
 * What else is followed by brackets. An unknown function passes for an array, and so does one that
 * reads whole arrays, such as sum.
 */
static const char not_arrays[] =
	" abs acos aimag aint anint asin atan atan2 case ceiling cmplx concurrent conjg cos cosh"
	" dabs dble dexp dlog dmax1 dmin1 dsqrt elseif erf exp float floor forall iand ieor if int"
	" ior ishft lbound log log10 max merge min mod modulo nint real selectcase sign sin sinh"
	" size sqrt tan tanh ubound where while ";

static int is_designator_character(int character)
{
	return eustall_is_name_byte(character) || character == '%';
}

static bool is_among(struct eustall_chars name, const char *words)
{
	char lower[16];
	size_t size = eustall_chars_size(name);
	if (size > sizeof(lower))
		return false;
	for (size_t i = 0; i < size; i++)
		lower[i] = (char)tolower((unsigned char)name.start[i]);
	return eustall_chars_among((struct eustall_chars){ lower, lower + size }, words);
}

static bool are_alike(struct eustall_chars a, struct eustall_chars b)
{
	return eustall_chars_size(a) == eustall_chars_size(b) &&
	       strncasecmp(a.start, b.start, eustall_chars_size(a)) == 0;
}

static struct eustall_chars code_of(struct eustall_chars line)
{
	return eustall_chars_trim(eustall_chars_before(line, "!"));
}

/* A letter there can also begin a statement of free form, as in x = 1 or a(i) = 1. */
static bool starts_statement(struct eustall_chars rest)
{
	if (!isalpha(eustall_chars_peek(rest)))
		return false;
	if (eustall_chars_size(eustall_take_name(&rest)) > 1)
		return true;
	int next = eustall_chars_peek(eustall_chars_trim(rest));
	return next == '=' || next == '(' || next == '%';
}

/* In fixed form, that is anything in the sixth column, or a digit after a tab. */
static bool has_continuation_mark(struct eustall_chars line)
{
	if (eustall_chars_skip(&line, "\t"))
		return eustall_is_digit(eustall_chars_peek(line));
	return eustall_chars_skip(&line, "     ") && eustall_chars_size(line) &&
	       !eustall_is_space(*line.start) && *line.start != '!' && !starts_statement(line);
}

/* Fixed form marks a comment in the first column. A directive of the preprocessor counts too. */
static bool may_be_comment(struct eustall_chars line)
{
	return !eustall_chars_size(code_of(line)) || strchr("cC*#", *line.start);
}

/* Whether its statement goes on in that direction, perhaps beyond comments. */
static bool is_continued(const struct eustall_spot *spot, int direction)
{
	if (direction < 0 ? has_continuation_mark(spot->line)
			  : eustall_chars_ends(code_of(spot->line), "&"))
		return true;
	for (int distance = 1; distance <= MOST_COMMENT_LINES; distance++) {
		size_t index = spot->index + (size_t)(direction * distance);
		if (index >= spot->source->lines.count)
			return false;
		struct eustall_chars line = eustall_line_at(spot->source, index);
		if (direction < 0 ? eustall_chars_ends(code_of(line), "&")
				  : has_continuation_mark(line))
			return true;
		if (!may_be_comment(line))
			return false;
	}
	return true;
}

/* In calls, headings and declarations, brackets hold no subscripts. */
static bool can_have_elements(struct eustall_chars code)
{
	for (struct eustall_chars rest = code; eustall_chars_size(rest);) {
		struct eustall_chars word = eustall_take_name(&rest);
		rest.start += !eustall_chars_size(word);
		if (is_among(word, " associate call dimension function subroutine "))
			return false;
	}
	return !is_among(eustall_take_name(&code),
			 " character class complex double integer logical real type ");
}

/* As in a(x, y), or grid%cells(i)%mass. */
struct element {
	struct eustall_chars name, whole;
	bool is_target;
};

/* Those in its subscripts come next. */
static bool next_element(struct eustall_chars *rest, struct element *ret)
{
	while (eustall_chars_size(*rest)) {
		struct eustall_chars name = eustall_chars_take(rest, is_designator_character);
		rest->start += !eustall_chars_size(name);
		eustall_chars_take(rest, eustall_is_space);
		if (!isalpha(eustall_chars_peek(name)) || eustall_chars_peek(*rest) != '(' ||
		    is_among(name, not_arrays))
			continue;
		struct eustall_chars after = *rest;
		while (eustall_chars_peek(after) == '(') {
			after.start = eustall_pass_brackets(*rest, after.start, 1) ?: after.end;
			if (eustall_chars_peek(after) == '%')
				eustall_chars_take(&after, is_designator_character);
		}
		*ret = (struct element){ name, { name.start, after.start } };
		after = eustall_chars_trim(after);
		ret->is_target =
			eustall_chars_skip(&after, "=") && !strchr("=>", eustall_chars_peek(after));
		return true;
	}
	return false;
}

struct eustall_expression eustall_fortran_expression(const struct eustall_spot *spot)
{
	const struct eustall_expression none = { 0 };
	struct eustall_chars rest = code_of(spot->line);
	bool writes = eustall_class_stores(spot->class) || spot->class == EUSTALL_CLASS_ATOMIC;
	if (!can_have_elements(rest) ||
	    (!writes && (is_continued(spot, -1) || is_continued(spot, 1))))
		return none;
	struct element found = { 0 }, element;
	bool differ = false;
	while (next_element(&rest, &element)) {
		if (writes ? !element.is_target : element.is_target)
			continue;
		/* An array in its own subscripts is rare, and checking for it bounds the work. */
		if (found.name.start &&
		    (!are_alike(found.name, element.name) || element.name.start < found.whole.end))
			return none;
		differ |= found.name.start && !are_alike(found.whole, element.whole);
		found = element;
	}
	return differ ? (struct eustall_expression){ found.name, "(...)" }
		      : (struct eustall_expression){ found.whole };
}
