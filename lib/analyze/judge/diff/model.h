/* The comparison as its steps build it and its outputs read it. */
#pragma once

#include "base/intern.h"
#include "judge/diff.h"
#include "judge/diff/line_map.h"
#include "judge/diff/statistics.h"
#include "judge/diff/weakness.h"
#include "judge/operations.h"
#include "judge/source.h"
#include "store/coverage.h"
#include "store/run.h"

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
	bool knows_loss;
	bool is_subsampled;
	/** The variance of a count, divided by the count, as the sizes of the records give it. */
	double dispersion;
	/** Their texts are the store's, so they last only while the comparison is being made. */
	struct eustall_conditions_row conditions;
	struct eustall_coverage_row coverage;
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
	/** As that of a run, and wider if its instructions scatter more. */
	double dispersion[EUSTALL_SIDES];
	/** Samples without a name that may be its own. */
	int64_t possible_samples[EUSTALL_SIDES];
	/** 0 unless both runs know them. */
	int64_t launches[EUSTALL_SIDES];
	/** Then nothing is divided by them. */
	bool has_short_launches[EUSTALL_SIDES];
	/** They are draws, which the other shaders of those count too. */
	bool is_drawn;
	/** Its samples in the run before may be those of another kernel. */
	bool is_unsure;
	/** Of the samples per launch. */
	struct eustall_interval launch_growth;
	enum eustall_verdict launch_verdict;
	struct eustall_share_change reasons[EUSTALL_REASON_COUNT];
	/** The stalls of each of eustall_classes, or NULL if they are not known. */
	struct eustall_change *classes;
	enum eustall_gate gate;
};

