#include "capture/write_thread.h"

/* With the time that reads can be held back, this keeps what a kill loses under a second. */
#define FLUSH_NS (400 * EUSTALL_MS)
/* Until its end is noticed, a process's code competes with the next one's for the same addresses.
 */
#define CODE_NS (20 * EUSTALL_MS)
/* Once the GPU has been idle this long, each flush looks for code, and one look between. */
#define IDLE_NS EUSTALL_SECOND
/* How much later a piece or the recording may end, for the sake of its kernels' instructions. */
#define COMPLETION_NS (3 * EUSTALL_SECOND)
/* After a signal, the wait ends with the step that it is in. */
#define COMPLETION_STEP_NS (400 * EUSTALL_MS)

struct eustall_error *eustall_write_thread_init(struct eustall_write_thread *output,
						struct eustall_shared_state *shared)
{
	const struct eustall_capture_options *options = &shared->options;
	output->shared = shared;
	output->infos = calloc(options->target_count, sizeof(*output->infos));
	output->streams = calloc(options->target_count, sizeof(*output->streams));
	if (!output->infos || !output->streams)
		return eustall_error_nomem();
	for (size_t i = 0; i < options->target_count; i++) {
		const struct eustall_capture_target *target = &options->targets[i];
		output->infos[i].gt = target->device->gts.items[target->gt_index];
		output->infos[i].rate_cycles = options->rate_cycles;
	}
	uname(&output->system);
	output->run = (struct eustall_run){
		.host = output->system.nodename,
		.kernel_release = output->system.release,
		.note = options->note,
		.command = options->command,
		.command_count = options->command_count,
		.streams = output->infos,
		.stream_count = (uint32_t)options->target_count,
	};
	EUSTALL_TRY(eustall_digest_random(&output->run.id));
	return eustall_trace_file_create(&options->file, &output->file);
}

void eustall_write_thread_deinit(struct eustall_write_thread *output)
{
	eustall_writer_destroy(output->writer);
	eustall_trace_file_destroy(output->file);
	for (uint32_t i = 0; i < output->run.stream_count; i++)
		free(output->streams[i].failure);
	free(output->streams);
	free(output->infos);
}

static struct eustall_error *add_code(struct eustall_write_thread *output,
				      eustall_code_callback *callback)
{
	const struct eustall_shared_state *shared = output->shared;
	return callback ? callback(shared->options.code.context, output->writer, shared->origin_ns)
			: NULL;
}

static struct eustall_error *drain_code(struct eustall_write_thread *output)
{
	const struct eustall_code_source *code = &output->shared->options.code;
	EUSTALL_TRY(add_code(output, code->drain));
	for (uint32_t i = 0; code->last_launch_ns && i < output->run.stream_count; i++)
		output->shared->launched_ns[i] =
			code->last_launch_ns(code->context, output->infos[i].gt.pci_address);
	return NULL;
}

static struct eustall_error *complete_code(struct eustall_write_thread *output, bool is_last,
					   bool *ret)
{
	const struct eustall_code_source *code = &output->shared->options.code;
	*ret = true;
	EUSTALL_TRY(drain_code(output));
	int64_t deadline_ns = eustall_now_ns() + (is_last ? COMPLETION_STEP_NS : 0);
	return code->complete ? code->complete(code->context, is_last, deadline_ns, ret) : NULL;
}

static void show_progress(struct eustall_write_thread *output)
{
	EUSTALL_HOLD(&output->shared->lock);
	output->shared->status.pieces = output->run.piece + 1;
	output->shared->status.size_bytes =
		output->earlier_pieces_bytes + eustall_writer_size_bytes(output->writer);
}

static struct eustall_error *write_header(struct eustall_write_thread *output)
{
	return eustall_writer_create(eustall_trace_file_fd(output->file),
				     eustall_trace_file_name(output->file), &output->run,
				     &output->writer);
}

