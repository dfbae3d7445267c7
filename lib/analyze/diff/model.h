/* The comparison as its steps build it and its outputs read it. */
#pragma once

#include "base/intern.h"
#include "diff/diff.h"
#include "diff/statistics.h"

enum eustall_side {
	EUSTALL_BEFORE,
	EUSTALL_AFTER,
	EUSTALL_SIDES
};

/* Texts are numbers in the comparison's `strings`, or EUSTALL_NOT_FOUND. */

struct eustall_diff_run {
	uint32_t path;
	/** Those of all its inputs and streams, joined by commas. */
	uint32_t tool;
	uint32_t gpu;
	/** 0 if unknown, or not the same for all streams. */
	int64_t rate_cycles;
	/** NaN if unknown. */
	double duration_s;
	/** -1 if unknown. */
	int64_t drop_windows;
	bool is_subsampled;
	/** The variance of a count, divided by the count. */
	double dispersion;
};

/** Samples from streams whose rates can differ. */
struct eustall_tally {
	int64_t samples;
	/** Each sample weighted by its stream's period, relative to the reference period. */
	double corrected;
	/** The sum of those weights squared. */
	double squares;
};

enum eustall_verdict {
	EUSTALL_VERDICT_UNKNOWN,
	EUSTALL_VERDICT_NOISE,
	EUSTALL_VERDICT_MORE,
	EUSTALL_VERDICT_FEWER,
};

/** NULL for the unknown one. */
static inline const char *eustall_verdict_name(enum eustall_verdict verdict)
{
	return (const char *[]){ NULL, "noise", "more", "fewer" }[verdict];
}

struct eustall_change {
	struct eustall_tally sides[EUSTALL_SIDES];
	/** 0.2 is a fifth more. */
	struct eustall_interval growth;
	enum eustall_verdict verdict;
};

struct eustall_share_change {
	double corrected[EUSTALL_SIDES];
	/** NaN where unknown. */
	double shares[EUSTALL_SIDES];
	struct eustall_interval change;
	enum eustall_verdict verdict;
};

/** The whole run, or a kernel. */
struct eustall_diff_part {
	struct eustall_change change;
	struct eustall_share_change reasons[EUSTALL_REASON_COUNT];
	bool is_regression;
};

enum eustall_match {
	EUSTALL_MATCH_NONE,
	EUSTALL_MATCH_LINE,
	EUSTALL_MATCH_OFFSET
};

/** All code of one name. */
struct eustall_diff_kernel {
	uint32_t name;
	uint32_t short_name;
	struct eustall_diff_part part;
	enum eustall_match match;
	/** A range of the comparison's `places`. */
	size_t first_place;
	size_t place_count;
};

/** An instruction or a source line, as its kernel's `match` says. */
struct eustall_diff_place {
	/** An index into `kernels` as they were before sorting. */
	uint32_t kernel;
	uint32_t file;
	uint32_t instruction;
	/** 0 if unknown. */
	int64_t line;
	uint64_t offset;
	struct eustall_change change;
};

struct eustall_weakness {
	const char *kind;
	char *text;
};

struct eustall_diff {
	struct eustall_diff_options options;
	struct eustall_intern strings;
	struct eustall_diff_run runs[EUSTALL_SIDES];
	/** The reasons that both runs count. Only these make up the samples. */
	unsigned reasons;
	/** Whether every stream that has samples tells these. */
	bool rates_known;
	bool clocks_known;
	/** The first stream's, in seconds if the clocks are known, or else in cycles. */
	double reference_period;
	bool rates_differ;
	const char *obstacle;
	struct eustall_diff_part whole;
	/** Samples that fit no kernel, or several. */
	struct eustall_change unnamed;
	/** Empty unless both runs have names. Like `places`, the most notable come first. */
	EUSTALL_ARRAY(struct eustall_diff_kernel) kernels;
	EUSTALL_ARRAY(struct eustall_diff_place) places;
	EUSTALL_ARRAY(struct eustall_weakness) weaknesses;
};

/** NULL for EUSTALL_NOT_FOUND. */
static inline const char *eustall_diff_string(const struct eustall_diff *diff, uint32_t id)
{
	return id == EUSTALL_NOT_FOUND ? NULL : eustall_intern_key(&diff->strings, id);
}

/** Gives EUSTALL_NOT_FOUND for an empty text. */
static inline struct eustall_error *eustall_diff_keep(struct eustall_diff *diff, const char *text,
						      uint32_t *ret)
{
	*ret = EUSTALL_NOT_FOUND;
	return *text ? eustall_intern_add(&diff->strings, text, strlen(text) + 1, ret) : NULL;
}

static inline bool eustall_change_lacks(const struct eustall_change *change, enum eustall_side side)
{
	return !change->sides[side].samples;
}

/** The time between a stream's samples. Its parameters are `rates_known` and `clocks_known`. */
#define EUSTALL_PERIOD_SQL "(1.0 * iif(?1, rate_cycles, 1) / iif(?2, reference_clock_hz, 1))"

/** Fill in `runs`, `reasons` and what is known of the rates. */
struct eustall_error *eustall_diff_describe(struct eustall_diff *diff,
					    struct eustall_store *const *stores);

/** Fill in every tally, and measure how much the instructions of equal code scatter. */
struct eustall_error *eustall_diff_match(struct eustall_diff *diff,
					 struct eustall_store *const *stores,
					 double *ret_excess_variance);

/** List what makes the comparison weak. Comes last. */
struct eustall_error *eustall_diff_weigh(struct eustall_diff *diff,
					 struct eustall_store *const *stores);
