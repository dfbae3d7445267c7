/*
 * The stalls of a kernel, grouped by the class of what they wait for, by whether that is its
 * result, and by what is wrong with it. Each group that is large enough is one finding.
 */
#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "judge/advice.h"
#include "judge/findings/subject.h"

/* A place with less of a finding's stalls is not named. */
#define NAMED_SHARE 0.1
#define PLACES_NAMED 3
#define ENOUGH_IN_FLIGHT 4

struct cause {
	const struct eustall_class_words *class;
	enum eustall_reason reason;
	bool for_sources, in_library, in_loop, is_shared_by_lanes, is_spill;
	/** Its own, and the worst among the loads that are in flight with it. */
	enum eustall_flaw flaw, flight_flaw;
	int64_t stalls, shared_stalls;
	int64_t offset, flight, file_id, line, column;
	/** Owned. */
	char *file, *access;
};

/* One line, or one instruction without a line. */
struct place {
	const struct cause *first;
	int64_t stalls;
	bool is_in_main_flight;
};

struct search {
	struct eustall_subject *subject;
	EUSTALL_ARRAY(struct cause) causes;
	EUSTALL_ARRAY(struct place) places;
	bool knows_classes;
};

/* Neighbours among the sorted causes. */
struct group {
	const struct cause *causes;
	size_t count;
	int64_t stalls, shared_stalls, instructions;
	struct eustall_counts reasons;
	/** The one that is waited for most, and the one that the advice is about. */
	const struct cause *main, *culprit;
};

static void search_deinit(struct search *search)
{
	for (size_t i = 0; i < search->causes.count; i++) {
		free(search->causes.items[i].file);
		free(search->causes.items[i].access);
	}
	free(search->causes.items);
	free(search->places.items);
}

static struct eustall_error *add_cause(struct search *search, const struct eustall_cause_row *row,
				       bool for_sources, int64_t stalls)
{
	enum eustall_reason reason = 0;
	while (reason < EUSTALL_REASON_COUNT - 1 &&
	       strcmp(eustall_reasons[reason].name, row->reason) != 0)
		reason++;
	EUSTALL_TRY(EUSTALL_RESERVE(&search->causes, 1));
	struct cause *cause = &search->causes.items[search->causes.count++];
	*cause = (struct cause){
		.class = eustall_class_words(row->class),
		.reason = reason,
		.for_sources = for_sources,
		.in_library = row->in_library,
		.in_loop = row->loop != EUSTALL_NULL && !row->loop_in_library,
		.is_shared_by_lanes = strcmp(eustall_or_empty(row->pattern), "uniform") == 0,
		/* Private arrays are in scratch memory too, but each lane moves its own part of
		   those. */
		.is_spill = strcmp(eustall_or_empty(row->class), "scratch") == 0 &&
			    search->subject->kernel->spill_bytes &&
			    strncmp(eustall_or_empty(row->instruction), "(W", 2) == 0,
		.flaw = eustall_flaw_of(row),
		.stalls = stalls,
		.shared_stalls = EUSTALL_MIN(row->shared_stalls, stalls),
		.offset = row->offset,
		.flight = for_sources ? EUSTALL_NULL : row->flight,
		.file_id = row->site_file_id,
		.line = eustall_value_if(row->site_file && row->site_line > 0, row->site_line),
		.column = row->site_column,
		.file = strdup(eustall_phrase_line(row->site_file, 0).text),
		.access = strdup(eustall_phrase_access(row).text),
	};
	return cause->file && cause->access ? NULL : eustall_error_nomem();
}

static int compare_flights(const void *left, const void *right)
{
	return EUSTALL_COMPARE(((const struct cause *)left)->flight,
			       ((const struct cause *)right)->flight);
}

/* The first wait takes the samples of a whole flight, so any of its loads can be the slow one. */
static void share_flaws(struct search *search)
{
	EUSTALL_SORT(&search->causes, compare_flights);
	struct cause *causes = search->causes.items;
	for (size_t first = 0, end; first < search->causes.count; first = end) {
		enum eustall_flaw worst = causes[first].flaw;
		for (end = first + 1;
		     end < search->causes.count && causes[end].flight != EUSTALL_NULL &&
		     causes[end].flight == causes[first].flight;
		     end++)
			worst = EUSTALL_MAX(worst, causes[end].flaw);
		for (size_t i = first; i < end; i++)
			causes[i].flight_flaw = worst;
	}
}

