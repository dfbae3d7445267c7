#include "judge/diff/gate_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define EXPLAINED_WEAKNESSES 3

EUSTALL_PRINTF(2, 3) static void say(struct eustall_diff *diff, const char *format, ...)
{
	size_t size = strlen(diff->gate_text);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(diff->gate_text + size, sizeof(diff->gate_text) - size, format, arguments);
	va_end(arguments);
}

/* A kind's remedy follows all its weaknesses. */
static void explain_weaknesses(struct eustall_diff *diff)
{
	struct eustall_phrase options = { 0 };
	int64_t count = 0;
	for (int kind = 0; kind < EUSTALL_WEAKNESS_KINDS; kind++) {
		const struct eustall_weakness_words *words = &eustall_weakness_words[kind];
		int64_t earlier = count;
		for (size_t i = 0; i < diff->weaknesses.count; i++) {
			const struct eustall_weakness *weakness = &diff->weaknesses.items[i];
			if (weakness->blocks && (int)weakness->kind == kind &&
			    count++ < EXPLAINED_WEAKNESSES)
				say(diff, " %s", eustall_phrase("%s", weakness->text).text);
		}
		if (count == earlier)
			continue;
		if (earlier < EXPLAINED_WEAKNESSES)
			say(diff, " To settle it, %s.", words->remedy);
		if (words->is_acceptable)
			eustall_phrase_append(&options, " --accept %s", words->name);
	}
	if (count > EXPLAINED_WEAKNESSES)
		say(diff, " The report lists %" PRId64 " more.", count - EXPLAINED_WEAKNESSES);
	if (*options.text && diff->gate == EUSTALL_GATE_INCONCLUSIVE)
		say(diff, " If you know that no harm was done, add%s.", options.text);
}

static void explain_inconclusive(struct eustall_diff *diff,
				 const struct eustall_hindrances *hindrances)
{
	say(diff, "A growth of more than %g%% can be neither shown nor excluded.",
	    diff->options.fail_above_percent);
	explain_weaknesses(diff);
	if (hindrances->length)
		say(diff,
		    " Make both runs about %s times as long, or sample more often with a lower --rate.",
		    eustall_phrase_count(hindrances->length).text);
	if (hindrances->doubt)
		say(diff,
		    " Samples without a name could change the verdict; 'eustall analyze' says how to name them.");
	if (hindrances->closeness)
		say(diff,
		    " A growth is too close to the limit for longer runs to help. If equal runs vary by less than %g%% here, lower --noise.",
		    diff->options.run_noise_percent);
}

static bool shows_equal_work(const struct eustall_diff *diff)
{
	bool any = false;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		const int64_t *launches = kernel->part.launches;
		if (kernel->rule == EUSTALL_PAIRED_BY_OPTION &&
		    launches[EUSTALL_BEFORE] != launches[EUSTALL_AFTER])
			return false;
		any |= launches[EUSTALL_AFTER] > 0;
	}
	return any;
}

/* What a verdict rests on that the inputs do not show. */
static void explain_assumptions(struct eustall_diff *diff)
{
	struct eustall_phrase_list accepted = { 0 };
	uint64_t kinds = 0;
	for (size_t i = 0; i < diff->weaknesses.count; i++)
		kinds |= UINT64_C(1) << diff->weaknesses.items[i].kind;
	for (int kind = 0; kind < EUSTALL_WEAKNESS_KINDS; kind++)
		if (kinds >> kind & 1 && eustall_diff_accepts(diff, kind))
			eustall_phrase_list_add(&accepted, "%s", eustall_weakness_words[kind].name);
	if (accepted.count)
		say(diff, " This takes %s to be harmless, as --accept says.",
		    eustall_phrase_list_join(&accepted).text);
	struct eustall_phrase_list assumed = { 0 };
	if (kinds >> EUSTALL_WEAK_UNKNOWN_RATES & 1)
		eustall_phrase_list_add(&assumed, "equal sampling rates");
	if (kinds >> EUSTALL_WEAK_UNKNOWN_LOSS & 1)
		eustall_phrase_list_add(&assumed, "no loss");
	if (diff->gate == EUSTALL_GATE_PASSED && !shows_equal_work(diff))
		eustall_phrase_list_add(&assumed, "equal work");
	if (assumed.count)
		say(diff, " The verdict assumes %s, which the inputs do not show.",
		    eustall_phrase_list_join(&assumed).text);
}

static void explain_regression(struct eustall_diff *diff)
{
	struct eustall_phrase_list names = { 0 };
	if (diff->whole.gate == EUSTALL_GATE_REGRESSION)
		eustall_phrase_list_add(&names, "the whole run");
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (diff->kernels.items[i].part.gate == EUSTALL_GATE_REGRESSION)
			eustall_phrase_list_add(
				&names, "%s",
				eustall_diff_kernel_name(diff, &diff->kernels.items[i]).text);
	say(diff, "The samples grew by more than both %g%% and the noise in %s.",
	    diff->options.fail_above_percent, eustall_phrase_list_join(&names).text);
	explain_assumptions(diff);
}

static void explain_pass(struct eustall_diff *diff, double tolerance)
{
	say(diff,
	    "On the EUs, the run%s grew by at most %g%%, give or take the %.1f%% by which long and equal runs can differ.",
	    diff->kernels.count ? " and its kernels" : "", diff->options.fail_above_percent,
	    100 * tolerance);
	int64_t undecided = 0, samples = 0;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		int64_t own = kernel->part.change.sides[EUSTALL_AFTER].samples;
		if (own && kernel->part.gate == EUSTALL_GATE_NONE) {
			undecided++;
			samples += own;
		}
	}
	if (undecided)
		say(diff,
		    " That is not shown for %s that %s new or too small, with %s of the samples.",
		    eustall_phrase_counted(undecided, "kernel").text, undecided == 1 ? "is" : "are",
		    eustall_phrase_share(samples, diff->whole.change.sides[EUSTALL_AFTER].samples)
			    .text);
	explain_assumptions(diff);
	const char *filters = diff->runs[EUSTALL_AFTER].conditions.filters;
	if (filters)
		say(diff, " Only what passes %s was checked.", eustall_phrase_name(filters).text);
}

void eustall_diff_explain_gate(struct eustall_diff *diff,
			       const struct eustall_hindrances *hindrances, double tolerance)
{
	if (diff->gate == EUSTALL_GATE_PASSED) {
		explain_pass(diff, tolerance);
	} else if (diff->gate == EUSTALL_GATE_REGRESSION) {
		explain_regression(diff);
	} else if (diff->gate == EUSTALL_GATE_INCONCLUSIVE) {
		explain_inconclusive(diff, hindrances);
	} else {
		say(diff, "The limit cannot be checked%s.",
		    diff->work_differences ? ", because the runs did not do the same work" : "");
		explain_weaknesses(diff);
	}
}
