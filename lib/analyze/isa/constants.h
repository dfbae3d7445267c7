/* Follows a byte of a register back through moves, to the constant that every path gives it. */
#pragma once

#include "base/intern.h"
#include "isa/uses.h"

#define EUSTALL_NOT_CONSTANT (-1)
#define EUSTALL_FROM_START 0x100

/** Set the first three members, and zero the rest. Later questions use the answers to earlier ones.
 */
struct eustall_constants {
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	const struct eustall_uses *uses;
	/** If set, a byte that the thread began with is EUSTALL_FROM_START plus its first place. */
	bool follows_to_start;

	struct eustall_intern points;
	/** For each point, the last question that came by. */
	EUSTALL_ARRAY(uint32_t) askers;
	EUSTALL_ARRAY(int) answers;
	EUSTALL_ARRAY(uint32_t) pending;
	uint64_t steps;
};

/**
 * The steps for all questions are limited in proportion to the code. After those, none is constant.
 *
 * @param[out] ret The byte at `place` just before the instruction, or EUSTALL_NOT_CONSTANT.
 */
struct eustall_error *eustall_constant_before(struct eustall_constants *constants, uint32_t index,
					      uint32_t place, int *ret);
void eustall_constants_deinit(struct eustall_constants *constants);
