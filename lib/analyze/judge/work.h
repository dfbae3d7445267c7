/* The work of one launch, as rates and in words. */
#pragma once

#include "judge/phrase.h"
#include "view/kernel.h"

#define EUSTALL_BYTES_CAVEAT "These are bytes asked for, not traffic to memory."
#define EUSTALL_RATE_CAVEAT \
	EUSTALL_BYTES_CAVEAT " Caches serve some, so the rate can exceed the memory's."

/** NAN where unknown. */
struct eustall_rates {
	/** Those that are loaded and stored. */
	double bytes_per_s, flops_per_s;
	/** Of the memory of what the kernel ran on, which may be one stack of a card. */
	double published_bytes_per_s;
	bool is_of_one_stack;
};

struct eustall_rates eustall_rates_of(struct eustall_store *store,
				      const struct eustall_kernel_view *view);

static inline bool eustall_has_work(const struct eustall_work *work)
{
	return !isnan(work->flops) || !isnan(work->loaded_bytes) || !isnan(work->stored_bytes);
}

/** "4.19 MB", in powers of 1,000, or "unknown" for NAN. */
struct eustall_phrase eustall_phrase_amount(double amount, const char *unit);

/** Whole sentences, with the rates if there are any, and the reason for what is unknown. */
struct eustall_phrase eustall_phrase_work(struct eustall_store *store,
					  const struct eustall_kernel_view *view,
					  bool names_kernel);
/** A draw does not tell how many threads its shaders run. Their work has an empty phrase. */
bool eustall_can_have_work(const struct eustall_kernel_view *view);
/** Follows "because". */
struct eustall_phrase eustall_phrase_work_obstacle(const struct eustall_kernel_view *view);
