/* The few plain statements that say what to change first. */
#pragma once

#include "judge/cures.h"
#include "judge/source.h"
#include "view/run.h"

#define EUSTALL_MAX_FINDINGS 5
/** Findings are about so many of the busiest kernels, which must be in the detail. */
#define EUSTALL_FINDING_KERNELS EUSTALL_WHOLE_KERNELS

/** The strings quote users' text, so they may hold any bytes. */
struct eustall_finding {
	/** One of those in eustall-cures(7), or the name of the reason that dominates. */
	const char *kind;
	/* Where to look: kernels.id, an offset in it, files.id and a line; each can be
	 * EUSTALL_NULL. */
	int64_t kernel_id;
	int64_t offset;
	int64_t file_id;
	int64_t line;
	int64_t column;
	/** Those that the statement is about. */
	int64_t samples;
	/** In unknown code, in place of those. */
	int64_t address;
	/** Of what is waited for, or EUSTALL_UNKNOWN_CLASS. */
	enum eustall_class class;
	/** As in "gemm_naive: 61% of its samples wait for the load at kernels.cl:12". */
	struct eustall_phrase statement;
	/** What the code shows, as in "the load at kernels.cl:12" and "is contiguous". May be
	 * empty. */
	struct eustall_phrase subject, explanation;
	/** Of that subject, if it is an instruction. */
	enum eustall_class subject_class;
	/** The counts behind it. */
	struct eustall_phrase evidence;
	/** Of the loop that it is about, or of the kernel's body. May be empty. */
	struct eustall_phrase summary;
	/** The start of that loop, or EUSTALL_NULL. */
	int64_t loop_offset;
	/** The words start in lower case. They are empty if the evidence points to no cure. */
	enum eustall_cure_id cure_id;
	struct eustall_phrase cure;
};

/** Zero-initialise. */
struct eustall_findings {
	struct eustall_finding items[EUSTALL_MAX_FINDINGS];
	/** What each is ranked by, in samples. */
	double weights[EUSTALL_MAX_FINDINGS];
	size_t count;
};

/** The weightiest of the run first. */
struct eustall_error *eustall_findings_collect(const struct eustall_run_view *run,
					       struct eustall_findings *findings);
/** Add those of one whole kernel. With fewer than EUSTALL_MIN_SAMPLES, it has none. */
struct eustall_error *eustall_findings_examine(struct eustall_store *store,
					       const struct eustall_kernel_view *view,
					       struct eustall_findings *findings);

/** The explanation as a sentence, about the user's own expression if the source is at hand. May be
 * empty. */
struct eustall_error *eustall_finding_explain(struct eustall_sources *sources,
					      const struct eustall_finding *finding,
					      struct eustall_phrase *ret);

/** What a report puts before the summary. */
static inline const char *eustall_finding_scope_name(const struct eustall_finding *finding)
{
	return finding->loop_offset == EUSTALL_NULL ? "Body" : "Loop";
}
