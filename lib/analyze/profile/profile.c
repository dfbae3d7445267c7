#include "profile/profile.h"

#include "base/text.h"
#include "profile/tally.h"

#define MIN_SLICE_NS (10 * EUSTALL_MS)
#define DEFAULT_SLICES 200

static int64_t round_slice_ns(int64_t duration_ns)
{
	for (int64_t decade = MIN_SLICE_NS;; decade *= 10) {
		static const int steps[] = { 1, 2, 5 };
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(steps); i++)
			if (duration_ns / DEFAULT_SLICES <= decade * steps[i])
				return decade * steps[i];
	}
}

static struct eustall_error *choose_times(struct eustall_profile *profile,
					  const struct eustall_profile_options *options)
{
	const struct eustall_trace *trace = profile->trace;
	if (trace->run.imported)
		return options->has_time_range || options->slice_ns || options->exclude_drops
			       ? eustall_error_new(
					 "imported records have no times or drops, which --time, --slice and --exclude-drops need")
			       : NULL;

	profile->start_ns = trace->run.start_ns;
	profile->end_ns = trace->end_ns;
	if (options->has_time_range) {
		int64_t start_ns = EUSTALL_MAX(profile->start_ns, options->start_ns);
		int64_t end_ns = EUSTALL_MIN(profile->end_ns, options->end_ns);
		profile->start_ns = EUSTALL_MIN(start_ns, profile->end_ns);
		profile->end_ns = EUSTALL_MAX(end_ns, profile->start_ns);
	}
	int64_t duration_ns = profile->end_ns - profile->start_ns;
	profile->slice_ns = options->slice_ns ? options->slice_ns : round_slice_ns(duration_ns);
	if (duration_ns / profile->slice_ns > EUSTALL_MAX_SLICES)
		return eustall_error_new("--slice gives more slices than the limit of %s",
					 eustall_format_count(EUSTALL_MAX_SLICES).text);
	return NULL;
}

static struct eustall_error *add_loss(struct eustall_profile *profile, uint32_t subject,
				      struct eustall_window window)
{
	for (uint32_t stream = 0; stream < profile->trace->run.stream_count; stream++)
		if (subject == stream || subject == EUSTALL_ALL_STREAMS)
			EUSTALL_TRY(EUSTALL_APPEND(&profile->streams[stream].losses.list, window));
	return NULL;
}

static bool is_loss(const struct eustall_event *event, struct eustall_window *ret)
{
	*ret = (struct eustall_window){ .start_ns = event->start_ns, .end_ns = event->end_ns };
	if (event->kind == EUSTALL_EVENT_OVERFLOW) {
		ret->cause = EUSTALL_LOSS_OVERFLOW;
	} else if (event->kind == EUSTALL_EVENT_BACKLOG) {
		ret->cause = EUSTALL_LOSS_BACKLOG;
	} else if (event->kind == EUSTALL_EVENT_RESET) {
		ret->cause = EUSTALL_LOSS_RESET;
		ret->inferred = event->value == EUSTALL_RESET_INFERRED;
	} else {
		return false;
	}
	return true;
}

static struct eustall_error *add_recorded_losses(struct eustall_profile *profile)
{
	const struct eustall_trace *trace = profile->trace;
	const struct eustall_event *events = trace->events.items;
	struct eustall_window window;
	uint64_t count = 0;
	for (size_t i = 0; i < trace->events.count; i++)
		if (is_loss(&events[i], &window) || events[i].kind == EUSTALL_EVENT_RESTART ||
		    events[i].kind == EUSTALL_EVENT_PAUSE)
			count += events[i].stream == EUSTALL_ALL_STREAMS ? trace->run.stream_count
									 : 1;
	if (count > eustall_max_windows(trace->size_bytes))
		return eustall_error_new(
			"it has more drop windows than the limit of %s",
			eustall_format_count(eustall_max_windows(trace->size_bytes)).text);

	for (size_t i = 0; i < trace->events.count; i++)
		if (is_loss(&events[i], &window))
			EUSTALL_TRY(add_loss(profile, events[i].stream, window));
	return NULL;
}

static struct eustall_error *add_gaps(struct eustall_profile *profile)
{
	const struct eustall_trace *trace = profile->trace;
	profile->complete = trace->gaps.count == 0;
	for (size_t i = 0; i < trace->gaps.count; i++) {
		const struct eustall_gap *gap = &trace->gaps.items[i];
		struct eustall_window window = {
			.cause = gap->is_truncation ? EUSTALL_LOSS_TRUNCATION : EUSTALL_LOSS_DAMAGE,
			.start_ns = gap->start_ns,
			.end_ns = gap->end_ns,
		};
		EUSTALL_TRY(add_loss(profile, gap->stream, window));
	}
	return NULL;
}

static void clip_losses(struct eustall_windows *losses,
			const struct eustall_profile_options *options)
{
	size_t kept = 0;
	for (size_t i = 0; i < losses->list.count; i++) {
		struct eustall_window window = losses->list.items[i];
		if (window.end_ns < options->start_ns || window.start_ns >= options->end_ns)
			continue;
		window.start_ns = EUSTALL_MAX(window.start_ns, options->start_ns);
		if (window.cause != EUSTALL_LOSS_TRUNCATION)
			window.end_ns = EUSTALL_MIN(window.end_ns, options->end_ns);
		losses->list.items[kept++] = window;
	}
	losses->list.count = kept;
}

