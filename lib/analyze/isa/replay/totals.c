#include "isa/replay/totals.h"

#include <math.h>

/* Errors of a total, as shares of it: that which is sought while steps are cheap, and the most. */
#define GOOD_ERROR 0.01
#define MOST_ERROR 0.1
#define CHEAP_SHARE 0.15
/* So much of a total may be in doubt for each other reason. */
#define SLIGHT_SHARE 0.04
/* Of what all groups would do if each did the most. */
#define SPARSE_SHARE 0.25
/* Work may go up and down between corners, so after a bisection so many groups must bear it out. */
#define CHECKING_GROUPS 12
/* For those, and for the corners of a cut and of a new start. */
#define RESERVED_POINTS (CHECKING_GROUPS + 16)
/* By so much may the groups that have been run differ, in all, from a product. */
#define PRODUCT_ERROR 0.03
#define FEWEST_PRODUCT_CHECKS 8
/* So few groups can all be run, if need be. */
#define SMALL_GRID 100
#define EVEN_GROUPS 32
#define GOLDEN_RATIO 0.6180339887498949

static uint64_t greatest_divisor(uint64_t a, uint64_t b)
{
	return b ? greatest_divisor(b, a % b) : a;
}

/* It is at least 1, so that it can divide. */
static uint64_t inner_count(const struct eustall_totals *totals)
{
	return EUSTALL_MAX(totals->group_count, 3) - 2;
}

/* Steps of this size come to each inner group once, and spread evenly over all dimensions. */
static uint64_t choose_spacing(const struct eustall_totals *totals)
{
	static const double fractions[] = { M_SQRT2 - 1, 0.7320508075688772, GOLDEN_RATIO };
	const uint32_t *counts = totals->grid.count;
	uint64_t count = inner_count(totals), spacing = 0;
	for (int i = 3; i--;)
		spacing = spacing * counts[i] + (uint64_t)(counts[i] * fractions[i]);
	while (greatest_divisor(spacing, count) != 1 || greatest_divisor(spacing, counts[0]) != 1)
		spacing++;
	return spacing;
}

void eustall_totals_begin(struct eustall_totals *totals, const uint32_t count[3])
{
	eustall_grid_init(&totals->grid, count);
	totals->group_count = (uint64_t)count[0] * count[1] * count[2];
	totals->spacing = choose_spacing(totals);
	totals->chosen = totals->sampled = 0;
	totals->added = 0;
	totals->work = (struct eustall_work_tally){ 0 };
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++) {
		totals->sample[i] = (struct eustall_moments){ .lowest = INFINITY };
		totals->outer[i] = totals->added_amounts[i] = totals->errors[i] = 0;
	}
}

void eustall_totals_add(struct eustall_totals *totals, uint64_t group,
			const struct eustall_work_tally *work)
{
	bool is_sampled = totals->sampled < totals->chosen;
	totals->sampled = totals->chosen;
	totals->added++;
	totals->latest_group = group;
	totals->latest = *work;
	if (!totals->is_searching)
		eustall_grid_add(&totals->grid, group, work->amounts);
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++) {
		struct eustall_moments *sample = &totals->sample[i];
		double amount = work->amounts[i];
		eustall_obstruct_work(&totals->work, 1 << i, work->obstacles[i]);
		totals->work.guessed[i] += work->guessed[i];
		totals->work.guesses_depend[i] |= work->guesses_depend[i];
		totals->added_amounts[i] += amount;
		totals->outer[i] += !group || group == totals->group_count - 1 ? amount : 0;
		sample->sum += is_sampled ? amount : 0;
		sample->squares += is_sampled ? amount * amount : 0;
		sample->lowest = fmin(sample->lowest, amount);
		sample->highest = fmax(sample->highest, amount);
	}
}

/* Puts the numbers below `count` into a random order. */
static uint64_t shuffle(uint64_t number, uint64_t count)
{
	int bits = 64 - __builtin_clzll(count);
	do
		for (int round = 0; round < 3; round++) {
			number = (eustall_scramble(number) + 1) & UINT64_MAX >> (64 - bits);
			number ^= number >> (bits / 2 + 1);
		}
	while (number >= count);
	return number;
}

