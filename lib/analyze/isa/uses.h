/* For each register, the instructions that read or write it. */
#pragma once

#include "isa/byte_set.h"
#include "isa/indirect.h"

enum __attribute__((packed)) eustall_use_kind {
	EUSTALL_USE_READS,
	/** What was there before may remain. */
	EUSTALL_USE_MAY_WRITE,
	EUSTALL_USE_WRITES,
};

struct eustall_use {
	/** A bit for each byte of the register. */
	uint64_t bytes;
	uint32_t index;
	enum eustall_use_kind kind;
	bool is_indirect;
	/** Among the indirect uses of its instruction, as in the list of a gathered payload. */
	uint8_t position;
	/** The place at which its operand begins. */
	uint16_t start;
};

/**
 * Those of register n are items[starts[n]] up to items[starts[n + 1]], in the order of the
 * instructions, and the reads of each before its writes.
 */
struct eustall_uses {
	/** Set this to have the spills listed too: for each instruction, the place of one, or 0. */
	const uint32_t *spills;
	/** NULL if there are too many to list, as in no compiler's code. */
	struct eustall_use *items;
	size_t starts[EUSTALL_BYTE_SET_REGISTERS + 1];
};

struct eustall_error *eustall_find_uses(const struct eustall_parsed_code *code,
					const struct eustall_indirections *indirections,
					struct eustall_uses *uses);
void eustall_uses_deinit(struct eustall_uses *uses);
