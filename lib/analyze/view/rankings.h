/*
 * The places, lines, loops and causes of all kernels in the detail, the largest first. Ties go by
 * content, so that the order in which inputs were merged does not show.
 */
#pragma once

#include "view/run.h"
#include "view/totals.h"

enum eustall_grouping {
	/** Whatever suits the format and what is known of the code. */
	EUSTALL_BY_DEFAULT,
	EUSTALL_BY_KERNEL,
	EUSTALL_BY_FUNCTION,
	EUSTALL_BY_LINE,
	EUSTALL_BY_IP,
	EUSTALL_BY_STACK,
	EUSTALL_BY_RANGE,
	EUSTALL_BY_LOOP,
	EUSTALL_BY_CLASS,
};

/** Indexes, in the run's kernels and in that one's places, since there may be millions. */
struct eustall_ranked_place {
	uint32_t kernel, place;
};

static inline const struct eustall_kernel_view *
eustall_ranked_view(const struct eustall_run_view *run, const struct eustall_ranked_place *place)
{
	return run->kernels.items[place->kernel];
}

/** A function or a line, in a fifth of the room that its total takes. */
struct eustall_ranked_site {
	const struct eustall_kernel_view *view;
	/** One of its places. */
	uint32_t place;
	/** Where the ranking keeps its counts. */
	uint32_t counts;
	int64_t samples;
};

/** Set the first two, and zero the rest. */
struct eustall_ranked_sites {
	/** EUSTALL_BY_FUNCTION or EUSTALL_BY_LINE. */
	enum eustall_grouping by;
	/** So many are kept, out of `count`. */
	int64_t limit, count;
	EUSTALL_ARRAY(struct eustall_ranked_site) all;
	struct eustall_buffer counts;
};

void eustall_ranked_sites_deinit(struct eustall_ranked_sites *sites);
struct eustall_view_total eustall_ranked_site_total(const struct eustall_ranked_sites *sites,
						    const struct eustall_ranked_site *site);

struct eustall_ranked_loop {
	const struct eustall_kernel_view *view;
	const struct eustall_view_loop *loop;
};

struct eustall_ranked_cause {
	const struct eustall_kernel_view *view;
	const struct eustall_view_cause *cause;
};

/* Zero-initialise these, and free() `items`. */
typedef EUSTALL_ARRAY(struct eustall_ranked_place) eustall_ranked_places;
typedef EUSTALL_ARRAY(struct eustall_ranked_loop) eustall_ranked_loops;
typedef EUSTALL_ARRAY(struct eustall_ranked_cause) eustall_ranked_causes;

/* Only those that have samples. Each kind of bare addresses is one function and one line. */
struct eustall_error *eustall_rank_places(const struct eustall_run_view *run,
					  eustall_ranked_places *places);
struct eustall_error *eustall_rank_sites(const struct eustall_run_view *run,
					 struct eustall_ranked_sites *sites);
struct eustall_error *eustall_rank_loops(const struct eustall_run_view *run,
					 eustall_ranked_loops *loops);

struct eustall_error *eustall_rank_causes(const struct eustall_run_view *run,
					  eustall_ranked_causes *causes);
struct eustall_error *eustall_rank_cause_lines(const struct eustall_run_view *run,
					       eustall_view_cause_totals *totals);
struct eustall_error *eustall_rank_classes(const struct eustall_run_view *run,
					   eustall_view_cause_totals *totals);
