/* What keeps threads or lanes of the GPU idle. */
#include <inttypes.h>

#include "judge/findings/subject.h"
#include "judge/launch_phrases.h"

#define NOTABLE_STALLS 0.2
/* The counts cannot say what lost threads cost, so they rank as a modest share of their kernel. */
#define REGISTER_WEIGHT 0.15
/* Of the GPU's threads, and of a thread's lanes. */
#define LOW_FILL 0.5
#define LOW_LANES 0.75
/* With so few threads, some EUs have none, and idle EUs give no samples. */
#define IDLE_EUS 0.125
/* A loop whose turns more work-items could share, and its share of the samples. */
#define MANY_TURNS 8
#define HOT_LOOP 0.5

/* Instructions that are ready contend for pipes and messages, which more threads make worse. */
static int64_t count_hideable_stalls(const struct eustall_subject *subject)
{
	const uint64_t *counts = subject->kernel->sums.counts.of;
	int64_t stalls = subject->kernel->sums.samples -
			 (int64_t)(counts[EUSTALL_REASON_ACTIVE] + counts[EUSTALL_REASON_SEND] +
				   counts[EUSTALL_REASON_PIPESTALL]);
	EUSTALL_FOR_EACH_ITEM(cause, &subject->view->causes)
		if (eustall_view_cause_place(subject->view, cause)->class == EUSTALL_CLASS_MATRIX)
			stalls -= cause->stalls.all;
	return stalls;
}

/* Nothing is said of registers that the code needs at any width. */
static void find_registers(const struct eustall_subject *subject, int64_t stalls)
{
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	int live = subject->view->body.live_registers;
	if (subject->product.view || kernel->threads_per_eu <= 0 ||
	    kernel->threads_per_eu > kernel->max_threads_per_eu / 2 || kernel->spill_bytes > 0 ||
	    !eustall_subject_has(subject, stalls, NOTABLE_STALLS) ||
	    (live > EUSTALL_FITS_SMALL_FILE && kernel->simd_width != 32) ||
	    (subject->geometry && subject->geometry->limited_by != EUSTALL_LIMIT_REGISTERS &&
	     subject->geometry->limited_by != EUSTALL_LIMIT_NONE))
		return;
	bool fits = live && live <= EUSTALL_FITS_SMALL_FILE;
	struct eustall_finding finding = eustall_finding_about(
		subject, "registers", stalls,
		(struct eustall_cure){ fits ? EUSTALL_CURE_FEWER_REGISTERS : EUSTALL_NO_CURE });
	finding.statement = eustall_phrase(
		"%sits %s registers halve the threads, to %" PRId64 " of %" PRId64 " per EU",
		subject->prefix.text, eustall_phrase_count(kernel->registers).text,
		kernel->threads_per_eu, kernel->max_threads_per_eu);
	finding.evidence =
		eustall_subject_count(subject, stalls, "stalls that more threads could hide");
	finding.subject = eustall_phrase("the kernel");
	if (fits)
		finding.explanation = eustall_phrase("has at most %d registers live", live);
	eustall_finding_add_registers(subject, &finding);
	eustall_finding_add(subject, REGISTER_WEIGHT * (double)kernel->sums.samples, &finding);
}

static struct eustall_phrase describe_launches(const struct eustall_geometry_row *shape)
{
	return eustall_phrase(
		"launched %s as %s",
		eustall_phrase_launch_times(shape->launches, !shape->launches_exact).text,
		eustall_phrase_geometry(shape).text);
}

/* Then the size of its groups may be part of its algorithm. */
static bool works_as_group(const struct eustall_subject *subject)
{
	return subject->kernel->barrier_count > 0 || subject->geometry->local_memory_bytes > 0 ||
	       subject->body.classes & (EUSTALL_LOCAL_CLASSES | 1U << EUSTALL_CLASS_BARRIER);
}

