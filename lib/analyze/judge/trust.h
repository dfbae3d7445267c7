/* Whether a profile can be trusted, and what else explains the run, as sentences. */
#pragma once

#include "base/array.h"
#include "base/clock.h"
#include "store/store.h"

/** Every recording ends with a shorter silence, while its command exits. */
#define EUSTALL_NOTABLE_SILENCE_NS (500 * EUSTALL_MS)

enum eustall_severity {
	EUSTALL_SEVERITY_GOOD,
	/** Explains the run, or says what the input cannot tell. */
	EUSTALL_SEVERITY_NOTE,
	/** Something is missing from the counts, or may mislead. */
	EUSTALL_SEVERITY_WARNING,
};

struct eustall_statement {
	enum eustall_severity severity;
	/** One word for scripts, such as loss or throttling; eustall-report(5) lists them. */
	const char *topic;
	/** Whole sentences. They quote users' text, so they may hold any bytes. */
	char *text;
};

/** Zero-initialise. */
struct eustall_trust {
	EUSTALL_ARRAY(struct eustall_statement) statements;
	bool out_of_memory;
};

/**
 * The statements in reading order, the first being about loss. However many traces and streams
 * there are, each topic gets only a few. The notices table is not among them.
 *
 * Call eustall_trust_deinit() also after a failure.
 */
struct eustall_error *eustall_trust_collect(struct eustall_store *store,
					    struct eustall_trust *trust);
void eustall_trust_deinit(struct eustall_trust *trust);

/** good, note or warning */
const char *eustall_severity_name(enum eustall_severity severity);
