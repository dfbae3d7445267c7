#include "capture/read_thread.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "base/limits.h"

#define MAX_SLEEP_NS (100 * EUSTALL_MS)
/* Records reach the driver's sight a period after they were written, later on a busy machine. */
#define TAIL_PERIODS 2
#define TAIL_EXTRA_NS (15 * EUSTALL_MS)

#define EUSTALL_FOR_EACH_CHANNEL(channel, reader)                     \
	for (struct eustall_channel * (channel) = (reader)->channels; \
	     (channel) < (reader)->channels + (reader)->channel_count; (channel)++)

/* One stream's failure only costs that stream. `*first` keeps the first error, for the last. */
static struct eustall_error *drop_channel(struct eustall_read_thread *reader,
					  const struct eustall_channel *channel,
					  struct eustall_error *error, struct eustall_error **first)
{
	if (eustall_error_is_nomem(error))
		return error;
	eustall_recovery_end(&reader->recoveries[channel->index], 0, error->message);
	if (*first)
		eustall_error_destroy(error);
	else
		*first = error;
	return channel->shared->status.live_streams ? NULL : EUSTALL_TAKE(*first);
}

static void find_siblings(struct eustall_channel *channel)
{
	const struct eustall_capture_options *options = &channel->shared->options;
	channel->siblings = channel;
	for (size_t i = 0; i < options->target_count; i++)
		if (options->targets[i].device == channel->target.device &&
		    !channel->sibling_count++)
			channel->siblings -= channel->index - i;
}

static struct eustall_error *open_channels(struct eustall_read_thread *reader)
{
	struct eustall_error *first EUSTALL_AUTO(eustall_error_destroy) = NULL;
	size_t read_bytes = EUSTALL_RECORD_BYTES;
	reader->shared->status.live_streams = (uint32_t)reader->channel_count;
	EUSTALL_FOR_EACH_CHANNEL(channel, reader) {
		struct eustall_error *error = eustall_channel_open(
			channel, reader->shared, (uint32_t)(channel - reader->channels));
		reader->recoveries[channel->index].channel = channel;
		find_siblings(channel);
		if (error)
			EUSTALL_TRY(drop_channel(reader, channel, error, &first));
		else
			read_bytes = EUSTALL_MAX(read_bytes,
						 eustall_stream_buffer_bytes(channel->stream));
	}
	reader->spill = malloc(read_bytes);
	if (!reader->spill)
		return eustall_error_nomem();
	EUSTALL_FOR_EACH_CHANNEL(channel, reader)
		channel->spill = reader->spill;
	return eustall_queue_prepare(&reader->shared->queue, read_bytes);
}

struct eustall_error *eustall_read_thread_init(struct eustall_read_thread *reader,
					       struct eustall_shared_state *shared)
{
	size_t count = shared->options.target_count;
	reader->shared = shared;
	reader->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (reader->wake_fd < 0)
		return eustall_error_os(errno, "cannot create an eventfd");
	if (!count || count > EUSTALL_MAX_STREAMS)
		return eustall_error_new("a trace holds 1 to %d streams, not %zu; choose with -d",
					 EUSTALL_MAX_STREAMS, count);
	reader->channels = calloc(count, sizeof(*reader->channels));
	reader->polls = calloc(count + 1, sizeof(*reader->polls));
	reader->recoveries = calloc(count, sizeof(*reader->recoveries));
	if (!reader->channels || !reader->polls || !reader->recoveries)
		return eustall_error_nomem();
	reader->channel_count = count;
	return open_channels(reader);
}

void eustall_read_thread_deinit(struct eustall_read_thread *reader)
{
	if (!reader->shared)
		return;
	for (size_t i = 0; i < reader->channel_count; i++)
		eustall_channel_deinit(&reader->channels[i]);
	close_at_scope_end(&reader->wake_fd);
	free(reader->channels);
	free(reader->recoveries);
	free(reader->polls);
	free(reader->spill);
}

