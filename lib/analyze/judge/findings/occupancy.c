/* What keeps threads or lanes of the GPU idle. */
#include <inttypes.h>

#include "judge/findings/subject.h"
#include "judge/launch_phrases.h"

#define NOTABLE_STALLS 0.1
/* The counts cannot say what lost threads cost, so they rank as a modest share of their kernel. */
#define REGISTER_WEIGHT 0.15
/* Of the GPU's threads, and of a thread's lanes. */
#define LOW_FILL 0.5
#define LOW_LANES 0.75

static int64_t count_stalls(const struct eustall_kernel_total_row *kernel)
{
	return kernel->sums.samples - (int64_t)kernel->sums.counts.of[EUSTALL_REASON_ACTIVE];
}

static void find_registers(const struct eustall_subject *subject)
{
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	int64_t stalls = count_stalls(kernel);
	if (kernel->threads_per_eu <= 0 ||
	    kernel->threads_per_eu > kernel->max_threads_per_eu / 2 ||
	    (double)stalls < NOTABLE_STALLS * (double)kernel->sums.samples)
		return;
	struct eustall_finding finding = eustall_finding_about(
		subject, "registers", stalls,
		kernel->spill_bytes > 0 ? NULL
					: "compile with fewer registers, unless it then spills");
	finding.statement = eustall_phrase(
		"%sits %s registers halve the threads, to %" PRId64 " of %" PRId64 " per EU",
		subject->prefix.text, eustall_phrase_count(kernel->registers).text,
		kernel->threads_per_eu, kernel->max_threads_per_eu);
	finding.evidence =
		eustall_subject_count(subject, stalls, "stalls, which more threads could hide");
	eustall_finding_add(subject, REGISTER_WEIGHT * (double)kernel->sums.samples, &finding);
}

static struct eustall_phrase describe_launches(const struct eustall_geometry_row *shape)
{
	return eustall_phrase(
		"launched %s as %s",
		eustall_phrase_launch_times(shape->launches, !shape->launches_exact).text,
		eustall_phrase_geometry(shape).text);
}

static void find_lanes(const struct eustall_subject *subject,
		       const struct eustall_geometry_row *shape)
{
	int64_t samples = subject->kernel->sums.samples;
	if (!(shape->lane_share <= LOW_LANES))
		return;
	struct eustall_finding finding = eustall_finding_about(
		subject, "lanes", samples, "make the work-group size a multiple of the SIMD width");
	finding.statement = eustall_phrase(
		"%sits work-groups leave %.0f%% of the SIMD%" PRId64 " lanes idle",
		subject->prefix.text, 100 * (1 - shape->lane_share), subject->kernel->simd_width);
	finding.evidence = describe_launches(shape);
	eustall_finding_add(subject, (1 - shape->lane_share) * (double)samples, &finding);
}

static void find_fill(const struct eustall_subject *subject,
		      const struct eustall_geometry_row *shape)
{
	double fill =
		eustall_or_nan(shape->resident_threads) / eustall_or_nan(shape->capacity_threads);
	if (!(fill <= LOW_FILL) || shape->limited_by == EUSTALL_LIMIT_NONE ||
	    shape->limited_by == EUSTALL_LIMIT_REGISTERS)
		return;
	struct eustall_phrase limit = { "its groups do not fit an Xe-core evenly" };
	const char *cure = "make the work-groups smaller";
	if (shape->limited_by == EUSTALL_LIMIT_LAUNCH) {
		limit = eustall_phrase("its launches have too few work-items");
		cure = "launch more work-items at once, for instance by batching, or give each less to do";
	} else if (shape->limited_by == EUSTALL_LIMIT_LOCAL_MEMORY) {
		limit = eustall_phrase("each group takes %s bytes of local memory",
				       eustall_phrase_count(shape->local_memory_bytes).text);
		cure = "use less local memory, or share it among more work-items";
	} else if (shape->limited_by == EUSTALL_LIMIT_BARRIERS) {
		limit = eustall_phrase("its groups use up an Xe-core's barriers");
		cure = "make the work-groups larger, or use sub-group operations in place of barriers";
	}
	struct eustall_finding finding =
		eustall_finding_about(subject, "occupancy", subject->kernel->sums.samples, cure);
	int percent = eustall_whole_percent(shape->resident_threads, shape->capacity_threads);
	finding.statement =
		eustall_phrase("%sit can fill %s %d%% of the GPU, because %s", subject->prefix.text,
			       percent ? "at most" : "less than", percent ?: 1, limit.text);
	finding.evidence = eustall_phrase("%s: at most %s of %s threads at a time",
					  describe_launches(shape).text,
					  eustall_phrase_count(shape->resident_threads).text,
					  eustall_phrase_count(shape->capacity_threads).text);
	eustall_finding_add(subject, (1 - fill) * (double)count_stalls(subject->kernel), &finding);
}

void eustall_find_occupancy(const struct eustall_subject *subject)
{
	find_registers(subject);
	EUSTALL_ROWS(shape) = eustall_select_main_geometry(subject->store, subject->kernel->id);
	if (eustall_rows_next(shape)) {
		find_lanes(subject, shape);
		find_fill(subject, shape);
	}
}