static void find_lanes(const struct eustall_subject *subject,
		       const struct eustall_geometry_row *shape)
{
	int64_t samples = subject->kernel->sums.samples;
	/* A lone thread, as of a single task, has no group to speak of. */
	if (!(shape->lane_share <= LOW_LANES) || shape->threads == 1)
		return;
	/* Where the input does not tell who chose the size, either cure could be the wrong one. */
	struct eustall_cure cure = { EUSTALL_NO_CURE, subject->kernel->simd_width };
	if (shape->group_by_runtime == 1)
		cure.id = EUSTALL_CURE_CHOOSE_GROUP_SIZE;
	else if ((!shape->group_by_runtime || subject->kernel->group_x > 0) &&
		 !works_as_group(subject))
		cure.id = EUSTALL_CURE_WHOLE_THREADS;
	if (!eustall_subject_may_fill(subject, 1))
		cure.id = EUSTALL_NO_CURE;
	struct eustall_finding finding = eustall_finding_about(subject, "lanes", samples, cure);
	finding.statement = eustall_phrase(
		"%s%s leave %.0f%% of the SIMD%" PRId64 " lanes idle", subject->prefix.text,
		shape->group_by_runtime == 1 ? "the work-groups that the runtime chose"
					     : "its work-groups",
		100 * (1 - shape->lane_share), subject->kernel->simd_width);
	finding.evidence = describe_launches(shape);
	eustall_finding_add(subject, (1 - shape->lane_share) * (double)samples, &finding);
}

/* The turns of a loop with a barrier are steps of an algorithm, and follow each other. */
static bool has_work_to_spread(const struct eustall_subject *subject)
{
	const uint64_t *counts = subject->kernel->sums.counts.of;
	if (eustall_subject_has(subject, (int64_t)counts[EUSTALL_REASON_SEND], NOTABLE_STALLS))
		return false;
	/* A lone group that works together has no way to combine its result with another's. */
	const struct eustall_geometry_row *shape = subject->geometry;
	if (eustall_subject_may_read_entry(subject) ||
	    (shape->count_x == 1 && shape->count_y == 1 && shape->count_z == 1 &&
	     works_as_group(subject)))
		return false;
	EUSTALL_FOR_EACH_ITEM(loop, &subject->view->loops)
		if (loop->run.turns >= MANY_TURNS && !loop->has_barrier &&
		    loop->run.active_items > loop->run.group_items / 2 &&
		    eustall_subject_has(subject, loop->samples, HOT_LOOP))
			return true;
	return false;
}

/* The limit in words, and its cure. Empty for those that need no finding of this kind. */
static struct eustall_phrase describe_limit(const struct eustall_subject *subject,
					    enum eustall_cure_id *cure)
{
	const struct eustall_geometry_row *shape = subject->geometry;
	switch (shape->limited_by) {
	case EUSTALL_LIMIT_LAUNCH:
		*cure = has_work_to_spread(subject) ? EUSTALL_CURE_MORE_WORK_ITEMS
						    : EUSTALL_NO_CURE;
		return eustall_phrase("its launches have too few work-items");
	case EUSTALL_LIMIT_LOCAL_MEMORY:
		*cure = EUSTALL_CURE_LESS_LOCAL_MEMORY;
		return eustall_phrase("each group takes %s bytes of local memory",
				      eustall_phrase_count(shape->local_memory_bytes).text);
	case EUSTALL_LIMIT_BARRIERS:
		*cure = shape->group_by_runtime == 1 ? EUSTALL_NO_CURE : EUSTALL_CURE_LARGER_GROUPS;
		return eustall_phrase("its groups use up an Xe-core's barriers");
	default:
		return eustall_phrase("%s", "");
	}
}

static void find_fill(const struct eustall_subject *subject,
		      const struct eustall_geometry_row *shape, int64_t stalls)
{
	double fill =
		eustall_or_nan(shape->resident_threads) / eustall_or_nan(shape->capacity_threads);
	struct eustall_cure cure = { 0 };
	struct eustall_phrase limit = describe_limit(subject, &cure.id);
	if (!(fill <= LOW_FILL) || !*limit.text)
		return;
	/* A loop of multiplies hides its waits by itself, and its tile is worth more than threads.
	 */
	bool has_idle_eus = shape->limited_by == EUSTALL_LIMIT_LAUNCH && fill < IDLE_EUS;
	if (!has_idle_eus &&
	    (subject->product.view || !eustall_subject_has(subject, stalls, NOTABLE_STALLS)))
		return;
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
	eustall_finding_add(subject,
			    (1 - fill) *
				    (double)(has_idle_eus ? subject->kernel->sums.samples : stalls),
			    &finding);
}

void eustall_find_occupancy(const struct eustall_subject *subject)
{
	int64_t stalls = count_hideable_stalls(subject);
	find_registers(subject, stalls);
	if (subject->geometry) {
		find_lanes(subject, subject->geometry);
		find_fill(subject, subject->geometry, stalls);
	}
}
