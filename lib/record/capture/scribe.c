#include "capture/scribe.h"

/* With the time that reads can be held back, this keeps what a kill loses under a second. */
#define FLUSH_NS (400 * EUSTALL_MS)
/* Until its end is noticed, a process's code competes with the next one's for the same addresses.
 */
#define CODE_NS (50 * EUSTALL_MS)
/* Once the GPU has been idle this long, each flush looks for code, and one look between. */
#define IDLE_NS EUSTALL_SECOND

struct eustall_error *eustall_scribe_init(struct eustall_scribe *scribe,
					  struct eustall_board *board)
{
	const struct eustall_capture_options *options = &board->options;
	scribe->board = board;
	scribe->infos = calloc(options->target_count, sizeof(*scribe->infos));
	scribe->streams = calloc(options->target_count, sizeof(*scribe->streams));
	if (!scribe->infos || !scribe->streams)
		return eustall_error_nomem();
	for (size_t i = 0; i < options->target_count; i++) {
		const struct eustall_capture_target *target = &options->targets[i];
		scribe->infos[i].gt = target->device->gts.items[target->gt_index];
		scribe->infos[i].rate_cycles = options->rate_cycles;
	}
	uname(&scribe->system);
	scribe->run = (struct eustall_run){
		.host = scribe->system.nodename,
		.kernel_release = scribe->system.release,
		.note = options->note,
		.command = options->command,
		.command_count = options->command_count,
		.streams = scribe->infos,
		.stream_count = (uint32_t)options->target_count,
	};
	EUSTALL_TRY(eustall_digest_random(&scribe->run.id));
	return eustall_trace_file_create(&options->file, &scribe->file);
}

void eustall_scribe_deinit(struct eustall_scribe *scribe)
{
	eustall_writer_destroy(scribe->writer);
	eustall_trace_file_destroy(scribe->file);
	for (uint32_t i = 0; i < scribe->run.stream_count; i++)
		free(scribe->streams[i].failure);
	free(scribe->streams);
	free(scribe->infos);
}

static struct eustall_error *add_code(struct eustall_scribe *scribe,
				      eustall_code_callback *callback)
{
	const struct eustall_board *board = scribe->board;
	return callback ? callback(board->options.code.context, scribe->writer, board->origin_ns)
			: NULL;
}

static void show_progress(struct eustall_scribe *scribe)
{
	EUSTALL_HOLD(&scribe->board->lock);
	scribe->board->status.pieces = scribe->run.piece + 1;
	scribe->board->status.size_bytes =
		scribe->earlier_pieces_bytes + eustall_writer_size_bytes(scribe->writer);
}

static struct eustall_error *write_header(struct eustall_scribe *scribe)
{
	return eustall_writer_create(eustall_trace_file_fd(scribe->file),
				     eustall_trace_file_name(scribe->file), &scribe->run,
				     &scribe->writer);
}

/* Reports tell from this whether a raised interval is to blame for an overflow. */
static struct eustall_error *write_given_interval(struct eustall_scribe *scribe)
{
	const struct eustall_capture_options *options = &scribe->board->options;
	struct eustall_event given = { EUSTALL_EVENT_INTERVAL,	       EUSTALL_ALL_STREAMS,
				       scribe->run.start_ns,	       scribe->run.start_ns,
				       (uint64_t)options->interval_ns, "--interval" };
	if (!options->interval_ns || (options->adapt && scribe->run.piece > 0))
		return NULL;
	return eustall_writer_add_event(scribe->writer, &given);
}

static struct eustall_error *begin_piece(struct eustall_scribe *scribe)
{
	scribe->piece_has_reads = false;
	show_progress(scribe);
	for (uint32_t i = 0; i < scribe->run.stream_count; i++) {
		const struct eustall_scribe_stream *stream = &scribe->streams[i];
		struct eustall_event failure = { EUSTALL_EVENT_STREAM_FAILED, i, stream->failed_ns,
						 stream->failed_ns, .text = stream->failure };
		if (stream->failure)
			EUSTALL_TRY(eustall_writer_add_event(scribe->writer, &failure));
	}
	EUSTALL_TRY(write_given_interval(scribe));
	return add_code(scribe, scribe->board->options.code.begin_piece);
}