/* Only the first go by even steps, since more of those might keep time with a period. */
uint64_t eustall_next_inner_group(struct eustall_totals *totals)
{
	uint64_t count = inner_count(totals);
	uint64_t number = totals->chosen++ % count;
	if (number >= EVEN_GROUPS)
		number = EVEN_GROUPS + shuffle(number - EVEN_GROUPS, count - EVEN_GROUPS);
	return 1 + (uint64_t)((unsigned __int128)(number + 1) * totals->spacing % count);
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
	EUSTALL_FOR_BITS(figure, known_figures(totals))
		if (totals->sample[figure].lowest <
		    (1 - GOOD_ERROR) * totals->sample[figure].highest)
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

static void run_corners(struct eustall_totals *totals)
{
	for (uint64_t group; known_figures(totals) && eustall_grid_lacks(&totals->grid, &group);)
		totals->run(totals->context, group);
}

static void refine(struct eustall_totals *totals, double most_error)
{
	for (;;) {
		run_corners(totals);
		uint32_t figures = rough_figures(
			totals,
			totals->spent(totals->context) < CHEAP_SHARE ? GOOD_ERROR : most_error);
		if (!figures || !can_run_more(totals))
			return;
		eustall_grid_cut(&totals->grid, figures);
	}
}

static bool can_sample(const struct eustall_totals *totals)
{
	return known_figures(totals) && totals->chosen + 2 < totals->group_count &&
	       totals->spent(totals->context) < 1;
}

/* It does not go into the grid. */
static void sample_group(struct eustall_totals *totals)
{
	totals->is_searching = true;
	totals->run(totals->context, eustall_next_inner_group(totals));
	totals->is_searching = false;
}

static bool check_boxes(struct eustall_totals *totals)
{
	const struct eustall_grid *grid = &totals->grid;
	double excess[EUSTALL_FIGURE_COUNT] = { 0 };
	for (uint32_t i = 0; i < CHECKING_GROUPS && can_sample(totals); i++) {
		totals->run(totals->context, eustall_next_inner_group(totals));
		const struct eustall_grid_point *point = &grid->points[grid->point_count - 1];
		EUSTALL_FOR_BITS(figure, known_figures(totals)) {
			excess[figure] +=
				eustall_grid_excess(eustall_grid_expect(grid, point->id, figure),
						    point->amounts[figure]);
			if (excess[figure] / CHECKING_GROUPS * (double)totals->group_count >
			    MOST_ERROR / 2 * totals->work.amounts[figure])
				return false;
		}
	}
	return true;
}

static void begin_whole_grid(struct eustall_grid *grid)
{
	const uint32_t high[] = { grid->count[0] - 1, grid->count[1] - 1, grid->count[2] - 1 };
	eustall_grid_begin(grid, (uint32_t[3]){ 0 }, high);
}

/* Returns whether that is good enough. */
static bool sum_boxes(struct eustall_totals *totals)
{
	begin_whole_grid(&totals->grid);
	refine(totals, MOST_ERROR);
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++)
		totals->work.amounts[i] = eustall_grid_sum(&totals->grid, i);
	return !rough_figures(totals, MOST_ERROR) &&
	       (!totals->grid.is_bisected || check_boxes(totals));
}

/* That of the inner groups. */
static double sampled_mean(const struct eustall_totals *totals, uint32_t figure)
{
	return totals->sample[figure].sum / fmax((double)totals->sampled, 1);
}

static double sampled_total(const struct eustall_totals *totals, uint32_t figure)
{
	return totals->outer[figure] +
	       sampled_mean(totals, figure) * fmax((double)totals->group_count - 2, 0);
}

/* Besides the standard error, some groups between those that were run may differ as much as any two
 * have. */
static double sampled_error(const struct eustall_totals *totals, uint32_t figure)
{
	double count = fmax((double)totals->sampled, 1), all = (double)totals->group_count - 2;
	const struct eustall_moments *sample = &totals->sample[figure];
	double variance = fmax(sample->squares / count - pow(sampled_mean(totals, figure), 2), 0);
	double error =
		fmax(sqrt(variance / count), (sample->highest - sample->lowest) / (2 * count + 2));
	return count < all ? error * sqrt(1 - count / all) * all : 0;
}

