/* The few plain statements that say what to change first. */
#pragma once

#include "judge/phrase.h"
#include "store/store.h"

#define EUSTALL_MAX_FINDINGS 5
/** Findings are about so many of the busiest kernels, which the store must have in detail. */
#define EUSTALL_FINDING_KERNELS 12

/** The strings quote users' text, so they may hold any bytes. */
struct eustall_finding {
	/** wait, spill, registers, or the name of the reason that dominates. */
	const char *kind;
	/* Where to look: kernels.id, an offset in it, files.id and a line; each can be
	 * EUSTALL_NULL. */
	int64_t kernel_id;
	int64_t offset;
	int64_t file_id;
	int64_t line;
	/** Those that the statement is about. */
	int64_t samples;
	/** As in "gemm_naive: 61% of samples wait for the load at kernels.cl:12". */
	char *statement;
	/** The counts behind it. */
	char *evidence;
	/** The usual cure, starting in lower case. */
	const char *cure;
};

/** Zero-initialise. */
struct eustall_findings {
	struct eustall_finding items[EUSTALL_MAX_FINDINGS];
	size_t count;
};

/**
 * The weightiest first. Code with fewer than EUSTALL_MIN_SAMPLES gets none.
 *
 * Call eustall_findings_deinit() also after a failure.
 */
struct eustall_error *eustall_findings_collect(struct eustall_store *store,
					       struct eustall_findings *findings);
void eustall_findings_deinit(struct eustall_findings *findings);
