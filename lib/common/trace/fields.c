#include "trace/fields.h"

#include <stdio.h>

#include "base/limits.h"
#include "trace/chunk.h"

#define RUN_IMPORTED 1
#define MIN_STRING_BYTES 5

/* Each entry starts with its length, so that later versions can append fields to it. */
static size_t begin_entry(struct eustall_buffer *buffer)
{
	eustall_buffer_put_le(buffer, 0, 4);
	return buffer->size;
}

static void end_entry(struct eustall_buffer *buffer, size_t start)
{
	if (!buffer->failed)
		eustall_store_le(buffer->data + start - 4, buffer->size - start, 4);
}

static struct eustall_cursor take_entry(struct eustall_cursor *cursor)
{
	size_t size = eustall_cursor_le(cursor, 4);
	const uint8_t *data = eustall_cursor_take(cursor, size);
	return (struct eustall_cursor){ .data = data, .size = size, .failed = cursor->failed };
}

static int64_t take_time(struct eustall_cursor *cursor)
{
	int64_t time_ns = (int64_t)eustall_cursor_le(cursor, 8);
	cursor->failed |= !eustall_time_is_valid(time_ns);
	return time_ns;
}

static uint16_t take_u16(struct eustall_cursor *cursor)
{
	return (uint16_t)eustall_cursor_le(cursor, 2);
}

static uint32_t take_u32(struct eustall_cursor *cursor)
{
	return (uint32_t)eustall_cursor_le(cursor, 4);
}

static void put_stream(struct eustall_buffer *buffer, const struct eustall_stream_info *stream)
{
	const struct eustall_gt *gt = &stream->gt;
	const struct eustall_topology *t = &gt->topology;
	const uint32_t words[] = { stream->rate_cycles, gt->reference_clock_hz, gt->ring_bytes,
				   gt->flags };
	const uint16_t halves[] = { gt->layout,	  gt->pci_id,	      gt->revision,
				    gt->ip_major, gt->ip_minor,	      gt->id,
				    gt->tile,	  t->max_slices,      t->max_subslices,
				    t->max_eus,	  t->subslice_offset, t->subslice_stride,
				    t->eu_offset, t->eu_stride,	      t->threads_per_eu,
				    t->size_bytes };
	size_t start = begin_entry(buffer);
	eustall_buffer_put_string(buffer, gt->device_name);
	eustall_buffer_put_string(buffer, gt->pci_address);
	eustall_buffer_put_string(buffer, gt->driver);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(words); i++)
		eustall_buffer_put_le(buffer, words[i], 4);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(halves); i++)
		eustall_buffer_put_le(buffer, halves[i], 2);
	eustall_buffer_put(buffer, t->masks, t->size_bytes);
	eustall_buffer_put_le(buffer, gt->device_number, 2);
	eustall_buffer_put_le(buffer, t->local_memory_bytes, 4);
	end_entry(buffer, start);
}

static struct eustall_error *parse_topology(struct eustall_cursor *cursor,
					    struct eustall_topology *topology)
{
	topology->max_slices = take_u16(cursor);
	topology->max_subslices = take_u16(cursor);
	topology->max_eus = take_u16(cursor);
	topology->subslice_offset = take_u16(cursor);
	topology->subslice_stride = take_u16(cursor);
	topology->eu_offset = take_u16(cursor);
	topology->eu_stride = take_u16(cursor);
	topology->threads_per_eu = take_u16(cursor);
	topology->size_bytes = take_u16(cursor);
	const uint8_t *masks = eustall_cursor_take(cursor, topology->size_bytes);
	if (!masks)
		return eustall_cursor_check(cursor);
	if (!eustall_topology_is_valid(topology))
		return eustall_error_new("a topology's masks do not fit its maxima");
	memcpy(topology->masks, masks, topology->size_bytes);
	return NULL;
}

static struct eustall_error *parse_stream(struct eustall_cursor *outer,
					  struct eustall_stream_info *stream)
{
	struct eustall_cursor cursor = take_entry(outer);
	struct eustall_gt *gt = &stream->gt;
	snprintf(gt->device_name, sizeof(gt->device_name), "%s", eustall_cursor_string(&cursor));
	snprintf(gt->pci_address, sizeof(gt->pci_address), "%s", eustall_cursor_string(&cursor));
	snprintf(gt->driver, sizeof(gt->driver), "%s", eustall_cursor_string(&cursor));
	stream->rate_cycles = take_u32(&cursor);
	gt->reference_clock_hz = take_u32(&cursor);
	gt->ring_bytes = take_u32(&cursor);
	gt->flags = take_u32(&cursor);
	unsigned layout = take_u16(&cursor);
	if (layout >= EUSTALL_LAYOUT_COUNT)
		return eustall_error_new("record layout %u needs a newer eustall", layout);
	gt->layout = layout;
	gt->pci_id = take_u16(&cursor);
	gt->revision = take_u16(&cursor);
	gt->ip_major = take_u16(&cursor);
	gt->ip_minor = take_u16(&cursor);
	gt->id = take_u16(&cursor);
	gt->tile = take_u16(&cursor);
	EUSTALL_TRY(parse_topology(&cursor, &gt->topology));
	gt->device_number = eustall_cursor_left(&cursor) >= 2 ? take_u16(&cursor) : 0;
	gt->topology.local_memory_bytes = eustall_cursor_left(&cursor) >= 4 ? take_u32(&cursor) : 0;
	return NULL;
}

