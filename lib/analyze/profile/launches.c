#include "profile/launches.h"

#include "base/limits.h"
#include "trace/fields.h"

/* Beyond the first, launches are summed by site and slice, and beyond the second by slice alone. */
#define MAX_SINGLE_TIMES 100000
#define MAX_TIMES 200000
#define MAX_FOLDED_SITES (1 << 20)
/* More than any run has, and little enough that sums over all sites and traces cannot overflow. */
#define MAX_LAUNCHES (INT64_C(1) << 48)
#define MAX_GPU_NS (INT64_C(1) << 54)

static struct eustall_error *fetch(struct eustall_trace_launches *launches,
				   struct eustall_trace *trace, const struct eustall_chunk *chunk,
				   struct eustall_buffer *content, struct eustall_cursor *ret)
{
	bool intact = false;
	if (chunk->content_bytes <= EUSTALL_MAX_BLOCK_BYTES)
		EUSTALL_TRY(eustall_trace_fetch(trace, chunk, content, &intact));
	*ret = (struct eustall_cursor){ .data = content->data, .size = intact ? content->size : 0 };
	launches->are_incomplete |= !intact;
	return intact ? NULL : EUSTALL_APPEND(&trace->gaps, eustall_chunk_gap(chunk));
}

static struct eustall_error *add_string(struct eustall_trace_launches *launches, const char *text,
					uint32_t *ret)
{
	return eustall_intern_add(&launches->strings, text, strlen(text) + 1, ret);
}

static struct eustall_error *add_kernel(struct eustall_trace_launches *launches,
					const struct eustall_definition *definition, uint32_t *ret)
{
	const struct eustall_site *site = &definition->site;
	struct eustall_launched_kernel new = { .code = EUSTALL_NOT_FOUND, .first_ns = INT64_MAX };
	EUSTALL_TRY(add_string(launches, definition->text, &new.symbol));
	const uint64_t key[] = { site->module_key, new.symbol };
	EUSTALL_TRY(eustall_intern_add(&launches->kernel_keys, key, sizeof(key), ret));
	if (*ret == launches->kernels.count)
		EUSTALL_TRY(EUSTALL_APPEND(&launches->kernels, new));
	struct eustall_launched_kernel *kernel = &launches->kernels.items[*ret];
	kernel->first_ns = EUSTALL_MIN(kernel->first_ns, site->first_ns);
	kernel->tile_mask |= site->tile_mask ?: UINT32_MAX;
	return NULL;
}

struct eustall_launched_kernel *
eustall_launches_find_kernel(const struct eustall_trace_launches *launches, uint64_t module_key,
			     const char *symbol)
{
	const uint64_t key[] = { module_key, eustall_intern_find(&launches->strings, symbol,
								 strlen(symbol) + 1) };
	uint32_t index = eustall_intern_find(&launches->kernel_keys, key, sizeof(key));
	return index < launches->kernels.count ? &launches->kernels.items[index] : NULL;
}

/* The sites that come too late share one for each kernel, process, device and kind. */
static struct eustall_error *fold_site(struct eustall_trace_launches *launches,
				       struct eustall_launch_site site, uint32_t *ret)
{
	launches->are_folded = true;
	site.site.geometry = (struct eustall_geometry){ .local_memory_bytes = EUSTALL_UNKNOWN_BYTES,
							.kind = site.site.geometry.kind };
	site.site.stack = 0;
	const uint32_t key[] = { site.process, site.kernel, site.pci_address, site.site.tile_mask,
				 site.site.geometry.kind };
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&launches->fold_keys, key, sizeof(key), &number));
	if (number == launches->fold_indexes.count) {
		EUSTALL_TRY(
			EUSTALL_APPEND(&launches->fold_indexes, (uint32_t)launches->sites.count));
		EUSTALL_TRY(EUSTALL_APPEND(&launches->sites, site));
	}
	*ret = launches->fold_indexes.items[number];
	return NULL;
}

static struct eustall_error *add_site(struct eustall_trace_launches *launches,
				      const struct eustall_definition *definition)
{
	if (launches->defined_sites.count == EUSTALL_MAX_COUNTED_SITES ||
	    launches->fold_indexes.count == MAX_FOLDED_SITES) {
		launches->are_incomplete = true;
		return NULL;
	}
	if (eustall_definitions_find(&launches->defined_sites, definition->process,
				     definition->number) != EUSTALL_NOT_FOUND)
		return NULL;
	uint32_t index = (uint32_t)launches->sites.count;
	struct eustall_launch_site new = { definition->site, definition->process,
					   .kernel = EUSTALL_NOT_FOUND };
	EUSTALL_TRY(add_string(launches, EUSTALL_TAKE(new.site.rank), &new.rank));
	EUSTALL_TRY(add_string(launches, EUSTALL_TAKE(new.site.pci_address), &new.pci_address));
	if (*definition->text)
		EUSTALL_TRY(add_kernel(launches, definition, &new.kernel));
	if (launches->defined_sites.count < EUSTALL_MAX_LAUNCH_SITES)
		EUSTALL_TRY(EUSTALL_APPEND(&launches->sites, new));
	else
		EUSTALL_TRY(fold_site(launches, new, &index));
	return eustall_definitions_add(&launches->defined_sites, definition->process,
				       definition->number, index);
}

