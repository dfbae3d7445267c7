#include "collect/launches.h"

#include "base/clock.h"
#include "command/secrets.h"
#include "trace/fields.h"

/* Sums are taken less often when many sites are active, which keeps the trace small. */
#define MIN_SUM_PERIOD_NS (20 * EUSTALL_MS)
#define MAX_SUM_PERIOD_NS (400 * EUSTALL_MS)
#define PERIOD_PER_SITE_NS EUSTALL_MS
#define MAX_SYMBOL_BYTES (1 << 20)
#define MAX_DEFINITION_BYTES (256 << 20)

struct eustall_site_sums {
	uint64_t launches;
	uint64_t timed_launches;
	uint64_t gpu_ns;
	/** An index into the output's `gpus`. */
	size_t gpu;
};

/* Its entry, or else a free one. Past the room for them, a GPU counts as unknown. */
static size_t find_gpu(const struct eustall_launch_output *output, const char *pci_address)
{
	for (size_t i = 1; *pci_address && i < EUSTALL_ARRAY_SIZE(output->gpus); i++)
		if (!*output->gpus[i].pci_address ||
		    strcmp(output->gpus[i].pci_address, pci_address) == 0)
			return i;
	return 0;
}

static size_t add_gpu(struct eustall_launch_output *output, const char *pci_address)
{
	size_t gpu = find_gpu(output, pci_address);
	snprintf(output->gpus[gpu].pci_address, sizeof(output->gpus->pci_address), "%s",
		 pci_address);
	return gpu;
}

int64_t eustall_launches_last_ns(const struct eustall_launch_output *output,
				 const char *pci_address)
{
	return EUSTALL_MAX(output->gpus[find_gpu(output, pci_address)].launched_ns,
			   output->gpus->launched_ns);
}

static struct eustall_error *write_launches(const struct eustall_process_launches *launches,
					    struct eustall_launch_output *output,
					    const struct eustall_launches *more)
{
	int64_t *last_ns = &output->gpus[launches->sites.items[more->site - 1].gpu].launched_ns;
	if (more->count)
		*last_ns = EUSTALL_MAX(*last_ns, more->start_ns);
	return eustall_writer_add_launches(output->writer, more);
}

static struct eustall_error *write_definition(const struct eustall_launch_output *output,
					      const struct eustall_definition *definition)
{
	if (output->names && definition->kind == EUSTALL_DEFINE_FRAME)
		EUSTALL_TRY(eustall_frame_names_add(output->names, definition->text));
	return eustall_writer_add_definition(output->writer, definition);
}

static int64_t trace_time_ns(const struct eustall_launch_output *output, int64_t time_ns,
			     int64_t now_ns)
{
	return EUSTALL_MAX(EUSTALL_MIN(time_ns, now_ns), output->origin_ns) - output->origin_ns;
}