static void wait_for_work(struct eustall_read_thread *reader, int64_t deadline_ns)
{
	int64_t now_ns = eustall_shared_clock_ns(reader->shared);
	struct pollfd *entry = reader->polls;
	EUSTALL_FOR_EACH_CHANNEL(channel, reader) {
		*entry = (struct pollfd){ .fd = -1, .events = POLLIN };
		if (eustall_channel_is_readable(channel)) {
			deadline_ns = EUSTALL_MIN(deadline_ns, channel->read_by_ns);
			if (now_ns >= channel->poll_from_ns)
				entry->fd = eustall_stream_fd(channel->stream);
			else
				deadline_ns = EUSTALL_MIN(deadline_ns, channel->poll_from_ns);
		} else if (channel->stream && channel->enabled) {
			deadline_ns = EUSTALL_MIN(deadline_ns,
						  reader->recoveries[channel->index].retry_ns);
		}
		entry++;
	}
	*entry = (struct pollfd){ .fd = reader->wake_fd, .events = POLLIN };

	int64_t wait_ns = EUSTALL_MAX(deadline_ns - now_ns, 0);
	struct timespec timeout = { wait_ns / EUSTALL_SECOND, wait_ns % EUSTALL_SECOND };
	if (ppoll(reader->polls, reader->channel_count + 1, &timeout, NULL) < 0 && errno != EINTR)
		eustall_shared_fail(reader->shared,
				    eustall_error_os(errno, "cannot wait for the driver"));
	eventfd_t wakes;
	if (entry->revents)
		eventfd_read(reader->wake_fd, &wakes);
}

/* Returns false if the capture has failed. */
static bool run_once(struct eustall_read_thread *reader, int64_t deadline_ns)
{
	wait_for_work(reader, deadline_ns);
	int64_t now_ns = eustall_shared_clock_ns(reader->shared);
	int64_t horizon_ns = now_ns;
	bool restarted = false;
	EUSTALL_FOR_EACH_CHANNEL(channel, reader) {
		struct eustall_recovery *recovery = &reader->recoveries[channel->index];
		if (reader->polls[channel->index].revents || now_ns >= channel->read_by_ns)
			eustall_channel_drain(channel);
		/* A restart can be slow, so the other streams are read between any two. */
		if (!restarted)
			eustall_recovery_tend(recovery);
		restarted |= channel->armed_ns > now_ns;
		horizon_ns = EUSTALL_MIN(horizon_ns, eustall_recovery_horizon_ns(recovery));
	}
	/* After a failure something may be missing, so the trace must claim no more. */
	if (eustall_shared_has_failed(reader->shared))
		return false;
	eustall_queue_advance(&reader->shared->queue, horizon_ns);
	return true;
}

/* DISABLE discards what is unread, so the tail is fetched first, within a bounded time. */
static void end_sampling(struct eustall_read_thread *reader)
{
	struct eustall_shared_state *shared = reader->shared;
	int64_t period_ns = 0;
	EUSTALL_FOR_EACH_CHANNEL(channel, reader)
		period_ns = EUSTALL_MAX(period_ns, channel->period_ns);
	int64_t tail_end_ns =
		eustall_shared_clock_ns(shared) + TAIL_PERIODS * period_ns + TAIL_EXTRA_NS;
	while (eustall_shared_clock_ns(shared) < tail_end_ns && run_once(reader, tail_end_ns))
		continue;

	EUSTALL_FOR_EACH_CHANNEL(channel, reader)
		eustall_channel_drain(channel);
	for (size_t i = 0; i < reader->channel_count; i++)
		eustall_recovery_suspend(&reader->recoveries[i]);
}

/* The writing thread pairs the two ends, and divides a pause between pieces. */
static void mark_pause(struct eustall_read_thread *reader, bool paused, int64_t time_ns)
{
	struct eustall_shared_state *shared = reader->shared;
	reader->paused = paused;
	eustall_shared_emit_awaited(
		shared, &(struct eustall_event){ EUSTALL_EVENT_PAUSE, EUSTALL_ALL_STREAMS, time_ns,
						 paused ? EUSTALL_STILL_OPEN : time_ns });
}

