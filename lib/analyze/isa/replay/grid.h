/*
 * Sums the work of a launch's groups from a few of them. The grid is cut into boxes, each of which
 * is taken to lie between its corners, and the box that leaves most in doubt is cut again. So an
 * edge of the data is found by bisection, wherever it lies.
 */
#pragma once

#include "isa/replay/plan.h"

#define EUSTALL_MAX_GRID_POINTS 256

struct eustall_grid_point {
	uint32_t id[3];
	double amounts[EUSTALL_FIGURE_COUNT];
};

struct eustall_grid_range {
	double low, high;
};

/** How far an amount lies outside a range. */
static inline double eustall_grid_excess(struct eustall_grid_range range, double amount)
{
	return amount < range.low    ? range.low - amount
	       : amount > range.high ? amount - range.high
				     : 0;
}

struct eustall_grid_box {
	/** Both belong to it. */
	uint32_t low[3], high[3];
	/** They are known once all its corners are. */
	bool is_measured;
	double sums[EUSTALL_FIGURE_COUNT];
	struct eustall_grid_range ranges[EUSTALL_FIGURE_COUNT];
	/** How far each may be off, by what is seen along each dimension and by what is inside. */
	double doubts[4][EUSTALL_FIGURE_COUNT];
};

struct eustall_grid {
	uint32_t count[3];
	/** A bit for each dimension in which groups can differ. */
	uint32_t dimensions;
	struct eustall_grid_point points[EUSTALL_MAX_GRID_POINTS];
	uint32_t point_count;
	struct eustall_grid_box boxes[EUSTALL_MAX_GRID_POINTS];
	uint32_t box_count;
	/** A box has been cut elsewhere than at an end of the grid. */
	bool is_bisected;
};

/** Groups are numbered with the first dimension as the fastest. */
void eustall_grid_init(struct eustall_grid *grid, const uint32_t count[3]);
void eustall_grid_add(struct eustall_grid *grid, uint64_t group,
		      const double amounts[EUSTALL_FIGURE_COUNT]);
/** Start anew from one box. Set `dimensions` first. */
void eustall_grid_begin(struct eustall_grid *grid, const uint32_t low[3], const uint32_t high[3]);

/** Returns false if no corner is missing. The functions after this need that. */
bool eustall_grid_lacks(struct eustall_grid *grid, uint64_t *ret_group);
double eustall_grid_sum(const struct eustall_grid *grid, enum eustall_figure figure);
/** What the corners of its box allow for the work of a group. */
struct eustall_grid_range eustall_grid_expect(const struct eustall_grid *grid, const uint32_t id[3],
					      enum eustall_figure figure);
/** The most by which the sum is off, as a share of it, if work only rises or falls within a box. */
double eustall_grid_error(const struct eustall_grid *grid, enum eustall_figure figure);
/** @param figures A bit for each that counts. There must be room for 8 more points. */
void eustall_grid_cut(struct eustall_grid *grid, uint32_t figures);
