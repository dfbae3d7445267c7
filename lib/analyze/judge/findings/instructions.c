/* What the instructions are, where a kernel's samples lie on its arithmetic. */
#include "judge/findings/flaws.h"
#include "judge/findings/subject.h"
#include "judge/work.h"

/* Of the kernel's samples: all the arithmetic of a busy one, and a part that has a cure. */
#define BUSY 0.7
#define NOTABLE_PART 0.15
/* Of all arithmetic, for the part that is named, and for one that is the kernel's whole job. */
#define LARGE_PART 0.3
#define MAIN_PART 0.6
#define FLOAT_BYTES 4
/* Instructions beyond which addresses are costly: for each access, and for the turn. */
#define ADDRESS_STEPS 4
#define TURN_STEPS 8

enum part {
	LONG_DIVISION,
	DIVISION,
	ADDRESSES,
	DOUBLES,
	FLOATS,
	INTEGERS,
	MOVES,
	SCALARS,
	PART_COUNT
};

static const char *const part_names[PART_COUNT] = {
	[LONG_DIVISION] = "a 64-bit division or remainder",
	[DIVISION] = "integer division by a variable",
	[ADDRESSES] = "address arithmetic",
	[DOUBLES] = "double-precision arithmetic",
	[FLOATS] = "floating-point arithmetic",
	[INTEGERS] = "integer arithmetic",
	[MOVES] = "moves and conversions",
	[SCALARS] = "arithmetic on values that all lanes share",
};

struct arithmetic {
	int64_t costs[PART_COUNT], all;
	/** The cost of the loads and stores, for comparison. */
	int64_t accesses;
};

static enum part part_of_mix(enum eustall_mix mix)
{
	if (mix == EUSTALL_MIX_SCALAR)
		return SCALARS;
	if (mix == EUSTALL_MIX_DOUBLE)
		return DOUBLES;
	if (mix == EUSTALL_MIX_FLOAT || mix == EUSTALL_MIX_MATH)
		return FLOATS;
	return mix == EUSTALL_MIX_MOVE || mix == EUSTALL_MIX_CONVERSION ? MOVES : INTEGERS;
}

static enum part part_of(const struct eustall_view_place *place)
{
	if (place->purpose == EUSTALL_PURPOSE_LONG_DIVISION)
		return LONG_DIVISION;
	if (place->purpose == EUSTALL_PURPOSE_DIVISION)
		return DIVISION;
	return place->purpose == EUSTALL_PURPOSE_ADDRESS ? ADDRESSES : part_of_mix(place->mix);
}

/* In one turn. 0 for those that share their kinds with addresses and divisions. */
static float count_instructions(const struct eustall_summary *summary, enum part part)
{
	const float counts[PART_COUNT] = {
		[LONG_DIVISION] = summary->purposes[EUSTALL_PURPOSE_LONG_DIVISION],
		[DIVISION] = summary->purposes[EUSTALL_PURPOSE_DIVISION],
		[ADDRESSES] = summary->purposes[EUSTALL_PURPOSE_ADDRESS],
		[DOUBLES] = summary->mix[EUSTALL_MIX_DOUBLE],
		[FLOATS] = summary->mix[EUSTALL_MIX_FLOAT] + summary->mix[EUSTALL_MIX_MATH],
	};
	return counts[part];
}

static bool converts_there_and_back(const struct eustall_scope *scope)
{
	return scope->summary->mix[EUSTALL_MIX_CONVERSION] >= 2;
}

/* The data is single, and values go to double and come back. A sum kept in double does not. */
static bool doubles_are_a_detour(const struct eustall_scope *body,
				 const struct eustall_scope *scope)
{
	bool has_data = false;
	EUSTALL_FOR_PLACES(place, body) {
		const struct eustall_view_operation *operation =
			eustall_view_operation(scope->view, place);
		uint32_t bytes = operation->access.element_bytes;
		if ((operation->has_access && (!bytes || bytes > FLOAT_BYTES) &&
		     !operation->access.reads_constants) ||
		    (place->mix == EUSTALL_MIX_DOUBLE &&
		     place->purpose == EUSTALL_PURPOSE_RUNNING_SUM))
			return false;
		has_data |= place->class == EUSTALL_CLASS_GLOBAL_STORE;
	}
	return has_data && converts_there_and_back(scope);
}

/* Any access takes two or three instructions for its address, and a turn a few more. */
static bool addresses_are_the_work(const struct eustall_scope *scope)
{
	const struct eustall_summary *summary = scope->summary;
	float count = summary->purposes[EUSTALL_PURPOSE_ADDRESS],
	      accesses = summary->mix[EUSTALL_MIX_LOAD] + summary->mix[EUSTALL_MIX_STORE];
	/* Only addresses that advance evenly can be stepped. */
	EUSTALL_FOR_PLACES(place, scope) {
		const struct eustall_view_operation *operation =
			eustall_view_operation(scope->view, place);
		if (operation->has_access &&
		    (!operation->access.turn_bytes || operation->loop != scope->loop))
			return false;
	}
	return eustall_scope_is_own_loop(scope) &&
	       !eustall_scope_has(scope, EUSTALL_CLASS_SCRATCH) && accesses > 0 &&
	       count > summary->instructions / 2 && count >= ADDRESS_STEPS * accesses + TURN_STEPS;
}

