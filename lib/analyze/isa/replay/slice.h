/*
 * The part of a kernel that an address or a branch can depend on. Only that part is replayed, and
 * only the arguments that it reads are kept in a trace.
 */
#pragma once

#include "isa/byte_set.h"
#include "isa/uses.h"

/** Spills beyond this are not told apart. */
#define EUSTALL_SPILL_REGISTERS (EUSTALL_BYTE_SET_REGISTERS - EUSTALL_REGISTER_COUNT - 1)

struct eustall_slice {
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	const struct eustall_indirections *indirections;

	/** For each instruction. NULL if the kernel is too large to be sliced. */
	bool *has;
	/** One more than the highest general register that is named, and that a thread has. */
	uint32_t named_registers, register_count;

	/** Where the last spill ends in scratch, or 0. */
	uint64_t spill_end;
	uint32_t spill_count;
	/** For each message to scratch: EUSTALL_SPILL_PLACE plus its address, or 0 for no spill. */
	uint32_t *spills;
	/** What each block needs as it begins, without the registers that are not used. */
	uint64_t *rows;
};

/** Set the first three members. */
struct eustall_error *eustall_find_slice(struct eustall_slice *slice);
void eustall_slice_deinit(struct eustall_slice *slice);

void eustall_needs_before_block(const struct eustall_slice *slice, uint32_t block,
				struct eustall_byte_set *ret);
void eustall_needs_after(const struct eustall_slice *slice, uint32_t index,
			 struct eustall_byte_set *ret);
