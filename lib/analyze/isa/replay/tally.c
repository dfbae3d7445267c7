#include "isa/replay/tally.h"

/* Any two addresses are a stride apart, so they count only where there are never more. */
#define PAIR_WEIGHT 1e-9

bool eustall_tally_admits(struct eustall_tally *tally, enum eustall_rank rank)
{
	if (rank > tally->rank)
		*tally = (struct eustall_tally){ rank };
	return rank == tally->rank;
}

/* A stride that has most of the steps is never the lightest for long. */
static void add_stride(struct eustall_tally *tally, struct eustall_stride_tally more)
{
	struct eustall_stride_tally *lightest = tally->strides;
	for (int i = 0; i < EUSTALL_TALLIED_STRIDES; i++) {
		struct eustall_stride_tally *known = &tally->strides[i];
		if (known->stride == more.stride) {
			known->executions += more.executions;
			known->steps += more.steps;
			return;
		}
		lightest = known->steps < lightest->steps ? known : lightest;
	}
	if (more.steps >= lightest->steps)
		*lightest = more;
}

void eustall_tally_steps(struct eustall_tally *tally, struct eustall_steps steps,
			 uint32_t element_bytes, double weight)
{
	weight *= steps.count > 1 ? 1 : PAIR_WEIGHT;
	tally->sums[EUSTALL_SUM_BROKEN_AT_ROWS] += steps.breaks_at_rows ? weight : 0;
	if (!steps.count)
		return;
	double regular = steps.matching == steps.count ? weight : 0;
	bool skips = steps.stride > element_bytes || steps.stride < -(int64_t)element_bytes;
	tally->sums[EUSTALL_SUM_STEPS] += weight * steps.count;
	tally->sums[EUSTALL_SUM_STEPPED] += weight;
	tally->sums[EUSTALL_SUM_REGULAR] += regular;
	tally->sums[EUSTALL_SUM_STRIDED] += skips ? regular : 0;
	tally->sums[EUSTALL_SUM_CONTIGUOUS] += steps.stride && !skips ? regular : 0;
	add_stride(tally,
		   (struct eustall_stride_tally){ steps.stride, regular, weight * steps.matching });
}

void eustall_tally_merge(struct eustall_tally *into, const struct eustall_tally *from,
			 double weight)
{
	if (!from->rank || !eustall_tally_admits(into, from->rank))
		return;
	into->depends |= from->depends;
	into->lanes_depend |= from->lanes_depend;
	for (int i = 0; i < EUSTALL_SUM_COUNT; i++)
		into->sums[i] += weight * from->sums[i];
	for (int i = 0; i < EUSTALL_TALLIED_STRIDES; i++) {
		const struct eustall_stride_tally *stride = &from->strides[i];
		add_stride(into, (struct eustall_stride_tally){ stride->stride,
								weight * stride->executions,
								weight * stride->steps });
	}
	into->repeats += from->repeats;
	into->moves |= from->moves;
	into->may_move |= from->may_move;
	eustall_sight(&into->turn_bytes, from->turn_bytes);
	eustall_sight(&into->record_lanes, from->record_lanes);
	eustall_sight(&into->record_bytes, from->record_bytes);
	into->has_used_rest |= from->has_used_rest;
	into->leaves_constants |= from->leaves_constants;
	into->row_items = into->row_items ?: from->row_items;
}
