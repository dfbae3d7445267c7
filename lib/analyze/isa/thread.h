/* Runs one thread of a kernel with made-up arguments, along a path that is chosen by chance. */
#pragma once

#include "isa/indirect.h"
#include "isa/loops.h"
#include "isa/registers.h"

struct eustall_group_shape {
	/** Work-items in each dimension; 0 if unknown, and then wide enough for a thread. */
	uint32_t size[3];
	uint32_t simd_width;
};

/** How many lanes of a thread are run: those of one row of the group, unless rows are short. */
uint32_t eustall_examined_lanes(const struct eustall_group_shape *shape);

/** What is run. */
struct eustall_replayed {
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	const struct eustall_loops *loops;
	const struct eustall_indirections *indirections;
	struct eustall_group_shape shape;
};

/** Whether the addresses of its lanes are known, and the program decides their pattern. */
static inline bool eustall_is_access(const struct eustall_instruction *instruction)
{
	return eustall_class_has_access(instruction->class) &&
	       instruction->message.layout != EUSTALL_LAYOUT_UNKNOWN &&
	       instruction->message.address.bytes;
}

/** One execution of a message. */
struct eustall_request {
	uint32_t index;
	uint32_t lanes;
	/** Only their low 32 bits, which no overflow of a made-up index disturbs. */
	uint32_t addresses[EUSTALL_MAX_LANES];
	uint16_t histories[EUSTALL_MAX_LANES];
	uint8_t depends;
	/** The same for all turns of its innermost loop until that is left; 0 outside loops. */
	uint64_t loop_entry;
};

/** Set the first members, and zero the rest. */
struct eustall_thread {
	struct eustall_replayed replay;
	void (*observe)(void *context, const struct eustall_request *request);
	void *context;
	/** For all runs together. */
	int64_t steps_left;

	struct eustall_registers *registers;
	struct eustall_outcomes *outcomes;
	/** For each instruction, the lanes that wait for the others there. */
	uint32_t *waiting;
	uint64_t *loop_entries;
	uint64_t entry_count;
	uint32_t loaded_dimensions;
};

struct eustall_error *eustall_thread_prepare(struct eustall_thread *thread);
/** Returns how many outcomes of comparisons all runs so far have seen. */
uint32_t eustall_thread_run(struct eustall_thread *thread, uint64_t seed);
void eustall_thread_deinit(struct eustall_thread *thread);