static struct eustall_error *write_pause(struct eustall_scribe *scribe, int64_t end_ns)
{
	struct eustall_event pause = { EUSTALL_EVENT_PAUSE, EUSTALL_ALL_STREAMS, scribe->paused_ns,
				       end_ns };
	if (!scribe->paused || end_ns <= scribe->paused_ns)
		return NULL;
	scribe->paused_ns = end_ns;
	return eustall_writer_add_event(scribe->writer, &pause);
}

static void take_snapshot(struct eustall_scribe *scribe)
{
	for (uint32_t i = 0; i < scribe->run.stream_count; i++) {
		const struct eustall_capture_target *target = &scribe->board->options.targets[i];
		struct eustall_gt gt;
		struct eustall_error *error =
			eustall_device_snapshot(target->device, target->gt_index, &gt);
		/* A GPU that is gone keeps its last snapshot. */
		if (!error)
			scribe->infos[i].gt = gt;
		eustall_error_destroy(error);
	}
}

static struct eustall_error *end_piece(struct eustall_scribe *scribe, int64_t end_ns)
{
	EUSTALL_TRY(write_pause(scribe, end_ns));
	EUSTALL_TRY(add_code(scribe, scribe->board->options.code.drain));
	EUSTALL_TRY(add_code(scribe, scribe->board->options.code.end_piece));
	take_snapshot(scribe);
	EUSTALL_TRY(eustall_writer_finish(scribe->writer, end_ns, &scribe->run));
	show_progress(scribe);
	return NULL;
}

static int64_t progress_ns(const struct eustall_scribe *scribe)
{
	return EUSTALL_MAX(scribe->horizon_ns, scribe->last_read_ns);
}

static bool piece_is_full(struct eustall_scribe *scribe)
{
	const struct eustall_capture_options *options = &scribe->board->options;
	/* GPU code alone must not fill a piece, as the next would begin with the same code. */
	bool large = options->piece_bytes && scribe->piece_has_reads &&
		     eustall_writer_size_bytes(scribe->writer) >= options->piece_bytes;
	bool old = options->piece_ns &&
		   progress_ns(scribe) - scribe->run.start_ns >= options->piece_ns;
	if (!(large || old) || !scribe->committed || eustall_board_has_failed(scribe->board))
		return false;
	for (uint32_t i = 0; i < scribe->run.stream_count; i++)
		if (scribe->streams[i].awaits_verdict)
			return false;
	return true;
}

static struct eustall_error *switch_piece(struct eustall_scribe *scribe)
{
	EUSTALL_TRY(end_piece(scribe, progress_ns(scribe)));
	scribe->earlier_pieces_bytes += eustall_writer_size_bytes(scribe->writer);
	eustall_writer_destroy(EUSTALL_TAKE(scribe->writer));
	scribe->run.piece++;
	scribe->run.start_ns = progress_ns(scribe);
	EUSTALL_TRY(eustall_trace_file_next(scribe->file));
	EUSTALL_TRY(write_header(scribe));
	return begin_piece(scribe);
}

static struct eustall_error *write_event(struct eustall_scribe *scribe,
					 const struct eustall_event *event)
{
	if (event->kind == EUSTALL_EVENT_PAUSE) {
		EUSTALL_TRY(write_pause(scribe, event->start_ns));
		scribe->paused = event->end_ns == EUSTALL_STILL_OPEN;
		scribe->paused_ns = event->start_ns;
		return NULL;
	}
	if (event->kind == EUSTALL_EVENT_ACQUITTAL || event->kind == EUSTALL_EVENT_RESET)
		scribe->streams[event->stream].awaits_verdict = false;
	if (event->kind == EUSTALL_EVENT_STREAM_FAILED) {
		struct eustall_scribe_stream *stream = &scribe->streams[event->stream];
		stream->failed_ns = event->start_ns;
		stream->failure = strdup(event->text);
		if (!stream->failure)
			return eustall_error_nomem();
	}
	return eustall_writer_add_event(scribe->writer, event);
}

