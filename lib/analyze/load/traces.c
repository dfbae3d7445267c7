#include "load/traces.h"

#include <limits.h>
#include <stdio.h>

#include "base/limits.h"
#include "load/launches.h"
#include "load/streams.h"
#include "load/timeline.h"

/* A profile being stored, with the database's ids for its parts. */
struct stored_profile {
	const struct eustall_loader *loader;
	struct eustall_opened_trace *opened;
	struct eustall_trace_row trace;
	int64_t stream_ids[EUSTALL_MAX_STREAMS];
	int64_t *kernel_ids;
	/** For each place, its location's id less 1. */
	uint32_t *locations;
};

static void stored_profile_deinit(struct stored_profile *stored)
{
	free(stored->kernel_ids);
	free(stored->locations);
}

static int64_t own_exit_status(const struct eustall_trace *trace)
{
	for (size_t i = trace->events.count; i-- > 0;)
		if (trace->events.items[i].kind == EUSTALL_EVENT_EXIT &&
		    !*trace->events.items[i].text)
			return (int64_t)trace->events.items[i].value;
	return EUSTALL_NULL;
}

/* Each import draws a new id, but the same records give the same blocks. */
static struct eustall_error *digest_blocks(const struct eustall_trace *trace,
					   struct eustall_digest *ret)
{
	struct eustall_buffer all EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (uint32_t i = 0; i < trace->run.stream_count; i++)
		eustall_buffer_put_le(&all, trace->run.streams[i].gt.layout, 4);
	for (size_t i = 0; i < trace->blocks.count; i++) {
		eustall_buffer_put_le(&all, trace->blocks.items[i].checksum, 4);
		eustall_buffer_put_le(&all, trace->blocks.items[i].stored_bytes, 4);
		eustall_buffer_put_le(&all, trace->blocks.items[i].content_bytes, 4);
	}
	*ret = eustall_digest_of(all.data, all.size);
	return eustall_buffer_check(&all);
}

static struct eustall_error *add_trace(struct stored_profile *stored)
{
	const struct eustall_load_options *options = stored->loader->options;
	const struct eustall_profile *profile = stored->opened->profile;
	const struct eustall_run *run = &profile->trace->run;
	char *filter EUSTALL_AUTO(free) = NULL;
	if (asprintf(&filter, "%s%s%s", options->time_text ? " --time " : "",
		     eustall_or_empty(options->time_text),
		     options->exclude_drops ? " --exclude-drops" : "") < 0) {
		filter = NULL;
		return eustall_error_nomem();
	}
	bool timed = !run->imported;
	stored->trace = (struct eustall_trace_row){
		.piece = run->piece,
		.path = profile->trace->name,
		.tool = "eustall",
		.host = eustall_unless_empty(run->host),
		.kernel_release = eustall_unless_empty(run->kernel_release),
		.note = eustall_unless_empty(run->note),
		.started_unix_ns = eustall_value_if(timed, run->started_unix_ns),
		.file_unix_ns = EUSTALL_NULL,
		.start_ns = eustall_value_if(timed, profile->start_ns),
		.end_ns = eustall_value_if(timed, profile->end_ns),
		.complete = profile->complete,
		.loss_known = timed,
		.exit_status = own_exit_status(profile->trace),
		.filter = *filter ? filter + 1 : NULL,
		.launches_known = profile->launches.are_observed,
		.launches_timed = profile->launches.are_timed,
		.launches_missing =
			eustall_launches_may_be_short(&profile->launches, profile->trace),
	};
	struct eustall_origin origin = { profile->trace->name, stored->opened->fd, run->id.hex };
	struct eustall_digest content;
	/* A copy that lacks blocks, and a database of version 1 or 2, are still known by the id. */
	if (run->imported && profile->trace->finished && !profile->trace->gaps.count) {
		EUSTALL_TRY(digest_blocks(profile->trace, &content));
		origin.identity = content.hex;
		origin.former_identity = run->id.hex;
	}
	for (uint32_t i = 0; i < run->stream_count; i++) {
		const struct eustall_stream_profile *sums = &profile->streams[i];
		origin.fullness +=
			(int64_t)(sums->records + sums->excluded_records + sums->replayed_records +
				  (profile->counts_suspect ? 0 : sums->suspect_records));
	}
	return eustall_store_add_trace(stored->loader->store, &origin, &stored->trace);
}

static void add_remarks(const struct stored_profile *stored)
{
	struct eustall_store *store = stored->loader->store;
	const struct eustall_load_options *options = stored->loader->options;
	const struct eustall_trace *trace = stored->opened->trace;
	int64_t id = stored->trace.id;
	for (uint32_t i = 0; i < trace->run.command_count; i++)
		eustall_store_add_argument(
			store, &(struct eustall_argument_row){ id, i, trace->run.command[i] });
	eustall_load_limit_notices(store, stored->opened->profile, id);
	eustall_load_notice(store, id, "unusable_modules",
			    stored->opened->profile->recorded_code.complaint);
	if (options->time_text && options->start_ns >= trace->end_ns && !trace->run.piece) {
		char detail[PATH_MAX + 32];
		snprintf(detail, sizeof(detail), "%s%c%.3f", trace->name, EUSTALL_DETAIL_SEPARATOR,
			 eustall_seconds(trace->end_ns));
		eustall_load_notice(store, id, "range_past_end", detail);
	}
}

