#include "isa/replay/mean.h"

#include <math.h>

/* The share of the work-items whose work may be unknown, and is then taken to be like the rest. */
#define MOST_UNKNOWN_ITEMS 0.05
/*
 * This is as if picks and draws were made at random. Both are spread evenly, which does far
 * better unless a few launches have most of the work.
 */
#define MOST_CHOICE_ERROR 0.3

static double items_of(const struct eustall_launch_sample *sample)
{
	return fmax(eustall_geometry_items(&sample->geometry), 1);
}

/* Of too many samples, each is drawn with a chance in proportion to its work-items. */
void eustall_choose_launches(struct eustall_mean *mean, uint32_t most)
{
	static const struct eustall_launch_sample no_launch = { .launches = 1 };
	const struct eustall_kernel_launches *launches = mean->launches;
	double items = 0, passed = 0;
	most = EUSTALL_MIN(most, EUSTALL_MAX_LAUNCH_SAMPLES);
	for (uint32_t i = 0; i < launches->count; i++)
		items += launches->samples[i].launches * items_of(&launches->samples[i]);
	for (uint32_t i = 0; i < launches->count && mean->count < most; i++) {
		const struct eustall_launch_sample *sample = &launches->samples[i];
		struct eustall_chosen_launch launch = { sample, sample->launches };
		if (launches->count > most) {
			double chance = sample->launches * items_of(sample) / items * most;
			launch.draws = round(passed + chance) - round(passed);
			launch.weight *= launch.draws / chance;
			passed += chance;
		}
		if (launch.weight > 0)
			mean->items[mean->count++] = launch;
	}
	if (!mean->count)
		mean->items[mean->count++] = (struct eustall_chosen_launch){ &no_launch, 1 };
}

/* A geometry's launches are counted, but a few picks may have set how many are of each kind. */
static double pick_error(const struct eustall_mean *mean,
			 const struct eustall_chosen_launch *launch, int figure)
{
	const struct eustall_launch_sample *sample = launch->sample;
	double weight = 0, sum = 0;
	if (!sample->picks || sample->picks >= sample->launches)
		return 0;
	EUSTALL_FOR_EACH_ITEM(other, mean) {
		if (other->work.obstacles[figure] ||
		    memcmp(&other->sample->geometry, &sample->geometry, sizeof(sample->geometry)) !=
			    0)
			continue;
		weight += other->weight;
		sum += other->weight * other->work.amounts[figure];
	}
	return launch->weight * fabs(launch->work.amounts[figure] - sum / weight) *
	       sqrt((1 - sample->picks / sample->launches) / sample->picks);
}

static bool is_too_rough(const struct eustall_mean *mean, int figure, double sum)
{
	double draws = 0, group_variance = 0, draw_variance = 0;
	EUSTALL_FOR_EACH_ITEM(launch, mean)
		draws += launch->work.obstacles[figure] ? 0 : launch->draws;
	EUSTALL_FOR_EACH_ITEM(launch, mean) {
		if (launch->work.obstacles[figure])
			continue;
		if (pick_error(mean, launch, figure) > MOST_CHOICE_ERROR * sum)
			return true;
		group_variance += pow(launch->weight * launch->errors[figure], 2);
		if (draws > 0)
			draw_variance +=
				launch->draws *
				pow(launch->weight * launch->work.amounts[figure] / launch->draws -
					    sum / draws,
				    2);
	}
	return sqrt(group_variance) > EUSTALL_MOST_STANDARD_ERROR * sum ||
	       sqrt(draw_variance) > MOST_CHOICE_ERROR * sum;
}

/* Returns NAN, and sets the reason, if it is unknown. */
static double find_mean(const struct eustall_mean *mean, int figure,
			enum eustall_obstacle *obstacle)
{
	double sum = 0, items = 0, known_items = 0, launches = 0;
	enum eustall_obstacle first = EUSTALL_NO_OBSTACLE;
	EUSTALL_FOR_EACH_ITEM(launch, mean) {
		double weight = launch->work.obstacles[figure] ? 0 : launch->weight;
		first = first ?: launch->work.obstacles[figure];
		sum += weight * launch->work.amounts[figure];
		known_items += weight * items_of(launch->sample);
		items += launch->weight * items_of(launch->sample);
	}
	for (uint32_t i = 0; i < mean->launches->count; i++)
		launches += mean->launches->samples[i].launches;
	bool is_known = known_items >= (1 - MOST_UNKNOWN_ITEMS) * items;
	if (is_known && !is_too_rough(mean, figure, sum))
		return sum * (items / known_items) / launches;
	*obstacle = *obstacle ?: is_known ? EUSTALL_OBSTACLE_UNEVEN : first;
	return NAN;
}

struct eustall_work eustall_mean_work(const struct eustall_mean *mean)
{
	struct eustall_work work = { 0 };
	work.flops = find_mean(mean, EUSTALL_FLOPS, &work.obstacle);
	work.loaded_bytes = find_mean(mean, EUSTALL_LOADED_BYTES, &work.obstacle);
	work.stored_bytes = find_mean(mean, EUSTALL_STORED_BYTES, &work.obstacle);
	return work;
}
