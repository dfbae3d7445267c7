#include "trace/reader.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "trace/fields.h"
#include "trace/scan.h"

/* What opening a trace must remember from one chunk to the next. */
struct opening {
	struct eustall_trace *trace;
	struct eustall_scan scan;
	bool has_run;
	/** Every read up to this time lies before the current chunk. */
	int64_t marked_ns;
	uint64_t description_bytes;
	uint64_t kernel_loads;
};

static struct eustall_error *check_sizes(const struct eustall_chunk *chunk)
{
	bool is_file = chunk->type == EUSTALL_CHUNK_MODULE || chunk->type == EUSTALL_CHUNK_SOURCE;
	size_t limit = is_file ? EUSTALL_MAX_MODULE_BYTES : EUSTALL_MAX_BLOCK_BYTES;
	/* What does not compress grows a little. */
	if (chunk->content_bytes <= limit && chunk->stored_bytes <= limit + limit / 64)
		return NULL;
	return eustall_error_new(
		"%s of %s is over the limit of %s", is_file ? "a module or source" : "a block",
		eustall_format_size(EUSTALL_MAX(chunk->content_bytes, chunk->stored_bytes)).text,
		eustall_format_size(limit).text);
}

struct eustall_error *eustall_trace_fetch(const struct eustall_trace *trace,
					  const struct eustall_chunk *chunk,
					  struct eustall_buffer *content, bool *intact)
{
	*intact = false;
	content->size = 0;
	/* The stored bytes go behind the content, which saves a second large allocation. */
	uint8_t *room = eustall_buffer_reserve(content, (size_t)chunk->content_bytes +
								chunk->stored_bytes + 1);
	if (!room)
		return eustall_error_nomem();
	uint8_t *stored = room + chunk->content_bytes;
	size_t size;
	EUSTALL_TRY(eustall_read_up_to(trace->fd, trace->name,
				       (off_t)chunk->offset + EUSTALL_CHUNK_HEADER_BYTES, stored,
				       chunk->stored_bytes, &size));
	if (size == chunk->stored_bytes)
		EUSTALL_TRY(eustall_chunk_unpack(trace->unpacker, chunk, stored, room, intact));
	content->size = *intact ? chunk->content_bytes : 0;
	room[content->size] = '\0';
	return NULL;
}

struct eustall_gap eustall_chunk_gap(const struct eustall_chunk *chunk)
{
	return (struct eustall_gap){
		.stream = chunk->type == EUSTALL_CHUNK_BLOCK ? chunk->subject : EUSTALL_ALL_STREAMS,
		.start_ns = chunk->first_ns,
		.end_ns = chunk->last_ns,
	};
}

/* Hand memory over to the trace, or free it if that fails. */
static struct eustall_error *keep(struct eustall_trace *trace, const void *memory)
{
	struct eustall_error *error = EUSTALL_APPEND(&trace->allocations, (void *)memory);
	if (error)
		free((void *)memory);
	return error;
}

static struct eustall_error *over_limit(const char *what, uint64_t limit)
{
	return eustall_error_new("it has more %s than the limit of %s", what,
				 eustall_format_count(limit).text);
}

/* The content stays with the trace, as strings point into it. Damage gives an empty cursor. */
static struct eustall_error *fetch_description(struct opening *opening,
					       const struct eustall_chunk *chunk,
					       struct eustall_cursor *ret)
{
	struct eustall_trace *trace = opening->trace;
	*ret = (struct eustall_cursor){ 0 };
	opening->description_bytes += chunk->content_bytes;
	if (opening->description_bytes > eustall_max_event_bytes(trace->size_bytes))
		return over_limit("bytes of events", eustall_max_event_bytes(trace->size_bytes));

	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	bool intact;
	EUSTALL_TRY(eustall_trace_fetch(trace, chunk, &content, &intact));
	if (!intact)
		return EUSTALL_APPEND(&trace->gaps, eustall_chunk_gap(chunk));
	*ret = (struct eustall_cursor){ content.data, content.size };
	return keep(trace, EUSTALL_TAKE(content.data));
}

