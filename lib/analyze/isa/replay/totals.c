#include "isa/replay/totals.h"

#include <math.h>

/* Errors of a total, as shares of it: that which is sought while steps are cheap, and the most. */
#define GOOD_ERROR 0.01
#define MOST_ERROR 0.1
#define CHEAP_SHARE 0.15
/* Work may go up and down between corners, so after a bisection so many groups must bear it out. */
#define CHECKING_GROUPS 12
/* For those, and for the corners of a cut and of a new start. */
#define RESERVED_POINTS (CHECKING_GROUPS + 16)
/* By so much may the groups that have been run differ, in all, from a product. */
#define PRODUCT_ERROR 0.03
#define FEWEST_PRODUCT_CHECKS 8
/* So few groups can all be run, if need be. */
#define SMALL_GRID 100
#define GOLDEN_RATIO 0.6180339887498949

void eustall_totals_begin(struct eustall_totals *totals, const uint32_t count[3])
{
	eustall_grid_init(&totals->grid, count);
	totals->group_count = (uint64_t)count[0] * count[1] * count[2];
	totals->inner_groups = 0;
	totals->work = (struct eustall_work_tally){ 0 };
}

void eustall_totals_add(struct eustall_totals *totals, uint64_t group,
			const struct eustall_work_tally *work)
{
	eustall_grid_add(&totals->grid, group, work->amounts);
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++)
		eustall_obstruct_work(&totals->work, 1 << i, work->obstacles[i]);
}

static uint64_t greatest_divisor(uint64_t a, uint64_t b)
{
	return b ? greatest_divisor(b, a % b) : a;
}

/* The steps spread evenly over all dimensions. */
uint64_t eustall_next_inner_group(struct eustall_totals *totals)
{
	static const double fractions[] = { M_SQRT2 - 1, 0.7320508075688772, GOLDEN_RATIO };
	const uint32_t *counts = totals->grid.count;
	uint64_t count = EUSTALL_MAX(totals->group_count, 3) - 2, spacing = 0;
	for (int i = 3; i--;)
		spacing = spacing * counts[i] + (uint64_t)(counts[i] * fractions[i]);
	while (greatest_divisor(spacing, count) != 1 || greatest_divisor(spacing, counts[0]) != 1)
		spacing++;
	return 1 + ++totals->inner_groups * spacing % count;
}

/* A bit for each. */
static uint32_t known_figures(const struct eustall_totals *totals)
{
	uint32_t figures = 0;
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++)
		figures |= (uint32_t)!totals->work.obstacles[i] << i;
	return figures;
}

bool eustall_totals_are_uneven(const struct eustall_totals *totals)
{
	const struct eustall_grid_point *points = totals->grid.points;
	for (uint32_t i = 1; i < totals->grid.point_count; i++)
		EUSTALL_FOR_BITS(figure, known_figures(totals))
			if (fabs(points[i].amounts[figure] - points->amounts[figure]) >
			    points->amounts[figure] * GOOD_ERROR)
				return true;
	return false;
}

/* A bit for each figure that is known, but not to within this error. */
static uint32_t rough_figures(const struct eustall_totals *totals, double error)
{
	uint32_t figures = 0;
	EUSTALL_FOR_BITS(figure, known_figures(totals))
		figures |= (uint32_t)(eustall_grid_error(&totals->grid, figure) > error) << figure;
	return figures;
}

static bool can_run_more(const struct eustall_totals *totals)
{
	uint32_t used = EUSTALL_MAX(totals->grid.point_count, totals->grid.box_count);
	return known_figures(totals) && used + RESERVED_POINTS < EUSTALL_MAX_GRID_POINTS &&
	       totals->spent(totals->context) < 1;
}

static void refine(struct eustall_totals *totals, double most_error)
{
	for (;;) {
		for (uint64_t group;
		     known_figures(totals) && eustall_grid_lacks(&totals->grid, &group);)
			totals->run(totals->context, group);
		uint32_t figures = rough_figures(
			totals,
			totals->spent(totals->context) < CHEAP_SHARE ? GOOD_ERROR : most_error);
		if (!figures || !can_run_more(totals))
			return;
		eustall_grid_cut(&totals->grid, figures);
	}
}

static void check_boxes(struct eustall_totals *totals)
{
	const struct eustall_grid *grid = &totals->grid;
	double excess[EUSTALL_FIGURE_COUNT] = { 0 };
	for (uint32_t i = 0;
	     i < CHECKING_GROUPS && known_figures(totals) && totals->spent(totals->context) < 1;
	     i++) {
		totals->run(totals->context, eustall_next_inner_group(totals));
		const struct eustall_grid_point *point = &grid->points[grid->point_count - 1];
		EUSTALL_FOR_BITS(figure, known_figures(totals)) {
			excess[figure] +=
				eustall_grid_excess(eustall_grid_expect(grid, point->id, figure),
						    point->amounts[figure]);
			if (excess[figure] / CHECKING_GROUPS * (double)totals->group_count >
			    MOST_ERROR * totals->work.amounts[figure])
				totals->work.obstacles[figure] = EUSTALL_OBSTACLE_UNEVEN;
		}
	}
}