/* Reports tell from this whether a raised interval is to blame for an overflow. */
static struct eustall_error *write_given_interval(struct eustall_write_thread *output)
{
	const struct eustall_capture_options *options = &output->shared->options;
	struct eustall_event given = { EUSTALL_EVENT_INTERVAL,	       EUSTALL_ALL_STREAMS,
				       output->run.start_ns,	       output->run.start_ns,
				       (uint64_t)options->interval_ns, "--interval" };
	if (!options->interval_ns || (options->adapt && output->run.piece > 0))
		return NULL;
	return eustall_writer_add_event(output->writer, &given);
}

static struct eustall_error *begin_piece(struct eustall_write_thread *output)
{
	output->piece_has_reads = false;
	show_progress(output);
	for (uint32_t i = 0; i < output->run.stream_count; i++) {
		const struct eustall_write_thread_stream *stream = &output->streams[i];
		struct eustall_event failure = { EUSTALL_EVENT_STREAM_FAILED, i, stream->failed_ns,
						 stream->failed_ns, .text = stream->failure };
		if (stream->failure)
			EUSTALL_TRY(eustall_writer_add_event(output->writer, &failure));
	}
	const struct eustall_capture_options *options = &output->shared->options;
	for (size_t i = 0; i < options->skipped_gpu_count; i++)
		EUSTALL_TRY(eustall_writer_add_event(
			output->writer,
			&(struct eustall_event){ EUSTALL_EVENT_NOTICE, EUSTALL_ALL_STREAMS,
						 output->run.start_ns, output->run.start_ns,
						 EUSTALL_TRACE_NOTICE_GPU_SKIPPED,
						 options->skipped_gpus[i] }));
	EUSTALL_TRY(write_given_interval(output));
	return add_code(output, output->shared->options.code.begin_piece);
}

static struct eustall_error *write_pause(struct eustall_write_thread *output, int64_t end_ns)
{
	struct eustall_event pause = { EUSTALL_EVENT_PAUSE, EUSTALL_ALL_STREAMS, output->paused_ns,
				       end_ns };
	if (!output->paused || end_ns <= output->paused_ns)
		return NULL;
	output->paused_ns = end_ns;
	return eustall_writer_add_event(output->writer, &pause);
}

static void take_snapshot(struct eustall_write_thread *output)
{
	for (uint32_t i = 0; i < output->run.stream_count; i++) {
		const struct eustall_capture_target *target = &output->shared->options.targets[i];
		struct eustall_gt gt;
		struct eustall_error *error =
			eustall_device_snapshot(target->device, target->gt_index, &gt);
		/* A GPU that is gone keeps its last snapshot. */
		if (!error)
			output->infos[i].gt = gt;
		eustall_error_destroy(error);
	}
}

static struct eustall_error *end_piece(struct eustall_write_thread *output, int64_t end_ns)
{
	EUSTALL_TRY(write_pause(output, end_ns));
	take_snapshot(output);
	EUSTALL_TRY(eustall_writer_finish(output->writer, end_ns, &output->run));
	show_progress(output);
	return NULL;
}

static int64_t progress_ns(const struct eustall_write_thread *output)
{
	return EUSTALL_MAX(output->horizon_ns, output->last_read_ns);
}

static bool piece_is_full(struct eustall_write_thread *output)
{
	const struct eustall_capture_options *options = &output->shared->options;
	/* GPU code alone must not fill a piece, as the next would begin with the same code. */
	bool large = options->piece_bytes && output->piece_has_reads &&
		     eustall_writer_size_bytes(output->writer) >= options->piece_bytes;
	bool old = options->piece_ns &&
		   progress_ns(output) - output->run.start_ns >= options->piece_ns;
	return (large || old) && output->committed && !eustall_shared_has_failed(output->shared);
}

static struct eustall_event silence_of(struct eustall_shared_state *shared, uint32_t stream)
{
	EUSTALL_HOLD(&shared->lock);
	return shared->silences[stream];
}

