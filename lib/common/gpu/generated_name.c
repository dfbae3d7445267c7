#include "gpu/generated_name.h"

#include <stdio.h>

/* Removes a last part that is "_", `prefix` and a number, if there is one. */
static bool drop_number(struct eustall_chars *chars, const char *prefix, uint32_t *ret)
{
	struct eustall_chars rest = *chars, part = eustall_chars_drop_after(&rest, '_');
	uint64_t number;
	if (!eustall_chars_skip(&part, prefix) || !eustall_chars_number(&part, 10, &number) ||
	    eustall_chars_size(part) || number > UINT32_MAX)
		return false;
	*chars = rest;
	*ret = (uint32_t)number;
	return true;
}

static bool parse_openmp(struct eustall_chars rest, struct eustall_generated_name *ret)
{
	if (!eustall_chars_skip(&rest, "__omp_offloading_"))
		return false;
	for (int field = 0; field < 2; field++)
		if (!eustall_chars_size(eustall_chars_take(&rest, isxdigit)) ||
		    !eustall_chars_skip(&rest, "_"))
			return false;
	*ret = (struct eustall_generated_name){ EUSTALL_GENERATOR_OPENMP, rest };
	drop_number(&ret->stem, "", &ret->count);
	return drop_number(&ret->stem, "l", &ret->number) && eustall_chars_size(ret->stem);
}

static int is_specialization(int character)
{
	return character == 'c' || character == 'd' || character == 'e';
}

/* The arguments' numbers from 0 on, each with letters for what is known of its value. */
static bool is_signature(struct eustall_chars chars)
{
	unsigned count = 0;
	for (char number[12]; eustall_chars_size(chars); count++) {
		snprintf(number, sizeof(number), "%u", count);
		if (!eustall_chars_skip(&chars, number))
			return false;
		eustall_chars_take(&chars, is_specialization);
	}
	return count > 1;
}

static bool parse_inductor(struct eustall_chars name, struct eustall_generated_name *ret)
{
	struct eustall_chars rest = name;
	if (is_signature(eustall_chars_drop_after(&rest, '_')))
		name = rest;
	*ret = (struct eustall_generated_name){ EUSTALL_GENERATOR_ANONYMOUS, name };
	if (eustall_chars_is(name, "triton_"))
		return true;
	ret->generator = EUSTALL_GENERATOR_INDUCTOR;
	/* The name of a model can come first. Three letters give the category. */
	return eustall_chars_skip_past(&name, "triton_") &&
	       eustall_chars_size(eustall_chars_take(&name, islower)) == 3 &&
	       (eustall_chars_starts(name, "_fused_") || eustall_chars_starts(name, "__")) &&
	       drop_number(&ret->stem, "", &ret->number);
}

struct eustall_generated_name eustall_generated_name_of(const char *name)
{
	struct eustall_generated_name result;
	if (parse_openmp(eustall_chars_of(name), &result) ||
	    parse_inductor(eustall_chars_of(name), &result))
		return result;
	return (struct eustall_generated_name){ 0 };
}
