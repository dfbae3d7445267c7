#include <inttypes.h>
#include <string.h>

#include "judge/other_gpus.h"
#include "judge/trust/statements.h"
#include "store/launches.h"

/* An Xe-core stands out with half as many samples again as the mean, by five standard errors. */
#define UNEVEN_FACTOR 1.5
#define UNEVEN_ERRORS 5
/* From this mean on, an Xe-core without samples is no chance. */
#define IDLE_MEAN_SAMPLES 100
/* Shares of a stream's samples. */
#define NOTABLE_THROTTLED 0.05
#define NOTABLE_SLOW 0.2

static void say_pauses(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_pause_total_row pauses = eustall_store_pause_total(store);
	if (pauses.count == 1)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_PAUSE,
				  "Sampling was paused on request from %.3f s to %.3f s.",
				  eustall_time_s(pauses.start_ns), eustall_time_s(pauses.end_ns));
	else if (pauses.count > 1)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_PAUSE,
				  "Sampling was paused on request %s, for %s in all.",
				  eustall_phrase_times(pauses.count).text,
				  eustall_phrase_duration(pauses.duration_ns).text);
}

/* Only the worst stream of a topic is described, and the others are counted. */
struct worst {
	int64_t count;
	double badness;
	struct eustall_phrase text;
};

static bool is_worst_yet(struct worst *worst, double badness)
{
	if (worst->count++ && badness <= worst->badness)
		return false;
	worst->badness = badness;
	return true;
}

static void say_worst(struct eustall_trust *trust, enum eustall_severity severity,
		      enum eustall_topic topic, struct worst *worst)
{
	if (worst->count > 1)
		eustall_phrase_append(
			&worst->text, " Likewise on %s.",
			eustall_phrase_counted(worst->count - 1, "other stream").text);
	if (worst->count)
		eustall_trust_say(trust, severity, topic, "%s", worst->text.text);
}

static bool is_uneven(const struct eustall_balance_row *balance)
{
	double mean = balance->mean_samples, most = (double)balance->most_samples;
	return balance->samples >= EUSTALL_MIN_SAMPLES &&
	       ((balance->idle_xe_cores > 0 && mean >= IDLE_MEAN_SAMPLES) ||
		(most >= UNEVEN_FACTOR * mean && most - mean > UNEVEN_ERRORS * sqrt(mean)));
}

static struct eustall_phrase describe_imbalance(const struct eustall_balance_row *balance,
						double factor)
{
	struct eustall_phrase idle =
		eustall_phrase(", and %" PRId64 " of the %" PRId64 " enabled have none",
			       balance->idle_xe_cores, balance->xe_cores);
	return eustall_phrase("Work is uneven on %s: Xe-core %" PRId64
			      " has %.1f times the mean samples%s.",
			      eustall_phrase_name(balance->name).text, balance->busiest_xe_core,
			      factor, balance->idle_xe_cores ? idle.text : "");
}

static struct eustall_phrase describe_overflows(struct eustall_store *store,
						const struct eustall_balance_row *balance)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH(core, eustall_select_overflowed_xe_cores(store, balance->stream))
		eustall_phrase_list_add(&list, "Xe-core %" PRId64 " %s", core->xe_core,
					eustall_phrase_times(core->overflows).text);
	return eustall_phrase("Overflows on %s: %s.", eustall_phrase_name(balance->name).text,
			      eustall_phrase_list_join(&list).text);
}

static void say_xe_cores(struct eustall_store *store, struct eustall_trust *trust)
{
	struct worst uneven = { 0 }, overflowed = { 0 };
	EUSTALL_FOR_EACH(balance, eustall_select_balances(store)) {
		double factor = (double)balance->most_samples / balance->mean_samples;
		if (is_uneven(balance) && is_worst_yet(&uneven, factor))
			uneven.text = describe_imbalance(balance, factor);
		if (balance->overflows > 0 && is_worst_yet(&overflowed, (double)balance->overflows))
			overflowed.text = describe_overflows(store, balance);
	}
	say_worst(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_IMBALANCE, &uneven);
	say_worst(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_XE_CORE_OVERFLOW, &overflowed);
}

static struct eustall_phrase describe_frequency(const struct eustall_frequency_row *stream,
						bool is_throttled)
{
	struct eustall_phrase name = eustall_phrase_name(stream->name);
	int64_t min_mhz = eustall_or_zero(stream->min_mhz),
		max_mhz = eustall_or_zero(stream->max_mhz);
	struct eustall_phrase range =
		min_mhz == max_mhz
			? eustall_phrase("%" PRId64 " MHz", max_mhz)
			: eustall_phrase("%" PRId64 " to %" PRId64 " MHz", min_mhz, max_mhz);
	if (is_throttled)
		return eustall_phrase(
			"%s was throttled (%s) for %s of its samples, at %s.", name.text,
			eustall_phrase_name(stream->throttle_reasons).text,
			eustall_phrase_share(stream->throttled_samples, stream->samples).text,
			range.text);
	return eustall_phrase(
		"%s ran at %s, and well below the top frequency for %s of its samples.", name.text,
		range.text, eustall_phrase_share(stream->slow_samples, stream->samples).text);
}

