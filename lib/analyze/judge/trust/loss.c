#include <inttypes.h>

#include "gpu/ring.h"
#include "judge/trust/statements.h"

#define SLOWEST_RATE_CYCLES 1757

static struct eustall_phrase describe_extent(int64_t affected_ns, int64_t sampled_ns)
{
	if (affected_ns <= 0 || sampled_ns <= 0)
		return eustall_phrase("%s", "");
	return eustall_phrase(", covering %s of the run",
			      eustall_phrase_share(affected_ns, sampled_ns).text);
}

static void say_windows(struct eustall_store *store, struct eustall_trust *trust)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	bool is_partial = !run->all_know_loss || run->unreadable_inputs || run->failed_streams ||
			  run->missing_pieces || run->was_busy_without_records ||
			  run->incomplete_traces ||
			  run->longest_silence_ns >= EUSTALL_NOTABLE_SILENCE_NS;
	if (run->windows > 0) {
		int64_t doubtful = eustall_store_count_windows(store, EUSTALL_LOSS_RESTART) +
				   eustall_store_count_windows(store, EUSTALL_LOSS_SUSPECT);
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_LOSS,
				  "Data %s lost in %s%s. How much is unknown.",
				  run->windows > doubtful ? "was" : "may have been",
				  eustall_phrase_counted(run->windows, "drop window").text,
				  describe_extent(run->affected_ns, run->sampled_ns).text);
	} else if (run->windows == 0 && is_partial) {
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_LOSS,
				  "What was recorded and read has no drop windows.");
	} else if (run->windows == 0) {
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_GOOD, EUSTALL_TOPIC_LOSS,
			run->longest_silence_ns == EUSTALL_NULL
				? "No data was lost: there are no drop windows."
				: "No data was lost, unless to a reset that the driver did not report.");
	}
	struct eustall_phrase_list silent = { 0 };
	EUSTALL_FOR_EACH(trace, eustall_select_traces(store))
		if (!trace->loss_known)
			eustall_phrase_list_add(&silent, "%s",
						eustall_phrase_path(trace->path).text);
	if (silent.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_LOSS,
				  "Whether data was lost is unknown: %s cannot tell.",
				  eustall_phrase_list_join(&silent).text);
}

static void say_who_lost(struct eustall_trust *trust, const char *noun, enum eustall_topic topic,
			 const struct eustall_loss_row *losses)
{
	struct eustall_phrase_list list = { 0 };
	int64_t count = 0;
	EUSTALL_FOR_EACH(loss, losses) {
		count++;
		if (loss->windows <= 0)
			continue;
		struct eustall_phrase item = eustall_phrase_name(loss->name);
		if (loss->affected_ns > 0)
			eustall_phrase_append(
				&item, " (%s)",
				eustall_phrase_share(loss->affected_ns,
						     eustall_or_zero(loss->sampled_ns))
					.text);
		eustall_phrase_list_add(&list, "%s", item.text);
	}
	if (list.count && count > 1)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic, "%s of %s lost data: %s.",
				  eustall_format_count((uint64_t)list.count).text,
				  eustall_phrase_counted(count, noun).text,
				  eustall_phrase_list_join(&list).text);
}

static void advise_rate(struct eustall_trust *trust, int64_t rate_cycles)
{
	const char *opening = "The GPU's buffers overflowed while being read as often as possible";
	if (rate_cycles < SLOWEST_RATE_CYCLES)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_ADVICE,
				  "%s. Try record --rate %" PRId64 ".", opening,
				  EUSTALL_MIN(2 * rate_cycles, SLOWEST_RATE_CYCLES));
	else
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_ADVICE,
				  "%s, at the slowest --rate. Leave the recorder a free CPU core, "
				  "or record fewer tiles with -d or --gt.",
				  opening);
}

static void advise(struct eustall_store *store, struct eustall_trust *trust)
{
	int64_t rate_cycles = 0, interval_ns = INT64_MAX;
	EUSTALL_FOR_EACH(overflow, eustall_select_overflows(store)) {
		if (overflow->interval_ns <= EUSTALL_DRIVER_PERIOD_NS)
			rate_cycles = EUSTALL_MAX(rate_cycles, overflow->rate_cycles);
		else
			interval_ns = EUSTALL_MIN(interval_ns, overflow->interval_ns);
	}
	if (rate_cycles)
		advise_rate(trust, rate_cycles);
	else if (interval_ns < INT64_MAX)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_ADVICE,
				  "The GPU's buffers overflowed while being read every %s. "
				  "Try a shorter record --interval.",
				  eustall_phrase_duration(interval_ns).text);
	if (eustall_store_count_windows(store, EUSTALL_LOSS_BACKLOG))
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_ADVICE,
				  "The trace could not be written fast enough. Record to a local "
				  "disk, or with a larger --rate.");
	int64_t excluded = eustall_store_overview(store)->excluded_records;
	if (excluded > 0)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_EXCLUDED,
				  "--exclude-drops left out %s next to the windows.",
				  eustall_phrase_counted(excluded, "record").text);
}

void eustall_trust_loss(struct eustall_store *store, struct eustall_trust *trust)
{
	say_windows(store, trust);
	say_who_lost(trust, "host", EUSTALL_TOPIC_LOSSY_HOSTS, eustall_select_host_losses(store));
	say_who_lost(trust, "stream", EUSTALL_TOPIC_LOSSY_STREAMS,
		     eustall_select_stream_losses(store));
	advise(store, trust);
}