void eustall_put_run(struct eustall_buffer *buffer, const struct eustall_run *run)
{
	eustall_buffer_put_string(buffer, run->id.hex);
	eustall_buffer_put_le(buffer, run->piece, 4);
	eustall_buffer_put_le(buffer, run->imported ? RUN_IMPORTED : 0, 4);
	eustall_buffer_put_le(buffer, (uint64_t)run->start_ns, 8);
	eustall_buffer_put_le(buffer, (uint64_t)run->started_unix_ns, 8);
	eustall_buffer_put_string(buffer, run->host);
	eustall_buffer_put_string(buffer, run->kernel_release);
	eustall_buffer_put_string(buffer, run->note);
	eustall_buffer_put_le(buffer, run->command_count, 4);
	for (uint32_t i = 0; i < run->command_count; i++)
		eustall_buffer_put_string(buffer, run->command[i]);
	eustall_buffer_put_le(buffer, run->stream_count, 4);
	for (uint32_t i = 0; i < run->stream_count; i++)
		put_stream(buffer, &run->streams[i]);
}

static struct eustall_error *parse_command(struct eustall_cursor *cursor, struct eustall_run *run)
{
	run->command_count = take_u32(cursor);
	cursor->failed |= run->command_count > eustall_cursor_left(cursor) / MIN_STRING_BYTES;
	EUSTALL_TRY(eustall_cursor_check(cursor));
	const char **command = calloc(run->command_count + 1, sizeof(*command));
	if (!command)
		return eustall_error_nomem();
	run->command = command;
	for (uint32_t i = 0; i < run->command_count; i++)
		command[i] = eustall_cursor_string(cursor);
	return NULL;
}

struct eustall_error *eustall_parse_run(struct eustall_cursor *cursor, struct eustall_run *run)
{
	snprintf(run->id.hex, sizeof(run->id.hex), "%s", eustall_cursor_string(cursor));
	run->piece = take_u32(cursor);
	run->imported = take_u32(cursor) & RUN_IMPORTED;
	run->start_ns = take_time(cursor);
	run->started_unix_ns = (int64_t)eustall_cursor_le(cursor, 8);
	run->host = eustall_cursor_string(cursor);
	run->kernel_release = eustall_cursor_string(cursor);
	run->note = eustall_cursor_string(cursor);
	EUSTALL_TRY(parse_command(cursor, run));

	run->stream_count = take_u32(cursor);
	if (run->stream_count > EUSTALL_MAX_STREAMS)
		return eustall_error_new("it has %u streams, over the limit of %d",
					 run->stream_count, EUSTALL_MAX_STREAMS);
	struct eustall_stream_info *streams = calloc(run->stream_count + 1, sizeof(*streams));
	if (!streams)
		return eustall_error_nomem();
	run->streams = streams;
	for (uint32_t i = 0; i < run->stream_count; i++)
		EUSTALL_TRY(parse_stream(cursor, &streams[i]));
	return eustall_cursor_check(cursor);
}

void eustall_put_event(struct eustall_buffer *buffer, const struct eustall_event *event)
{
	size_t start = begin_entry(buffer);
	eustall_buffer_put_le(buffer, event->kind, 4);
	eustall_buffer_put_le(buffer, event->stream, 4);
	eustall_buffer_put_le(buffer, (uint64_t)event->start_ns, 8);
	eustall_buffer_put_le(buffer, (uint64_t)EUSTALL_MAX(event->start_ns, event->end_ns), 8);
	eustall_buffer_put_le(buffer, event->value, 8);
	eustall_buffer_put_string(buffer, event->text);
	end_entry(buffer, start);
}

struct eustall_error *eustall_parse_event(struct eustall_cursor *cursor,
					  struct eustall_event *event)
{
	struct eustall_cursor entry = take_entry(cursor);
	event->kind = take_u32(&entry);
	event->stream = take_u32(&entry);
	event->start_ns = take_time(&entry);
	event->end_ns = take_time(&entry);
	event->value = eustall_cursor_le(&entry, 8);
	event->text = eustall_cursor_string(&entry);
	entry.failed |= event->end_ns < event->start_ns;
	return eustall_cursor_check(&entry);
}