struct eustall_error *eustall_launches_define(struct eustall_process_launches *launches,
					      struct eustall_launch_output *output,
					      const struct eustall_hook_message *message,
					      char *const *parts)
{
	struct eustall_definition definition = { .process = launches->process,
						 .number = (uint32_t)message->handle,
						 .text = parts[EUSTALL_PART_NAME] };
	size_t size = message->part_bytes[EUSTALL_PART_DEFINITION];
	struct eustall_hook_site site = { 0 };
	char rank[sizeof(launches->area->rank) + 1] = "";
	bool is_sound = launches->area && !launches->is_broken &&
			message->handle <= 2 * EUSTALL_HOOK_MAX_SITES &&
			strlen(definition.text) < MAX_SYMBOL_BYTES &&
			launches->definitions.size < MAX_DEFINITION_BYTES;
	if (is_sound && message->kind == EUSTALL_HOOK_FRAME) {
		definition.kind = EUSTALL_DEFINE_FRAME;
		is_sound = message->handle == ++launches->frame_count &&
			   strlen(definition.text) < EUSTALL_MAX_FRAME_BYTES;
	} else if (is_sound && message->kind == EUSTALL_HOOK_STACK) {
		definition.kind = EUSTALL_DEFINE_STACK;
		definition.frames = (const uint8_t *)parts[EUSTALL_PART_DEFINITION];
		definition.frame_count = size / sizeof(uint32_t);
		is_sound = message->handle == ++launches->stack_count &&
			   definition.frame_count <= EUSTALL_MAX_STACK_FRAMES;
	} else if (is_sound) {
		memcpy(&site, parts[EUSTALL_PART_DEFINITION], EUSTALL_MIN(size, sizeof(site)));
		definition.kind = EUSTALL_DEFINE_SITE;
		definition.site = (struct eustall_site){
			.module_key = message->module_key,
			.first_ns = trace_time_ns(output, message->time_ns, eustall_now_ns()),
			.rank = memcpy(rank, launches->area->rank, sizeof(rank) - 1),
			.pci_address = message->pci_address,
			.pid = launches->pid,
			.thread = site.thread,
			.tile_mask = message->tile_mask,
			.stack = site.stack,
			.device_local_memory_bytes = site.device_local_memory_bytes,
			.geometry = site.geometry,
		};
		is_sound = size == sizeof(site) && message->handle == launches->sites.count + 1 &&
			   message->handle <= EUSTALL_HOOK_MAX_SITES;
		if (is_sound)
			EUSTALL_TRY(EUSTALL_APPEND(
				&launches->sites,
				(struct eustall_site_sums){
					.gpu = add_gpu(output, message->pci_address) }));
		/* No sums can be older than this. */
		if (launches->sites.count == 1)
			launches->summed_ns = definition.site.first_ns;
	}
	launches->is_broken |= !is_sound;
	if (!is_sound)
		return NULL;
	char frame[EUSTALL_MAX_FRAME_BYTES];
	if (definition.kind == EUSTALL_DEFINE_FRAME)
		EUSTALL_TRY(eustall_mask_frame(&definition.text, frame));
	if (output->has_pieces)
		eustall_put_definition(&launches->definitions, &definition);
	EUSTALL_TRY(eustall_buffer_check(&launches->definitions));
	return write_definition(output, &definition);
}

struct eustall_error *eustall_launches_take_pick(struct eustall_process_launches *launches,
						 struct eustall_launch_output *output,
						 const struct eustall_hook_message *message,
						 char *const *parts)
{
	bool is_sound = !launches->is_broken && message->handle <= launches->sites.count;
	const struct eustall_received_pick pick = { message, parts, launches->process,
						    trace_time_ns(output, message->time_ns,
								  eustall_now_ns()) };
	if (is_sound && output->picks)
		EUSTALL_TRY(eustall_pick_relay_take(
			output->picks, output->has_pieces ? &launches->latest_picks : NULL, &pick,
			output->writer, &is_sound));
	launches->is_broken |= !is_sound;
	return NULL;
}

static struct eustall_error *write_log(struct eustall_process_launches *launches,
				       struct eustall_launch_output *output, bool *is_whole_ret)
{
	uint64_t end = launches->area->logged;
	int64_t now_ns = eustall_now_ns();
	launches->is_broken |= end - launches->log_position > EUSTALL_HOOK_LOG_ENTRIES;
	for (; !launches->is_broken && launches->log_position != end; launches->log_position++) {
		struct eustall_hook_event event =
			launches->area->log[launches->log_position % EUSTALL_HOOK_LOG_ENTRIES];
		launches->is_broken = !event.site || event.kind > EUSTALL_HOOK_RANGE ||
				      (uint64_t)event.duration_ns > EUSTALL_MAX_GPU_NS;
		/* Its site was defined after the ring was last read. */
		if (launches->is_broken || event.site > launches->sites.count)
			break;
		int64_t time_ns = trace_time_ns(output, event.time_ns, now_ns);
		EUSTALL_TRY(write_launches(
			launches, output,
			&(struct eustall_launches){
				.process = launches->process,
				.site = event.site,
				.start_ns = time_ns,
				.end_ns =
					time_ns +
					(event.kind == EUSTALL_HOOK_RANGE ? event.duration_ns : 0),
				.count = event.kind == EUSTALL_HOOK_LAUNCHED,
				.timed_count = event.kind == EUSTALL_HOOK_TIMED,
				.gpu_ns = event.kind == EUSTALL_HOOK_TIMED ? event.duration_ns : 0,
			}));
		/* The sums only grow once the log is full. */
		launches->summed_ns = EUSTALL_MAX(launches->summed_ns, time_ns);
	}
	*is_whole_ret = launches->log_position == end;
	return NULL;
}

