#include "render/info.h"

#include "base/clock.h"
#include "base/limits.h"
#include "trace/block.h"

static struct eustall_error *count_records(struct eustall_info *info, uint64_t *stream_records)
{
	const struct eustall_trace *trace = info->trace;
	struct eustall_block *block EUSTALL_AUTO(eustall_block_destroy) = NULL;
	EUSTALL_TRY(eustall_block_create(eustall_best_loops(), &block));
	for (size_t i = 0; i < trace->blocks.count; i++) {
		const struct eustall_chunk *chunk = &trace->blocks.items[i];
		bool intact;
		EUSTALL_TRY(eustall_block_fetch(block, trace, chunk, &intact));
		info->damaged_parts += !intact;
		for (size_t read = 0; intact && read < block->reads.count; read++)
			stream_records[chunk->subject] +=
				block->reads.items[read].read.record_count;
	}
	return NULL;
}

static struct eustall_error *count_intact(struct eustall_info *info,
					  const struct eustall_chunk *chunks, size_t count,
					  size_t *intact_count)
{
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t i = 0; i < count; i++) {
		bool intact;
		EUSTALL_TRY(eustall_trace_fetch(info->trace, &chunks[i], &content, &intact));
		*intact_count += intact;
		info->damaged_parts += !intact;
	}
	return NULL;
}

static const char *stream_failure(const struct eustall_trace *trace, uint32_t stream)
{
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		if (event->kind == EUSTALL_EVENT_STREAM_FAILED &&
		    (event->stream == stream || event->stream == EUSTALL_ALL_STREAMS))
			return event->text;
	}
	return NULL;
}

static const struct eustall_topology *changed_topology(const struct eustall_trace *trace,
						       uint32_t stream)
{
	const struct eustall_run *closing = trace->closing_run;
	if (!closing || stream >= closing->stream_count)
		return NULL;
	const struct eustall_topology *first = &trace->run.streams[stream].gt.topology;
	const struct eustall_topology *last = &closing->streams[stream].gt.topology;
	size_t size = offsetof(struct eustall_topology, masks) + first->size_bytes;
	return memcmp(first, last, size) == 0 ? NULL : last;
}

static struct eustall_error *add_stream(struct eustall_info *info, uint32_t stream,
					uint64_t records)
{
	const struct eustall_stream_info *source = &info->trace->run.streams[stream];
	size_t index = 0;
	while (index < info->devices.count &&
	       strcmp(info->devices.items[index].identity->pci_address, source->gt.pci_address) !=
		       0)
		index++;
	if (index == info->devices.count)
		EUSTALL_TRY(EUSTALL_APPEND(&info->devices,
					   (struct eustall_info_device){ &source->gt }));

	struct eustall_info_gt gt = {
		.gt = &source->gt,
		.why_not = stream_failure(info->trace, stream),
		.stream = stream,
		.rate_cycles = source->rate_cycles,
		.records = records,
		.final_topology = changed_topology(info->trace, stream),
	};
	info->records += records;
	return EUSTALL_APPEND(&info->devices.items[index].gts, gt);
}

struct eustall_error *eustall_info_from_trace(const struct eustall_trace *trace, const char *path,
					      struct eustall_info *info)
{
	info->trace = trace;
	info->path = path;
	for (size_t i = 0; i < trace->gaps.count; i++)
		info->damaged_parts += !trace->gaps.items[i].is_truncation;

	uint64_t stream_records[EUSTALL_MAX_STREAMS] = { 0 };
	EUSTALL_TRY(count_records(info, stream_records));
	EUSTALL_TRY(count_intact(info, trace->modules.items, trace->modules.count, &info->modules));
	EUSTALL_TRY(count_intact(info, trace->sources.items, trace->sources.count, &info->sources));
	for (uint32_t stream = 0; stream < trace->run.stream_count; stream++)
		EUSTALL_TRY(add_stream(info, stream, stream_records[stream]));
	return NULL;
}

void eustall_info_deinit(struct eustall_info *info)
{
	for (size_t i = 0; i < info->devices.count; i++)
		free(info->devices.items[i].gts.items);
	free(info->devices.items);
}

struct eustall_number eustall_info_started(const struct eustall_run *run)
{
	struct eustall_number result = { "" };
	time_t seconds = run->started_unix_ns / EUSTALL_SECOND;
	struct tm fields;
	if (!run->imported && seconds > 0 && gmtime_r(&seconds, &fields))
		strftime(result.text, sizeof(result.text), "%Y-%m-%dT%H:%M:%SZ", &fields);
	return result;
}
