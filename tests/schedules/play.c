/* Stands in for the recorder's threads, and then holds the analysis against the truth. */
#include <malloc.h>
#include <sys/mman.h>

#include "capture/sampler.h"
#include "capture/watcher.h"
#include "gpu.h"
#include "profile/profile.h"
#include "unit.h"

static struct {
	struct eustall_shared_state shared;
	struct eustall_sampler sampler;
	struct eustall_watcher watcher;
	struct eustall_writer *writer;
	int64_t look_ns;
	bool has_incidents;
	/** When the open pause began, or -1. */
	int64_t paused_ns;
	/** Up to when the recorder has said that it passed on every read. */
	int64_t horizon_ns;
	struct outcome outcome;
} run;

static bool belongs(void *context, pid_t pid)
{
	(void)context, (void)pid;
	return true;
}

/* The other threads go on while the reading thread is in a call, or has lost the CPU. */
static void run_other_threads(void)
{
	for (size_t tile = 0; tile < gpu.device.gts.count; tile++)
		run.shared.launched_ns[tile] = gpu.launched_ns;
	if (gpu.now_ns < run.look_ns)
		return;
	run.has_incidents |= eustall_watcher_look(&run.watcher, gpu.now_ns, false);
	run.look_ns = gpu.now_ns + EUSTALL_LOOK_NS;
}

static enum eustall_sampling wanted_state(void)
{
	if (gpu.is_over)
		return EUSTALL_SAMPLING_STOPPED;
	return gpu.is_paused ? EUSTALL_SAMPLING_PAUSED : EUSTALL_SAMPLING_ON;
}

static bool any_stream_is_ready(void)
{
	bool ready = false;
	for (size_t i = 0; i < run.sampler.channel_count; i++) {
		struct pollfd *entry = &run.sampler.polls[i];
		entry->revents = entry->fd >= 0 && gpu_is_ready(entry->fd) ? POLLIN : 0;
		ready |= entry->revents;
	}
	return ready;
}

static void wait_for_work(void)
{
	enum eustall_sampling wanted = wanted_state();
	int64_t deadline_ns = eustall_sampler_plan(&run.sampler, gpu.now_ns, wanted);
	while (!any_stream_is_ready() && gpu.now_ns < deadline_ns && !run.has_incidents &&
	       wanted == wanted_state())
		gpu_advance(EUSTALL_MIN(deadline_ns, (gpu.now_ns / EUSTALL_MS + 1) * EUSTALL_MS));
	run.has_incidents = false;
	/* A loop that never sleeps still takes time. */
	gpu_advance(gpu.now_ns + 1);
	while (gpu.now_ns < gpu.stalled_until_ns)
		gpu_advance(gpu.stalled_until_ns);
}

static void write_event(struct eustall_event event)
{
	if (event.kind == EUSTALL_EVENT_PAUSE) {
		bool opens = event.end_ns == EUSTALL_STILL_OPEN;
		event.start_ns = run.paused_ns = opens ? event.start_ns : run.paused_ns;
		if (opens)
			return;
		run.paused_ns = -1;
	}
	assert_ok(eustall_writer_add_event(run.writer, &event));
	event.text = NULL;
	run.outcome.events[event.kind]++;
	run.outcome.last[event.kind] = event;
}

static void write_read(const struct eustall_entry *entry)
{
	static const uint8_t integers[] = {
		OLD_INTEGER, 0, 0, 0, OLD_INTEGER, 0, 0, 0, OLD_INTEGER
	};
	size_t size = (size_t)entry->read.record_count * EUSTALL_RECORD_BYTES;
	for (size_t offset = 0; offset < size; offset += 32)
		run.outcome.trace_has_old_memory |=
			memcmp(entry->records + offset, OLD_WORDS, 8) == 0 ||
			memcmp(entry->records + offset, integers, sizeof(integers)) == 0;
	assert_true(!size || entry->read.since_ns >= run.horizon_ns);
	assert_ok(eustall_writer_add_read(run.writer, entry->event.stream, &entry->read,
					  entry->records));
	struct truth *truth = &gpu.truths[entry->event.stream];
	for (size_t i = truth->reads.count; size && i-- > 0;) {
		struct true_read *read = &truth->reads.items[i];
		if (read->time_ns != entry->read.time_ns)
			continue;
		read->is_counted = true;
		run.outcome.was_aligned_by_chance |= entry->read.aligned && !read->old;
		break;
	}
}

