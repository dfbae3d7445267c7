/* The comparison as its steps build it and its outputs read it. */
#pragma once

#include "base/intern.h"
#include "judge/diff.h"
#include "judge/diff/statistics.h"
#include "store/run.h"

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

static inline void eustall_tally_add(struct eustall_tally *total, struct eustall_tally more)
{
	total->samples += more.samples;
	total->corrected += more.corrected;
	total->squares += more.squares;
}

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

/** One piece of code. Without the code itself, as in another tool's file, all of one name. */
struct eustall_diff_build {
	/** An index into `kernels` as they were before sorting. */
	uint32_t kernel;
	/** The kernel's next build, or EUSTALL_NOT_FOUND. */
	uint32_t next;
	bool has_code;
	/** In each store, or EUSTALL_NULL. */
	int64_t ids[EUSTALL_SIDES];
};

/** All code of one name. */
struct eustall_diff_kernel {
	uint32_t name;
	uint32_t short_name;
	uint32_t first_build;
	struct eustall_diff_part part;
	enum eustall_match match;
	/** A range of the comparison's `places`. */
	size_t first_place;
	size_t place_count;
};

struct eustall_diff_label {
	uint32_t file;
	uint32_t instruction;
	/** 0 if unknown. */
	int64_t line;
	int64_t offset;
};

/** An instruction or a source line, as its kernel's `match` says. */
struct eustall_diff_place {
	uint32_t build;
	struct eustall_diff_label label;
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
	/** Empty unless both runs have names. Here and in their places, the most notable come
	 * first. */
	EUSTALL_ARRAY(struct eustall_diff_kernel) kernels;
	EUSTALL_ARRAY(struct eustall_diff_build) builds;
	EUSTALL_ARRAY(struct eustall_diff_place) places;
	EUSTALL_ARRAY(struct eustall_weakness) weaknesses;
};

/** NULL for EUSTALL_NOT_FOUND. */
static inline const char *eustall_diff_string(const struct eustall_diff *diff, uint32_t id)
{
	return id == EUSTALL_NOT_FOUND ? NULL : eustall_intern_key(&diff->strings, id);
}

/** Gives EUSTALL_NOT_FOUND for NULL and for an empty text. */
static inline struct eustall_error *eustall_diff_keep(struct eustall_diff *diff, const char *text,
						      uint32_t *ret)
{
	*ret = EUSTALL_NOT_FOUND;
	return text && *text ? eustall_intern_add(&diff->strings, text, strlen(text) + 1, ret)
			     : NULL;
}

static inline bool eustall_change_lacks(const struct eustall_change *change, enum eustall_side side)
{
	return !change->sides[side].samples;
}

/** The time between a stream's samples, in the unit of `reference_period`. */
double eustall_diff_period(const struct eustall_diff *diff,
			   const struct eustall_stream_total_row *stream);

/** Fill in `runs`, `reasons` and what is known of the rates. */
struct eustall_error *eustall_diff_describe(struct eustall_diff *diff,
					    struct eustall_store *const *stores);

/** Fill in every tally, and measure how much the instructions of equal code scatter. */
struct eustall_error *eustall_diff_match(struct eustall_diff *diff,
					 struct eustall_store *const *stores,
					 double *ret_excess_variance);

/** For a kernel whose code differs: join its places by source line, or drop them without lines. */
struct eustall_error *eustall_diff_match_lines(struct eustall_diff *diff,
					       struct eustall_store *const *stores,
					       struct eustall_diff_kernel *kernel);
/** For a kernel whose code is the same: give its places their instructions and lines. */
struct eustall_error *eustall_diff_label_offsets(struct eustall_diff *diff,
						 struct eustall_store *const *stores,
						 struct eustall_diff_kernel *kernel);

/** List what makes the comparison weak. Comes last. */
struct eustall_error *eustall_diff_weigh(struct eustall_diff *diff,
					 struct eustall_store *const *stores);
