/*
 * What holds a kernel up, grouped by its class, by whether its result is waited for, and by what is
 * wrong with it. Each group that is large enough gets its cure here, and nowhere else.
 */
#pragma once

#include "judge/operations.h"
#include "view/totals.h"

/** The later, the more there is to gain. */
enum eustall_flaw {
	EUSTALL_FLAW_NONE,
	/** It may be none. */
	EUSTALL_FLAW_ASSUMED_STRIDE,
	EUSTALL_FLAW_CONTENTION,
	EUSTALL_FLAW_BANK_CONFLICTS,
	EUSTALL_FLAW_IRREGULAR,
	EUSTALL_FLAW_RECORD_STRIDE,
	EUSTALL_FLAW_ROW_STRIDE,
	EUSTALL_FLAW_GATHER,
	EUSTALL_FLAW_REPEATED,
};

/** The stalls of a holdup that wait for its result, or those that wait for its sources. */
struct eustall_suspect {
	const struct eustall_view_holdup *holdup;
	const struct eustall_class_words *class;
	int64_t stalls;
	/** EUSTALL_NULL unless it shares its wait with other loads. */
	int64_t flight;
	bool for_sources, in_library, is_spill;
	/** Its own, and the worst among the loads that are in flight with it. */
	enum eustall_flaw flaw, flight_flaw;
};

struct eustall_suspect_group {
	/** By line, or by offset where there is none. */
	const struct eustall_suspect *suspects;
	size_t count;
	int64_t stalls, shared_stalls, instructions;
	struct eustall_counts reasons;
	/** The one that is waited for most, and the one that the cure is for. */
	const struct eustall_suspect *main, *culprit;
	/** The main one and the loads that are in flight with it. */
	int64_t in_flight;
	/** Starting in lower case. NULL if the evidence points to none. */
	const char *cure;
};

/** Zero-initialise. */
struct eustall_diagnosis {
	eustall_view_holdups holdups;
	EUSTALL_ARRAY(struct eustall_suspect) suspects;
	/** None for a kernel with fewer than EUSTALL_MIN_SAMPLES. */
	EUSTALL_ARRAY(struct eustall_suspect_group) groups;
};

/** @param view Whole. The diagnosis points into it. */
struct eustall_error *eustall_diagnose(const struct eustall_kernel_view *view,
				       struct eustall_diagnosis *diagnosis);
void eustall_diagnosis_deinit(struct eustall_diagnosis *diagnosis);

static inline bool eustall_suspects_share_flight(const struct eustall_suspect *a,
						 const struct eustall_suspect *b)
{
	return a == b || (a->flight != EUSTALL_NULL && a->flight == b->flight);
}

/** 0 without a file. */
static inline uint32_t eustall_suspect_line(const struct eustall_suspect *suspect)
{
	return suspect->holdup->site.file->path ? suspect->holdup->site.line : 0;
}

/** 0 for two on one line, or on one instruction that has no line. */
int eustall_compare_suspects_places(const struct eustall_suspect *a,
				    const struct eustall_suspect *b);
