/* What the readers of each language's lines share, for the files of this folder. */
#pragma once

#include <limits.h>

#include "judge/expression.h"

/** Only generated code has longer ones, and the time to read a line can grow with its square. */
#define EUSTALL_MOST_LINE_BYTES 4096

/** Where an access is said to be. */
struct eustall_spot {
	const struct eustall_source *source;
	/** Of the line, from 0. */
	size_t index;
	struct eustall_chars line;
	/** The character at the column, which is within the line. */
	const char *at;
	enum eustall_class class;
};

/** For C, C++ and OpenCL C. */
struct eustall_expression eustall_c_expression(const struct eustall_spot *spot);
struct eustall_expression eustall_fortran_expression(const struct eustall_spot *spot);
struct eustall_expression eustall_python_expression(const struct eustall_spot *spot);

/** At most EUSTALL_MOST_LINE_BYTES of it. */
struct eustall_chars eustall_line_at(const struct eustall_source *source, size_t index);

/** The place beyond the partner of the bracket at `at`, or NULL if the line does not have it. */
const char *eustall_pass_brackets(struct eustall_chars line, const char *at, int direction);

/** Whether a word in a function's name says that it makes an access of this class. */
bool eustall_names_access(struct eustall_chars name, enum eustall_class class);

/** From `start` to the end of the brackets that open at `bracket`, on this line or a later one. */
struct eustall_expression eustall_up_to_partner(struct eustall_chars line, const char *start,
						const char *bracket);

/** Compilers also accept a dollar, and letters beyond ASCII. */
static inline int eustall_is_name_byte(int character)
{
	return eustall_is_name_character((unsigned char)character) || character == '$' ||
	       (unsigned char)character > SCHAR_MAX;
}

static inline struct eustall_chars eustall_take_name(struct eustall_chars *rest)
{
	return eustall_chars_take(rest, eustall_is_name_byte);
}

static inline bool eustall_class_stores(enum eustall_class class)
{
	return class == EUSTALL_CLASS_GLOBAL_STORE || class == EUSTALL_CLASS_LOCAL_STORE;
}
