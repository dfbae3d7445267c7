#include "symbols/type_name.h"

#include <stddef.h>

struct eustall_chars eustall_take_group(struct eustall_chars *chars)
{
	/* A table, since names of kilobytes pass through here several times. */
	static const int8_t steps[256] = { ['<'] = 1,  ['('] = 1,  ['{'] = 1,  ['['] = 1,
					   ['>'] = -1, [')'] = -1, ['}'] = -1, [']'] = -1 };
	const char *inside = chars->start + 1, *next = inside, *end = chars->end;
	ptrdiff_t depth = 1;
	while (depth && next < end)
		depth += steps[(unsigned char)*next++];
	chars->start = next;
	return (struct eustall_chars){ inside, depth ? end : next - 1 };
}

struct eustall_chars eustall_take_argument(struct eustall_chars *arguments)
{
	struct eustall_chars argument = *arguments;
	while (arguments->start < arguments->end && *arguments->start != ',') {
		if (eustall_opens_group(*arguments->start))
			eustall_take_group(arguments);
		else
			arguments->start++;
	}
	argument.end = arguments->start;
	eustall_chars_skip(arguments, ",");
	return eustall_chars_trim(argument);
}

struct eustall_scope eustall_take_scope(struct eustall_chars *type)
{
	struct eustall_scope scope = { .arguments = { type->start, type->start } };
	/* Clang calls a lambda $_0 where no other file can see it. */
	scope.is_lambda =
		eustall_chars_starts(*type, "{lambda") || eustall_chars_starts(*type, "$_");
	scope.name = eustall_chars_name(type);
	while (type->start < type->end && !eustall_chars_skip(type, "::")) {
		scope.is_function |= *type->start == '(' && eustall_chars_size(scope.name);
		if (*type->start == '<')
			scope.arguments = eustall_take_group(type);
		else if (eustall_opens_group(*type->start))
			eustall_take_group(type);
		else
			type->start++;
	}
	return scope;
}

struct eustall_chars eustall_without_return_type(struct eustall_chars name)
{
	for (struct eustall_chars rest = name; rest.start < rest.end;) {
		if (eustall_chars_starts(rest, "operator") ||
		    (*rest.start == '(' && rest.start > name.start && rest.start[-1] != ':' &&
		     rest.start[-1] != ' '))
			return name;
		if (eustall_opens_group(*rest.start))
			eustall_take_group(&rest);
		else if (*rest.start++ == ' ' && eustall_chars_find(rest, "("))
			name = rest;
	}
	return name;
}

bool eustall_take_address(struct eustall_chars *type)
{
	if (!eustall_chars_skip(type, "&"))
		return false;
	struct eustall_chars rest = *type, inside = rest;
	if (eustall_chars_starts(rest, "("))
		inside = eustall_take_group(&rest);
	if (!eustall_chars_size(rest))
		*type = eustall_without_return_type(inside);
	return true;
}

bool eustall_is_plain_word(struct eustall_chars word)
{
	return !eustall_chars_size(word) || eustall_is_digit(*word.start) ||
	       eustall_chars_among(word, " bool char short int long float double unsigned signed"
					 " void const true false _Float16 half decltype ");
}
