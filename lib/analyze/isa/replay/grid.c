#include "isa/replay/grid.h"

#include <math.h>
#include <string.h>

#define CORNERS 8
#define INSIDE 3

void eustall_grid_init(struct eustall_grid *grid, const uint32_t count[3])
{
	memcpy(grid->count, count, sizeof(grid->count));
	grid->point_count = grid->box_count = 0;
}

static bool lies_between(const struct eustall_grid *grid, const uint32_t *id, const uint32_t *low,
			 const uint32_t *high)
{
	for (int i = 0; i < 3; i++)
		if (grid->dimensions >> i & 1 && (id[i] < low[i] || id[i] > high[i]))
			return false;
	return true;
}

void eustall_grid_add(struct eustall_grid *grid, uint64_t group,
		      const double amounts[EUSTALL_FIGURE_COUNT])
{
	struct eustall_grid_point *point = &grid->points[grid->point_count++];
	for (int i = 0; i < 3; group /= grid->count[i++])
		point->id[i] = group % grid->count[i];
	memcpy(point->amounts, amounts, sizeof(point->amounts));
	for (struct eustall_grid_box *box = grid->boxes; box < grid->boxes + grid->box_count; box++)
		box->is_measured &= !lies_between(grid, point->id, box->low, box->high);
}

void eustall_grid_begin(struct eustall_grid *grid, const uint32_t low[3], const uint32_t high[3])
{
	grid->box_count = 1;
	grid->is_bisected = false;
	grid->boxes[0] = (struct eustall_grid_box){ { low[0], low[1], low[2] },
						    { high[0], high[1], high[2] } };
}

/* Bit n of a corner's number chooses its end in dimension n. NULL if it has not been run. */
static const double *find_corner(const struct eustall_grid *grid,
				 const struct eustall_grid_box *box, int corner,
				 uint64_t *ret_group)
{
	uint32_t id[3];
	for (int i = 0; i < 3; i++)
		id[i] = corner >> i & 1 ? box->high[i] : box->low[i];
	*ret_group = ((uint64_t)id[2] * grid->count[1] + id[1]) * grid->count[0] + id[0];
	for (uint32_t i = 0; i < grid->point_count; i++)
		if (lies_between(grid, grid->points[i].id, id, id))
			return grid->points[i].amounts;
	return NULL;
}

/* 0 if all of its groups in this dimension are alike, or are corners. */
static uint32_t inner_length(const struct eustall_grid *grid, const struct eustall_grid_box *box,
			     int dimension)
{
	uint32_t span = box->high[dimension] - box->low[dimension];
	return grid->dimensions >> dimension & 1 && span ? span - 1 : 0;
}

static void measure(const struct eustall_grid *grid, struct eustall_grid_box *box,
		    const double *const *corners, int figure)
{
	double size = 1, lowest = INFINITY, highest = 0, sum = 0, excess = 0;
	bool has_inside = false;
	for (int i = 0; i < 3; i++) {
		size *= box->high[i] - box->low[i] + 1.0;
		has_inside |= inner_length(grid, box, i);
	}
	for (int corner = 0; corner < CORNERS; corner++) {
		double amount = corners[corner][figure];
		sum += amount;
		lowest = fmin(lowest, amount);
		highest = fmax(highest, amount);
		for (int i = 0; i < 3; i++)
			box->doubts[i][figure] +=
				fabs(amount - corners[corner ^ 1 << i][figure]) / CORNERS;
	}
	box->sums[figure] = size * sum / CORNERS;
	box->ranges[figure] = (struct eustall_grid_range){ lowest, highest };
	for (int i = 0; i < 3; i++)
		box->doubts[i][figure] *=
			size * inner_length(grid, box, i) / (box->high[i] - box->low[i] + 1.0) / 2;
	for (uint32_t i = 0; has_inside && i < grid->point_count; i++) {
		double amount = grid->points[i].amounts[figure];
		if (lies_between(grid, grid->points[i].id, box->low, box->high))
			excess = fmax(excess, eustall_grid_excess(box->ranges[figure], amount));
	}
	box->doubts[INSIDE][figure] = size * excess;
}

bool eustall_grid_lacks(struct eustall_grid *grid, uint64_t *ret_group)
{
	for (struct eustall_grid_box *box = grid->boxes; box < grid->boxes + grid->box_count;
	     box++) {
		const double *corners[CORNERS];
		if (box->is_measured)
			continue;
		for (int i = 0; i < CORNERS; i++) {
			corners[i] = find_corner(grid, box, i, ret_group);
			if (!corners[i])
				return true;
		}
		memset(box->doubts, 0, sizeof(box->doubts));
		for (int figure = 0; figure < EUSTALL_FIGURE_COUNT; figure++)
			measure(grid, box, corners, figure);
		box->is_measured = true;
	}
	return false;
}

double eustall_grid_sum(const struct eustall_grid *grid, enum eustall_figure figure)
{
	double sum = 0;
	for (uint32_t i = 0; i < grid->box_count; i++)
		sum += grid->boxes[i].sums[figure];
	return sum;
}

struct eustall_grid_range eustall_grid_expect(const struct eustall_grid *grid, const uint32_t id[3],
					      enum eustall_figure figure)
{
	const struct eustall_grid_box *box = grid->boxes;
	while (!lies_between(grid, id, box->low, box->high))
		box++;
	return box->ranges[figure];
}

double eustall_grid_error(const struct eustall_grid *grid, enum eustall_figure figure)
{
	double doubt = 0;
	for (uint32_t i = 0; i < grid->box_count; i++)
		for (int way = 0; way <= INSIDE; way++)
			doubt += grid->boxes[i].doubts[way][figure];
	return doubt > 0 ? doubt / fmax(eustall_grid_sum(grid, figure), 1) : 0;
}

static int longest_dimension(const struct eustall_grid *grid, const struct eustall_grid_box *box)
{
	int longest = 0;
	for (int i = 1; i < 3; i++)
		longest =
			inner_length(grid, box, i) > inner_length(grid, box, longest) ? i : longest;
	return longest;
}

void eustall_grid_cut(struct eustall_grid *grid, uint32_t figures)
{
	struct eustall_grid_box *worst = NULL;
	double most = 0;
	int dimension = 0;
	for (int figure = 0; figure < EUSTALL_FIGURE_COUNT; figure++) {
		double sum = fmax(eustall_grid_sum(grid, figure), 1);
		for (uint32_t i = 0; figures >> figure & 1 && i < grid->box_count; i++) {
			for (int way = 0; way <= INSIDE; way++) {
				if (grid->boxes[i].doubts[way][figure] / sum <= most)
					continue;
				worst = &grid->boxes[i];
				most = worst->doubts[way][figure] / sum;
				dimension = way == INSIDE ? longest_dimension(grid, worst) : way;
			}
		}
	}
	if (!worst)
		return;
	/* The groups at the ends of the grid are the likeliest to differ. */
	uint32_t low = worst->low[dimension], high = worst->high[dimension];
	uint32_t last = high == grid->count[dimension] - 1 ? high - 1
			: low				   ? low + (high - low) / 2
							   : 0;
	worst->is_measured = false;
	struct eustall_grid_box *other = &grid->boxes[grid->box_count++];
	*other = *worst;
	worst->high[dimension] = last;
	other->low[dimension] = last + 1;
	grid->is_bisected |= low && high < grid->count[dimension] - 1;
}