static struct eustall_error *define(struct eustall_trace_launches *launches,
				    const struct eustall_definition *definition)
{
	launches->are_observed |= definition->kind == EUSTALL_DEFINE_OBSERVED;
	launches->are_timed |= definition->kind == EUSTALL_DEFINE_OBSERVED && definition->number;
	launches->are_incomplete |= definition->kind == EUSTALL_DEFINE_INCOMPLETE;
	if (definition->kind == EUSTALL_DEFINE_ARGUMENTS || definition->kind == EUSTALL_DEFINE_PICK)
		return eustall_picks_define(&launches->picks, definition);
	return definition->kind == EUSTALL_DEFINE_SITE
		       ? add_site(launches, definition)
		       : eustall_call_stacks_define(&launches->stacks, definition);
}

struct eustall_error *eustall_launches_read_sites(struct eustall_trace_launches *launches,
						  struct eustall_trace *trace)
{
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	uint64_t size = 0;
	/* What was skipped over may have been sites. */
	for (size_t i = 0; i < trace->gaps.count; i++)
		launches->are_incomplete |= !trace->gaps.items[i].is_truncation;
	for (size_t i = 0; i < trace->sites.count; i++) {
		struct eustall_cursor entries;
		EUSTALL_TRY(fetch(launches, trace, &trace->sites.items[i], &content, &entries));
		if ((size += entries.size) > eustall_max_event_bytes(trace->size_bytes)) {
			launches->are_incomplete = true;
			break;
		}
		for (struct eustall_definition definition; eustall_cursor_left(&entries);)
			if (eustall_parse_definition(&entries, &definition) &&
			    strlen(definition.text) <= EUSTALL_MAX_NAME_BYTES)
				EUSTALL_TRY(define(launches, &definition));
			else
				launches->are_incomplete = true;
	}
	for (size_t i = 0; i < launches->sites.count; i++) {
		struct eustall_launch_site *site = &launches->sites.items[i];
		EUSTALL_TRY(eustall_call_stacks_find(&launches->stacks, site->process,
						     site->site.stack, &site->stack));
	}
	return NULL;
}

static void add_sums(struct eustall_launch_sums *sums, const struct eustall_launches *more)
{
	sums->launches += more->count;
	sums->timed_launches += more->timed_count;
	sums->gpu_ns += (int64_t)more->gpu_ns;
}

/* A launch and its GPU time come apart, and meet again here by their site and time. */
static struct eustall_error *add_time(struct eustall_trace_launches *launches, uint32_t site,
				      const struct eustall_launches *more, int64_t time_ns,
				      int64_t slice_ns)
{
	bool is_range = launches->sites.items[site].kernel == EUSTALL_NOT_FOUND;
	bool is_single = is_range || more->start_ns == more->end_ns;
	int64_t slice_start_ns = time_ns / slice_ns * slice_ns;
	const struct {
		int64_t key[3];
		size_t limit;
	} choices[] = {
		{ { site, more->start_ns, more->end_ns }, is_single ? MAX_SINGLE_TIMES : 0 },
		{ { site, slice_start_ns, slice_start_ns + slice_ns }, MAX_TIMES },
		{ { EUSTALL_NOT_FOUND, slice_start_ns, slice_start_ns + slice_ns }, SIZE_MAX },
	};
	for (size_t i = 0; i < (is_range ? 1 : EUSTALL_ARRAY_SIZE(choices)); i++) {
		const int64_t *key = choices[i].key;
		uint32_t index =
			eustall_intern_find(&launches->time_keys, key, sizeof(choices[i].key));
		if (index == EUSTALL_NOT_FOUND && launches->times.count >= choices[i].limit)
			continue;
		if (index == EUSTALL_NOT_FOUND) {
			EUSTALL_TRY(eustall_intern_add(&launches->time_keys, key,
						       sizeof(choices[i].key), &index));
			EUSTALL_TRY(EUSTALL_APPEND(
				&launches->times,
				(struct eustall_launch_time){ (uint32_t)key[0], key[1], key[2] }));
		}
		add_sums(&launches->times.items[index].sums, more);
		break;
	}
	return NULL;
}

struct summing {
	struct eustall_trace_launches *launches;
	const struct eustall_trace *trace;
	struct eustall_launch_filter filter;
	struct eustall_windows pauses;
	struct eustall_launch_sums total;
};