static void write_queue(void)
{
	struct eustall_queue *queue = &run.shared.queue;
	int64_t horizon_ns;
	for (struct eustall_entry *entry;
	     queue->first && eustall_queue_pop(queue, 0, &entry, &horizon_ns);) {
		if (entry->event.kind)
			write_event(entry->event);
		else
			write_read(entry);
		eustall_queue_release(queue, entry);
	}
	run.horizon_ns = queue->horizon_ns;
}

static void record(const struct schedule *schedule, int fd)
{
	static const char *const command[] = { "app" };
	struct eustall_capture_target targets[MAX_TILES];
	struct eustall_stream_info streams[MAX_TILES];
	struct eustall_run header = { .streams = streams,
				      .stream_count = (uint32_t)gpu.device.gts.count };
	for (size_t tile = 0; tile < header.stream_count; tile++) {
		targets[tile] = (struct eustall_capture_target){ &gpu.device, tile };
		streams[tile] = (struct eustall_stream_info){ gpu.device.gts.items[tile], 1004 };
	}
	assert_ok(eustall_shared_init(&run.shared,
				      &(struct eustall_capture_options){
					      .targets = targets,
					      .target_count = header.stream_count,
					      .rate_cycles = 1004,
					      .interval_ns = schedule->interval_ms * EUSTALL_MS,
					      .adapt = !schedule->keeps_interval,
					      .command = command,
					      .command_count = 1,
					      .belongs = belongs,
				      }));
	assert_ok(eustall_writer_create(fd, "trace", &header, &run.writer));
	assert_ok(eustall_sampler_init(&run.sampler, &run.shared));
	assert_ok(eustall_watcher_init(&run.watcher, run.sampler.channels, header.stream_count));
	assert_ok(eustall_sampler_begin(&run.sampler));
	while (run.sampler.state != EUSTALL_SAMPLING_STOPPED) {
		wait_for_work();
		eustall_sampler_step(&run.sampler, gpu.now_ns, wanted_state());
		write_queue();
	}
	int64_t end_ns = run.outcome.end_ns = gpu.now_ns;
	eustall_watcher_look(&run.watcher, end_ns, true);
	eustall_sampler_finish(&run.sampler, end_ns);
	write_queue();
	if (run.paused_ns >= 0)
		write_event((struct eustall_event){ EUSTALL_EVENT_PAUSE, EUSTALL_ALL_STREAMS,
						    end_ns, end_ns });
	assert_ok(run.shared.error);
	assert_ok(eustall_writer_finish(run.writer, end_ns, &header));
	eustall_writer_destroy(run.writer);
	eustall_watcher_deinit(&run.watcher);
	eustall_sampler_deinit(&run.sampler);
	eustall_shared_deinit(&run.shared);
}

static bool is_in_window(const struct eustall_windows *losses, int64_t time_ns)
{
	for (size_t i = 0; i < losses->list.count; i++)
		if (losses->list.items[i].start_ns <= time_ns &&
		    time_ns <= losses->list.items[i].end_ns)
			return true;
	return false;
}

/* A failure has no end. */
static bool is_in_event(const struct eustall_trace *trace, enum eustall_event_kind kind,
			uint32_t stream, int64_t time_ns)
{
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		if (event->kind == kind && event->start_ns <= time_ns &&
		    (event->stream == stream || event->stream == EUSTALL_ALL_STREAMS) &&
		    (time_ns <= event->end_ns || kind == EUSTALL_EVENT_STREAM_FAILED))
			return true;
	}
	return false;
}

