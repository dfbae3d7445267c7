/* The mean work of a kernel's launches, from those that are replayed. */
#pragma once

#include "gpu/payload.h"
#include "isa/replay/totals.h"

/** Set the first member, and zero the rest. */
struct eustall_mean {
	const struct eustall_kernel_launches *launches;

	struct eustall_chosen_launch {
		const struct eustall_launch_sample *sample;
		/** How many launches it stands for, and how often it was drawn if not all are
		 * chosen. */
		double weight, draws;
		/* The caller sets these. */
		struct eustall_work_tally work;
		double errors[EUSTALL_FIGURE_COUNT];
	} items[EUSTALL_MAX_LAUNCH_SAMPLES];
	size_t count;
};

/** It chooses at least one, which is of unknown geometry if the kernel has no launch. */
void eustall_choose_launches(struct eustall_mean *mean, uint32_t most);
struct eustall_work eustall_mean_work(const struct eustall_mean *mean);