/** How a kernel of one run was found in the other. */
enum eustall_pairing_rule {
	EUSTALL_PAIRED_NOT,
	EUSTALL_PAIRED_BY_OPTION,
	EUSTALL_PAIRED_BY_STEM,
	EUSTALL_PAIRED_BY_GUESS,
	EUSTALL_PAIRED_BY_NAME,
	EUSTALL_PAIRED_BY_SOURCE,
	EUSTALL_PAIRED_BY_LAUNCH,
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

/** The builds of either run that are compared with each other. */
struct eustall_diff_kernel {
	/** EUSTALL_NOT_FOUND for a run that lacks it. */
	uint32_t names[EUSTALL_SIDES];
	uint32_t labels[EUSTALL_SIDES];
	enum eustall_pairing_rule rule;
	uint32_t first_build;
	/** Shared by the kernels whose names differ only in a number, such as a function's lambdas;
	 * or EUSTALL_NOT_FOUND. */
	uint32_t stem;
	/** Whether it has several builds in one run. */
	bool is_sum;
	struct eustall_diff_part part;
	enum eustall_match match;
	/** A range of the comparison's `places`. */
	size_t first_place;
	size_t place_count;
	bool is_code_compared;
	/** A range of its `code_changes`. */
	size_t first_code_change;
	size_t code_change_count;
};

#define EUSTALL_CHANGE_LINES 2

/** A difference in a kernel's code or launches. schema/diff.schema.json has the kinds. */
struct eustall_code_change {
	const char *kind;
	/** What it is about in each run, unless the kind says that. */
	uint32_t subjects[EUSTALL_SIDES];
	/** What that was in each run: a number, or with EUSTALL_NULL a text. */
	int64_t numbers[EUSTALL_SIDES];
	uint32_t states[EUSTALL_SIDES];
	/** All of it, for people. Most have only the first. */
	uint32_t lines[EUSTALL_CHANGE_LINES];
};

struct eustall_diff_label {
	uint32_t file;
	uint32_t instruction;
	/** The number of the line in each run's source, or 0, and its text. */
	uint32_t lines[EUSTALL_SIDES];
	uint32_t texts[EUSTALL_SIDES];
	int64_t offset;
};

/** An instruction or a source line, as its kernel's `match` says. */
struct eustall_diff_place {
	uint32_t build;
	/** There can be millions, so eustall_diff_place_change() works out the rest when asked. */
	enum eustall_verdict verdict;
	struct eustall_tally sides[EUSTALL_SIDES];
	struct eustall_diff_label label;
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
	/** Of the busiest stretch of any tile in either run, corrected. 0 if unknown. */
	double peak_samples_per_ns;
	/** Why the amounts of samples cannot be compared at all, or NULL. */
	const char *obstacle;
	struct eustall_diff_part whole;
	/** The samples of the kernels that make up the classes of `whole`. */
	struct eustall_change classified;
	/** Samples that fit no kernel, or several. */
	struct eustall_diff_part unnamed;
	/** Empty unless both runs have names. Here and in their places, the most notable come
	 * first. */
	EUSTALL_ARRAY(struct eustall_diff_kernel) kernels;
	EUSTALL_ARRAY(struct eustall_diff_build) builds;
	EUSTALL_ARRAY(struct eustall_diff_place) places;
	EUSTALL_ARRAY(struct eustall_code_change) code_changes;
	struct eustall_margin place_margin;
	EUSTALL_ARRAY(struct eustall_weakness) weaknesses;
	/** So many of the first weaknesses show that the runs did not do the same work. */
	size_t work_differences;
	enum eustall_gate gate;
	char gate_text[4096];
	/** By what factor longer runs should settle an inconclusive gate; 0 if none would. */
	int64_t run_longer;
};

/** What the steps of a comparison read. */
struct eustall_diff_inputs {
	struct eustall_run_view *views[EUSTALL_SIDES];
	struct eustall_store *stores[EUSTALL_SIDES];
	struct eustall_sources *sources[EUSTALL_SIDES];
	/** The ids of the earlier run's files, numbered as `line_maps`. */
	struct eustall_intern mapped_files;
	EUSTALL_ARRAY(struct eustall_line_map) line_maps;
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

static inline bool eustall_change_has_both(const struct eustall_change *change)
{
	return change->sides[EUSTALL_BEFORE].samples && change->sides[EUSTALL_AFTER].samples;
}

/** Of a text for each run, that of the run after if it has one. */
static inline const char *eustall_diff_latest(const struct eustall_diff *diff,
					      const uint32_t ids[EUSTALL_SIDES])
{
	return eustall_diff_string(diff, ids[ids[EUSTALL_AFTER] != EUSTALL_NOT_FOUND]);
}

static inline struct eustall_phrase
eustall_diff_kernel_name(const struct eustall_diff *diff, const struct eustall_diff_kernel *kernel)
{
	return eustall_phrase_name(eustall_diff_latest(diff, kernel->labels));
}

static inline uint32_t eustall_diff_line(const struct eustall_diff_label *label)
{
	return label->lines[EUSTALL_AFTER] ?: label->lines[EUSTALL_BEFORE];
}

struct eustall_change eustall_diff_place_change(const struct eustall_diff *diff,
						const struct eustall_diff_kernel *kernel,
						const struct eustall_diff_place *place);

/** The time between a stream's samples, in the unit of `reference_period`. */
double eustall_diff_period(const struct eustall_diff *diff, int64_t rate_cycles, int64_t clock_hz);

/** Whether a kernel is new or has vanished, and has too many samples for that to be chance. */
static inline bool eustall_diff_is_only_in(const struct eustall_diff_kernel *kernel,
					   enum eustall_side side)
{
	return kernel->rule == EUSTALL_PAIRED_NOT &&
	       kernel->part.change.verdict ==
		       (side == EUSTALL_AFTER ? EUSTALL_VERDICT_MORE : EUSTALL_VERDICT_FEWER);
}

static inline bool eustall_diff_accepts(const struct eustall_diff *diff,
					enum eustall_weakness_kind kind)
{
	return diff->options.accepted >> kind & 1;
}

/** The highest after / before that --fail-above allows; NaN without it. */
static inline double eustall_diff_limit(const struct eustall_diff *diff)
{
	return 1 + diff->options.fail_above_percent / 100;
}

static inline struct eustall_margin eustall_diff_margin(const struct eustall_diff *diff,
							size_t comparisons)
{
	return eustall_margin_for(comparisons, diff->options.run_noise_percent / 100);
}

/** The factors that bound the true ratio of the runs, given the measured one. */
struct eustall_bias {
	double least, most;
};

/** What all the weaknesses together can have done to a part. */
struct eustall_bias eustall_diff_bias(const struct eustall_diff *diff,
				      const struct eustall_diff_part *part);
/** Whether it is large enough that the gate must show it to be within the limit. */
bool eustall_diff_is_main(const struct eustall_diff *diff, const struct eustall_diff_part *part);
/** Whether, as a kernel among so many, it would keep runs without weaknesses from passing. */
bool eustall_diff_would_fail(const struct eustall_diff *diff, const struct eustall_diff_part *part,
			     size_t comparisons);

/** One run's samples in a change within a part, as independent events. */
struct eustall_events eustall_diff_events(const struct eustall_diff *diff,
					  const struct eustall_diff_part *part,
					  const struct eustall_change *change,
					  enum eustall_side side, double length);
/** after / before for a change within a part, had the runs been so many times as long. */
struct eustall_interval eustall_diff_ratio(const struct eustall_diff *diff,
					   const struct eustall_diff_part *part,
					   const struct eustall_change *change,
					   struct eustall_margin margin, double length);

/** By what factor a part's samples would be more if all that may be its own were. */
static inline double eustall_diff_doubt(const struct eustall_diff_part *part,
					enum eustall_side side)
{
	return 1 + (double)part->possible_samples[side] /
			   (double)EUSTALL_MAX(part->change.sides[side].samples, 1);
}

static inline bool eustall_diff_has_exact_launches(const struct eustall_diff_part *part)
{
	return part->launches[EUSTALL_AFTER] && !part->has_short_launches[EUSTALL_BEFORE] &&
	       !part->has_short_launches[EUSTALL_AFTER];
}

/** What turns a ratio of samples into that of the samples per launch; 1 if those are unknown. */
static inline double eustall_diff_per_launch(const struct eustall_diff_part *part)
{
	const int64_t *launches = part->launches;
	return eustall_diff_has_exact_launches(part)
		       ? (double)launches[EUSTALL_BEFORE] / (double)launches[EUSTALL_AFTER]
		       : 1;
}

/** The map from the lines of a file of the run before. It is empty unless both texts are at hand.
 */
struct eustall_error *eustall_diff_line_map(struct eustall_diff_inputs *inputs, int64_t file_id,
					    const struct eustall_line_map **ret);

/* The steps, in their order. */

/** Fill in `runs`, `reasons` and what is known of the rates. */
struct eustall_error *eustall_diff_describe(struct eustall_diff *diff,
					    struct eustall_store *const *stores);
/** Fill in `kernels` and `builds`, with their launches and their ambiguous samples. */
struct eustall_error *eustall_diff_pair(struct eustall_diff *diff,
					struct eustall_diff_inputs *inputs);
/** Fill in every tally, with a place for each sampled offset. */
struct eustall_error *eustall_diff_tally(struct eustall_diff *diff,
					 struct eustall_store *const *stores);
/** Give each part its dispersion. */
struct eustall_error *eustall_diff_measure_noise(struct eustall_diff *diff);
/** Fill in the classes of the kernels whose instructions both runs know. */
struct eustall_error *eustall_diff_tally_classes(struct eustall_diff *diff,
						 struct eustall_run_view *const *views);
/** List what makes the comparison weak, and find out whether the work differs. */
struct eustall_error *eustall_diff_weigh(struct eustall_diff *diff,
					 struct eustall_store *const *stores);
void eustall_diff_decide_gate(struct eustall_diff *diff);
/**
 * Give places their lines and instructions. Unless a kernel is matched by offset, join its places
 * by source line, or drop them without lines.
 */
struct eustall_error *eustall_diff_label_places(struct eustall_diff *diff,
						struct eustall_diff_inputs *inputs);
/** Find what changed in the code of at most so many pairs. No verdict depends on it. */
struct eustall_error *eustall_diff_compare_code(struct eustall_diff *diff,
						const struct eustall_diff_inputs *inputs,
						int64_t most);
