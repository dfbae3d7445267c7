/* Puts each group of a kernel's diagnosis into words, as one finding. */
#include <inttypes.h>

#include "judge/expression.h"
#include "judge/findings/remedies.h"

/* A place with less of a finding's stalls is not named. */
#define NAMED_SHARE 0.1
#define PLACES_NAMED 3

/* The lines of a group, or its instructions where they have no line. */
struct places {
	int64_t count;
	/** Those that are large, or in flight with the main one, and their stalls. */
	struct eustall_phrase_list named;
	int64_t named_stalls;
};

static struct eustall_phrase name_place(const struct eustall_suspect *suspect)
{
	return eustall_phrase_site(suspect->holdup->site, suspect->holdup->place->offset);
}

static struct places list_places(const struct eustall_suspect_group *group)
{
	struct places places = { 0 };
	const struct eustall_suspect *last = group->suspects + group->count;
	for (const struct eustall_suspect *first = group->suspects, *end; first < last;
	     first = end) {
		int64_t stalls = 0;
		bool is_in_main_flight = false;
		for (end = first; end < last && !eustall_compare_suspects_places(first, end);
		     end++) {
			stalls += end->stalls;
			is_in_main_flight |= eustall_suspects_share_flight(end, group->main);
		}
		places.count++;
		if ((double)stalls < NAMED_SHARE * (double)group->stalls && !is_in_main_flight)
			continue;
		eustall_phrase_list_add(&places.named, "%s", name_place(first).text);
		places.named_stalls += stalls;
	}
	return places;
}

/* @param is_aside The words end in one, which a comma must close. */
static struct eustall_phrase end_group(const struct eustall_suspect_group *group,
				       struct eustall_phrase text, bool is_plural, bool is_aside)
{
	if (group->main->for_sources)
		eustall_phrase_append(&text, "%s to read %s operands, not for a result",
				      is_aside ? "," : "", is_plural ? "their" : "its");
	return text;
}

/* "the loads at a.cl:11 and a.cl:12", or "50 matrix multiplies, such as at +0x2d0" */
static struct eustall_phrase describe_group(const struct eustall_suspect_group *group,
					    const struct places *places)
{
	const struct eustall_class_words *words = group->main->class;
	/* Arguments have no line of their own. */
	if (words->class == EUSTALL_CLASS_ARGUMENTS)
		return eustall_phrase("the %s", words->noun);
	/* One barrier of the source is several instructions. */
	bool is_barrier = words->class == EUSTALL_CLASS_BARRIER;
	int64_t count = is_barrier ? places->count : group->instructions;
	if (places->named.count > PLACES_NAMED || places->named_stalls <= group->stalls / 2)
		return end_group(group,
				 eustall_phrase("%s %s, such as at %s",
						eustall_phrase_count(count).text, words->plural,
						name_place(group->main).text),
				 true, true);
	bool has_rest = (double)(group->stalls - places->named_stalls) >
			NAMED_SHARE * (double)group->stalls;
	bool is_plural = count > 1 && (!is_barrier || places->named.count > 1);
	struct eustall_phrase text = eustall_phrase(
		"%s%s%s at %s", has_rest ? "" : "the ", is_plural ? words->plural : words->noun,
		has_rest ? ", mostly" : "", eustall_phrase_list_join(&places->named).text);
	return end_group(group, text, is_plural, has_rest);
}

/* "7 contiguous, 1 uniform", with the commonest first. */
static struct eustall_phrase list_patterns(const struct eustall_suspect_group *group)
{
	static const char *const adjectives[EUSTALL_PATTERN_COUNT] = {
		[EUSTALL_PATTERN_GATHER] = "gathered",
		[EUSTALL_PATTERN_RECTANGLE] = "2D",
		[EUSTALL_PATTERN_SINGLE] = "in one lane",
	};
	struct eustall_phrase text = { "" };
	for (unsigned listed = 0;;) {
		int most = -1;
		for (int pattern = 0; pattern < EUSTALL_PATTERN_COUNT; pattern++)
			if (!(listed >> pattern & 1) &&
			    group->patterns[pattern] > (most < 0 ? 0 : group->patterns[most]))
				most = pattern;
		if (most < 0)
			return text;
		eustall_phrase_append(&text, "%s%" PRId64 " %s", listed ? ", " : "",
				      group->patterns[most],
				      adjectives[most] ?: eustall_pattern_name(most));
		listed |= 1U << most;
	}
}

static struct eustall_phrase describe_counts(const struct eustall_subject *subject,
					     const struct eustall_suspect_group *group)
{
	struct eustall_phrase_list reasons = { 0 };
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (group->reasons.of[reason])
			eustall_phrase_list_add(&reasons, "%s", eustall_reasons[reason].name);
	struct eustall_phrase text = eustall_subject_count(
		subject, group->stalls,
		eustall_phrase("%s stalls", eustall_phrase_list_join(&reasons).text).text);
	if (group->instructions == 1 || group->main->stalls > group->stalls / 2)
		eustall_phrase_append(&text, ", %sfor the instruction at +0x%" PRIx64,
				      group->instructions > 1 ? "most " : "",
				      (uint64_t)group->main->holdup->place->offset);
	if (group->in_flight > 1)
		eustall_phrase_append(&text, "; %" PRId64 " loads are in flight together: %s",
				      group->in_flight, list_patterns(group).text);
	return text;
}