static int compare_groups(const struct cause *a, const struct cause *b)
{
	int order = EUSTALL_COMPARE(a->class, b->class);
	order = order ?: EUSTALL_COMPARE(a->flight_flaw, b->flight_flaw);
	return order ?: EUSTALL_COMPARE(a->for_sources, b->for_sources);
}

static int compare_places(const struct cause *a, const struct cause *b)
{
	if (a->line == EUSTALL_NULL && b->line == EUSTALL_NULL)
		return EUSTALL_COMPARE(a->offset, b->offset);
	return EUSTALL_COMPARE(a->line, b->line) ?: EUSTALL_COMPARE(a->file_id, b->file_id);
}

static int compare_causes(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;
	int order = compare_groups(a, b) ?: compare_places(a, b);
	order = order ?: EUSTALL_COMPARE(a->offset, b->offset);
	return order ?: EUSTALL_COMPARE(a->reason, b->reason);
}

static bool shares_flight(const struct cause *a, const struct cause *b)
{
	return a == b || (a->flight != EUSTALL_NULL && a->flight == b->flight);
}

/* Without a flaw, the cure rests on a load that all lanes share. */
static int blame_of(const struct cause *cause)
{
	return 2 * (int)cause->flaw + (cause->in_loop && cause->is_shared_by_lanes);
}

static struct group sum_group(const struct cause *causes, size_t count)
{
	struct group group = { causes, count, .main = causes };
	for (size_t i = 0; i < count; i++) {
		group.stalls += causes[i].stalls;
		group.shared_stalls += causes[i].shared_stalls;
		group.reasons.of[causes[i].reason] += (uint64_t)causes[i].stalls;
		group.instructions += !i || causes[i].offset != causes[i - 1].offset;
		if (causes[i].stalls > group.main->stalls)
			group.main = &causes[i];
	}
	group.culprit = group.main;
	for (size_t i = 0; i < count; i++)
		if (shares_flight(&causes[i], group.main) &&
		    blame_of(&causes[i]) > blame_of(group.culprit))
			group.culprit = &causes[i];
	return group;
}

static struct eustall_phrase name_place(const struct cause *cause)
{
	if (cause->line == EUSTALL_NULL)
		return eustall_phrase("+0x%" PRIx64, (uint64_t)cause->offset);
	return eustall_phrase("%s:%" PRId64, cause->file, cause->line);
}

static struct eustall_error *list_places(struct search *search, const struct group *group)
{
	search->places.count = 0;
	for (size_t i = 0; i < group->count; i++) {
		const struct cause *cause = &group->causes[i];
		if (!i || compare_places(cause - 1, cause))
			EUSTALL_TRY(EUSTALL_APPEND(&search->places, (struct place){ cause }));
		struct place *place = &search->places.items[search->places.count - 1];
		place->stalls += cause->stalls;
		place->is_in_main_flight |= shares_flight(cause, group->main);
	}
	return NULL;
}

/* "the loads at a.cl:11 and a.cl:12", or "50 matrix multiplies, most of all at +0x2d0" */
static struct eustall_phrase describe_group(const struct search *search, const struct group *group)
{
	const struct eustall_class_words *class = group->main->class;
	struct eustall_phrase_list named = { 0 };
	const struct place *largest = search->places.items;
	double covered = 0, least = NAMED_SHARE * (double)group->stalls;
	for (size_t i = 0; i < search->places.count; i++) {
		const struct place *place = &search->places.items[i];
		largest = place->stalls > largest->stalls ? place : largest;
		if ((double)place->stalls < least && !place->is_in_main_flight)
			continue;
		eustall_phrase_list_add(&named, "%s", name_place(place->first).text);
		covered += (double)place->stalls;
	}
	/* One barrier of the source is several instructions, and arguments have no line of their
	 * own. */
	bool is_barrier = strcmp(class->name, "barrier") == 0;
	int64_t count = is_barrier ? (int64_t)search->places.count : group->instructions;
	if (strcmp(class->name, "arguments") == 0)
		return eustall_phrase("the %s", class->noun);
	if (named.count > PLACES_NAMED || covered < (double)group->stalls / 2)
		return eustall_phrase("%s %s, most of all at %s", eustall_phrase_count(count).text,
				      class->plural, name_place(largest->first).text);
	return eustall_phrase("%s%s%s at %s", (double)group->stalls - covered > least ? "" : "the ",
			      count > 1 && (!is_barrier || named.count > 1) ? class->plural
									    : class->noun,
			      (double)group->stalls - covered > least ? ", mostly" : "",
			      eustall_phrase_list_join(&named).text);
}

