/* The kernel that is being examined, for the files of this folder. */
#pragma once

#include "judge/findings.h"
#include "judge/findings/scope.h"
#include "judge/operations.h"
#include "judge/terms.h"
#include "store/launches.h"

#define EUSTALL_IN_LIBRARY " (in a library's code)"

/* The two numbers of registers that every compiler offers. */
#define EUSTALL_SMALL_FILE 128
#define EUSTALL_LARGE_FILE 256
/* The compiler needs room beyond the values that are live. */
#define EUSTALL_FITS_SMALL_FILE 100

struct eustall_subject {
	struct eustall_store *store;
	struct eustall_findings *findings;
	const struct eustall_kernel_view *view;
	/** The view's. Its id is EUSTALL_NULL for all the code that is unknown. */
	const struct eustall_kernel_total_row *kernel;
	/** The one with most of its threads, or NULL. */
	const struct eustall_geometry_row *geometry;
	struct eustall_scope body;
	/** What its statements start with. */
	struct eustall_phrase prefix;
	/** For each place: its own samples, less those that wait for others, plus those it causes.
	 */
	int64_t *costs;
	/** Room for a count for each place and one more, and for sums of those by line. */
	int64_t *chosen, *line_sums;
	/** For each place, the number of its line. One without a line has a number to itself. */
	int64_t *lines;
	/** The loop of matrix multiplies that has a finding of its own. Its view is NULL if none.
	 */
	struct eustall_scope product;
	/** A bit for each reason that a finding has traced to its causes. */
	unsigned explained_reasons;
	/** A finding has said what its arithmetic is, with the stalls that wait for that. */
	bool explains_arithmetic;
	/** All its instructions are known, and none of its sbid stalls has a cause among them. */
	bool has_no_token_waits;
};

static inline int64_t eustall_subject_cost(const struct eustall_subject *subject,
					   const struct eustall_view_place *place)
{
	return subject->costs[place - subject->view->places.items];
}

static inline bool eustall_is_arithmetic(const struct eustall_view_place *place)
{
	return place->class == EUSTALL_CLASS_ARITHMETIC || place->class == EUSTALL_CLASS_MATH;
}

static inline bool eustall_has_one_address(const struct eustall_access *access)
{
	return access->pattern == EUSTALL_PATTERN_UNIFORM ||
	       access->pattern == EUSTALL_PATTERN_SINGLE;
}

/** Whether the samples are at least this share of the kernel's. */
static inline bool eustall_subject_has(const struct eustall_subject *subject, int64_t samples,
				       double share)
{
	return (double)samples >= share * (double)subject->kernel->sums.samples;
}

/** Where some of the samples lie. */
struct eustall_peak {
	/** All of them, and those on the line with the most. */
	int64_t samples, line_samples;
	/** The first with the most on that line. */
	const struct eustall_view_place *place;
	/** The innermost with more than half. */
	struct eustall_scope scope;
};

/** Of the subject's `chosen`, which it uses up. */
struct eustall_peak eustall_subject_peak(const struct eustall_subject *subject);

/** The work-items of a group, or 0 if that is unknown. */
int64_t eustall_subject_group_items(const struct eustall_subject *subject);
/** False if its launches are known to have too few threads to fill the GPU so many times. */
bool eustall_subject_may_fill(const struct eustall_subject *subject, double times);

/**
 * Whether it loads a value once for all lanes. That may be its group's entry in what another kernel
 * left, and then the number of its groups is not free.
 */
bool eustall_subject_may_read_entry(const struct eustall_subject *subject);

/** One without a place or words. It has no cure if the kernel's author cannot follow that. */
struct eustall_finding eustall_finding_about(const struct eustall_subject *subject,
					     const char *kind, int64_t samples,
					     struct eustall_cure cure);
/** Point it at an instruction. */
void eustall_finding_place(struct eustall_finding *finding, const struct eustall_view_place *place,
			   struct eustall_view_frame site);
/** Give it the summary of a scope, if that is a loop or the kernel has none. */
void eustall_finding_summarize(struct eustall_finding *finding, const struct eustall_scope *scope);
/** Add to its explanation why the kernel needs more than the small file of registers, if so. */
void eustall_finding_add_registers(const struct eustall_subject *subject,
				   struct eustall_finding *finding);
/** Keep it, in the terms of its kernel, if it is among the weightiest. */
void eustall_finding_add(const struct eustall_subject *subject, double weight,
			 const struct eustall_finding *finding);

/** Note that a finding explains those of these reasons of which a scope has the most. */
void eustall_subject_explain(struct eustall_subject *subject, const struct eustall_scope *scope,
			     unsigned reasons);

/** "gemm: 61% of its samples (45% of all)" */
struct eustall_phrase eustall_subject_share(const struct eustall_subject *subject, int64_t samples);
/** "610 of 1,000 samples are sbid" */
struct eustall_phrase eustall_subject_count(const struct eustall_subject *subject, int64_t samples,
					    const char *what);
/** "the loop at k.cl:12", or "the kernel" */
struct eustall_phrase eustall_phrase_scope(const struct eustall_scope *scope);

/* These run in this order, and each leaves out what an earlier one has explained. */

/** One finding for a hot loop of matrix multiplies, with all that feeds them. */
void eustall_find_product(struct eustall_subject *subject);
/** Whether that finding stands for the stalls that wait for this place. */
bool eustall_product_covers(const struct eustall_subject *subject,
			    const struct eustall_view_place *place);
/** For a hot loop that most work-items skip. */
void eustall_find_guarded_loop(struct eustall_subject *subject);
/** For what the instructions of a busy kernel are. */
void eustall_find_instructions(struct eustall_subject *subject);
/** A finding for each class of instruction that the kernel waits for. */
struct eustall_error *eustall_find_causes(struct eustall_subject *subject);
/** For each large reason that is left. */
void eustall_find_reasons(const struct eustall_subject *subject);
/** For what its registers and its launches do to the threads and lanes. */
void eustall_find_occupancy(const struct eustall_subject *subject);
