/* What could make two runs differ, or look alike, other than the change under test. */
#pragma once

#include <stdbool.h>

enum eustall_side {
	EUSTALL_BEFORE,
	EUSTALL_AFTER,
	EUSTALL_SIDES
};

enum eustall_weakness_kind {
	EUSTALL_WEAK_FAILED_COMMAND,
	EUSTALL_WEAK_FAILED_RANKS,
	EUSTALL_WEAK_OTHER_LAUNCHES,
	EUSTALL_WEAK_NOT_COMPARABLE,
	EUSTALL_WEAK_OTHER_KERNELS,
	EUSTALL_WEAK_FIXED_END,
	EUSTALL_WEAK_FEW_SAMPLES,
	EUSTALL_WEAK_LIMIT_WITHIN_NOISE,
	EUSTALL_WEAK_UNKNOWN_RATES,
	EUSTALL_WEAK_UNKNOWN_LOSS,
	EUSTALL_WEAK_DROPS,
	EUSTALL_WEAK_SILENCE,
	EUSTALL_WEAK_INCOMPLETE,
	EUSTALL_WEAK_UNSAMPLED_GPU,
	EUSTALL_WEAK_PAUSED,
	EUSTALL_WEAK_OPEN_END,
	EUSTALL_WEAK_RESETS,
	EUSTALL_WEAK_OTHER_CLIENTS,
	EUSTALL_WEAK_SHORT_LAUNCHES,
	EUSTALL_WEAK_MISSING_COUNTER,
	EUSTALL_WEAK_OTHER_GPU,
	EUSTALL_WEAK_OTHER_FREQUENCY,
	EUSTALL_WEAK_LESS_PARALLEL,
	EUSTALL_WEAK_OTHER_TOOL,
	EUSTALL_WEAK_OTHER_FILTER,
	EUSTALL_WEAK_NO_NAMES,
	EUSTALL_WEAK_UNNAMED_SAMPLES,
	EUSTALL_WEAK_UNSURE_PAIRS,
	EUSTALL_WEAK_UNPAIRED_KERNELS,
	EUSTALL_WEAKNESS_KINDS
};

struct eustall_weakness_words {
	const char *name;
	/** Follows "To settle it, ". */
	const char *remedy;
	/** Whether it means anything to vouch for it with --accept. */
	bool is_acceptable;
};

extern const struct eustall_weakness_words eustall_weakness_words[EUSTALL_WEAKNESS_KINDS];

/** Each value but the first is a claim, for which the check that makes it gives the grounds. */
enum eustall_effect {
	/** It can hide a regression of any size, and feign one. */
	EUSTALL_EFFECT_ANY,
	/** It can only make the run after look faster than it was. */
	EUSTALL_EFFECT_HIDES,
	/** It can only make the run after look slower than it was. */
	EUSTALL_EFFECT_FEIGNS,
	/** The counts stand, but they do not show all that a pass says. */
	EUSTALL_EFFECT_UNPROVEN,
	/** It does no more than the amounts of its harm say, which may be nothing. */
	EUSTALL_EFFECT_BOUNDED,
	/** The amounts of samples say nothing about speed, whatever --accept says. */
	EUSTALL_EFFECT_VOIDS,
};

/** What a weakness can do to a verdict. Left at zero, it stands in the way of both. */
struct eustall_harm {
	enum eustall_effect effect;
	/** The most corrected samples that each run can lack, and have beyond its own work. */
	double missing[EUSTALL_SIDES], surplus[EUSTALL_SIDES];
	/** The most by which each run can have been slowed: 0.2 for a fifth more samples. */
	double slowdown[EUSTALL_SIDES];
};

#define EUSTALL_HARM(name) ((struct eustall_harm){ EUSTALL_EFFECT_##name })
#define EUSTALL_HARM_UNKNOWN ((struct eustall_harm){ 0 })
#define EUSTALL_HARMLESS EUSTALL_HARM(BOUNDED)

struct eustall_weakness {
	enum eustall_weakness_kind kind;
	char *text;
	struct eustall_harm harm;
	bool is_accepted;
	/** Whether it kept the gate from a verdict. */
	bool blocks;
};
