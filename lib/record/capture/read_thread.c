#include "capture/read_thread.h"

#include <errno.h>
#include <sys/eventfd.h>

struct eustall_error *eustall_read_thread_init(struct eustall_read_thread *reader,
					       struct eustall_shared_state *shared)
{
	reader->sampler.shared = shared;
	reader->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (reader->wake_fd < 0)
		return eustall_error_os(errno, "cannot create an eventfd");
	return eustall_sampler_init(&reader->sampler, shared);
}

void eustall_read_thread_deinit(struct eustall_read_thread *reader)
{
	if (!reader->sampler.shared)
		return;
	eustall_sampler_deinit(&reader->sampler);
	close_at_scope_end(&reader->wake_fd);
}

static enum eustall_sampling wanted_state(const struct eustall_read_thread *reader)
{
	if (reader->wants_stop || eustall_shared_has_failed(reader->sampler.shared))
		return EUSTALL_SAMPLING_STOPPED;
	return reader->wants_pause ? EUSTALL_SAMPLING_PAUSED : EUSTALL_SAMPLING_ON;
}

static void wait_for_work(struct eustall_read_thread *reader)
{
	struct eustall_sampler *sampler = &reader->sampler;
	int64_t now_ns = eustall_shared_time_ns(sampler->shared);
	int64_t wait_ns = eustall_sampler_plan(sampler, now_ns, wanted_state(reader)) - now_ns;
	struct pollfd *wake = &sampler->polls[sampler->channel_count];
	*wake = (struct pollfd){ .fd = reader->wake_fd, .events = POLLIN };
	struct timespec timeout = { wait_ns / EUSTALL_SECOND, wait_ns % EUSTALL_SECOND };
	if (ppoll(sampler->polls, sampler->channel_count + 1, &timeout, NULL) < 0 && errno != EINTR)
		eustall_shared_fail(sampler->shared,
				    eustall_error_os(errno, "cannot wait for the driver"));
	eventfd_t wakes;
	if (wake->revents)
		eventfd_read(reader->wake_fd, &wakes);
}

static int64_t mark_end(struct eustall_shared_state *shared)
{
	EUSTALL_HOLD(&shared->lock);
	shared->end_ns = eustall_now_ns() - shared->origin_ns;
	eustall_lock_announce(&shared->lock);
	return shared->end_ns;
}

static void *run(void *argument)
{
	struct eustall_read_thread *reader = argument;
	struct eustall_sampler *sampler = &reader->sampler;
	while (sampler->state != EUSTALL_SAMPLING_STOPPED) {
		wait_for_work(reader);
		/* In this order, a pause cannot begin before it was asked for. */
		enum eustall_sampling wanted = wanted_state(reader);
		eustall_sampler_step(sampler, eustall_shared_time_ns(sampler->shared), wanted);
	}
	int64_t end_ns = mark_end(sampler->shared);
	/* Its last look can still find a reset that fell within the run. */
	eustall_watch_thread_finish(reader->watching);
	eustall_sampler_finish(sampler, end_ns);
	return NULL;
}

struct eustall_error *eustall_read_thread_start(struct eustall_read_thread *reader,
						struct eustall_watch_thread *watching)
{
	struct eustall_sampler *sampler = &reader->sampler;
	reader->watching = watching;
	EUSTALL_TRY(eustall_watcher_init(&watching->watcher, sampler->channels,
					 sampler->channel_count));
	sampler->shared->origin_ns = eustall_now_ns();
	reader->wants_pause = sampler->shared->options.start_paused;
	EUSTALL_TRY(eustall_sampler_begin(sampler));

	EUSTALL_TRY(eustall_watch_thread_start(watching, reader->wake_fd));
	struct eustall_error *error =
		eustall_thread_start(&reader->thread, "eustall-read", run, reader);
	if (error)
		eustall_watch_thread_finish(watching);
	return error;
}

void eustall_read_thread_set_paused(struct eustall_read_thread *reader, bool paused)
{
	struct eustall_shared_state *shared = reader->sampler.shared;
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