static enum eustall_cure_id choose_cure(const struct eustall_subject *subject,
					const struct eustall_scope *scope,
					const struct arithmetic *sums, enum part part)
{
	if (part == LONG_DIVISION || part == DIVISION)
		return EUSTALL_CURE_AVOID_DIVISION;
	if (part == DOUBLES && doubles_are_a_detour(&subject->body, scope))
		return EUSTALL_CURE_SINGLE_PRECISION;
	if (part == ADDRESSES && sums->costs[part] > sums->accesses &&
	    addresses_are_the_work(scope))
		return EUSTALL_CURE_SIMPLER_ADDRESSES;
	return EUSTALL_NO_CURE;
}

/* Arithmetic that no finding stands for yet. */
static bool is_open(const struct eustall_subject *subject, const struct eustall_view_place *place)
{
	return eustall_is_arithmetic(place) && !eustall_product_covers(subject, place);
}

static struct arithmetic sum_arithmetic(const struct eustall_subject *subject)
{
	struct arithmetic sums = { 0 };
	EUSTALL_FOR_EACH_ITEM(place, &subject->view->places) {
		if (eustall_class_has_access(place->class))
			sums.accesses += eustall_subject_cost(subject, place);
		if (!is_open(subject, place))
			continue;
		sums.costs[part_of(place)] += eustall_subject_cost(subject, place);
		sums.all += eustall_subject_cost(subject, place);
	}
	return sums;
}

/* A division is worth naming even where other arithmetic is more. */
static enum part choose_part(const struct arithmetic *sums)
{
	enum part largest = 0;
	for (enum part part = 0; part < PART_COUNT; part++) {
		if (part <= DIVISION && (double)sums->costs[part] >= LARGE_PART * (double)sums->all)
			return part;
		largest = sums->costs[part] > sums->costs[largest] ? part : largest;
	}
	return largest;
}

static bool is_flawless(const struct eustall_scope *scope, enum part part)
{
	EUSTALL_FOR_PLACES(place, scope)
		if (place->class == EUSTALL_CLASS_SCRATCH ||
		    eustall_flaw_of(place->class, eustall_view_operation(scope->view, place)))
			return false;
	return part == FLOATS || (part == DOUBLES && !converts_there_and_back(scope));
}

/* What the compiler hoists or makes up gets the line of a loop, or the kernel's first. */
static bool is_own_line(const struct eustall_kernel_view *view, struct eustall_view_frame site)
{
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops)
		if (loop->site.file == site.file && loop->site.line == site.line)
			return false;
	return site.line &&
	       (site.file != view->first_site.file || site.line != view->first_site.line);
}

static struct eustall_phrase describe_counts(const struct eustall_subject *subject,
					     const struct arithmetic *sums, enum part named)
{
	struct eustall_phrase text =
		eustall_subject_count(subject, sums->all, "arithmetic and waits for it");
	struct eustall_phrase_list others = { 0 };
	for (enum part part = 0; part < PART_COUNT; part++)
		if (part != named && eustall_subject_has(subject, sums->costs[part], NOTABLE_PART))
			eustall_phrase_list_add(
				&others, "%d%% %s",
				eustall_whole_percent(sums->costs[part],
						      subject->kernel->sums.samples),
				part_names[part]);
	if (others.count)
		eustall_phrase_append(&text, "; also %s", eustall_phrase_list_join(&others).text);
	return text;
}