static struct eustall_error *take_run(struct opening *opening, const struct eustall_chunk *chunk)
{
	struct eustall_trace *trace = opening->trace;
	struct eustall_cursor cursor;
	EUSTALL_TRY(fetch_description(opening, chunk, &cursor));
	if (!cursor.data)
		return NULL;

	struct eustall_run *run = calloc(1, sizeof(*run));
	if (!run)
		return eustall_error_nomem();
	EUSTALL_TRY(keep(trace, run));
	EUSTALL_TRY(EUSTALL_RESERVE(&trace->allocations, 2));
	struct eustall_error *error = eustall_parse_run(&cursor, run);
	trace->allocations.items[trace->allocations.count++] = (void *)run->command;
	trace->allocations.items[trace->allocations.count++] = (void *)run->streams;
	if (error)
		return error;

	if (chunk->type == EUSTALL_CHUNK_END)
		trace->closing_run = run;
	/* The closing snapshot stands in for a destroyed header. */
	if (!opening->has_run)
		trace->run = *run;
	opening->has_run = true;
	return NULL;
}

static struct eustall_error *take_events(struct opening *opening, const struct eustall_chunk *chunk)
{
	struct eustall_trace *trace = opening->trace;
	struct eustall_cursor cursor;
	EUSTALL_TRY(fetch_description(opening, chunk, &cursor));
	while (eustall_cursor_left(&cursor)) {
		struct eustall_event event;
		EUSTALL_TRY(eustall_parse_event(&cursor, &event));
		if (event.kind > 0 && event.kind < EUSTALL_EVENT_KIND_END)
			EUSTALL_TRY(EUSTALL_APPEND(&trace->events, event));
	}
	return NULL;
}

static struct eustall_error *take_loads(struct opening *opening, const struct eustall_chunk *chunk)
{
	struct eustall_trace *trace = opening->trace;
	struct eustall_cursor cursor;
	EUSTALL_TRY(fetch_description(opening, chunk, &cursor));
	uint64_t *addresses = malloc(cursor.size + 1);
	if (!addresses)
		return eustall_error_nomem();
	EUSTALL_TRY(keep(trace, addresses));
	while (eustall_cursor_left(&cursor)) {
		struct eustall_load load;
		EUSTALL_TRY(eustall_parse_load(&cursor, &load, addresses));
		addresses += load.address_count;
		opening->kernel_loads += EUSTALL_MAX(load.address_count, 1);
		if (opening->kernel_loads > EUSTALL_MAX_KERNEL_LOADS)
			return over_limit("loads of kernels", EUSTALL_MAX_KERNEL_LOADS);
		EUSTALL_TRY(EUSTALL_APPEND(&trace->loads, load));
	}
	return NULL;
}

/* Most are never needed, but damage must show whatever the report. */
static struct eustall_error *take_source_digests(struct eustall_trace *trace,
						 const struct eustall_chunk *chunk)
{
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	bool intact;
	EUSTALL_TRY(eustall_trace_fetch(trace, chunk, &content, &intact));
	return intact ? EUSTALL_APPEND(&trace->source_digests, *chunk)
		      : EUSTALL_APPEND(&trace->gaps, eustall_chunk_gap(chunk));
}

/* Whatever was skipped since the last mark lies between that one and this. */
static struct eustall_error *take_mark(struct opening *opening, const struct eustall_chunk *chunk)
{
	struct eustall_trace *trace = opening->trace;
	if (opening->scan.skipped)
		EUSTALL_TRY(EUSTALL_APPEND(&trace->gaps, (struct eustall_gap){
								 .stream = EUSTALL_ALL_STREAMS,
								 .start_ns = opening->marked_ns,
								 .end_ns = trace->end_ns,
							 }));
	opening->scan.skipped = false;
	opening->marked_ns = EUSTALL_MAX(opening->marked_ns, chunk->last_ns);
	return NULL;
}

static struct eustall_error *take_chunk(struct opening *opening, const struct eustall_chunk *chunk)
{
	struct eustall_trace *trace = opening->trace;
	if (chunk->type < EUSTALL_CHUNK_RUN || chunk->type > EUSTALL_CHUNK_SOURCE_DIGESTS)
		return NULL;
	EUSTALL_TRY(check_sizes(chunk));
	trace->end_ns = EUSTALL_MAX(trace->end_ns, chunk->last_ns);

