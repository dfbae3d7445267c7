/* What is known of each instruction before a kernel is replayed. */
#pragma once

#include "isa/loops.h"
#include "isa/rectangles.h"
#include "isa/replay.h"
#include "isa/replay/slice.h"

enum eustall_figure {
	EUSTALL_FLOPS,
	EUSTALL_LOADED_BYTES,
	EUSTALL_STORED_BYTES,
	EUSTALL_FIGURE_COUNT,
};

#define EUSTALL_ALL_FIGURES ((1 << EUSTALL_FIGURE_COUNT) - 1)

enum __attribute__((packed)) eustall_counting {
	EUSTALL_FOR_THE_THREAD,
	EUSTALL_FOR_EACH_OF_ITS_LANES,
	/** What the compiler loads once for all counts for each, as it does in the source. */
	EUSTALL_FOR_EACH_WORK_ITEM,
};

struct eustall_step {
	/** Of an access, its number among those; else EUSTALL_NO_INDEX. */
	uint32_t access;
	/** What it adds to each of its figures. */
	uint32_t amount;
	/** A bit for each enum eustall_figure that it adds to. */
	uint8_t figures;
	enum eustall_counting counting;
	/** Why the amount is unknown. */
	enum eustall_obstacle obstacle;
	/** Of an access with one address for the thread, or else unknown. */
	enum eustall_pattern pattern;
};

struct eustall_plan {
	const struct eustall_slice *slice;
	const struct eustall_loops *loops;
	const struct eustall_rectangle *rectangles;

	struct eustall_step *steps;
	uint32_t access_count;
	/** Nearly all its code ignores the mask, as in ESIMD and oneDNN: a lane is no work-item. */
	bool is_explicit;
};

/** Set the first three members. */
struct eustall_error *eustall_make_plan(struct eustall_plan *plan);
void eustall_plan_deinit(struct eustall_plan *plan);
