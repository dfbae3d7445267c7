/*
 * Finds the resets that a driver does not report. Each leaves a silent stream, so a stream that
 * goes on by itself has proved its earlier reads real. A silence has these outcomes:
 *
 * - The reads before it are surely a replay: they are marked, and the stream is re-armed at once.
 * - They may be: they are marked, and the stream gets some time to go on. Failing that it is
 *   re-armed, and records that flow at once show that it had been dead.
 * - They are real. A long silence is still probed by a re-arm, as a reset may replay nothing.
 *
 * A re-arm discards the records of the driver's last period, so it is done only in silence. If the
 * GPU turns busy at that very moment, records flow at once and the loss gets its window. So where
 * the driver's busy counters show what the run does, only work that gave no records is probed.
 */
#include "capture/channel.h"

#define SILENCE_PERIODS 3
/* Reads are not held longer than this, even if errors hide whether the stream is silent. */
#define MAX_HOLD_NS (200 * EUSTALL_MS)
#define PROBE_NS (20 * EUSTALL_MS)
/* Not round, so that they do not keep step with a program that sleeps between its kernels. */
#define TRIAL_NS (730 * EUSTALL_MS)
#define PATIENCE_NS (1370 * EUSTALL_MS)
/* Where a reset would have given itself away, in case hardware behaves otherwise. */
#define LONG_PATIENCE_NS (10370 * EUSTALL_MS)
#define LAST_PATIENCE_NS (250 * EUSTALL_MS)
/* How far work and its records can lie apart. */
#define WORK_MARGIN_NS (50 * EUSTALL_MS)
#define RECENT_WORK_NS (300 * EUSTALL_MS)
/* The watching thread gets this long for a search, which is then trusted as long again. */
#define SEARCH_NS (400 * EUSTALL_MS)

static void add_samples(struct eustall_shared_state *shared, uint64_t samples)
{
	EUSTALL_HOLD(&shared->lock);
	shared->status.samples += samples;
}

static void release_first(struct eustall_channel *channel, bool suspect)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	struct eustall_entry *entry = inquiry->held;
	inquiry->held = entry->next;
	entry->read.suspect = suspect && entry->read.record_count;
	if (suspect)
		inquiry->suspect_samples += entry->samples;
	else
		add_samples(channel->shared, entry->samples);
	eustall_queue_push(&channel->shared->queue, entry);
}

/* Release the reads that came before the stream was drained at `since_ns`. */
static void release_before(struct eustall_channel *channel, int64_t since_ns)
{
	while (channel->inquiry.held && channel->inquiry.held->read.since_ns < since_ns)
		release_first(channel, false);
}

static void acquit(struct eustall_channel *channel)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	release_before(channel, EUSTALL_NEVER);
	if (inquiry->suspicion) {
		eustall_shared_emit(
			channel->shared,
			&(struct eustall_event){ EUSTALL_EVENT_ACQUITTAL, channel->index,
						 inquiry->suspect_from_ns, inquiry->last_data_ns });
		add_samples(channel->shared, inquiry->suspect_samples);
	}
	inquiry->suspicion = EUSTALL_SUSPICION_NONE;
	inquiry->probing = false;
	eustall_replay_accept(&inquiry->replay);
}

/* From when the stream was dead, if it is. */
static int64_t loss_start_ns(const struct eustall_channel *channel)
{
	const struct eustall_inquiry *inquiry = &channel->inquiry;
	if (inquiry->probing)
		return inquiry->probe_loss_ns;
	if (inquiry->suspicion)
		return eustall_channel_unseen_from_ns(channel, inquiry->batch_since_ns[0]);
	int64_t alive_ns = eustall_channel_unseen_from_ns(channel, inquiry->last_data_ns);
	return EUSTALL_MAX(alive_ns, channel->armed_ns);
}

static void convict(struct eustall_channel *channel, uint64_t inferred_resets)
{
	int64_t start_ns = loss_start_ns(channel);
	channel->inquiry.suspicion = EUSTALL_SUSPICION_NONE;
	channel->inquiry.probing = false;
	eustall_recovery_add_reset(channel, EUSTALL_RESET_INFERRED, inferred_resets, start_ns);
}