/* In the order of their numbers, which is that of their modules. */
static struct eustall_error *add_kernels(struct stored_profile *stored)
{
	const struct eustall_profile *profile = stored->opened->profile;
	for (size_t i = 0; i < profile->places.count; i++)
		if (profile->places.items[i].place.kernel < EUSTALL_AMBIGUOUS_CODE)
			stored->kernel_ids[profile->places.items[i].place.kernel] = EUSTALL_NULL;
	for (uint32_t number = 0; number < eustall_profile_kernel_count(profile); number++)
		if (stored->kernel_ids[number])
			EUSTALL_TRY(eustall_load_kernel(stored->loader->kernels, stored->opened,
							number, &stored->kernel_ids[number]));
	return NULL;
}

static int compare_places(const void *left, const void *right, void *context)
{
	const struct eustall_sampled_place *places = context;
	const struct eustall_place *a = &places[*(const uint32_t *)left].place;
	const struct eustall_place *b = &places[*(const uint32_t *)right].place;
	return a->kernel != b->kernel ? EUSTALL_COMPARE(a->kernel, b->kernel)
				      : EUSTALL_COMPARE(a->position, b->position);
}

/* Places differ, but two kernels of a profile can be one in the store. Rising ids rule that out. */
static bool has_distinct_locations(const struct stored_profile *stored)
{
	int64_t last = 0;
	for (uint32_t i = 0; i < eustall_profile_kernel_count(stored->opened->profile); i++) {
		if (stored->kernel_ids[i] && stored->kernel_ids[i] <= last)
			return false;
		last = EUSTALL_MAX(last, stored->kernel_ids[i]);
	}
	return true;
}

static struct eustall_error *add_locations(struct stored_profile *stored)
{
	const struct eustall_loader *loader = stored->loader;
	const struct eustall_profile *profile = stored->opened->profile;
	size_t count = profile->places.count;
	uint32_t *order EUSTALL_AUTO(free) = calloc(count + 1, sizeof(*order));
	if (!order)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++)
		order[i] = (uint32_t)i;
	/* Then ids do not depend on how threads took turns, and SQLite's indexes mostly append. */
	if (loader->options->detail.kernels == EUSTALL_NO_LIMIT || loader->options->detail.is_saved)
		qsort_r(order, count, sizeof(*order), compare_places, profile->places.items);
	if (has_distinct_locations(stored))
		eustall_store_expect_distinct_locations(loader->store);

	for (size_t i = 0; i < count; i++) {
		const struct eustall_sampled_place *sampled = &profile->places.items[order[i]];
		uint32_t kernel = (uint32_t)sampled->place.kernel;
		int64_t id =
			kernel >= EUSTALL_AMBIGUOUS_CODE
				? eustall_load_bare_location(loader->store, stored->trace.recording,
							     kernel, sampled->address)
				: eustall_load_code_location(
					  loader->store, stored->kernel_ids[kernel],
					  eustall_profile_kernel(profile, kernel),
					  sampled->place.position, sampled->address);
		stored->locations[order[i]] = (uint32_t)id - 1;
	}
	return NULL;
}

static void add_samples(const struct stored_profile *stored, uint32_t number)
{
	struct eustall_stream_profile *stream = &stored->opened->profile->streams[number];
	eustall_counts_renumber(&stream->samples, stored->locations);
	eustall_store_take_samples(stored->loader->store, stored->stream_ids[number],
				   &stream->samples, (int64_t)stream->sample_count);
}

static void add_slice_samples(const struct stored_profile *stored)
{
	const struct eustall_profile *profile = stored->opened->profile;
	const struct eustall_slice_sums *sums = &profile->place_slices;
	for (uint32_t i = 0; i < sums->counts.count; i++) {
		struct eustall_slice_key key;
		memcpy(&key, eustall_intern_key(&sums->keys, i), sizeof(key));
		struct eustall_timeline_row times = eustall_timeline_slice(profile, key.slice);
		eustall_store_add_slice_sample(
			stored->loader->store,
			&(struct eustall_slice_sample_row){
				.stream = stored->stream_ids[key.stream],
				.start_ns = times.start_ns,
				.end_ns = times.end_ns,
				.location = (int64_t)stored->locations[key.place] + 1,
				.sums = eustall_sums_of(&sums->counts.items[i],
							EUSTALL_ALL_REASONS),
			});
	}
}

struct eustall_error *eustall_load_trace(const struct eustall_loader *loader,
					 struct eustall_opened_trace *opened)
{
	const struct eustall_profile *profile = opened->profile;
	struct stored_profile stored EUSTALL_CLEANUP(stored_profile_deinit) = {
		.loader = loader,
		.opened = opened,
		.kernel_ids = calloc(eustall_profile_kernel_count(profile) + 1, sizeof(int64_t)),
		.locations = calloc(profile->places.count + 1, sizeof(uint32_t)),
	};
	if (!stored.kernel_ids || !stored.locations)
		return eustall_error_nomem();
	EUSTALL_TRY(add_trace(&stored));
	/* Even a trace that adds no samples can have a better listing, or the source. */
	EUSTALL_TRY(add_kernels(&stored));
	if (stored.trace.id == EUSTALL_NULL)
		return NULL;

	add_remarks(&stored);
	EUSTALL_TRY(
		eustall_load_streams(loader->store, profile, stored.trace.id, stored.stream_ids));
	EUSTALL_TRY(add_locations(&stored));
	EUSTALL_TRY(eustall_load_candidates(loader->kernels, opened, stored.trace.id));
	for (uint32_t number = 0; number < profile->trace->run.stream_count; number++) {
		add_samples(&stored, number);
		EUSTALL_TRY(eustall_load_timeline(loader, profile, number,
						  stored.stream_ids[number], stored.kernel_ids));
	}
	add_slice_samples(&stored);
	return eustall_load_launches(loader, profile, stored.trace.id);
}