static void compare_reads(const struct eustall_stream_profile *found, struct truth *truth)
{
	struct outcome *outcome = &run.outcome;
	uint64_t counted = 0;
	for (size_t i = 0; i < truth->reads.count; i++) {
		struct true_read *read = &truth->reads.items[i];
		read->is_counted &= !eustall_windows_touch(&found->resets.replayed, read->time_ns,
							   read->time_ns) &&
				    !eustall_windows_touch(&found->resets.suspect, read->time_ns,
							   read->time_ns);
		outcome->delivered += read->real;
		outcome->replayed += read->replayed;
		counted += read->is_counted ? read->real + read->old : 0;
		outcome->counted += read->is_counted ? read->real : 0;
		outcome->falsely_counted += read->is_counted ? read->replayed : 0;
		outcome->discarded += read->is_counted ? 0 : read->real;
		outcome->discarded_reads += !read->is_counted && read->real;
	}
	assert_int_equal(found->records, counted);
}

static void compare_stream(const struct eustall_profile *profile, uint32_t stream)
{
	struct outcome *outcome = &run.outcome;
	const struct eustall_stream_profile *found = &profile->streams[stream];
	struct truth *truth = &gpu.truths[stream];
	compare_reads(found, truth);
	for (size_t i = 0; i < truth->records.count; i++) {
		const struct true_record *record = &truth->records.items[i];
		int64_t time_ns = record->made_ns;
		if (record->fate == DELIVERED && truth->reads.items[record->read].is_counted) {
			outcome->last_counted_ns[stream] = time_ns;
		} else if (!is_in_window(&found->losses, time_ns) &&
			   !is_in_event(profile->trace, EUSTALL_EVENT_PAUSE, stream, time_ns) &&
			   !is_in_event(profile->trace, EUSTALL_EVENT_STREAM_FAILED, stream,
					time_ns)) {
			outcome->untold++;
			outcome->ruled_out += !is_in_event(profile->trace, EUSTALL_EVENT_SILENCE,
							   stream, time_ns);
		}
	}
	for (size_t i = 0; i < found->losses.list.count; i++) {
		const struct eustall_window *window = &found->losses.list.items[i];
		outcome->windows[window->cause]++;
		outcome->widest_window_ns =
			EUSTALL_MAX(outcome->widest_window_ns, window->end_ns - window->start_ns);
	}
	outcome->inferred_resets += (int)found->resets.inferred.list.count;
	outcome->produced += truth->records.count;
	outcome->reads += truth->read_calls;
	outcome->restarts += truth->restarts;
}

struct outcome play(const struct schedule *schedule)
{
	/* Or most of the time would go into faulting in the same memory. */
	mallopt(M_MMAP_THRESHOLD, 32 << 20);
	mallopt(M_TRIM_THRESHOLD, 1 << 30);
	memset(&run, 0, sizeof(run));
	run.paused_ns = -1;
	gpu_init(schedule, run_other_threads);
	int fd EUSTALL_AUTO(close) = memfd_create("trace", MFD_CLOEXEC);
	assert_true(fd >= 0);
	record(schedule, fd);

	struct eustall_trace *trace EUSTALL_AUTO(eustall_trace_close) = NULL;
	struct eustall_code no_code EUSTALL_CLEANUP(eustall_code_deinit) = { 0 };
	struct eustall_profile *profile EUSTALL_AUTO(eustall_profile_destroy) = NULL;
	assert_ok(eustall_trace_open(fd, "trace", &trace));
	assert_ok(eustall_profile_create(
		trace, &(struct eustall_profile_options){ .given_code = &no_code, .threads = 1 },
		&profile));
	for (uint32_t stream = 0; stream < trace->run.stream_count; stream++)
		compare_stream(profile, stream);
	run.outcome.work_end_ns = gpu.work_end_ns;
	gpu_deinit();
	return run.outcome;
}