static struct eustall_error *index_sources(struct eustall_profile *profile)
{
	struct eustall_trace *trace = profile->trace;
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t i = 0; i < trace->sources.count; i++) {
		const struct eustall_chunk *chunk = &trace->sources.items[i];
		if (chunk->content_bytes > EUSTALL_MAX_SOURCE_BYTES)
			continue;
		bool intact;
		EUSTALL_TRY(eustall_trace_fetch(trace, chunk, &content, &intact));
		if (!intact) {
			EUSTALL_TRY(EUSTALL_APPEND(&trace->gaps, eustall_chunk_gap(chunk)));
			continue;
		}
		const char *path = (const char *)content.data;
		size_t size = strlen(path) + 1;
		if (size > content.size || size > EUSTALL_MAX_NAME_BYTES)
			return eustall_error_new("an embedded source file is malformed");
		uint32_t number;
		EUSTALL_TRY(eustall_intern_add(&profile->source_paths, path, size, &number));
		if (number == profile->source_chunks.count)
			EUSTALL_TRY(EUSTALL_APPEND(&profile->source_chunks, chunk));
		else
			profile->source_chunks.items[number] = chunk;
	}
	return NULL;
}

static struct eustall_error *fill(struct eustall_profile *profile,
				  const struct eustall_profile_options *options)
{
	uint32_t stream_count = profile->trace->run.stream_count;
	profile->streams = calloc(stream_count, sizeof(*profile->streams));
	if (!profile->streams)
		return eustall_error_nomem();
	EUSTALL_TRY(choose_times(profile, options));
	profile->launches.stacks.keeps_runtimes = options->keeps_runtime_frames;
	EUSTALL_TRY(eustall_launches_read_sites(&profile->launches, profile->trace));
	EUSTALL_TRY(eustall_launches_sum(
		&profile->launches, profile->trace,
		(struct eustall_launch_filter){
			options->has_time_range ? options->start_ns : INT64_MIN,
			options->has_time_range ? options->end_ns : INT64_MAX,
			options->needs_launch_times ? profile->slice_ns : 0 }));
	EUSTALL_TRY(eustall_code_from_trace(&profile->recorded_code, profile->trace,
					    &profile->launches, options->known_modules));
	profile->unlaunched_samples =
		calloc(profile->recorded_code.kernels.count + 1, sizeof(uint64_t));
	if (!profile->unlaunched_samples)
		return eustall_error_nomem();
	EUSTALL_TRY(index_sources(profile));
	EUSTALL_TRY(add_recorded_losses(profile));
	for (uint32_t i = 0; i < stream_count; i++)
		EUSTALL_TRY(eustall_find_resets(profile->trace, i, &profile->streams[i].resets,
						&profile->streams[i].losses));
	EUSTALL_TRY(eustall_tally(profile, options));
	EUSTALL_TRY(add_gaps(profile));
	for (uint32_t stream = 0; stream < stream_count; stream++) {
		eustall_windows_merge(&profile->streams[stream].losses);
		if (options->has_time_range)
			clip_losses(&profile->streams[stream].losses, options);
	}
	return NULL;
}

struct eustall_error *eustall_profile_create(struct eustall_trace *trace,
					     const struct eustall_profile_options *options,
					     struct eustall_profile **ret)
{
	struct eustall_profile *profile EUSTALL_AUTO(eustall_profile_destroy) =
		calloc(1, sizeof(*profile));
	if (!profile)
		return eustall_error_nomem();
	profile->trace = trace;
	profile->given_code = options->given_code;
	profile->counts_suspect = options->count_suspect;
	profile->has_kernel_times = options->needs_kernel_times;
	struct eustall_error *error = fill(profile, options);
	if (error)
		return eustall_error_wrap(error, "cannot analyze %s", trace->name);
	/* Which addresses fit must not depend on how the threads took turns. */
	if (profile->has_too_many_addresses && options->threads > 1) {
		struct eustall_profile_options alone = *options;
		alone.threads = 1;
		eustall_profile_destroy(EUSTALL_TAKE(profile));
		return eustall_profile_create(trace, &alone, ret);
	}
	*ret = EUSTALL_TAKE(profile);
	return NULL;
}

void eustall_profile_drop_sums(struct eustall_profile *profile)
{
	for (uint32_t i = 0; profile->streams && i < profile->trace->run.stream_count; i++) {
		struct eustall_stream_profile *stream = &profile->streams[i];
		free(stream->losses.list.items);
		free(stream->slices.items);
		eustall_buffer_deinit(&stream->samples);
		eustall_buffer_deinit(&stream->timeline);
		eustall_reset_findings_deinit(&stream->resets);
	}
	free(EUSTALL_TAKE(profile->streams));
	free(EUSTALL_TAKE(profile->unlaunched_samples));
	eustall_trace_launches_deinit(&profile->launches);
	free(EUSTALL_TAKE(profile->places.items));
	free(EUSTALL_TAKE(profile->place_slices.counts.items));
	eustall_intern_deinit(&profile->place_slices.keys);
}

void eustall_profile_destroy(struct eustall_profile *profile)
{
	if (!profile)
		return;
	eustall_profile_drop_sums(profile);
	free(profile->source_chunks.items);
	eustall_intern_deinit(&profile->source_paths);
	eustall_candidates_deinit(&profile->candidates);
	eustall_code_deinit(&profile->recorded_code);
	free(profile);
}
