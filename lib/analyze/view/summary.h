/* What one thread does in one turn of a loop, or in the whole of a kernel. */
#pragma once

#include "isa/purposes.h"
#include "isa/rectangles.h"

#define EUSTALL_SUMMARY_SHAPES 4

/** Loads of one shape of 2D block. */
struct eustall_summary_shape {
	struct eustall_rectangle block;
	uint8_t value_bytes;
	float loads;
};

/** Counts are means, with inner loops, in which each path weighs as much as it ran. */
struct eustall_summary {
	/** If not, the rest is zero. */
	bool is_known;
	/** If not, as where the flow of values is too large to follow, they are zero. */
	bool has_purposes;
	/** Of the wider operand of its matrix multiplies. */
	enum eustall_type multiply_type;
	/** The distinct targets of its matrix multiplies. */
	uint16_t accumulators;
	/** The most at any of its instructions. */
	uint16_t live_registers;
	float instructions, mix[EUSTALL_MIX_COUNT], purposes[EUSTALL_PURPOSE_COUNT];
	/** For all lanes. The bytes are those of global memory, and NAN if some are unknown. */
	float flops, loaded_bytes, stored_bytes;
	/** Of the flops, those of matrix multiplies. Products of integers count too. */
	float matrix_flops;
	/** The loads from global memory that are 1D or 2D blocks. */
	float block_loads;
	/** Waits at a barrier. */
	float barriers;
	/** Of the scratch accesses, those that are spills and their reloads. */
	float spills;
	/** Those that move the most bytes come first. The rest have no loads. */
	struct eustall_summary_shape shapes[EUSTALL_SUMMARY_SHAPES];
};

/** Of its matrix multiplies, as in "bf16" or "int8". NULL if there are none. */
const char *eustall_summary_type_name(const struct eustall_summary *summary);
