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

enum eustall_topic {
	EUSTALL_TOPIC_LOSS,
	EUSTALL_TOPIC_LOSSY_HOSTS,
	EUSTALL_TOPIC_LOSSY_STREAMS,
	EUSTALL_TOPIC_ADVICE,
	EUSTALL_TOPIC_EXCLUDED,
	EUSTALL_TOPIC_INCOMPLETE,
	EUSTALL_TOPIC_PIECES,
	EUSTALL_TOPIC_UNREADABLE,
	EUSTALL_TOPIC_FAILURE,
	EUSTALL_TOPIC_RESET,
	EUSTALL_TOPIC_SUSPECT,
	EUSTALL_TOPIC_BUSY,
	EUSTALL_TOPIC_SILENCE,
	EUSTALL_TOPIC_RESTART,
	EUSTALL_TOPIC_SAMPLES,
	EUSTALL_TOPIC_RATES,
	EUSTALL_TOPIC_UNKNOWN,
	EUSTALL_TOPIC_AMBIGUOUS,
	EUSTALL_TOPIC_MISALIGNED,
	EUSTALL_TOPIC_UNLAUNCHED,
	EUSTALL_TOPIC_LAUNCHES_MISSING,
	EUSTALL_TOPIC_UNTIMED,
	EUSTALL_TOPIC_OTHER_PROCESSES,
	EUSTALL_TOPIC_SHARED_ADDRESSES,
	EUSTALL_TOPIC_DOUBTFUL_GPUS,
	EUSTALL_TOPIC_OTHER_GPUS,
	EUSTALL_TOPIC_EXIT_STATUS,
	EUSTALL_TOPIC_FAILED_RANKS,
	EUSTALL_TOPIC_THROTTLING,
	EUSTALL_TOPIC_FREQUENCY,
	EUSTALL_TOPIC_PAUSE,
	EUSTALL_TOPIC_LAUNCH_TIMES,
	EUSTALL_TOPIC_IMBALANCE,
	EUSTALL_TOPIC_XE_CORE_OVERFLOW,
	EUSTALL_TOPIC_OUTLIERS,
};

struct eustall_statement {
	enum eustall_severity severity;
	enum eustall_topic topic;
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

/** Whether enough unknown samples lie among the shaders to suggest another process there. */
bool eustall_has_strays(struct eustall_store *store);

/** good, note or warning */
const char *eustall_severity_name(enum eustall_severity severity);
/** One word for scripts; eustall-report(5) lists them. */
const char *eustall_topic_name(enum eustall_topic topic);