static struct eustall_error *write_sums(struct eustall_process_launches *launches,
					struct eustall_launch_output *output, int64_t now_ns)
{
	int64_t period_ns = 0;
	for (size_t i = 0; !launches->is_broken && i < launches->sites.count; i++) {
		const struct eustall_hook_sums *shared = &launches->area->sums[i + 1];
		struct eustall_site_sums *old = &launches->sites.items[i],
					 new = { shared->launches, shared->timed_launches,
						 shared->gpu_ns, old->gpu };
		struct eustall_site_sums more = { new.launches - old->launches,
						  new.timed_launches - old->timed_launches,
						  new.gpu_ns - old->gpu_ns };
		launches->is_broken = (more.launches | more.timed_launches) > UINT32_MAX ||
				      more.gpu_ns > EUSTALL_MAX_GPU_NS;
		if (launches->is_broken || !(more.launches | more.timed_launches))
			continue;
		*old = new;
		period_ns += PERIOD_PER_SITE_NS;
		EUSTALL_TRY(write_launches(
			launches, output,
			&(struct eustall_launches){ launches->process, (uint32_t)i + 1,
						    EUSTALL_MIN(launches->summed_ns, now_ns),
						    now_ns, (uint32_t)more.launches,
						    (uint32_t)more.timed_launches, more.gpu_ns }));
	}
	launches->summed_ns = now_ns;
	launches->due_ns =
		now_ns + EUSTALL_MAX(EUSTALL_MIN(period_ns, MAX_SUM_PERIOD_NS), MIN_SUM_PERIOD_NS);
	return NULL;
}

struct eustall_error *eustall_launches_write(struct eustall_process_launches *launches,
					     struct eustall_launch_output *output, bool is_urgent)
{
	if (!launches->sites.count || launches->is_broken)
		return NULL;
	bool is_whole;
	EUSTALL_TRY(write_log(launches, output, &is_whole));
	int64_t now_ns = EUSTALL_MAX(eustall_now_ns() - output->origin_ns, 0);
	return is_urgent || (is_whole && now_ns >= launches->due_ns)
		       ? write_sums(launches, output, now_ns)
		       : NULL;
}

void eustall_launches_begin_afresh(struct eustall_process_launches *launches)
{
	if (!launches->sites.count)
		return;
	launches->area->reusable = launches->log_position;
	launches->area->pick_round++;
}

struct eustall_error *eustall_launches_begin_piece(struct eustall_process_launches *launches,
						   struct eustall_launch_output *output)
{
	struct eustall_cursor kept = { .data = launches->definitions.data,
				       .size = launches->definitions.size };
	for (struct eustall_definition definition;
	     eustall_cursor_left(&kept) && eustall_parse_definition(&kept, &definition);)
		EUSTALL_TRY(write_definition(output, &definition));
	eustall_launches_begin_afresh(launches);
	return output->picks ? eustall_pick_relay_repeat(output->picks, &launches->latest_picks,
							 output->writer)
			     : NULL;
}

void eustall_launches_deinit(struct eustall_process_launches *launches,
			     struct eustall_launch_output *output)
{
	if (output->picks)
		eustall_pick_relay_end_process(output->picks, &launches->latest_picks);
	free(launches->sites.items);
	eustall_buffer_deinit(&launches->definitions);
}