/* Sampling goes on, but no later record of this piece can show that its streams were alive. */
static struct eustall_error *write_silences(struct eustall_write_thread *output, int64_t end_ns)
{
	for (uint32_t i = 0; i < output->run.stream_count; i++) {
		struct eustall_event event = silence_of(output->shared, i);
		event.start_ns = EUSTALL_MIN(event.start_ns, end_ns);
		event.end_ns = EUSTALL_MAX(EUSTALL_MIN(event.end_ns, end_ns), output->run.start_ns);
		if (event.kind)
			EUSTALL_TRY(eustall_writer_add_event(output->writer, &event));
	}
	return NULL;
}

/* Waiting for a piece's code would fill the queue, so the piece goes on until that is complete. */
static struct eustall_error *switch_piece(struct eustall_write_thread *output)
{
	bool is_complete;
	EUSTALL_TRY(complete_code(output, false, &is_complete));
	output->full_since_ns = output->full_since_ns ?: eustall_now_ns();
	if (!is_complete && eustall_now_ns() - output->full_since_ns < COMPLETION_NS)
		return NULL;
	output->full_since_ns = 0;
	EUSTALL_TRY(write_silences(output, progress_ns(output)));
	EUSTALL_TRY(end_piece(output, progress_ns(output)));
	output->earlier_pieces_bytes += eustall_writer_size_bytes(output->writer);
	eustall_writer_destroy(EUSTALL_TAKE(output->writer));
	output->run.piece++;
	output->run.start_ns = progress_ns(output);
	EUSTALL_TRY(eustall_trace_file_next(output->file));
	EUSTALL_TRY(write_header(output));
	return begin_piece(output);
}

static struct eustall_error *flush(struct eustall_write_thread *output)
{
	EUSTALL_TRY(drain_code(output));
	EUSTALL_TRY(eustall_writer_flush(output->writer,
					 EUSTALL_MAX(output->horizon_ns, output->run.start_ns)));
	show_progress(output);
	return eustall_trace_file_check(output->file);
}

static void end_wait_for_event(struct eustall_shared_state *shared)
{
	EUSTALL_HOLD(&shared->lock);
	shared->awaited_events--;
	eustall_lock_announce(&shared->lock);
}

static struct eustall_error *write_event(struct eustall_write_thread *output,
					 const struct eustall_event *event)
{
	if (event->kind == EUSTALL_EVENT_PAUSE) {
		EUSTALL_TRY(write_pause(output, event->start_ns));
		output->paused = event->end_ns == EUSTALL_STILL_OPEN;
		output->paused_ns = event->start_ns;
		EUSTALL_TRY(add_code(output, output->shared->options.code.note_pause));
		end_wait_for_event(output->shared);
		return NULL;
	}
	if (event->kind == EUSTALL_EVENT_STREAM_FAILED) {
		struct eustall_write_thread_stream *stream = &output->streams[event->stream];
		stream->failed_ns = event->start_ns;
		stream->failure = strdup(event->text);
		if (!stream->failure)
			return eustall_error_nomem();
	}
	EUSTALL_TRY(eustall_writer_add_event(output->writer, event));
	if (event->kind == EUSTALL_EVENT_EXIT && event->value) {
		EUSTALL_TRY(flush(output));
		end_wait_for_event(output->shared);
	}
	return NULL;
}

static struct eustall_error *write_entry(struct eustall_write_thread *output,
					 const struct eustall_entry *entry)
{
	if (entry->event.kind)
		return write_event(output, &entry->event);
	output->piece_has_reads = true;
	output->last_read_ns = EUSTALL_MAX(output->last_read_ns, entry->read.time_ns);
	const struct eustall_code_source *code = &output->shared->options.code;
	if (code->see_records)
		code->see_records(code->context, output->infos[entry->event.stream].gt.layout,
				  entry->records, entry->read.record_count);
	return eustall_writer_add_read(output->writer, entry->event.stream, &entry->read,
				       entry->records);
}

