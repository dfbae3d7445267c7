/*
 * The code that a guessed branch decides over, up to where its ways meet again. Whichever way was
 * taken, all that this code can write then depends on the guess, and so does its work.
 */
#pragma once

#include "isa/replay/copies.h"
#include "isa/replay/plan.h"
#include "isa/replay/registers.h"

#define EUSTALL_MAX_OPEN_REGIONS 64

struct eustall_region {
	/** Its instructions are those from `first` up to, but without, `end`. */
	uint32_t first, end;
	/** A bit for each enum eustall_figure that it can add to. */
	uint8_t figures;
	/** What it adds for a lane that runs each instruction once. */
	float amounts[EUSTALL_FIGURE_COUNT];
	/** Those before its end. */
	struct eustall_common_copies copies;
};

/** Set the first member, and zero the rest. */
struct eustall_regions {
	const struct eustall_plan *plan;
	/** For each block, that of its branch, once it has been asked for. */
	struct eustall_region *found;
	/** For each block, a bit for each register that has held a gather when its region closed.
	 */
	uint64_t (*gathers)[EUSTALL_REGISTER_COUNT / 64 + 1];
	struct eustall_open_region {
		struct eustall_region region;
		/** What its guess depends on, and what that and those of all before it do. */
		uint32_t depends, all_depend;
		/** That of its branch. */
		uint32_t block;
	} open[EUSTALL_MAX_OPEN_REGIONS];
	uint32_t open_count;
	/** Instructions that were looked at. The caller may reset it. */
	uint64_t visits;
};

struct eustall_error *eustall_regions_prepare(struct eustall_regions *regions);
void eustall_regions_deinit(struct eustall_regions *regions);

struct eustall_region eustall_open_region(struct eustall_regions *regions, uint32_t branch,
					  uint32_t depends);
/** Close those that do not hold this instruction, but leave the first `kept` open. */
void eustall_close_regions(struct eustall_regions *regions, struct eustall_registers *registers,
			   uint32_t index, uint32_t active, uint32_t kept);

/** What it depends on whether the code at hand runs, and for which lanes. */
static inline uint32_t eustall_regions_depend(const struct eustall_regions *regions)
{
	return regions->open_count ? regions->open[regions->open_count - 1].all_depend : 0;
}

/** What an instruction writes without naming it may have other values, for reasons that `depends`
 * gives. */
void eustall_doubt_indirect_writes(const struct eustall_indirections *indirections,
				   struct eustall_registers *registers, uint32_t index,
				   uint32_t depends);