static void summing_deinit(struct summing *summing)
{
	free(summing->pauses.list.items);
}

/* A piece gets launches a little sooner than it gets reads. */
static int64_t within_piece(const struct eustall_trace *trace, int64_t time_ns)
{
	return EUSTALL_MAX(EUSTALL_MIN(time_ns, trace->end_ns - 1), trace->run.start_ns);
}

/* A sum is closed just after either end of a pause, so its start tells its side. */
static bool is_counted(struct summing *summing, int64_t start_ns, int64_t time_ns)
{
	return time_ns >= summing->filter.start_ns && time_ns < summing->filter.end_ns &&
	       !eustall_windows_touch(&summing->pauses, start_ns, start_ns);
}

static void locate_picks(struct summing *summing)
{
	struct eustall_trace_launches *launches = summing->launches;
	const struct eustall_run *run = &summing->trace->run;
	for (size_t i = 0; i < launches->picks.all.count; i++) {
		struct eustall_picked_launch *pick = &launches->picks.all.items[i];
		int64_t time_ns = within_piece(summing->trace, pick->time_ns);
		pick->site = eustall_definitions_find(&launches->defined_sites, pick->process,
						      pick->site);
		pick->is_inside = (!run->piece || pick->time_ns >= run->start_ns) &&
				  is_counted(summing, time_ns, time_ns);
	}
}

static struct eustall_error *add_launches(struct summing *summing,
					  const struct eustall_launches *more)
{
	struct eustall_trace_launches *launches = summing->launches;
	uint32_t site =
		eustall_definitions_find(&launches->defined_sites, more->process, more->site);
	if (site == EUSTALL_NOT_FOUND ||
	    summing->total.launches + summing->total.timed_launches > MAX_LAUNCHES ||
	    summing->total.gpu_ns > MAX_GPU_NS) {
		launches->are_incomplete = true;
		return NULL;
	}
	int64_t start_ns = within_piece(summing->trace, more->start_ns);
	int64_t time_ns =
		within_piece(summing->trace, more->start_ns + (more->end_ns - more->start_ns) / 2);
	if (!is_counted(summing, start_ns, time_ns))
		return NULL;
	add_sums(&summing->total, more);
	add_sums(&launches->sites.items[site].sums, more);
	bool is_repeat = launches->sites.items[site].site.geometry.kind == EUSTALL_LAUNCH_SAME_DRAW;
	return summing->filter.slice_ns && !is_repeat
		       ? add_time(launches, site, more, time_ns, summing->filter.slice_ns)
		       : NULL;
}

struct eustall_error *eustall_launches_sum(struct eustall_trace_launches *launches,
					   struct eustall_trace *trace,
					   struct eustall_launch_filter filter)
{
	struct summing summing EUSTALL_CLEANUP(summing_deinit) = { launches, trace, filter };
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		if (event->kind == EUSTALL_EVENT_PAUSE && event->stream == EUSTALL_ALL_STREAMS)
			EUSTALL_TRY(
				EUSTALL_APPEND(&summing.pauses.list,
					       (struct eustall_window){ .start_ns = event->start_ns,
									.end_ns = event->end_ns }));
	}
	eustall_windows_merge(&summing.pauses);
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t i = 0; i < trace->launches.count; i++) {
		struct eustall_cursor entries;
		EUSTALL_TRY(fetch(launches, trace, &trace->launches.items[i], &content, &entries));
		for (struct eustall_launches more; eustall_cursor_left(&entries);)
			if (eustall_parse_launches(&entries, &more))
				EUSTALL_TRY(add_launches(&summing, &more));
			else
				launches->are_incomplete = true;
	}
	locate_picks(&summing);
	return eustall_picks_weigh(launches);
}

/* A trace that was cut short can have samples of launches that were yet to be written. */
bool eustall_launches_may_be_short(const struct eustall_trace_launches *launches,
				   const struct eustall_trace *trace)
{
	return (launches->are_observed || launches->sites.count) &&
	       (launches->are_incomplete || !trace->finished);
}

void eustall_trace_launches_deinit(struct eustall_trace_launches *launches)
{
	eustall_call_stacks_deinit(&launches->stacks);
	eustall_intern_deinit(&launches->strings);
	eustall_intern_deinit(&launches->kernel_keys);
	eustall_intern_deinit(&launches->time_keys);
	eustall_intern_deinit(&launches->fold_keys);
	eustall_definitions_deinit(&launches->defined_sites);
	eustall_picks_deinit(&launches->picks);
	free(launches->fold_indexes.items);
	free(launches->kernels.items);
	free(launches->sites.items);
	free(launches->times.items);
	*launches = (struct eustall_trace_launches){ 0 };
}
