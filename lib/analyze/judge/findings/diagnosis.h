/*
 * What holds a kernel up, grouped by its class, by whether its result is waited for, and by what is
 * wrong with it.
 */
#pragma once

#include "judge/findings/flaws.h"
#include "judge/findings/subject.h"
#include "judge/operations.h"
#include "view/totals.h"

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
	/** The main one and the loads that are in flight with it: all, and those of each pattern.
	 */
	int64_t in_flight, patterns[EUSTALL_PATTERN_COUNT];
};

/** Zero-initialise. */
struct eustall_diagnosis {
	eustall_view_holdups holdups;
	EUSTALL_ARRAY(struct eustall_suspect) suspects;
	/** Those that are large enough for a finding. */
	EUSTALL_ARRAY(struct eustall_suspect_group) groups;
};

/** The diagnosis points into the subject's view. */
struct eustall_error *eustall_diagnose(const struct eustall_subject *subject,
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
