/* Works out the work of a whole launch, and chooses the groups that must be run for that. */
#pragma once

#include "isa/replay/grid.h"
#include "isa/replay/observer.h"

/** Set the first three members, and then begin. */
struct eustall_totals {
	/** Runs a group that is no fair sample, and adds it. */
	void (*run)(void *context, uint64_t group);
	/** The share of its steps that the launch has had. */
	double (*spent)(void *context);
	void *context;

	struct eustall_grid grid;
	uint64_t group_count, inner_groups;
	/** The amounts are there once it is finished. */
	struct eustall_work_tally work;
};

void eustall_totals_begin(struct eustall_totals *totals, const uint32_t count[3]);
void eustall_totals_add(struct eustall_totals *totals, uint64_t group,
			const struct eustall_work_tally *work);
/** One of those between the first and the last, of which there must be some. Each comes once. */
uint64_t eustall_next_inner_group(struct eustall_totals *totals);
/** Whether the groups that have been added differ in their work. */
bool eustall_totals_are_uneven(const struct eustall_totals *totals);
/**
 * At least one group has been added.
 *
 * @param dimensions A bit for each in which groups can differ.
 */
void eustall_totals_finish(struct eustall_totals *totals, uint32_t dimensions);