	switch ((enum eustall_chunk_type)chunk->type) {
	case EUSTALL_CHUNK_RUN:
		EUSTALL_TRY(take_mark(opening, chunk));
		return take_run(opening, chunk);
	case EUSTALL_CHUNK_BLOCK:
		return EUSTALL_APPEND(&trace->blocks, *chunk);
	case EUSTALL_CHUNK_EVENTS:
		return take_events(opening, chunk);
	case EUSTALL_CHUNK_LOADS:
		return take_loads(opening, chunk);
	case EUSTALL_CHUNK_MODULE:
		if (trace->modules.count == EUSTALL_MAX_MODULES)
			return over_limit("modules", EUSTALL_MAX_MODULES);
		return EUSTALL_APPEND(&trace->modules, *chunk);
	case EUSTALL_CHUNK_SOURCE:
		return EUSTALL_APPEND(&trace->sources, *chunk);
	case EUSTALL_CHUNK_SOURCE_DIGESTS:
		return take_source_digests(trace, chunk);
	case EUSTALL_CHUNK_LISTING:
		return EUSTALL_APPEND(&trace->listings, *chunk);
	case EUSTALL_CHUNK_SITES:
		return EUSTALL_APPEND(&trace->sites, *chunk);
	case EUSTALL_CHUNK_LAUNCHES:
		return EUSTALL_APPEND(&trace->launches, *chunk);
	case EUSTALL_CHUNK_MARK:
		return take_mark(opening, chunk);
	case EUSTALL_CHUNK_END:
		trace->finished = true;
		EUSTALL_TRY(take_mark(opening, chunk));
		return take_run(opening, chunk);
	}
	return NULL;
}

/* Bytes after the end marker are damage; a whole trace there would be lost without a word. */
static struct eustall_error *check_tail(struct opening *opening, const struct eustall_chunk *end)
{
	struct eustall_trace *trace = opening->trace;
	uint64_t offset = end->offset + EUSTALL_CHUNK_HEADER_BYTES + end->stored_bytes;
	if (offset == trace->size_bytes)
		return NULL;
	uint8_t start[EUSTALL_TRACE_MAGIC_BYTES];
	size_t size;
	EUSTALL_TRY(eustall_read_up_to(trace->fd, trace->name, (off_t)offset, start, sizeof(start),
				       &size));
	if (eustall_trace_has_magic(start, size))
		return eustall_error_new(
			"it holds several traces back to back; give each as a file of its own");
	return EUSTALL_APPEND(&trace->gaps, eustall_chunk_gap(end));
}

/* Each stream is whole up to the last mark, or further if no block of it can be missing. */
static struct eustall_error *add_truncation(struct opening *opening, size_t blocks_before_damage)
{
	struct eustall_trace *trace = opening->trace;
	int64_t whole_until_ns[EUSTALL_MAX_STREAMS];
	for (uint32_t stream = 0; stream < EUSTALL_MAX_STREAMS; stream++)
		whole_until_ns[stream] = EUSTALL_MAX(opening->marked_ns, trace->run.start_ns);
	for (size_t i = 0; i < blocks_before_damage; i++) {
		const struct eustall_chunk *block = &trace->blocks.items[i];
		whole_until_ns[block->subject] =
			EUSTALL_MAX(whole_until_ns[block->subject], block->last_ns);
	}
	for (uint32_t stream = 0; stream < trace->run.stream_count; stream++)
		EUSTALL_TRY(EUSTALL_APPEND(
			&trace->gaps, (struct eustall_gap){ stream, true, whole_until_ns[stream],
							    EUSTALL_UNKNOWN_TIME }));
	return NULL;
}

static struct eustall_error *check_streams(const struct eustall_trace *trace)
{
	uint32_t count = trace->run.stream_count;
	bool sound = count > 0;
	for (size_t i = 0; i < trace->blocks.count; i++)
		sound &= trace->blocks.items[i].subject < count;
	for (size_t i = 0; i < trace->events.count; i++)
		sound &= trace->events.items[i].stream < count ||
			 trace->events.items[i].stream == EUSTALL_ALL_STREAMS;
	return sound ? NULL : eustall_error_new("it refers to a stream that it does not describe");
}