static void say_frequency(struct eustall_store *store, struct eustall_trust *trust)
{
	struct worst worst = { 0 };
	bool any_throttled = false;
	EUSTALL_FOR_EACH(stream, eustall_select_frequencies(store)) {
		double throttled = (double)stream->throttled_samples / (double)stream->samples;
		double slow = (double)stream->slow_samples / (double)stream->samples;
		bool is_throttled = throttled >= NOTABLE_THROTTLED;
		any_throttled |= is_throttled;
		if ((is_throttled || slow >= NOTABLE_SLOW) &&
		    is_worst_yet(&worst, is_throttled ? 1 + throttled : slow))
			worst.text = describe_frequency(stream, is_throttled);
	}
	say_worst(trust, any_throttled ? EUSTALL_SEVERITY_WARNING : EUSTALL_SEVERITY_NOTE,
		  any_throttled ? EUSTALL_TOPIC_THROTTLING : EUSTALL_TOPIC_FREQUENCY, &worst);
}

static bool has_choice_of_gpus(struct eustall_store *store)
{
	int64_t count = 0;
	EUSTALL_FOR_EACH(gpu, eustall_select_gpus(store))
		count++;
	return count > 1;
}

static void say_processes(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH(process, eustall_select_other_processes(store)) {
		bool names_host = eustall_store_overview(store)->hosts > 1 && process->host;
		eustall_phrase_list_add(
			&list, "%s (pid %" PRId64 "%s%s)",
			eustall_phrase_name(eustall_unless_empty(process->name) ?: "a process")
				.text,
			process->pid, names_host ? " on " : "",
			names_host ? eustall_phrase_name(process->host).text : "");
	}
	if (list.count)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_OTHER_PROCESSES,
			"Other processes used the GPU, and their samples are mixed in: %s.%s",
			eustall_phrase_list_join(&list).text,
			has_choice_of_gpus(store) ? " --device can leave a GPU out." : "");
}

static void say_other_gpus(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase doubtful = eustall_phrase_doubtful_gpus(store),
			      apart = eustall_phrase_apart(store);
	if (*doubtful.text)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_DOUBTFUL_GPUS,
				  "%s", doubtful.text);
	if (*apart.text)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_OTHER_GPUS, "%s",
				  apart.text);
}

static void say_exit_status(struct eustall_store *store, struct eustall_trust *trust)
{
	struct worst worst = { 0 };
	EUSTALL_FOR_EACH(trace, eustall_select_traces(store)) {
		if (!eustall_or_zero(trace->exit_status) ||
		    !is_worst_yet(&worst, (double)trace->exit_status))
			continue;
		worst.text = eustall_phrase("The command ended with status %" PRId64,
					    trace->exit_status);
		if (eustall_store_overview(store)->traces > 1)
			eustall_phrase_append(&worst.text, " in %s",
					      eustall_phrase_path(trace->path).text);
	}
	if (worst.count > 1)
		eustall_phrase_append(&worst.text, ", and failed in %s",
				      eustall_phrase_counted(worst.count - 1, "other trace").text);
	if (worst.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_EXIT_STATUS, "%s.",
				  worst.text.text);
}

static void say_failed_ranks(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH(event, eustall_select_events(store, EUSTALL_EVENT_EXIT))
		eustall_phrase_list_add(&list, "rank %s with status %" PRId64,
					eustall_phrase_name(event->text).text, event->value);
	if (list.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_FAILED_RANKS,
				  "%s failed, so the job may not have done all its work: %s.",
				  eustall_phrase_counted(list.count, "rank").text,
				  eustall_phrase_list_join(&list).text);
}

static void say_launch_times(struct eustall_store *store, struct eustall_trust *trust)
{
	if (eustall_store_overview(store)->is_filtered &&
	    eustall_store_conditions(store).has_time_filter &&
	    eustall_store_launch_overview(store)->launches)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_LAUNCH_TIMES,
			"--time counts a launch when it was submitted, which can be long before it ran, so figures per launch and per stack can be off.");
}

void eustall_trust_context(struct eustall_store *store, struct eustall_trust *trust)
{
	say_processes(store, trust);
	eustall_trust_shaders(store, trust);
	say_other_gpus(store, trust);
	say_exit_status(store, trust);
	say_failed_ranks(store, trust);
	say_frequency(store, trust);
	say_pauses(store, trust);
	say_launch_times(store, trust);
	say_xe_cores(store, trust);
}
