/* What kind each instruction is of, and what its result is for. */
#pragma once

#include "isa/uses.h"

/** Each instruction is of exactly one. */
enum __attribute__((packed)) eustall_mix {
	EUSTALL_MIX_MATRIX,
	/** Up to single precision. */
	EUSTALL_MIX_FLOAT,
	EUSTALL_MIX_DOUBLE,
	EUSTALL_MIX_INTEGER,
	EUSTALL_MIX_DP4A,
	EUSTALL_MIX_MATH,
	/** A move between types, of which one is floating. */
	EUSTALL_MIX_CONVERSION,
	EUSTALL_MIX_MOVE,
	/** Arithmetic of one or two lanes, as on counters and the descriptions of blocks. */
	EUSTALL_MIX_SCALAR,
	/* Messages. The first three go to global memory. */
	EUSTALL_MIX_LOAD,
	EUSTALL_MIX_STORE,
	EUSTALL_MIX_PREFETCH,
	EUSTALL_MIX_LOCAL,
	EUSTALL_MIX_ATOMIC,
	EUSTALL_MIX_SCRATCH,
	EUSTALL_MIX_BRANCH,
	/** Waits, barriers, fences and other messages. */
	EUSTALL_MIX_OTHER,
	EUSTALL_MIX_COUNT,
};

/** Of arithmetic. Where several apply, the later one counts. */
enum __attribute__((packed)) eustall_purpose {
	EUSTALL_NO_PURPOSE,
	/** Its result ends in addresses, and in no value that is stored or multiplied. */
	EUSTALL_PURPOSE_ADDRESS,
	/** A float sum to which each turn of its loop adds a term that does not depend on it. */
	EUSTALL_PURPOSE_RUNNING_SUM,
	/* Between a load and an operand of a matrix multiply. */
	/** On a way that only moves bits. */
	EUSTALL_PURPOSE_REORDERING,
	/** On a way that also shifts, masks or converts them. */
	EUSTALL_PURPOSE_UNPACKING,
	/* Steps of the compiler's sequence for an integer division or remainder by a variable. */
	EUSTALL_PURPOSE_DIVISION,
	EUSTALL_PURPOSE_LONG_DIVISION,
	EUSTALL_PURPOSE_COUNT,
};

/** Which operand of a matrix multiply a load brings, directly or through other instructions. */
enum __attribute__((packed)) eustall_feed {
	EUSTALL_FEEDS_NONE,
	EUSTALL_FEEDS_LEFT = 1 << 0,
	EUSTALL_FEEDS_RIGHT = 1 << 1,
	EUSTALL_FEEDS_BOTH = EUSTALL_FEEDS_LEFT | EUSTALL_FEEDS_RIGHT,
};

/** As in JSON. NULL for no purpose. */
const char *eustall_mix_name(enum eustall_mix mix);
const char *eustall_purpose_name(enum eustall_purpose purpose);

/** What one execution of an instruction adds to a summary. */
struct eustall_contribution {
	/** For all its lanes. The bytes are those of global memory. What is unknown is NAN. */
	float flops, loaded_bytes, stored_bytes;
	enum eustall_mix mix;
	enum eustall_purpose purpose;
	enum eustall_feed feeds;
	/** If not, it has no purpose and no feed, because the flow of values is too large. */
	bool is_followed : 1;
	/** Or a reload. */
	bool is_spill : 1;
	/** Of a matrix multiply: it adds to the result of another in the same turn. */
	bool continues_sum : 1;
};