void eustall_put_load(struct eustall_buffer *buffer, const struct eustall_load *load)
{
	size_t start = begin_entry(buffer);
	eustall_buffer_put_le(buffer, load->id, 4);
	eustall_buffer_put_le(buffer, load->module, 4);
	eustall_buffer_put_le(buffer, load->pid, 4);
	eustall_buffer_put_le(buffer, (uint64_t)load->time_ns, 8);
	eustall_buffer_put_string(buffer, load->pci_address);
	eustall_buffer_put_le(buffer, load->address_count, 4);
	for (uint32_t i = 0; i < load->address_count; i++)
		eustall_buffer_put_le(buffer, load->addresses[i], 8);
	eustall_buffer_put_le(buffer, load->tile_mask, 4);
	eustall_buffer_put_le(buffer, load->key, 8);
	end_entry(buffer, start);
}

struct eustall_error *eustall_parse_load(struct eustall_cursor *cursor, struct eustall_load *load,
					 uint64_t *addresses)
{
	struct eustall_cursor entry = take_entry(cursor);
	load->id = take_u32(&entry);
	load->module = take_u32(&entry);
	load->pid = take_u32(&entry);
	load->time_ns = take_time(&entry);
	load->pci_address = eustall_cursor_string(&entry);
	load->address_count = take_u32(&entry);
	load->addresses = addresses;
	entry.failed |= load->address_count > eustall_cursor_left(&entry) / 8;
	for (uint32_t i = 0; i < load->address_count && !entry.failed; i++)
		addresses[i] = eustall_cursor_le(&entry, 8);
	load->tile_mask = eustall_cursor_left(&entry) ? take_u32(&entry) : 0;
	load->key = eustall_cursor_left(&entry) ? eustall_cursor_le(&entry, 8) : 0;
	return eustall_cursor_check(&entry);
}

void eustall_put_arguments(struct eustall_buffer *buffer, const struct eustall_arguments *arguments)
{
	eustall_buffer_put_le(buffer, arguments->size, 4);
	eustall_buffer_put(buffer, arguments->bytes, arguments->size);
	eustall_buffer_put(buffer, arguments->states, arguments->size);
}

bool eustall_parse_arguments(struct eustall_cursor *cursor, struct eustall_arguments *ret)
{
	ret->size = take_u32(cursor);
	cursor->failed |= ret->size > EUSTALL_MAX_PAYLOAD_BYTES;
	ret->bytes = eustall_cursor_take(cursor, ret->size);
	ret->states = (const enum eustall_byte_state *)eustall_cursor_take(cursor, ret->size);
	for (uint32_t i = 0; !cursor->failed && i < ret->size; i++)
		cursor->failed = ret->states[i] > EUSTALL_BYTE_POINTER;
	return !cursor->failed;
}

void eustall_put_definition(struct eustall_buffer *buffer,
			    const struct eustall_definition *definition)
{
	size_t start = begin_entry(buffer);
	eustall_buffer_put_le(buffer, definition->kind, 4);
	eustall_buffer_put_le(buffer, definition->process, 4);
	eustall_buffer_put_le(buffer, definition->number, 4);
	eustall_buffer_put_string(buffer, definition->text);
	const struct eustall_site *site = &definition->site;
	if (definition->kind == EUSTALL_DEFINE_NAMES)
		eustall_buffer_put_string(buffer, definition->names);
	if (definition->kind == EUSTALL_DEFINE_STACK)
		eustall_buffer_put(buffer, definition->frames, 4 * definition->frame_count);
	if (definition->kind == EUSTALL_DEFINE_SITE) {
		eustall_buffer_put_le(buffer, site->module_key, 8);
		eustall_buffer_put_le(buffer, (uint64_t)site->first_ns, 8);
		eustall_buffer_put_string(buffer, site->rank);
		eustall_buffer_put_string(buffer, site->pci_address);
		const uint32_t *size = site->geometry.group_size,
			       *count = site->geometry.group_count;
		const uint32_t numbers[] = { site->pid,
					     site->thread,
					     site->tile_mask,
					     site->stack,
					     site->device_local_memory_bytes,
					     site->geometry.local_memory_bytes,
					     size[0],
					     size[1],
					     size[2],
					     count[0],
					     count[1],
					     count[2] };
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(numbers); i++)
			eustall_buffer_put_le(buffer, numbers[i], 4);
		for (size_t i = 0; i < 3; i++)
			eustall_buffer_put_le(buffer, site->geometry.last_group_size[i], 4);
		eustall_buffer_put_le(buffer, site->geometry.chooser, 4);
		eustall_buffer_put_le(buffer, site->geometry.kind, 4);
	}
	if (definition->kind == EUSTALL_DEFINE_ARGUMENTS)
		eustall_put_arguments(buffer, &definition->arguments);
	if (definition->kind == EUSTALL_DEFINE_PICK) {
		eustall_buffer_put_le(buffer, (uint64_t)definition->pick.time_ns, 8);
		eustall_buffer_put_le(buffer, definition->pick.weight, 4);
		eustall_buffer_put_le(buffer, definition->pick.arguments, 4);
	}
	end_entry(buffer, start);
}