static struct eustall_phrase state(const struct eustall_subject *subject,
				   const struct eustall_suspect_group *group,
				   enum eustall_reason reason)
{
	struct places places = list_places(group);
	struct eustall_phrase text = eustall_phrase(
		"%s wait %s %s%s", eustall_subject_share(subject, group->stalls).text,
		reason == EUSTALL_REASON_SEND ? "for room to send" : "for",
		group->culprit->is_spill ? "spilled registers: " : "",
		describe_group(group, &places).text);
	if (subject->view->origin != EUSTALL_ORIGIN_LIBRARY && eustall_is_out_of_reach(group))
		eustall_phrase_append(&text, EUSTALL_IN_LIBRARY);
	if (group->shared_stalls > group->stalls / 2 && group->in_flight == 1 &&
	    (places.count > 1 || group->instructions == 1))
		eustall_phrase_append(&text, " (one of several possible causes)");
	return text;
}

static void describe_spills(const struct eustall_subject *subject, struct eustall_finding *finding)
{
	finding->kind = "spill";
	finding->subject = eustall_phrase("the compiler");
	/* Mesa tells only its scratch size, which has arrays too, and is a power of two. */
	finding->explanation =
		subject->kernel->spill_bytes > 0
			? eustall_phrase("spills %s%s bytes of registers to memory",
					 eustall_is_shader(subject->view) ? "up to " : "",
					 eustall_phrase_count(subject->kernel->spill_bytes).text)
			: eustall_phrase("ran out of registers");
	finding->column = EUSTALL_NULL;
}

/* Its subject is the instruction that the cure is for. */
static void explain(const struct eustall_subject *subject,
		    const struct eustall_suspect_group *group, const struct eustall_remedy *remedy,
		    struct eustall_finding *finding)
{
	const struct eustall_view_holdup *holdup = group->culprit->holdup;
	const struct eustall_view_place *place = remedy->place ?: holdup->place;
	const struct eustall_view_operation *operation =
		eustall_view_operation(subject->view, place);
	enum eustall_class class = remedy->place ? place->class : holdup->class;
	struct eustall_view_frame site =
		remedy->place ? eustall_view_access_site(subject->view, place) : holdup->site;
	eustall_finding_place(finding, place, site);
	finding->column = eustall_unless_zero(site.column);
	if (subject->view->has_text || class == EUSTALL_CLASS_BARRIER)
		finding->class = holdup->class;
	finding->subject_class = class;
	/* One line often has blocks of several shapes. */
	if (operation->access.pattern == EUSTALL_PATTERN_RECTANGLE)
		site.line = 0;
	finding->subject = eustall_phrase("the %s at %s", eustall_class_words(class)->noun,
					  eustall_phrase_site(site, place->offset).text);
	if (eustall_role_words(operation))
		eustall_phrase_append(&finding->subject, ", which brings %s,",
				      eustall_role_words(operation));
	finding->explanation = eustall_phrase_access(subject->view, class, operation);
	if (*remedy->remark.text)
		eustall_phrase_append(&finding->explanation, "%s%s",
				      *finding->explanation.text ? "; " : "", remedy->remark.text);
}

static void add_finding(struct eustall_subject *subject, const struct eustall_suspect_group *group)
{
	struct eustall_remedy remedy = eustall_remedy_of(subject, group);
	enum eustall_reason reason = eustall_largest_reason(&group->reasons, EUSTALL_ALL_REASONS);
	struct eustall_finding finding = eustall_finding_about(
		subject, reason == EUSTALL_REASON_SBID ? "wait" : eustall_reasons[reason].name,
		group->stalls, remedy.cure);
	explain(subject, group, &remedy, &finding);
	eustall_finding_summarize(&finding, &remedy.scope);
	finding.evidence = describe_counts(subject, group);
	finding.statement = state(subject, group, reason);
	if (group->culprit->is_spill)
		describe_spills(subject, &finding);
	for (int other = 0; other < EUSTALL_REASON_COUNT; other++)
		if (other == (int)reason ||
		    group->reasons.of[other] > subject->kernel->sums.counts.of[other] / 2)
			subject->explained_reasons |= 1U << other;
	eustall_finding_add(subject, (double)group->stalls, &finding);
}

/* Without instructions, nothing says what the spills cost, so they come last. */
static void find_unmeasured_spills(const struct eustall_subject *subject)
{
	const uint64_t *counts = subject->kernel->sums.counts.of;
	int64_t memory = (int64_t)(counts[EUSTALL_REASON_SBID] + counts[EUSTALL_REASON_SEND]);
	struct eustall_finding finding =
		eustall_finding_about(subject, "spill", memory, eustall_cure_spills(subject));
	describe_spills(subject, &finding);
	finding.class = EUSTALL_CLASS_SCRATCH;
	finding.statement = eustall_phrase("%s%s %s", subject->prefix.text, finding.subject.text,
					   finding.explanation.text);
	finding.explanation = eustall_phrase("%s", "");
	finding.evidence =
		eustall_subject_count(subject, memory, "sbid or send, where spills show");
	eustall_finding_add(subject, 0, &finding);
}

struct eustall_error *eustall_find_causes(struct eustall_subject *subject)
{
	struct eustall_diagnosis diagnosis EUSTALL_CLEANUP(eustall_diagnosis_deinit) = { 0 };
	EUSTALL_TRY(eustall_diagnose(subject, &diagnosis));
	subject->has_no_token_waits = subject->view->has_text && subject->kernel->has_code;
	EUSTALL_FOR_EACH_ITEM(holdup, &diagnosis.holdups)
		subject->has_no_token_waits &= holdup->reason != EUSTALL_REASON_SBID;
	EUSTALL_FOR_EACH_ITEM(group, &diagnosis.groups)
		add_finding(subject, group);
	if (subject->kernel->spill_bytes > 0 && !subject->view->has_text)
		find_unmeasured_spills(subject);
	return NULL;
}
