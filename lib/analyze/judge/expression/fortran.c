/*
 * ifx gives a load the column of its statement, or that of another array in it. So the column
 * tells nothing, and a load is known only where its statement reads a single array.
 */
#include <strings.h>

#include "judge/expression/syntax.h"

/* What else is followed by brackets. An unknown function passes for a second array. */
static const char not_arrays[] =
	" abs acos aimag aint anint asin atan atan2 ceiling cmplx conjg cos cosh dabs dble dexp"
	" dlog dmax1 dmin1 dot_product dsqrt elseif erf exp float floor iand ieor if int ior ishft"
	" lbound log log10 max maxval merge min minval mod modulo nint product real sign sin sinh"
	" size sqrt sum tan tanh ubound where while ";

static int is_designator_character(int character)
{
	return eustall_is_name_character(character) || character == '%';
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

static struct eustall_chars code_of(const struct eustall_source *source, size_t index)
{
	return eustall_chars_trim(
		eustall_chars_before(eustall_chars_of(source->lines.items[index]), "!"));
}

/* In fixed form, a mark in the sixth column continues the line before. */
static bool is_continuation(const struct eustall_source *source, size_t index)
{
	if (!index || index >= source->lines.count)
		return false;
	const char *line = source->lines.items[index];
	return eustall_chars_ends(code_of(source, index - 1), "&") ||
	       (strspn(line, " ") == 5 && line[5] && !isalpha((unsigned char)line[5]) &&
		line[5] != '!');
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
	struct eustall_chars rest = code_of(spot->source, spot->index), first = rest;
	bool writes = eustall_class_stores(spot->class) || spot->class == EUSTALL_CLASS_ATOMIC;
	if (is_among(eustall_chars_name(&first), " call ") ||
	    (!writes && (is_continuation(spot->source, spot->index) ||
			 is_continuation(spot->source, spot->index + 1))))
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