static void add_finding(struct eustall_subject *subject, const struct arithmetic *sums,
			enum part part, const struct eustall_scope *scope,
			const struct eustall_view_place *dearest)
{
	int64_t samples = sums->costs[part];
	enum eustall_cure_id cure = eustall_view_in_library(subject->view, dearest)
					    ? EUSTALL_NO_CURE
					    : choose_cure(subject, scope, sums, part);
	const uint64_t *counts = subject->kernel->sums.counts.of;
	bool is_busy = eustall_subject_has(
		subject,
		(int64_t)(counts[EUSTALL_REASON_ACTIVE] + counts[EUSTALL_REASON_PIPESTALL]), BUSY);
	bool is_explained = subject->explained_reasons >> EUSTALL_REASON_ACTIVE & 1;
	if ((!is_busy || is_explained) &&
	    !(cure && eustall_subject_has(subject, samples, NOTABLE_PART)))
		return;
	/* Arithmetic is the job of a kernel, but in a draw it is a cost that may well be cut. */
	bool is_tuned =
		!cure && !subject->explains_arithmetic && eustall_can_have_work(subject->view) &&
		eustall_subject_has(subject, samples, MAIN_PART) && is_flawless(scope, part);
	const char *reason = counts[EUSTALL_REASON_PIPESTALL] > counts[EUSTALL_REASON_ACTIVE]
				     ? "pipestall"
				     : "active";
	struct eustall_finding finding = eustall_finding_about(
		subject, is_tuned ? "tuned" : reason, samples,
		(struct eustall_cure){ cure, .with_lead = part == LONG_DIVISION });
	struct eustall_view_frame site = eustall_view_site(subject->view, dearest);
	eustall_finding_place(&finding, dearest, site);
	eustall_finding_summarize(&finding, scope);
	finding.statement = eustall_phrase(
		"%s go into %s", eustall_subject_share(subject, samples).text, part_names[part]);
	if (is_tuned)
		eustall_phrase_append(&finding.statement,
				      ", so it is well tuned, as far as stalls can show");
	else if (is_own_line(subject->view, site))
		eustall_phrase_append(&finding.statement, ", such as at %s",
				      eustall_phrase_site(site, dearest->offset).text);
	finding.evidence = describe_counts(subject, sums, part);
	float count = count_instructions(scope->summary, part);
	finding.subject =
		eustall_phrase("%s%s", part_names[part],
			       part == DOUBLES && cure ? " on single-precision data" : "");
	/* The turns of loops within a body are only estimates. */
	if (count >= 1 && (scope->loop || !scope->view->loops.count))
		finding.explanation = eustall_phrase(
			"is %s of the %s instructions of %s",
			eustall_phrase_mean(roundf(count)).text,
			eustall_phrase_mean(roundf(scope->summary->instructions)).text,
			eustall_phrase_scope(scope).text);
	if (is_tuned && *finding.explanation.text)
		eustall_finding_add_registers(subject, &finding);
	subject->explains_arithmetic |= samples > sums->all / 2;
	subject->explained_reasons |= 1U << EUSTALL_REASON_ACTIVE | 1U << EUSTALL_REASON_PIPESTALL |
				      (unsigned)subject->explains_arithmetic
					      << EUSTALL_REASON_DIST_ACC;
	eustall_finding_add(subject, (double)samples, &finding);
}

static bool is_sum(const struct eustall_subject *subject, size_t index)
{
	const struct eustall_view_place *place = &subject->view->places.items[index];
	return place->purpose == EUSTALL_PURPOSE_RUNNING_SUM && is_open(subject, place);
}

static void find_running_sum(struct eustall_subject *subject)
{
	const struct eustall_kernel_view *view = subject->view;
	/* A wait for the accumulator register names no cause, and is for the instruction before. */
	for (size_t i = 0; i < view->places.count; i++)
		subject->chosen[i] =
			i && is_sum(subject, i) && is_sum(subject, i - 1)
				? (int64_t)eustall_view_sums(view, &view->places.items[i])
					  .counts.of[EUSTALL_REASON_DIST_ACC]
				: 0;
	EUSTALL_FOR_EACH_ITEM(wait, &view->waits) {
		if (wait->reason != EUSTALL_REASON_DIST_ACC || !is_sum(subject, wait->waiter))
			continue;
		if (!wait->position)
			subject->chosen[wait->waiter] = 0;
		subject->chosen[wait->waiter] += is_sum(subject, wait->cause) ? wait->stalls : 0;
	}
	struct eustall_peak peak = eustall_subject_peak(subject);
	if (!eustall_subject_has(subject, peak.samples, NOTABLE_PART))
		return;
	struct eustall_view_frame site = eustall_view_site(subject->view, peak.place);
	struct eustall_finding finding = eustall_finding_about(
		subject, "dist_acc", peak.samples,
		(struct eustall_cure){ eustall_view_in_library(subject->view, peak.place)
					       ? EUSTALL_NO_CURE
					       : EUSTALL_CURE_INDEPENDENT_SUMS });
	eustall_finding_place(&finding, peak.place, site);
	eustall_finding_summarize(&finding, &peak.scope);
	finding.statement = eustall_phrase("%s wait for the last term of the sum at %s",
					   eustall_subject_share(subject, peak.samples).text,
					   eustall_phrase_site(site, peak.place->offset).text);
	finding.evidence =
		eustall_subject_count(subject, peak.samples, "dist_acc stalls on that sum");
	subject->explains_arithmetic = true;
	subject->explained_reasons |= 1U << EUSTALL_REASON_DIST_ACC;
	eustall_finding_add(subject, (double)peak.samples, &finding);
}

void eustall_find_instructions(struct eustall_subject *subject)
{
	const struct eustall_kernel_view *view = subject->view;
	if (!view->body.is_known)
		return;
	struct arithmetic sums = sum_arithmetic(subject);
	if (!eustall_subject_has(subject, sums.all, NOTABLE_PART))
		return;
	find_running_sum(subject);
	enum part part = choose_part(&sums);
	for (size_t i = 0; i < view->places.count; i++) {
		const struct eustall_view_place *place = &view->places.items[i];
		subject->chosen[i] =
			is_open(subject, place) && part_of(place) == part ? subject->costs[i] : 0;
	}
	struct eustall_peak peak = eustall_subject_peak(subject);
	add_finding(subject, &sums, part, &peak.scope, peak.place);
}