void eustall_inquiry_begin_read(struct eustall_channel *channel, const struct eustall_read *read)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	if (inquiry->probing)
		convict(channel, 1);
	else if (inquiry->ran_dry || inquiry->suspicion)
		acquit(channel);
	inquiry->ran_dry = false;
	inquiry->last_data_ns = read->time_ns;
	if (!inquiry->may_replay)
		return;

	if (inquiry->replay.batch_reads == EUSTALL_REPLAY_READS) {
		inquiry->batch_since_ns[0] = inquiry->batch_since_ns[1];
		release_before(channel, inquiry->batch_since_ns[0]);
	}
	int64_t span_ns = read->time_ns - eustall_channel_unseen_from_ns(channel, read->since_ns);
	eustall_replay_begin_read(&inquiry->replay, span_ns);
	inquiry->batch_since_ns[inquiry->replay.batch_reads - 1] = read->since_ns;
}

void eustall_inquiry_submit(struct eustall_channel *channel, struct eustall_entry *entry)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	struct eustall_entry **end = &inquiry->held;
	while (*end)
		end = &(*end)->next;
	*end = entry;
	if (entry == inquiry->held && !(inquiry->may_replay && entry->read.record_count))
		release_first(channel, false);
}

void eustall_inquiry_ran_dry(struct eustall_channel *channel)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	if (!inquiry->ran_dry && inquiry->replay.batch_reads && !inquiry->suspicion &&
	    !eustall_replay_shows_signs(&inquiry->replay))
		acquit(channel);
	inquiry->ran_dry = true;
}

static bool awaits_judgement(const struct eustall_inquiry *inquiry)
{
	return inquiry->replay.batch_reads && !inquiry->suspicion;
}

/* Release the first read in parts, of which only the blank ones are suspect. */
static void release_around_blanks(struct eustall_channel *channel)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	while (inquiry->held && inquiry->held->read.since_ns < inquiry->batch_since_ns[1]) {
		struct eustall_entry *entry = inquiry->held;
		uint32_t total = entry->read.record_count;
		bool blank = total && eustall_record_is_blank(entry->records);
		uint32_t count = 0;
		while (count < total &&
		       eustall_record_is_blank(entry->records +
					       (size_t)count * EUSTALL_RECORD_BYTES) == blank)
			count++;
		if (count < total) {
			if (!eustall_queue_split(&channel->shared->queue, entry, count)) {
				eustall_shared_fail(channel->shared, eustall_error_nomem());
				return;
			}
			/* The read's samples go with its first part that is real. */
			(blank ? entry : entry->next)->samples = 0;
		}
		release_first(channel, blank);
	}
}

static void judge(struct eustall_channel *channel)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	enum eustall_suspicion suspicion = eustall_replay_judge(&inquiry->replay);
	if (!suspicion) {
		acquit(channel);
		return;
	}
	if (eustall_replay_spare_first(&inquiry->replay)) {
		inquiry->batch_since_ns[0] = inquiry->batch_since_ns[1];
		release_before(channel, inquiry->batch_since_ns[0]);
	}
	inquiry->suspicion = suspicion;
	inquiry->suspect_from_ns =
		inquiry->held ? inquiry->held->read.time_ns : inquiry->last_data_ns;
	inquiry->suspect_from_ns = EUSTALL_MIN(inquiry->suspect_from_ns, inquiry->last_data_ns);
	inquiry->suspect_samples = 0;
	if (eustall_replay_first_is_new_or_blank(&inquiry->replay))
		release_around_blanks(channel);
	while (inquiry->held)
		release_first(channel, true);
}

static void probe(struct eustall_channel *channel)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	inquiry->probe_loss_ns = loss_start_ns(channel);
	inquiry->probing = true;
	eustall_recovery_rearm(channel);
	/* A stream that cannot be re-armed is losing records from now on, if it was not before. */
	if (channel->recovery.needs_rearm)
		convict(channel, 1);
}

static int64_t silent_from_ns(const struct eustall_channel *channel)
{
	return EUSTALL_MAX(channel->inquiry.last_data_ns, channel->armed_ns);
}

static int64_t silence_ns(const struct eustall_channel *channel)
{
	return channel->drained_ns - silent_from_ns(channel);
}

static struct eustall_usage usage_of(const struct eustall_channel *channel)
{
	EUSTALL_HOLD(&channel->shared->lock);
	return channel->usage;
}

static bool gpu_gave_records_since(const struct eustall_channel *channel, int64_t since_ns)
{
	for (size_t i = 0; i < channel->sibling_count; i++)
		if (channel->siblings[i].inquiry.last_data_ns > since_ns)
			return true;
	return false;
}

/* The command may have opened the GPU since the last search for it. */
static bool awaits_search(struct eustall_channel *channel, bool searching)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	int64_t now_ns = eustall_shared_clock_ns(channel->shared);
	if (!channel->shared->options.command_count)
		return false;
	if (now_ns - inquiry->asked_ns >= 2 * SEARCH_NS) {
		inquiry->asked_ns = now_ns;
		channel->wants_search = searching = true;
	}
	return searching && now_ns - inquiry->asked_ns < SEARCH_NS;
}

