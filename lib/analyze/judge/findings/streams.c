/* Flawless accesses that stream: they can be too narrow, or at the limit of bandwidth. */
#include "judge/findings/census.h"
#include "judge/work.h"

/* A lane that moves no more than this leaves most of what a message can carry unused. */
#define NARROW_BYTES 4
/* Of the kernel's samples. With less, memory is not what the kernel lives on. */
#define MEMORY_BOUND 0.25
/* Flops for each byte, up to which the loads are the work. */
#define STREAMING_INTENSITY 2
/* Of the published bandwidth. Few programs reach more than the first. */
#define NEAR_PEAK 0.7
#define FAR_FROM_PEAK 0.4

/* In a sliding window the lanes or the turns overlap, and whether the threads do is unknown. */
static bool may_reuse(const struct eustall_access *access)
{
	float step = fabsf((float)access->turn_bytes);
	return access->is_shared == EUSTALL_YES ||
	       (step > 0 && step < (float)access->element_bytes * access->active_lanes / 2) ||
	       (access->stride_bytes && llabs(access->stride_bytes) < access->element_bytes) ||
	       (access->is_shared != EUSTALL_NO && access->moves_in_loop &&
		access->basis == EUSTALL_BASIS_LAUNCH);
}

static bool streams(const struct eustall_evidence *evidence)
{
	const struct eustall_scope *scope = evidence->scope;
	return eustall_is_contiguous(evidence->access) && !may_reuse(evidence->access) &&
	       !evidence->census.others &&
	       eustall_subject_has(evidence->subject,
				   EUSTALL_MAX(evidence->census.cost, evidence->stalls),
				   MEMORY_BOUND) &&
	       scope->summary->is_known &&
	       eustall_is_less_intense(scope->summary, STREAMING_INTENSITY) &&
	       eustall_is_less_intense(&scope->view->body, STREAMING_INTENSITY);
}

/* Whether it stores something for each work-item, so that a vector for each takes fewer threads. */
static bool has_results_of_items(const struct eustall_evidence *evidence)
{
	return eustall_take_census(evidence->subject, &evidence->subject->body,
				   EUSTALL_CLASS_GLOBAL_STORE)
		.contiguous_stores;
}

/* A vector for each work-item takes fewer turns of a loop along the data, or else fewer threads. */
static bool can_widen(const struct eustall_evidence *evidence)
{
	const struct eustall_scope *scope = evidence->scope;
	const struct eustall_access *access = evidence->access;
	uint32_t elements = EUSTALL_VECTOR_BYTES / EUSTALL_MAX(access->element_bytes, 1);
	/* No vector has whole pixels of three bytes, and its store would not skip elements. */
	uint32_t stride = (uint32_t)llabs(access->stride_bytes);
	if (stride & (stride - 1) || evidence->census.guarded_stores ||
	    (access->active_items && access->active_items <= access->group_items / 2))
		return false;
	bool group_shares_row =
		access->turn_bytes &&
		llabs(access->turn_bytes) <= (int64_t)access->element_bytes * access->group_items;
	if (eustall_scope_is_own_loop(scope) && !(scope->loop->run.turns < elements) &&
	    (group_shares_row || !has_results_of_items(evidence)))
		return true;
	return !eustall_scope_has(&evidence->subject->body, EUSTALL_CLASS_BARRIER) &&
	       !eustall_subject_may_read_entry(evidence->subject) &&
	       eustall_subject_may_fill(evidence->subject, elements);
}

void eustall_remedy_stream(const struct eustall_evidence *evidence, struct eustall_remedy *remedy)
{
	if (!streams(evidence))
		return;
	const struct eustall_subject *subject = evidence->subject;
	uint32_t bytes = evidence->access->element_bytes;
	bool is_wide =
		bytes > NARROW_BYTES || evidence->access->pattern == EUSTALL_PATTERN_RECTANGLE;
	struct eustall_rates rates = eustall_rates_of(subject->store, subject->view);
	double share = rates.bytes_per_s / rates.published_bytes_per_s;
	if (!is_wide && !(share >= NEAR_PEAK)) {
		remedy->remark = eustall_phrase("it moves only %s a lane",
						eustall_phrase_counted(bytes, "byte").text);
		remedy->cure.with_lead = evidence->access->stride_is_argument;
		if (can_widen(evidence))
			remedy->cure.id = EUSTALL_CURE_WIDER_ACCESS;
		return;
	}
	/* Atomics have other limits, and too few threads cannot use up the bandwidth. */
	if (evidence->scope->summary->mix[EUSTALL_MIX_ATOMIC] > 0 || share < FAR_FROM_PEAK ||
	    (isnan(share) && !eustall_subject_may_fill(subject, 1)))
		return;
	remedy->remark = eustall_phrase(
		"%s",
		bytes >= EUSTALL_VECTOR_BYTES
			? "the accesses are wide already and stream, so bandwidth may be the limit"
			: "the accesses stream, so bandwidth may be the limit");
	if (rates.bytes_per_s > 0)
		eustall_phrase_append(&remedy->remark, ": they ask for %s GB/s",
				      eustall_phrase_mean(rates.bytes_per_s / 1e9).text);
	if (share > 0)
		eustall_phrase_append(&remedy->remark, " of a published %s",
				      eustall_phrase_mean(rates.published_bytes_per_s / 1e9).text);
	remedy->cure.id = EUSTALL_CURE_MOVE_FEWER_BYTES;
}