static void sum_boxes(struct eustall_totals *totals)
{
	struct eustall_grid *grid = &totals->grid;
	const uint32_t high[] = { grid->count[0] - 1, grid->count[1] - 1, grid->count[2] - 1 };
	eustall_grid_begin(grid, (uint32_t[3]){ 0 }, high);
	refine(totals, MOST_ERROR);
	eustall_obstruct_work(&totals->work, rough_figures(totals, MOST_ERROR),
			      EUSTALL_OBSTACLE_UNEVEN);
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++)
		totals->work.amounts[i] = eustall_grid_sum(grid, i);
	if (grid->is_bisected)
		check_boxes(totals);
}

static const struct eustall_grid_point *find_busiest(const struct eustall_grid *grid)
{
	const struct eustall_grid_point *busiest = grid->points;
	for (const struct eustall_grid_point *point = busiest;
	     point < grid->points + grid->point_count; point++) {
		double more = 0;
		for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++)
			more += point->amounts[i] - busiest->amounts[i];
		busiest = more > 0 ? point : busiest;
	}
	return busiest;
}

struct product {
	const struct eustall_grid_point *base;
	double amounts[EUSTALL_FIGURE_COUNT];
	/** What it allows for each of the groups that had been run before. */
	uint32_t point_count;
	struct eustall_grid_range expected[EUSTALL_MAX_GRID_POINTS][EUSTALL_FIGURE_COUNT];
};

/* Returns false if the work along the line is not known well enough. */
static bool multiply_by_line(struct eustall_totals *totals, struct product *product, int dimension)
{
	struct eustall_grid *grid = &totals->grid;
	double most_error = MOST_ERROR / __builtin_popcount(grid->dimensions);
	uint32_t low[3], high[3];
	for (int i = 0; i < 3; i++) {
		low[i] = i == dimension ? 0 : product->base->id[i];
		high[i] = i == dimension ? grid->count[i] - 1 : low[i];
	}
	eustall_grid_begin(grid, low, high);
	refine(totals, most_error);
	EUSTALL_FOR_BITS(figure, known_figures(totals)) {
		double base = fmax(product->base->amounts[figure], 1);
		for (uint32_t i = 0; i < product->point_count; i++) {
			low[dimension] = grid->points[i].id[dimension];
			struct eustall_grid_range range = eustall_grid_expect(grid, low, figure);
			product->expected[i][figure].low *= range.low / base;
			product->expected[i][figure].high *= range.high / base;
		}
		product->amounts[figure] *= eustall_grid_sum(grid, figure) / base;
	}
	return !rough_figures(totals, most_error);
}

/*
 * Most guards bound each dimension by itself. The work is then a product of what is found along one
 * line in each, which takes far fewer groups than to find the faces of a box. Returns whether it
 * is.
 */
static bool multiply_lines(struct eustall_totals *totals)
{
	struct eustall_grid *grid = &totals->grid;
	while (totals->inner_groups < EUSTALL_MIN(FEWEST_PRODUCT_CHECKS, totals->group_count - 2) &&
	       can_run_more(totals))
		totals->run(totals->context, eustall_next_inner_group(totals));
	struct product product = { find_busiest(grid), .point_count = grid->point_count };
	for (int figure = 0; figure < EUSTALL_FIGURE_COUNT; figure++) {
		double base = product.amounts[figure] = product.base->amounts[figure];
		for (uint32_t i = 0; i < product.point_count; i++)
			product.expected[i][figure] = (struct eustall_grid_range){ base, base };
	}
	for (int i = 0; i < 3; i++)
		if (!can_run_more(totals) || !multiply_by_line(totals, &product, i))
			return false;
	EUSTALL_FOR_BITS(figure, known_figures(totals)) {
		double sum = 0, error = 0;
		for (uint32_t i = 0; i < product.point_count; i++) {
			sum += grid->points[i].amounts[figure];
			error += eustall_grid_excess(product.expected[i][figure],
						     grid->points[i].amounts[figure]);
		}
		/* A line may have come upon work that none of those groups has. */
		for (uint32_t i = product.point_count; !(sum > 0) && i < grid->point_count; i++)
			error += grid->points[i].amounts[figure];
		if (error > PRODUCT_ERROR * sum)
			return false;
	}
	memcpy(totals->work.amounts, product.amounts, sizeof(totals->work.amounts));
	return true;
}

void eustall_totals_finish(struct eustall_totals *totals, uint32_t dimensions)
{
	totals->grid.dimensions = dimensions;
	if (__builtin_popcount(dimensions) < 2 || totals->group_count <= SMALL_GRID ||
	    !multiply_lines(totals))
		sum_boxes(totals);
}
