/* The kernel that is being examined, for the files of this folder. */
#pragma once

#include "judge/findings.h"

struct eustall_subject {
	struct eustall_store *store;
	struct eustall_findings *findings;
	const struct eustall_kernel_view *view;
	/** The view's. Its id is EUSTALL_NULL for all the code that is unknown. */
	const struct eustall_kernel_total_row *kernel;
	/** What its statements start with. */
	struct eustall_phrase prefix;
	/** A bit for each reason that a finding has traced to its causes. */
	unsigned explained_reasons;
	/** All its instructions are known, and none of its sbid stalls has a cause among them. */
	bool has_no_token_waits;
};

/** One without a place or words. */
struct eustall_finding eustall_finding_about(const struct eustall_subject *subject,
					     const char *kind, int64_t samples, const char *cure);
/** Keep it, if it is among the weightiest. */
void eustall_finding_add(const struct eustall_subject *subject, double weight,
			 const struct eustall_finding *finding);

/** "gemm: 61% of its samples (45% of all)" */
struct eustall_phrase eustall_subject_share(const struct eustall_subject *subject, int64_t samples);
/** "610 of 1,000 samples are sbid" */
struct eustall_phrase eustall_subject_count(const struct eustall_subject *subject, int64_t samples,
					    const char *what);

/** A finding for each class of instruction that the kernel waits for. */
struct eustall_error *eustall_find_causes(struct eustall_subject *subject);
/** For a hot loop that most work-items skip. */
void eustall_find_guarded_loop(struct eustall_subject *subject);
/** For each large reason that those leave unexplained. */
struct eustall_error *eustall_find_reasons(const struct eustall_subject *subject);
/** For what its registers and its launches do to the threads and lanes. */
void eustall_find_occupancy(const struct eustall_subject *subject);
