#include <inttypes.h>

#include "judge/trust/statements.h"
#include "store/launches.h"
#include "view/origin.h"

/* Shares above which unnamed and misplaced samples are more than a remark. */
#define NOTABLE_UNNAMED 0.1
#define NOTABLE_MISALIGNED 0.01

static void say_none(const struct eustall_overview_row *run, struct eustall_trust *trust)
{
	eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_SAMPLES,
			  "There are no samples%s",
			  run->is_filtered ? " that pass the filter. Try without it."
			  : run->was_busy_without_records
				  ? ", although the GPU was busy. See eustall-gpus(7)."
				  : ". Check that the program runs on this GPU, and record for "
				    "longer or with a smaller --rate.");
}

static void say_enough(const struct eustall_overview_row *run, struct eustall_trust *trust)
{
	int64_t samples = run->sums.samples;
	if (!samples) {
		say_none(run, trust);
	} else if (samples < EUSTALL_MIN_SAMPLES) {
		/* Two standard errors of a share of one half, which is the worst case. */
		double points = 100 / sqrt((double)samples);
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_SAMPLES,
				  "Too few samples (%d): a share can be off by %.0f points. "
				  "Record for longer, or with a smaller --rate.",
				  (int)samples, points);
	}
}

static void say_rates(struct eustall_store *store, struct eustall_trust *trust)
{
	int64_t least = INT64_MAX, most = 0;
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT)) {
		if (stream->sums.samples && stream->rate_cycles != EUSTALL_NULL) {
			least = EUSTALL_MIN(least, stream->rate_cycles);
			most = EUSTALL_MAX(most, stream->rate_cycles);
		}
	}
	if (least < most)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_RATES,
				  "The rates differ, from %" PRId64 " to %" PRId64
				  " cycles, so streams that were "
				  "sampled more often weigh more in the totals.",
				  least, most);
}

static void say_share(struct eustall_trust *trust, enum eustall_topic topic, int64_t part,
		      int64_t whole, double notable, const char *explanation)
{
	bool warns = (double)part >= notable * (double)whole;
	if (part)
		eustall_trust_say(trust, warns ? EUSTALL_SEVERITY_WARNING : EUSTALL_SEVERITY_NOTE,
				  topic, "%s of samples %s", eustall_phrase_share(part, whole).text,
				  explanation);
}

static struct eustall_phrase explain_ambiguity(struct eustall_store *store)
{
	struct eustall_phrase_list names = { 0 };
	double samples = 0, concurrent = 0;
	bool has_shaders = false, are_dumped = true;
	EUSTALL_FOR_EACH(candidate, eustall_select_candidates(store, false)) {
		eustall_phrase_list_add(&names, "%s",
					eustall_phrase_name(candidate->short_name).text);
		samples += (double)candidate->samples;
		concurrent += (double)candidate->concurrent_samples;
		has_shaders |= candidate->stage > 0;
		are_dumped &= eustall_is_dumped_name(eustall_or_empty(candidate->name));
	}
	if (!names.count)
		return eustall_phrase(
			"are ambiguous: different code had their address at about that time.");
	if (are_dumped)
		return eustall_phrase(
			"are ambiguous between %s, which had one address, since a dump does not say when "
			"a shader was freed. A plain 'eustall record -- ./app' captures that too.",
			eustall_phrase_list_join(&names).text);
	if (concurrent > samples / 2)
		return eustall_phrase(
			"are ambiguous between %s, which shared addresses. %s",
			eustall_phrase_list_join(&names).text,
			has_shaders
				? "Mesa gives the same ones to every process and every VkDevice, so run one at a time."
				: "Give each process its own tile or GPU with ZE_AFFINITY_MASK, or run one at a time.");
	return eustall_phrase(
		"are ambiguous between %s, which took turns at their address. Run each for "
		"longer, or wait 0.1 s after %s.",
		eustall_phrase_list_join(&names).text,
		has_shaders ? "destroying a pipeline" : "an unload");
}

static void say_attribution(struct eustall_store *store, struct eustall_trust *trust)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	int64_t samples = run->sums.samples;
	if (samples && run->unknown == samples)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_UNKNOWN,
				  "The sampled code is unknown, so addresses have no names. "
				  "--module or --mesa-dump adds it.");
	else
		say_share(
			trust, EUSTALL_TOPIC_UNKNOWN, run->unknown, samples, NOTABLE_UNNAMED,
			run->shader_samples
				? "are in unknown code, such as another process's."
				: "are in unknown code, such as the runtime's or another process's.");
	say_share(trust, EUSTALL_TOPIC_AMBIGUOUS, run->ambiguous, samples, NOTABLE_UNNAMED,
		  explain_ambiguity(store).text);
	say_share(
		trust, EUSTALL_TOPIC_MISALIGNED, run->misaligned, samples, NOTABLE_MISALIGNED,
		run->shader_samples
			? "fall inside an instruction, as those of another process at the same addresses do."
			: "fall inside an instruction: the code or its base address may be wrong.");
}

static void say_unlaunched(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list names = { 0 };
	int64_t samples = 0;
	EUSTALL_FOR_EACH(kernel, eustall_select_unlaunched_kernels(store)) {
		eustall_phrase_list_add(&names, "%s", eustall_phrase_name(kernel->short_name).text);
		samples += EUSTALL_MAX(EUSTALL_MIN(kernel->samples,
						   eustall_store_overview(store)->named - samples),
				       0);
	}
	say_share(
		trust, EUSTALL_TOPIC_UNLAUNCHED, samples,
		eustall_store_overview(store)->sums.samples, NOTABLE_UNNAMED,
		eustall_phrase(
			"fall in code that was not seen launched (%s), so they may be those of a process that was not captured.",
			eustall_phrase_list_join(&names).text)
			.text);
}

void eustall_trust_samples(struct eustall_store *store, struct eustall_trust *trust)
{
	say_enough(eustall_store_overview(store), trust);
	say_rates(store, trust);
	say_attribution(store, trust);
	say_unlaunched(store, trust);
}
