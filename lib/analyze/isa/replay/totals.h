/* Works out the work of a whole launch, and chooses the groups that must be run for that. */
#pragma once

#include "isa/replay/grid.h"
#include "isa/replay/observer.h"
#include "isa/replay/paths.h"

/** As a share of a figure. */
#define EUSTALL_MOST_STANDARD_ERROR 0.04

/** Sums over some groups. */
struct eustall_moments {
	double sum, squares, lowest, highest;
};

/** Set the first four members, and then begin. */
struct eustall_totals {
	/** Runs a group for its work alone, and adds it. */
	void (*run)(void *context, uint64_t group);
	/** The share of its steps that the launch has had. */
	double (*spent)(void *context);
	void *context;
	struct eustall_paths *paths;

	struct eustall_grid grid;
	uint64_t group_count, spacing;
	/** The inner groups that have been chosen as a sample, and those of them that were added.
	 */
	uint64_t chosen, sampled;
	struct eustall_moments sample[EUSTALL_FIGURE_COUNT];
	/** The work of the first and the last group together. */
	double outer[EUSTALL_FIGURE_COUNT];
	/** Only a group that has shown something new goes into the grid. */
	bool is_searching;
	uint64_t latest_group;
	struct eustall_work_tally latest;
	/** Over all groups that have been added. */
	double added, added_amounts[EUSTALL_FIGURE_COUNT];
	/** Its amounts are those of the launch, once that is finished. */
	struct eustall_work_tally work;
	/** Their standard errors, if they come from a sample. */
	double errors[EUSTALL_FIGURE_COUNT];
};

void eustall_totals_begin(struct eustall_totals *totals, const uint32_t count[3]);
void eustall_totals_add(struct eustall_totals *totals, uint64_t group,
			const struct eustall_work_tally *work);
/** One of those between the first and the last, of which there must be some. Add it next. */
uint64_t eustall_next_inner_group(struct eustall_totals *totals);
/** Whether the groups that have been added differ in their work. */
bool eustall_totals_are_uneven(const struct eustall_totals *totals);
/**
 * At least one group has been added.
 *
 * @param dimensions A bit for each in which groups can differ. With any, the first and the last
 * group have been added.
 */
void eustall_totals_finish(struct eustall_totals *totals, uint32_t dimensions);
