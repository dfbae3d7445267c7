/*
 * Triton reaches memory only through calls such as tl.load(). Its column is the start of the call,
 * or in older releases that of the last argument.
 */
#include "judge/expression/syntax.h"

static int is_dotted_name_character(int character)
{
	return eustall_is_name_byte(character) || character == '.';
}

struct eustall_expression eustall_python_expression(const struct eustall_spot *spot)
{
	struct eustall_expression found = { 0 };
	/* Local memory is the compiler's own, though it may give it the position of a tl.load(). */
	if (spot->class == EUSTALL_CLASS_LOCAL_LOAD || spot->class == EUSTALL_CLASS_LOCAL_STORE)
		return found;
	for (struct eustall_chars rest = spot->line; rest.start <= spot->at;) {
		struct eustall_chars name = eustall_chars_take(&rest, is_dotted_name_character),
				     owner = name;
		if (eustall_chars_peek(rest) == '(' &&
		    eustall_names_access(eustall_chars_drop_after(&owner, '.'), spot->class)) {
			struct eustall_expression call =
				eustall_up_to_partner(spot->line, name.start, rest.start);
			bool has_column = call.rest || spot->at < call.text.end;
			/* One call is an argument of another. */
			if (has_column && found.text.start)
				return (struct eustall_expression){ 0 };
			found = has_column ? call : found;
			/* One that has ended cannot hold the column, and nor can any within it. */
			rest.start = has_column ? rest.start : call.text.end;
		}
		rest.start += !eustall_chars_size(name);
	}
	return found;
}
