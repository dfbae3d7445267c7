/* Takes apart what the demangler prints. Unbalanced brackets only end a piece early or late. */
#pragma once

#include "base/chars.h"

/** Templates are followed this deep. */
#define EUSTALL_MAX_TYPE_NESTING 16

static inline bool eustall_opens_group(int character)
{
	return character == '<' || character == '(' || character == '{' || character == '[';
}

/** Consumes the bracket in front with all up to its partner, and gives what is between them. */
struct eustall_chars eustall_take_group(struct eustall_chars *chars);
/** Consumes the next item of a list, with its comma. */
struct eustall_chars eustall_take_argument(struct eustall_chars *arguments);

/** What stands between two "::". */
struct eustall_scope {
	/** Empty for a lambda, and for an anonymous namespace. */
	struct eustall_chars name;
	/** Of a template. */
	struct eustall_chars arguments;
	bool is_lambda;
	bool is_function;
};

/** Consumes it with the "::" that follows. */
struct eustall_scope eustall_take_scope(struct eustall_chars *type);

/** A template function's name starts with the type that it returns. */
struct eustall_chars eustall_without_return_type(struct eustall_chars name);

/** Of an argument such as &f or &(void f<int>(int*)), leaves the function. False for any other. */
bool eustall_take_address(struct eustall_chars *type);

/** Whether the first word of a type is that of a number, or of a type that C++ has built in. */
bool eustall_is_plain_word(struct eustall_chars word);