static struct eustall_error *explain_missing_run(const struct opening *opening, unsigned version)
{
	if (version > EUSTALL_TRACE_VERSION && !opening->scan.has_tag)
		return eustall_error_new(
			"it has trace format version %u, and this eustall reads up to version %d; upgrade eustall",
			version, EUSTALL_TRACE_VERSION);
	return eustall_error_new("its header is damaged or cut short");
}

static int compare_subjects(const void *left, const void *right)
{
	return EUSTALL_COMPARE(((const struct eustall_chunk *)left)->subject,
			       ((const struct eustall_chunk *)right)->subject);
}

const struct eustall_chunk *eustall_trace_source_digests(const struct eustall_trace *trace,
							 const struct eustall_chunk *module)
{
	return trace->source_digests.count
		       ? bsearch(module, trace->source_digests.items, trace->source_digests.count,
				 sizeof(*module), compare_subjects)
		       : NULL;
}

static struct eustall_error *read_chunks(struct eustall_trace *trace)
{
	uint8_t start[EUSTALL_TRACE_MAGIC_BYTES + 1] = { 0 };
	size_t size;
	EUSTALL_TRY(eustall_read_up_to(trace->fd, trace->name, 0, start, sizeof(start), &size));
	if (!eustall_trace_has_magic(start, size))
		return eustall_error_new(
			size ? "it is not an eustall trace; databases and other tools' profiles are for eustall analyze"
			     : "it is empty");

	struct opening opening = { trace, { trace->fd, trace->name, trace->size_bytes } };
	struct eustall_chunk chunk;
	size_t blocks_before_damage = 0;
	for (bool found = true; found && !trace->finished;) {
		EUSTALL_TRY(eustall_scan_next(&opening.scan, &chunk, &found));
		if (found)
			EUSTALL_TRY(take_chunk(&opening, &chunk));
		if (!opening.scan.skipped)
			blocks_before_damage = trace->blocks.count;
	}
	trace->version = start[EUSTALL_TRACE_MAGIC_BYTES];
	if (!opening.has_run)
		return explain_missing_run(&opening, trace->version);
	trace->end_ns = EUSTALL_MAX(trace->end_ns, trace->run.start_ns);
	EUSTALL_SORT(&trace->listings, compare_subjects);
	EUSTALL_SORT(&trace->source_digests, compare_subjects);
	EUSTALL_TRY(check_streams(trace));
	return trace->finished ? check_tail(&opening, &chunk)
			       : add_truncation(&opening, blocks_before_damage);
}

struct eustall_error *eustall_trace_open(int fd, const char *name, struct eustall_trace **ret)
{
	struct stat status;
	if (fstat(fd, &status) < 0)
		return eustall_error_os(errno, "cannot read %s", name);
	struct eustall_trace *trace EUSTALL_AUTO(eustall_trace_close) = calloc(1, sizeof(*trace));
	if (!trace || !(trace->unpacker = eustall_unpacker_create()))
		return eustall_error_nomem();
	trace->fd = fd;
	trace->name = name;
	/* A trace that is still growing is read up to here. */
	trace->size_bytes = (uint64_t)status.st_size;

	struct eustall_error *error = read_chunks(trace);
	if (error)
		return eustall_error_wrap(error, "cannot read %s", name);
	*ret = EUSTALL_TAKE(trace);
	return NULL;
}

void eustall_trace_close(struct eustall_trace *trace)
{
	if (!trace)
		return;
	for (size_t i = 0; i < trace->allocations.count; i++)
		free(trace->allocations.items[i]);
	free(trace->allocations.items);
	free(trace->events.items);
	free(trace->loads.items);
	free(trace->gaps.items);
	free(trace->blocks.items);
	free(trace->modules.items);
	free(trace->sources.items);
	free(trace->source_digests.items);
	free(trace->listings.items);
	free(trace->sites.items);
	free(trace->launches.items);
	eustall_unpacker_destroy(trace->unpacker);
	free(trace);
}