static int64_t count_in_flight(const struct group *group)
{
	int64_t count = 0;
	for (size_t i = 0; i < group->count; i++)
		count += shares_flight(&group->causes[i], group->main) &&
			 (!i || group->causes[i].offset != group->causes[i - 1].offset);
	return count;
}

/* For loads with nothing wrong in their pattern, the loop around them may show what to do. */
static const char *cure_latency(const struct group *group)
{
	if (!group->main->in_loop || !*group->main->access)
		return NULL;
	if (group->culprit->is_shared_by_lanes)
		return "all work-items of a row read the same values, so load tiles into local memory once and reuse them";
	return count_in_flight(group) < ENOUGH_IN_FLIGHT
		       ? "unroll the loop or prefetch, so that more loads are in flight"
		       : NULL;
}

static const char *choose_cure(const struct group *group)
{
	const struct cause *culprit = group->culprit;
	const char *class = culprit->class->name;
	if (culprit->in_library)
		return NULL;
	if (culprit->flaw != EUSTALL_FLAW_NONE)
		return eustall_flaw_cure(culprit->flaw, culprit->class);
	if (culprit->for_sources && strcmp(class, "matrix") == 0)
		return "load the next operands into a second set of registers";
	if (!culprit->for_sources && culprit->reason == EUSTALL_REASON_SBID &&
	    strcmp(class, "global_load") == 0)
		return cure_latency(group);
	return culprit->class->cure;
}

static struct eustall_phrase describe_counts(const struct eustall_subject *subject,
					     const struct group *group)
{
	struct eustall_phrase_list reasons = { 0 };
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (group->reasons.of[reason])
			eustall_phrase_list_add(&reasons, "%s", eustall_reasons[reason].name);
	struct eustall_phrase text = eustall_subject_count(
		subject, group->stalls,
		eustall_phrase("%s stalls", eustall_phrase_list_join(&reasons).text).text);
	eustall_phrase_append(&text, ", %sfor the instruction at +0x%" PRIx64,
			      group->instructions > 1 ? "most " : "",
			      (uint64_t)group->main->offset);
	if (count_in_flight(group) > 1)
		eustall_phrase_append(&text, "; %" PRId64 " loads are in flight together",
				      count_in_flight(group));
	return text;
}

static void describe_spills(const struct eustall_subject *subject, struct eustall_finding *finding)
{
	finding->kind = "spill";
	finding->subject = eustall_phrase("the compiler");
	finding->explanation =
		subject->kernel->spill_bytes > 0
			? eustall_phrase("spills %s bytes of registers to memory",
					 eustall_phrase_count(subject->kernel->spill_bytes).text)
			: eustall_phrase("ran out of registers");
	finding->column = EUSTALL_NULL;
	finding->cure =
		"keep fewer values live, or compile with a narrower SIMD width or more registers";
}

static struct eustall_error *add_finding(struct search *search, const struct group *group)
{
	struct eustall_subject *subject = search->subject;
	const struct cause *culprit = group->culprit;
	EUSTALL_TRY(list_places(search, group));
	enum eustall_reason reason = eustall_largest_reason(&group->reasons, EUSTALL_ALL_REASONS);
	struct eustall_finding finding = eustall_finding_about(
		subject, reason == EUSTALL_REASON_SBID ? "wait" : eustall_reasons[reason].name,
		group->stalls, choose_cure(group));
	finding.class = search->knows_classes || reason == EUSTALL_REASON_SYNC
				? culprit->class->name
				: NULL;
	finding.offset = culprit->offset;
	finding.file_id = culprit->file_id;
	finding.line = culprit->line;
	finding.column = culprit->column;
	finding.subject =
		eustall_phrase("the %s at %s", culprit->class->noun, name_place(culprit).text);
	finding.explanation = eustall_phrase("%s", culprit->access);
	finding.evidence = describe_counts(subject, group);
	struct eustall_phrase what = describe_group(search, group);
	if (culprit->is_spill) {
		describe_spills(subject, &finding);
		what = eustall_phrase("spilled registers: %s", what.text);
	} else if (strcmp(culprit->class->name, "arguments") == 0) {
		finding.cure = culprit->class->cure;
	}
	finding.statement = eustall_phrase(
		"%s wait %s %s", eustall_subject_share(subject, group->stalls).text,
		reason == EUSTALL_REASON_SEND ? "for room to send" : "for", what.text);
	if (group->main->for_sources)
		eustall_phrase_append(&finding.statement,
				      " to read its operands, not for a result");
	if (culprit->in_library && !finding.cure)
		eustall_phrase_append(&finding.statement, " (in a library's code)");
	if (group->shared_stalls > group->stalls / 2 && count_in_flight(group) == 1 &&
	    (search->places.count > 1 || group->instructions == 1))
		eustall_phrase_append(&finding.statement, " (one of several possible causes)");
	for (int other = 0; other < EUSTALL_REASON_COUNT; other++)
		if (other == (int)reason ||
		    group->reasons.of[other] > subject->kernel->sums.counts.of[other] / 2)
			subject->explained_reasons |= 1U << other;
	eustall_finding_add(subject, (double)group->stalls, &finding);
	return NULL;
}