/* A pause lasts from its request until every stream samples again, so it holds all that is missed.
 */
static void toggle_pause(struct eustall_read_thread *reader)
{
	if (reader->paused) {
		for (size_t i = 0; i < reader->channel_count; i++)
			eustall_recovery_resume(&reader->recoveries[i]);
		mark_pause(reader, false, eustall_shared_clock_ns(reader->shared));
	} else {
		mark_pause(reader, true, eustall_shared_clock_ns(reader->shared));
		end_sampling(reader);
	}
	EUSTALL_HOLD(&reader->shared->lock);
	reader->shared->status.paused = reader->paused;
	eustall_lock_announce(&reader->shared->lock);
}

static void mark_end(struct eustall_shared_state *shared)
{
	EUSTALL_HOLD(&shared->lock);
	shared->end_ns = eustall_shared_clock_ns(shared);
	eustall_lock_announce(&shared->lock);
}

static void *run(void *argument)
{
	struct eustall_read_thread *reader = argument;
	struct eustall_shared_state *shared = reader->shared;
	while (!reader->wants_stop &&
	       run_once(reader, eustall_shared_clock_ns(shared) + MAX_SLEEP_NS)) {
		if (reader->wants_pause != reader->paused)
			toggle_pause(reader);
	}
	if (!reader->paused)
		end_sampling(reader);
	mark_end(shared);

	/* Its last look can still find a reset that fell within the run. */
	eustall_watch_thread_finish(reader->watcher);
	EUSTALL_FOR_EACH_CHANNEL(channel, reader) {
		eustall_recovery_tend(&reader->recoveries[channel->index]);
		eustall_recovery_give_up(&reader->recoveries[channel->index]);
		/* The GT is free for another profiler, however long the rest takes to write. */
		eustall_stream_close(EUSTALL_TAKE(channel->stream));
	}
	eustall_queue_close(&shared->queue);
	return NULL;
}

static struct eustall_error *enable_channels(struct eustall_read_thread *reader)
{
	struct eustall_error *first EUSTALL_AUTO(eustall_error_destroy) = NULL;
	EUSTALL_FOR_EACH_CHANNEL(channel, reader) {
		if (!channel->stream)
			continue;
		struct eustall_error *error = eustall_stream_enable(channel->stream);
		if (error)
			EUSTALL_TRY(drop_channel(reader, channel, error, &first));
		else
			eustall_channel_armed(channel);
	}
	return NULL;
}

struct eustall_error *eustall_read_thread_start(struct eustall_read_thread *reader,
						struct eustall_watch_thread *watcher)
{
	struct eustall_shared_state *shared = reader->shared;
	reader->watcher = watcher;
	EUSTALL_TRY(eustall_watch_thread_prepare(watcher, reader->channels, reader->channel_count,
						 reader->wake_fd));
	shared->origin_ns = eustall_now_ns();
	reader->wants_pause = shared->status.paused = shared->options.start_paused;
	if (shared->options.start_paused)
		mark_pause(reader, true, 0);
	else
		EUSTALL_TRY(enable_channels(reader));

	EUSTALL_TRY(eustall_watch_thread_start(watcher));
	struct eustall_error *error =
		eustall_thread_start(&reader->thread, "eustall-read", run, reader);
	if (error)
		eustall_watch_thread_finish(watcher);
	return error;
}

void eustall_read_thread_set_paused(struct eustall_read_thread *reader, bool paused)
{
	struct eustall_shared_state *shared = reader->shared;
	reader->wants_pause = paused;
	eventfd_write(reader->wake_fd, 1);
	EUSTALL_HOLD(&shared->lock);
	while (shared->status.paused != paused && shared->end_ns == EUSTALL_STILL_OPEN)
		eustall_lock_wait(&shared->lock);
}

void eustall_read_thread_stop(struct eustall_read_thread *reader)
{
	reader->wants_stop = true;
	eventfd_write(reader->wake_fd, 1);
}