static void parse_site(struct eustall_cursor *entry, struct eustall_site *site)
{
	site->module_key = eustall_cursor_le(entry, 8);
	site->first_ns = take_time(entry);
	site->rank = eustall_cursor_string(entry);
	site->pci_address = eustall_cursor_string(entry);
	uint32_t *size = site->geometry.group_size, *count = site->geometry.group_count;
	uint32_t *const numbers[] = { &site->pid,
				      &site->thread,
				      &site->tile_mask,
				      &site->stack,
				      &site->device_local_memory_bytes,
				      &site->geometry.local_memory_bytes,
				      size,
				      size + 1,
				      size + 2,
				      count,
				      count + 1,
				      count + 2 };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(numbers); i++)
		*numbers[i] = take_u32(entry);
	if (eustall_cursor_left(entry) < sizeof(site->geometry.last_group_size))
		return;
	for (size_t i = 0; i < 3; i++)
		site->geometry.last_group_size[i] = take_u32(entry);
	uint32_t chooser = eustall_cursor_left(entry) < 4 ? 0 : take_u32(entry);
	if (chooser <= EUSTALL_CHOSEN_BY_RUNTIME)
		site->geometry.chooser = chooser;
	uint32_t kind = eustall_cursor_left(entry) < 4 ? 0 : take_u32(entry);
	if (kind <= EUSTALL_LAUNCH_SAME_DRAW)
		site->geometry.kind = kind;
}

static void parse_pick(struct eustall_cursor *entry, struct eustall_pick *pick)
{
	pick->time_ns = take_time(entry);
	pick->weight = take_u32(entry);
	pick->arguments = take_u32(entry);
	entry->failed |= !pick->weight;
}

bool eustall_parse_definition(struct eustall_cursor *cursor, struct eustall_definition *ret)
{
	struct eustall_cursor entry = take_entry(cursor);
	*ret = (struct eustall_definition){ .kind = take_u32(&entry) };
	ret->process = take_u32(&entry);
	ret->number = take_u32(&entry);
	ret->text = eustall_cursor_string(&entry);
	if (ret->kind == EUSTALL_DEFINE_NAMES)
		ret->names = eustall_cursor_string(&entry);
	if (ret->kind == EUSTALL_DEFINE_STACK) {
		ret->frame_count = eustall_cursor_left(&entry) / 4;
		ret->frames = eustall_cursor_take(&entry, 4 * ret->frame_count);
	}
	if (ret->kind == EUSTALL_DEFINE_SITE)
		parse_site(&entry, &ret->site);
	if (ret->kind == EUSTALL_DEFINE_ARGUMENTS)
		eustall_parse_arguments(&entry, &ret->arguments);
	if (ret->kind == EUSTALL_DEFINE_PICK)
		parse_pick(&entry, &ret->pick);
	return !entry.failed && ret->frame_count <= EUSTALL_MAX_STACK_FRAMES;
}

void eustall_put_launches(struct eustall_buffer *buffer, const struct eustall_launches *launches)
{
	eustall_buffer_put_le(buffer, launches->process, 4);
	eustall_buffer_put_le(buffer, launches->site, 4);
	eustall_buffer_put_le(buffer, (uint64_t)launches->start_ns, 8);
	eustall_buffer_put_le(buffer, (uint64_t)(launches->end_ns - launches->start_ns), 8);
	eustall_buffer_put_le(buffer, launches->count, 4);
	eustall_buffer_put_le(buffer, launches->timed_count, 4);
	eustall_buffer_put_le(buffer, launches->gpu_ns, 8);
}

bool eustall_parse_launches(struct eustall_cursor *cursor, struct eustall_launches *ret)
{
	ret->process = take_u32(cursor);
	ret->site = take_u32(cursor);
	ret->start_ns = take_time(cursor);
	int64_t span_ns = take_time(cursor);
	ret->end_ns = cursor->failed ? 0 : ret->start_ns + span_ns;
	ret->count = take_u32(cursor);
	ret->timed_count = take_u32(cursor);
	ret->gpu_ns = eustall_cursor_le(cursor, 8);
	return !cursor->failed && span_ns >= 0 && ret->gpu_ns <= EUSTALL_MAX_GPU_NS;
}
