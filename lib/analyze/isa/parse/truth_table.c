/* IGC's dumps write the table of a bfn as (s0&s1|s2), and Mesa as (a & b | c). */
#include "isa/parse/parts.h"

#define MAX_NESTING 8

struct expression {
	struct eustall_chars text;
	bool has_failed;
};

static uint8_t take_sum(struct expression *expression, int depth);

static bool take_sign(struct expression *expression, const char *sign)
{
	eustall_skip_spaces(&expression->text);
	return eustall_chars_skip(&expression->text, sign);
}

static uint8_t take_factor(struct expression *expression, int depth)
{
	static const eustall_keyword names[] = { "",  "s0",   "a",     "s1",  "b",   "s2",
						 "c", "zero", "zeros", "one", "ones" };
	static const uint8_t tables[] = { 0, 0xaa, 0xaa, 0xcc, 0xcc, 0xf0, 0xf0, 0, 0, 0xff, 0xff };
	uint8_t inversion = 0;
	while (take_sign(expression, "~"))
		inversion = ~inversion;
	if (depth < MAX_NESTING && take_sign(expression, "(")) {
		uint8_t table = take_sum(expression, depth + 1);
		expression->has_failed |= !take_sign(expression, ")");
		return table ^ inversion;
	}
	unsigned index = EUSTALL_FIND_KEYWORD(names, eustall_chars_name(&expression->text));
	expression->has_failed |= !index;
	return tables[index] ^ inversion;
}

/* The operators bind as in C. */
static uint8_t take_sum(struct expression *expression, int depth)
{
	uint8_t any = 0;
	do {
		uint8_t odd = 0;
		do {
			uint8_t all = 0xff;
			do
				all &= take_factor(expression, depth);
			while (take_sign(expression, "&"));
			odd ^= all;
		} while (take_sign(expression, "^"));
		any |= odd;
	} while (take_sign(expression, "|"));
	return any;
}

bool eustall_take_truth_table(struct eustall_chars *text, uint8_t *ret)
{
	if (eustall_chars_peek(*text) != '(') {
		uint64_t table;
		bool is_valid = eustall_take_integer(text, &table) && table <= UINT8_MAX;
		*ret = (uint8_t)table;
		return is_valid;
	}
	struct expression expression = { *text };
	*ret = take_factor(&expression, 0);
	*text = expression.text;
	return !expression.has_failed;
}
