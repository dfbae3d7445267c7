/* One kernel's samples and causes, summed by source line, by function and by class. */
#pragma once

#include "view/kernel.h"

/** The sites that have one file and line, one file, or one function. What does not apply is
 * unknown. */
struct eustall_view_total {
	const struct eustall_kernel_view *view;
	struct eustall_view_frame site;
	uint32_t first_place;
	/** Whether some of its places were sampled, and whether some are causes. */
	bool is_sampled, is_cause;
	/** The highest that has code. */
	uint32_t last_line;
	/** The stalls that wait for it. */
	int64_t caused;
	struct eustall_sums sums;
};

/* A place's site, with only its file and line, or only its function. */
struct eustall_view_frame eustall_view_line_of(const struct eustall_kernel_view *view,
					       const struct eustall_view_place *place);
struct eustall_view_frame eustall_view_function_of(const struct eustall_kernel_view *view,
						   const struct eustall_view_place *place);

static inline int64_t eustall_view_weight(const struct eustall_view_total *total)
{
	return EUSTALL_MAX(total->sums.samples, total->caused);
}

/** For qsort(), by the id of the file and then by line. */
int eustall_view_compare_lines(const void *left, const void *right);

/** Whether a summary of a kernel's lines has it. */
static inline bool eustall_view_is_busy_line(const struct eustall_view_total *line)
{
	return line->site.file->path && line->site.line && (line->is_sampled || line->is_cause);
}

/** The causes of one reason on one line, or those of one class, whatever their reason. */
struct eustall_view_cause_total {
	const struct eustall_kernel_view *view;
	struct eustall_view_frame site;
	enum eustall_reason reason;
	enum eustall_class class;
	struct eustall_view_stalls stalls;
};

/** What holds threads up: a cause, a barrier with its own stalls, or a message that waits to go. */
struct eustall_view_holdup {
	const struct eustall_view_place *place;
	const struct eustall_view_operation *operation;
	enum eustall_reason reason;
	/** The place's, except that sync stalls are always a barrier's. */
	enum eustall_class class;
	/** From eustall_view_access_site(). */
	struct eustall_view_frame site;
	struct eustall_view_stalls stalls;
};

/* Zero-initialise these, and free() `items`. */
typedef EUSTALL_ARRAY(struct eustall_view_total) eustall_view_totals;
typedef EUSTALL_ARRAY(struct eustall_view_cause_total) eustall_view_cause_totals;
typedef EUSTALL_ARRAY(struct eustall_view_holdup) eustall_view_holdups;

/* These append to the array, in no order that matters. */

/** Every line that has a place, and one for the places that have none. */
struct eustall_error *eustall_view_sum_lines(const struct eustall_kernel_view *view,
					     eustall_view_totals *totals);
struct eustall_error *eustall_view_sum_files(const struct eustall_kernel_view *view,
					     eustall_view_totals *totals);
struct eustall_error *eustall_view_sum_functions(const struct eustall_kernel_view *view,
						 eustall_view_totals *totals);
struct eustall_error *eustall_view_sum_cause_lines(const struct eustall_kernel_view *view,
						   eustall_view_cause_totals *totals);
/** With the stalls that barriers and messages have themselves. */
struct eustall_error *eustall_view_sum_classes(const struct eustall_kernel_view *view,
					       eustall_view_cause_totals *totals);

/**
 * Of a whole view, in the order of their places. The loads that are in flight with one that has
 * stalls are among them, with none.
 */
struct eustall_error *eustall_view_list_holdups(const struct eustall_kernel_view *view,
						eustall_view_holdups *holdups);