static int64_t next_look_for_code_ns(const struct eustall_write_thread *output, int64_t now_ns,
				     int64_t flush_ns)
{
	if (now_ns - output->shared->origin_ns - output->last_read_ns <= IDLE_NS)
		return now_ns + CODE_NS;
	return now_ns >= flush_ns ? now_ns + FLUSH_NS / 2
				  : EUSTALL_MIN(flush_ns, now_ns + FLUSH_NS / 2);
}

static struct eustall_error *write_trace(struct eustall_write_thread *output)
{
	struct eustall_shared_state *shared = output->shared;
	EUSTALL_TRY(begin_piece(output));
	int64_t flush_ns = eustall_now_ns() + FLUSH_NS;
	int64_t code_ns = shared->options.code.drain ? 0 : INT64_MAX;
	for (struct eustall_entry *entry;
	     eustall_queue_pop(&shared->queue, EUSTALL_MIN(flush_ns, code_ns), &entry,
			       &output->horizon_ns);) {
		/* Between reads, so that a piece keeps the events that follow from its own. */
		bool switches = !(entry && entry->event.kind) && piece_is_full(output);
		struct eustall_error *error = switches ? switch_piece(output) : NULL;
		if (entry && !error)
			error = write_entry(output, entry);
		if (entry)
			eustall_queue_release(&shared->queue, entry);
		EUSTALL_TRY(error);
		int64_t now_ns = eustall_now_ns();
		if (now_ns >= code_ns) {
			EUSTALL_TRY(drain_code(output));
			code_ns = next_look_for_code_ns(output, now_ns, flush_ns);
		}
		if (now_ns >= flush_ns) {
			flush_ns = now_ns + FLUSH_NS;
			EUSTALL_TRY(flush(output));
			eustall_queue_trim(&shared->queue);
		}
	}
	/* If another thread failed, something is missing, which the lack of an end marker says. */
	if (eustall_shared_has_failed(shared))
		return flush(output);
	int64_t end_ns = eustall_shared_time_ns(shared);
	/* First, so that a kill during the wait loses no samples. */
	EUSTALL_TRY(flush(output));
	bool is_complete;
	int64_t last_step_ns = eustall_now_ns() + COMPLETION_NS - COMPLETION_STEP_NS;
	do
		EUSTALL_TRY(complete_code(output, true, &is_complete));
	while (!is_complete && !shared->is_hurried && eustall_now_ns() < last_step_ns);
	return end_piece(output, end_ns);
}

static void discard_rest(struct eustall_queue *queue)
{
	int64_t horizon_ns;
	for (struct eustall_entry *entry;
	     eustall_queue_pop(queue, eustall_now_ns() + FLUSH_NS, &entry, &horizon_ns);)
		if (entry)
			eustall_queue_release(queue, entry);
}

static void *run(void *argument)
{
	struct eustall_write_thread *output = argument;
	struct eustall_shared_state *shared = output->shared;
	eustall_shared_fail(shared, write_trace(output));
	discard_rest(&shared->queue);
	eustall_shared_fail(shared, eustall_trace_file_close(output->file));

	EUSTALL_HOLD(&shared->lock);
	shared->status.finished = true;
	eustall_lock_announce(&shared->lock);
	eustall_shared_wake_caller(shared);
	return NULL;
}

struct eustall_error *eustall_write_thread_start(struct eustall_write_thread *output)
{
	output->run.started_unix_ns =
		eustall_clock_ns(CLOCK_REALTIME) - (eustall_now_ns() - output->shared->origin_ns);
	EUSTALL_TRY(eustall_trace_file_start(output->file));
	EUSTALL_TRY(write_header(output));
	return eustall_thread_start(&output->thread, "eustall-write", run, output);
}

struct eustall_error *eustall_write_thread_commit(struct eustall_write_thread *output)
{
	EUSTALL_TRY(eustall_trace_file_commit(output->file));
	output->committed = true;
	return NULL;
}
