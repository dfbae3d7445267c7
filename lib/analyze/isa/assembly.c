#include "isa/assembly.h"

#include <stdio.h>

static bool take_width(struct eustall_chars *rest, struct eustall_chars *ret)
{
	struct eustall_chars after = eustall_chars_trim(*rest);
	if (!eustall_chars_skip(&after, "(") || !isdigit(eustall_chars_peek(after)))
		return false;
	*ret = eustall_chars_before(after, ")");
	if (!eustall_chars_skip_past(&after, ")"))
		return false;
	*rest = after;
	return true;
}

/* Consumes the likes of .d32.a64 and .(s0&s1), but not the width that Mesa writes next to them. */
static void skip_suffixes(struct eustall_chars *rest)
{
	while (rest->start < rest->end && !isspace(eustall_chars_peek(*rest))) {
		struct eustall_chars next = { rest->start + 1, rest->end };
		if (*rest->start == '(' && isdigit(eustall_chars_peek(next)))
			break;
		*rest = next;
	}
}

bool eustall_assembly_parse(struct eustall_chars line, struct eustall_asm_line *ret)
{
	struct eustall_chars none = { line.end, line.end };
	*ret = (struct eustall_asm_line){ none, none, none, none, none, none, none };
	struct eustall_chars rest = eustall_chars_trim(eustall_chars_before(line, "//"));
	if (eustall_chars_skip_past(&line, "//"))
		ret->comment = eustall_chars_trim(eustall_chars_before(line, "//"));
	if (eustall_chars_skip(&rest, "(")) {
		ret->predicate = eustall_chars_before(rest, ")");
		eustall_chars_skip_past(&rest, ")");
		rest = eustall_chars_trim(rest);
	}
	if (!islower(eustall_chars_peek(rest)))
		return false;
	ret->mnemonic = eustall_chars_name(&rest);
	/* Before 26.2, Mesa writes "sync nop(1)". */
	if (eustall_chars_skip(&rest, ".") ||
	    (eustall_chars_among(ret->mnemonic, " sync math ") && eustall_chars_skip(&rest, " ")))
		ret->function = eustall_chars_name(&rest);
	skip_suffixes(&rest);
	bool has_width = take_width(&rest, &ret->width);

	ret->operands = eustall_chars_trim(eustall_chars_before(rest, "{"));
	if (eustall_chars_skip_past(&rest, "{"))
		ret->marks = eustall_chars_before(rest, "}");
	if (has_width || eustall_chars_is(ret->mnemonic, "jmpi"))
		return true;
	if (eustall_chars_is(ret->mnemonic, "sync"))
		return eustall_chars_among(ret->function, " nop allrd allwr bar host flush fence ");
	return eustall_chars_among(ret->mnemonic, " nop illegal ") &&
	       (!eustall_chars_size(ret->operands) || eustall_chars_is(ret->operands, ";"));
}

bool eustall_assembly_is_branch(const struct eustall_asm_line *statement)
{
	return eustall_chars_among(statement->mnemonic, " jmpi goto join if else endif while break"
							" cont halt brc brd call calla ");
}

static int is_mark_separator(int character)
{
	return character == ',' || isspace(character);
}

static int is_mark_character(int character)
{
	return !is_mark_separator(character);
}

bool eustall_assembly_next_mark(struct eustall_chars *marks, struct eustall_chars *ret)
{
	eustall_chars_take(marks, is_mark_separator);
	*ret = eustall_chars_take(marks, is_mark_character);
	return ret->start < ret->end;
}
