#include "judge/findings/diagnosis.h"

void eustall_diagnosis_deinit(struct eustall_diagnosis *diagnosis)
{
	free(diagnosis->holdups.items);
	free(diagnosis->suspects.items);
	free(diagnosis->groups.items);
}

static struct eustall_suspect suspect_of(const struct eustall_kernel_view *view,
					 const struct eustall_view_holdup *holdup, bool for_sources,
					 int64_t stalls)
{
	return (struct eustall_suspect){
		.holdup = holdup,
		.class = eustall_class_words(holdup->class),
		.stalls = stalls,
		.flight = for_sources ? EUSTALL_NULL : holdup->operation->flight,
		.for_sources = for_sources,
		.in_library = eustall_view_in_library(view, holdup->place),
		/* Private arrays are in scratch memory too, but there each lane has its own index.
		 */
		.is_spill = holdup->class == EUSTALL_CLASS_SCRATCH && view->kernel.spill_bytes &&
			    (holdup->operation->ignores_mask || holdup->operation->is_spill),
		.flaw = eustall_flaw_of(holdup->class, holdup->operation),
	};
}

static struct eustall_error *list_suspects(const struct eustall_subject *subject,
					   struct eustall_diagnosis *diagnosis)
{
	const struct eustall_kernel_view *view = subject->view;
	EUSTALL_FOR_EACH_ITEM(holdup, &diagnosis->holdups) {
		/* What a chain of arithmetic is for says more than that it is waited for. */
		if (eustall_product_covers(subject, holdup->place) ||
		    (subject->explains_arithmetic && eustall_is_arithmetic(holdup->place)))
			continue;
		/* A spill or a barrier has one cure for both, and a prefetch has no result. */
		bool tells_sources = (holdup->operation->has_access &&
				      holdup->class != EUSTALL_CLASS_PREFETCH) ||
				     holdup->class == EUSTALL_CLASS_MATRIX;
		int64_t for_sources = tells_sources ? holdup->stalls.for_sources : 0;
		if (for_sources)
			EUSTALL_TRY(EUSTALL_APPEND(&diagnosis->suspects,
						   suspect_of(view, holdup, true, for_sources)));
		if (!for_sources || for_sources < holdup->stalls.all)
			EUSTALL_TRY(EUSTALL_APPEND(
				&diagnosis->suspects,
				suspect_of(view, holdup, false, holdup->stalls.all - for_sources)));
	}
	return NULL;
}

static int compare_flights(const void *left, const void *right)
{
	const struct eustall_suspect *a = left, *b = right;
	return EUSTALL_COMPARE(a->flight, b->flight);
}

/* The first wait takes the samples of a whole flight, so any of its loads can be the slow one. */
static void share_flaws(struct eustall_diagnosis *diagnosis)
{
	EUSTALL_SORT(&diagnosis->suspects, compare_flights);
	struct eustall_suspect *suspects = diagnosis->suspects.items;
	size_t count = diagnosis->suspects.count;
	for (size_t first = 0, end; first < count; first = end) {
		enum eustall_flaw worst = EUSTALL_FLAW_NONE;
		for (end = first;
		     end < count && eustall_suspects_share_flight(&suspects[first], &suspects[end]);
		     end++)
			worst = EUSTALL_MAX(worst, suspects[end].flaw);
		for (size_t i = first; i < end; i++)
			suspects[i].flight_flaw = worst;
	}
}

static int compare_groups(const struct eustall_suspect *a, const struct eustall_suspect *b)
{
	int order = EUSTALL_COMPARE(a->class, b->class);
	order = order ?: EUSTALL_COMPARE(a->flight_flaw, b->flight_flaw);
	return order ?: EUSTALL_COMPARE(a->for_sources, b->for_sources);
}

int eustall_compare_suspects_places(const struct eustall_suspect *a,
				    const struct eustall_suspect *b)
{
	if (!eustall_suspect_line(a) && !eustall_suspect_line(b))
		return EUSTALL_COMPARE(a->holdup->place, b->holdup->place);
	return EUSTALL_COMPARE(eustall_suspect_line(a), eustall_suspect_line(b))
		       ?: EUSTALL_COMPARE(a->holdup->site.file->id, b->holdup->site.file->id);
}

static int compare_suspects(const void *left, const void *right)
{
	const struct eustall_suspect *a = left, *b = right;
	int order = compare_groups(a, b) ?: eustall_compare_suspects_places(a, b);
	order = order ?: EUSTALL_COMPARE(a->holdup->place, b->holdup->place);
	return order ?: EUSTALL_COMPARE(a->holdup->reason, b->holdup->reason);
}