static bool is_sample_rough(const struct eustall_totals *totals)
{
	double share = totals->spent(totals->context) < CHEAP_SHARE ? GOOD_ERROR
								    : EUSTALL_MOST_STANDARD_ERROR;
	EUSTALL_FOR_BITS(figure, known_figures(totals))
		if (sampled_error(totals, figure) > share * sampled_total(totals, figure))
			return true;
	return false;
}

/* This needs no order in the work, but takes many more groups. */
static void sum_sample(struct eustall_totals *totals)
{
	while (can_sample(totals) && is_sample_rough(totals))
		sample_group(totals);
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++) {
		totals->work.amounts[i] = sampled_total(totals, i);
		totals->errors[i] = sampled_error(totals, i);
	}
}

/* A bit for each figure to which code that no group has run may add much, in those that were not
 * run. */
static uint32_t hidden_figures(const struct eustall_totals *totals, const double *bounds)
{
	uint32_t figures = 0;
	EUSTALL_FOR_BITS(figure,
			 totals->sampled + 2 < totals->group_count ? known_figures(totals) : 0)
		figures |= (uint32_t)(bounds[figure] / ((double)totals->sampled + 1) >
				      SLIGHT_SHARE * sampled_total(totals, figure) /
					      (double)totals->group_count)
			   << figure;
	return figures;
}

/* A band or a plane of groups may take a way that the corners and the first samples all miss. */
static void search_hidden_work(struct eustall_totals *totals)
{
	double bounds[EUSTALL_FIGURE_COUNT], before[EUSTALL_FIGURE_COUNT];
	eustall_bound_hidden_work(totals->paths, EUSTALL_ON_GROUP, bounds);
	while (hidden_figures(totals, bounds) && can_sample(totals)) {
		sample_group(totals);
		memcpy(before, bounds, sizeof(before));
		eustall_bound_hidden_work(totals->paths, EUSTALL_ON_GROUP, bounds);
		bool is_new = false;
		for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++)
			is_new |= bounds[i] < before[i];
		if (is_new && can_run_more(totals))
			eustall_grid_add(&totals->grid, totals->latest_group,
					 totals->latest.amounts);
	}
	eustall_obstruct_work(&totals->work, hidden_figures(totals, bounds),
			      EUSTALL_OBSTACLE_UNEVEN);
}

/* A figure stands if guesses decide over only a slight part, as in the last step of a reduction. */
static void weigh_guesses(struct eustall_totals *totals)
{
	double bounds[EUSTALL_FIGURE_COUNT];
	eustall_bound_hidden_work(totals->paths, EUSTALL_MADE_UP, bounds);
	EUSTALL_FOR_BITS(figure, known_figures(totals))
		if (totals->work.guessed[figure] + bounds[figure] * totals->added >
		    SLIGHT_SHARE * totals->added_amounts[figure])
			totals->work.obstacles[figure] =
				eustall_obstacle_of(totals->work.guesses_depend[figure])
					?: EUSTALL_OBSTACLE_DATA;
}

/* In several dimensions, a thin shape such as a diagonal slips between corners and lines. */
static bool is_sparse(const struct eustall_totals *totals)
{
	EUSTALL_FOR_BITS(figure, known_figures(totals))
		if (totals->work.amounts[figure] <
		    SPARSE_SHARE * totals->sample[figure].highest * (double)totals->group_count)
			return true;
	return false;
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
	while (totals->chosen < EUSTALL_MIN(FEWEST_PRODUCT_CHECKS, totals->group_count - 2) &&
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
	bool has_planes = dimensions & (dimensions - 1);
	totals->grid.dimensions = dimensions;
	weigh_guesses(totals);
	begin_whole_grid(&totals->grid);
	run_corners(totals);
	if (dimensions && totals->paths->can_turn)
		search_hidden_work(totals);
	bool is_summed =
		!(dimensions && totals->paths->is_periodic) &&
		((has_planes && totals->group_count > SMALL_GRID && multiply_lines(totals)) ||
		 sum_boxes(totals));
	if (dimensions && (!is_summed || (has_planes && is_sparse(totals))))
		sum_sample(totals);
	weigh_guesses(totals);
}