static bool is_notable(const struct search *search, const struct group *group)
{
	return (double)group->stalls >=
	       group->main->class->notable * (double)search->subject->kernel->sums.samples;
}

/* If no group of a class is large enough, the class as a whole may be. */
static struct eustall_error *find_in_class(struct search *search, struct cause *causes,
					   size_t count)
{
	bool has_finding = false;
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first; end < count && !compare_groups(&causes[first], &causes[end]);)
			end++;
		struct group group = sum_group(causes + first, end - first);
		if (is_notable(search, &group)) {
			EUSTALL_TRY(add_finding(search, &group));
			has_finding = true;
		}
	}
	if (has_finding)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		causes[i].flight_flaw = EUSTALL_FLAW_NONE;
		causes[i].for_sources = false;
	}
	qsort(causes, count, sizeof(*causes), compare_causes);
	struct group whole = sum_group(causes, count);
	return is_notable(search, &whole) ? add_finding(search, &whole) : NULL;
}

/* Without instructions, nothing says what the spills cost, so they come last. */
static void find_unmeasured_spills(const struct eustall_subject *subject)
{
	const uint64_t *counts = subject->kernel->sums.counts.of;
	int64_t memory = (int64_t)(counts[EUSTALL_REASON_SBID] + counts[EUSTALL_REASON_SEND]);
	struct eustall_finding finding = eustall_finding_about(subject, "spill", memory, NULL);
	describe_spills(subject, &finding);
	finding.class = "scratch";
	finding.statement = eustall_phrase("%s%s %s", subject->prefix.text, finding.subject.text,
					   finding.explanation.text);
	finding.explanation = eustall_phrase("%s", "");
	finding.evidence =
		eustall_subject_count(subject, memory, "sbid or send, where spills show");
	eustall_finding_add(subject, 0, &finding);
}

struct eustall_error *eustall_find_causes(struct eustall_subject *subject)
{
	struct search search EUSTALL_CLEANUP(search_deinit) = {
		subject,
		.knows_classes = eustall_store_has_text(subject->store, subject->kernel->id)
	};
	EUSTALL_FOR_EACH(row, eustall_select_kernel_causes(subject->store, subject->kernel->id)) {
		/* Whatever a spill or a barrier is waited for, the cure is the same. */
		bool tells_sources =
			row->pattern || strcmp(eustall_or_empty(row->class), "matrix") == 0;
		int64_t for_sources = tells_sources ? row->source_stalls : 0;
		if (for_sources)
			EUSTALL_TRY(add_cause(&search, row, true, for_sources));
		if (!for_sources || for_sources < row->stalls)
			EUSTALL_TRY(add_cause(&search, row, false, row->stalls - for_sources));
	}
	subject->has_no_token_waits = search.knows_classes && subject->kernel->has_code;
	for (size_t i = 0; i < search.causes.count; i++)
		subject->has_no_token_waits &= search.causes.items[i].reason != EUSTALL_REASON_SBID;
	share_flaws(&search);
	EUSTALL_SORT(&search.causes, compare_causes);
	struct cause *causes = search.causes.items;
	for (size_t first = 0, end; first < search.causes.count; first = end) {
		for (end = first;
		     end < search.causes.count && causes[end].class == causes[first].class;)
			end++;
		EUSTALL_TRY(find_in_class(&search, causes + first, end - first));
	}
	if (subject->kernel->spill_bytes > 0 && !search.knows_classes)
		find_unmeasured_spills(subject);
	return NULL;
}