/* Whether a silence that followed real records, or none, is worth the risk of a re-arm. */
static bool may_be_dead(struct eustall_channel *channel, bool hurry)
{
	const struct eustall_inquiry *inquiry = &channel->inquiry;
	if (inquiry->resets_are_reported ||
	    silence_ns(channel) < (hurry ? LAST_PATIENCE_NS : PATIENCE_NS))
		return false;
	bool signless = !inquiry->may_replay || eustall_replay_would_be_empty(&inquiry->replay);
	bool overdue = silence_ns(channel) >= LONG_PATIENCE_NS;
	/* Read first: the search's result is in the usage by the time that this is cleared. */
	bool searching = channel->wants_search;
	struct eustall_usage usage = usage_of(channel);

	if (usage.work_from_ns > silent_from_ns(channel) + WORK_MARGIN_NS) {
		int64_t work_age_ns =
			eustall_shared_clock_ns(channel->shared) - usage.work_until_ns;
		/* Work that has only just begun must get the time to show. */
		if (!hurry && work_age_ns < WORK_MARGIN_NS)
			return false;
		/* Records that stop get one re-arm. More would only tell while the work lasts. */
		if (inquiry->last_data_ns > channel->armed_ns)
			return true;
		bool explained =
			gpu_gave_records_since(channel, usage.work_from_ns - WORK_MARGIN_NS);
		if (work_age_ns < RECENT_WORK_NS)
			return overdue || (signless && !explained);
	}
	/* Counters that stood still while records came say nothing. */
	bool counters_work = usage.work_until_ns || !inquiry->last_data_ns;
	if (counters_work && (usage.run_is_present || (usage.all_are_visible && !overdue)))
		return false;
	return (signless || overdue) && (hurry || !awaits_search(channel, searching));
}

static bool needs_rearm(struct eustall_channel *channel, bool hurry)
{
	enum eustall_suspicion suspicion = channel->inquiry.suspicion;
	if (!suspicion)
		return may_be_dead(channel, hurry);
	return suspicion == EUSTALL_SUSPICION_CERTAIN ||
	       silence_ns(channel) >= (hurry ? SILENCE_PERIODS * channel->period_ns : TRIAL_NS);
}

/* Only a read that has just found the stream empty makes a re-arm safe. */
static bool is_still_silent(struct eustall_channel *channel)
{
	int64_t last_data_ns = channel->inquiry.last_data_ns;
	eustall_channel_drain(channel);
	return channel->inquiry.last_data_ns == last_data_ns &&
	       channel->recovery.troubled_ns == EUSTALL_NEVER;
}

void eustall_inquiry_tend(struct eustall_channel *channel, bool hurry)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	if (inquiry->probing) {
		if (silence_ns(channel) >= PROBE_NS)
			acquit(channel);
		else
			channel->read_by_ns = EUSTALL_MIN(
				channel->read_by_ns,
				EUSTALL_MAX(channel->armed_ns + PROBE_NS, channel->poll_from_ns));
		return;
	}
	int64_t held_ns = eustall_shared_clock_ns(channel->shared) - inquiry->last_data_ns;
	if (awaits_judgement(inquiry) &&
	    (silence_ns(channel) >= SILENCE_PERIODS * channel->period_ns || held_ns >= MAX_HOLD_NS))
		judge(channel);

	if (!needs_rearm(channel, hurry) || !is_still_silent(channel))
		return;
	if (inquiry->suspicion >= EUSTALL_SUSPICION_LIKELY) {
		convict(channel, 1);
		eustall_recovery_rearm(channel);
	} else {
		probe(channel);
	}
}

bool eustall_inquiry_is_open(const struct eustall_channel *channel)
{
	const struct eustall_inquiry *inquiry = &channel->inquiry;
	return inquiry->probing || inquiry->suspicion ||
	       (inquiry->ran_dry && awaits_judgement(inquiry));
}

void eustall_inquiry_close(struct eustall_channel *channel, bool reset_is_known)
{
	struct eustall_inquiry *inquiry = &channel->inquiry;
	if (awaits_judgement(inquiry))
		judge(channel);
	if (inquiry->suspicion >=
	    (reset_is_known ? EUSTALL_SUSPICION_POSSIBLE : EUSTALL_SUSPICION_LIKELY))
		convict(channel, reset_is_known ? 0 : 1);
	else
		acquit(channel);
}