static struct eustall_error *write_entry(struct eustall_scribe *scribe,
					 const struct eustall_entry *entry)
{
	if (entry->event.kind)
		return write_event(scribe, &entry->event);
	scribe->piece_has_reads = true;
	scribe->last_read_ns = EUSTALL_MAX(scribe->last_read_ns, entry->read.time_ns);
	scribe->streams[entry->event.stream].awaits_verdict |= entry->read.suspect;
	const struct eustall_code_source *code = &scribe->board->options.code;
	if (code->see_records)
		EUSTALL_TRY(code->see_records(code->context, &scribe->infos[entry->event.stream].gt,
					      entry->records, entry->read.record_count));
	return eustall_writer_add_read(scribe->writer, entry->event.stream, &entry->read,
				       entry->records);
}

static struct eustall_error *flush(struct eustall_scribe *scribe)
{
	EUSTALL_TRY(add_code(scribe, scribe->board->options.code.drain));
	EUSTALL_TRY(eustall_writer_flush(scribe->writer,
					 EUSTALL_MAX(scribe->horizon_ns, scribe->run.start_ns)));
	show_progress(scribe);
	return eustall_trace_file_check(scribe->file);
}

static int64_t next_look_for_code_ns(const struct eustall_scribe *scribe, int64_t now_ns,
				     int64_t flush_ns)
{
	if (now_ns - scribe->board->origin_ns - scribe->last_read_ns <= IDLE_NS)
		return now_ns + CODE_NS;
	return now_ns >= flush_ns ? now_ns + FLUSH_NS / 2
				  : EUSTALL_MIN(flush_ns, now_ns + FLUSH_NS / 2);
}

static struct eustall_error *write_trace(struct eustall_scribe *scribe)
{
	struct eustall_board *board = scribe->board;
	EUSTALL_TRY(begin_piece(scribe));
	int64_t flush_ns = eustall_now_ns() + FLUSH_NS;
	int64_t code_ns = board->options.code.drain ? 0 : INT64_MAX;
	for (struct eustall_entry *entry; eustall_queue_pop(
		     &board->queue, EUSTALL_MIN(flush_ns, code_ns), &entry, &scribe->horizon_ns);) {
		/* Between reads, so that a piece keeps the events that follow from its own. */
		bool switches = !(entry && entry->event.kind) && piece_is_full(scribe);
		struct eustall_error *error = switches ? switch_piece(scribe) : NULL;
		if (entry && !error)
			error = write_entry(scribe, entry);
		if (entry)
			eustall_queue_release(&board->queue, entry);
		EUSTALL_TRY(error);
		int64_t now_ns = eustall_now_ns();
		if (now_ns >= code_ns) {
			EUSTALL_TRY(add_code(scribe, board->options.code.drain));
			code_ns = next_look_for_code_ns(scribe, now_ns, flush_ns);
		}
		if (now_ns >= flush_ns) {
			flush_ns = now_ns + FLUSH_NS;
			EUSTALL_TRY(flush(scribe));
			eustall_queue_trim(&board->queue);
		}
	}
	/* If another thread failed, something is missing, which the lack of an end marker says. */
	if (eustall_board_has_failed(board))
		return flush(scribe);
	return end_piece(scribe, eustall_board_time_ns(board));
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
	struct eustall_scribe *scribe = argument;
	struct eustall_board *board = scribe->board;
	eustall_board_fail(board, write_trace(scribe));
	discard_rest(&board->queue);
	eustall_board_fail(board, eustall_trace_file_close(scribe->file));

	EUSTALL_HOLD(&board->lock);
	board->status.finished = true;
	eustall_board_wake_caller(board);
	return NULL;
}

struct eustall_error *eustall_scribe_start(struct eustall_scribe *scribe)
{
	scribe->run.started_unix_ns =
		eustall_clock_ns(CLOCK_REALTIME) - eustall_board_clock_ns(scribe->board);
	EUSTALL_TRY(eustall_trace_file_start(scribe->file));
	EUSTALL_TRY(write_header(scribe));
	return eustall_thread_start(&scribe->thread, "eustall-write", run, scribe);
}

struct eustall_error *eustall_scribe_commit(struct eustall_scribe *scribe)
{
	EUSTALL_TRY(eustall_trace_file_commit(scribe->file));
	scribe->committed = true;
	return NULL;
}