/* A load that all lanes share is the least likely to be the slow one of a flight. */
static int suspicion_of(const struct eustall_suspect *suspect)
{
	static const int costs[EUSTALL_PATTERN_COUNT] = {
		[EUSTALL_PATTERN_CONTIGUOUS] = 1, [EUSTALL_PATTERN_RECTANGLE] = 1,
		[EUSTALL_PATTERN_IRREGULAR] = 2,  [EUSTALL_PATTERN_STRIDED] = 2,
		[EUSTALL_PATTERN_UNKNOWN] = 2,	  [EUSTALL_PATTERN_GATHER] = 3,
	};
	const struct eustall_view_operation *operation = suspect->holdup->operation;
	if (operation->reads_descriptor || operation->access.basis == EUSTALL_BASIS_FORCED)
		return -1;
	int cost = costs[operation->access.pattern];
	if (eustall_is_spread(&operation->access) == EUSTALL_NO)
		cost = EUSTALL_MIN(cost, costs[EUSTALL_PATTERN_CONTIGUOUS]);
	return 8 * (int)suspect->flaw + 2 * cost + (operation->access.is_shared != EUSTALL_YES);
}

/* An unrolled loop spreads one line's stalls over many instructions, so the line comes first. */
static const struct eustall_suspect *find_main(const struct eustall_suspect *suspects, size_t count)
{
	const struct eustall_suspect *chosen = suspects;
	int64_t most = 0;
	for (size_t first = 0, end; first < count; first = end) {
		const struct eustall_suspect *largest = &suspects[first];
		int64_t stalls = 0;
		for (end = first; end < count && !eustall_compare_suspects_places(&suspects[first],
										  &suspects[end]);
		     end++) {
			stalls += suspects[end].stalls;
			largest = suspects[end].stalls > largest->stalls ? &suspects[end] : largest;
		}
		chosen = stalls > most ? largest : chosen;
		most = EUSTALL_MAX(most, stalls);
	}
	return chosen;
}

static struct eustall_suspect_group sum_group(const struct eustall_suspect *suspects, size_t count)
{
	struct eustall_suspect_group group = { suspects, count,
					       .main = find_main(suspects, count) };
	for (const struct eustall_suspect *suspect = suspects; suspect < suspects + count;
	     suspect++) {
		group.stalls += suspect->stalls;
		group.shared_stalls += EUSTALL_MIN(suspect->holdup->stalls.shared, suspect->stalls);
		group.reasons.of[suspect->holdup->reason] += (uint64_t)suspect->stalls;
	}
	group.culprit = group.main;
	for (size_t i = 0; i < count; i++) {
		bool is_new = !i || suspects[i].holdup->place != suspects[i - 1].holdup->place;
		group.instructions += is_new;
		bool is_in_flight = eustall_suspects_share_flight(&suspects[i], group.main);
		group.in_flight += is_new && is_in_flight;
		group.patterns[suspects[i].holdup->operation->access.pattern] +=
			is_new && is_in_flight;
		bool is_beside =
			!eustall_compare_suspects_places(&suspects[i], group.main) &&
			suspects[i].holdup->operation->loop == group.main->holdup->operation->loop;
		if ((is_in_flight || is_beside) &&
		    suspicion_of(&suspects[i]) > suspicion_of(group.culprit))
			group.culprit = &suspects[i];
	}
	return group;
}

static struct eustall_error *add_if_notable(const struct eustall_subject *subject,
					    struct eustall_diagnosis *diagnosis,
					    struct eustall_suspect_group group)
{
	return eustall_subject_has(subject, group.stalls, group.main->class->notable)
		       ? EUSTALL_APPEND(&diagnosis->groups, group)
		       : NULL;
}

/* If no group of a class is large enough, the class as a whole may be. */
static struct eustall_error *group_class(const struct eustall_subject *subject,
					 struct eustall_diagnosis *diagnosis,
					 struct eustall_suspect *suspects, size_t count)
{
	size_t earlier = diagnosis->groups.count;
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first; end < count && !compare_groups(&suspects[first], &suspects[end]);)
			end++;
		EUSTALL_TRY(add_if_notable(subject, diagnosis,
					   sum_group(suspects + first, end - first)));
	}
	if (diagnosis->groups.count > earlier)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		suspects[i].flight_flaw = EUSTALL_FLAW_NONE;
		suspects[i].for_sources = false;
	}
	qsort(suspects, count, sizeof(*suspects), compare_suspects);
	return add_if_notable(subject, diagnosis, sum_group(suspects, count));
}

struct eustall_error *eustall_diagnose(const struct eustall_subject *subject,
				       struct eustall_diagnosis *diagnosis)
{
	EUSTALL_TRY(eustall_view_list_holdups(subject->view, &diagnosis->holdups));
	EUSTALL_TRY(list_suspects(subject, diagnosis));
	share_flaws(diagnosis);
	EUSTALL_SORT(&diagnosis->suspects, compare_suspects);
	struct eustall_suspect *suspects = diagnosis->suspects.items;
	size_t count = diagnosis->suspects.count;
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first; end < count && suspects[end].class == suspects[first].class;)
			end++;
		EUSTALL_TRY(group_class(subject, diagnosis, suspects + first, end - first));
	}
	return NULL;
}
