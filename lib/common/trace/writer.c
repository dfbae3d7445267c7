#include "trace/writer.h"

#include "base/file.h"
#include "base/text.h"
#include "trace/encoder.h"
#include "trace/fields.h"

#define MAX_LIST_BYTES (1 << 20)

/* Entries that wait for the next flush. */
struct pending_list {
	enum eustall_chunk_type type;
	struct eustall_buffer content;
	int64_t first_ns;
	int64_t last_ns;
};

struct eustall_writer {
	int fd;
	const char *name;
	uint64_t size_bytes;
	uint32_t sequence;
	uint32_t tag;
	int64_t marked_ns;
	struct eustall_packer packer;
	struct pending_list events;
	struct pending_list loads;
	struct pending_list sites;
	struct pending_list launches;
	uint32_t stream_count;
	struct {
		enum eustall_layout layout;
		/** Made at the stream's first read. */
		struct eustall_encoder *encoder;
	} streams[EUSTALL_MAX_STREAMS];
};

static struct eustall_error *write_parts(struct eustall_writer *writer, struct eustall_chunk chunk,
					 const struct eustall_part *parts, size_t part_count,
					 enum eustall_packing packing)
{
	chunk.sequence = writer->sequence++;
	chunk.tag = writer->tag;
	EUSTALL_TRY(eustall_chunk_pack(&writer->packer, &chunk, parts, part_count, packing));
	const struct eustall_buffer *output = &writer->packer.output;
	EUSTALL_TRY(eustall_write_all(writer->fd, writer->name, output->data, output->size));
	writer->size_bytes += output->size;
	return NULL;
}

static struct eustall_chunk chunk_at(enum eustall_chunk_type type, int64_t time_ns)
{
	return (struct eustall_chunk){ .type = type, .first_ns = time_ns, .last_ns = time_ns };
}

static struct eustall_error *write_buffer(struct eustall_writer *writer, struct eustall_chunk chunk,
					  const struct eustall_buffer *content)
{
	EUSTALL_TRY(eustall_buffer_check(content));
	if (content->size > EUSTALL_MAX_BLOCK_BYTES)
		return eustall_error_new("cannot write %s: a description is over the limit of %s",
					 writer->name,
					 eustall_format_size(EUSTALL_MAX_BLOCK_BYTES).text);
	return write_parts(writer, chunk, &(struct eustall_part){ content->data, content->size }, 1,
			   EUSTALL_PACK_GENERAL);
}

static struct eustall_error *write_run(struct eustall_writer *writer, struct eustall_chunk chunk,
				       const struct eustall_run *run)
{
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_put_run(&content, run);
	return write_buffer(writer, chunk, &content);
}

struct eustall_error *eustall_writer_create(int fd, const char *name, const struct eustall_run *run,
					    struct eustall_writer **ret)
{
	if (run->stream_count > EUSTALL_MAX_STREAMS)
		return eustall_error_new("%u streams are over the limit of %d", run->stream_count,
					 EUSTALL_MAX_STREAMS);
	struct eustall_writer *writer EUSTALL_AUTO(eustall_writer_destroy) =
		calloc(1, sizeof(*writer));
	if (!writer)
		return eustall_error_nomem();
	writer->fd = fd;
	writer->name = name;
	writer->tag = (uint32_t)strtoull(run->id.hex + 16, NULL, 16) + run->piece;
	writer->marked_ns = run->start_ns;
	writer->events.type = EUSTALL_CHUNK_EVENTS;
	writer->loads.type = EUSTALL_CHUNK_LOADS;
	writer->stream_count = run->stream_count;
	for (uint32_t i = 0; i < run->stream_count; i++)
		writer->streams[i].layout = run->streams[i].gt.layout;

	EUSTALL_TRY(write_run(writer, chunk_at(EUSTALL_CHUNK_RUN, run->start_ns), run));
	*ret = EUSTALL_TAKE(writer);
	return NULL;
}

static struct eustall_error *write_list(struct eustall_writer *writer, struct pending_list *list)
{
	if (!list->content.size)
		return NULL;
	struct eustall_chunk chunk = { .type = list->type,
				       .first_ns = list->first_ns,
				       .last_ns = list->last_ns };
	EUSTALL_TRY(write_buffer(writer, chunk, &list->content));
	list->content.size = 0;
	return NULL;
}

static struct eustall_error *write_lists(struct eustall_writer *writer)
{
	EUSTALL_TRY(write_list(writer, &writer->loads));
	EUSTALL_TRY(write_list(writer, &writer->sites));
	EUSTALL_TRY(write_list(writer, &writer->launches));
	return write_list(writer, &writer->events);
}

static struct eustall_error *write_block(struct eustall_writer *writer, uint32_t stream)
{
	/* These go first, so that no cut leaves records without what is known about them. */
	EUSTALL_TRY(write_lists(writer));

	struct eustall_encoded_block block;
	EUSTALL_TRY(eustall_encoder_take(writer->streams[stream].encoder, &block));
	struct eustall_chunk chunk = { .type = EUSTALL_CHUNK_BLOCK,
				       .subject = stream,
				       .first_ns = block.first_ns,
				       .last_ns = block.last_ns };
	return write_parts(writer, chunk, block.parts, block.part_count, block.packing);
}

struct eustall_error *eustall_writer_add_read(struct eustall_writer *writer, uint32_t stream,
					      const struct eustall_read *read,
					      const uint8_t *records)
{
	struct eustall_encoder **encoder = &writer->streams[stream].encoder;
	if (!*encoder)
		EUSTALL_TRY(eustall_encoder_create(writer->streams[stream].layout,
						   eustall_best_loops(), encoder));
	if (eustall_encoder_is_full(*encoder, read->record_count))
		EUSTALL_TRY(write_block(writer, stream));

	for (uint32_t position = 0;;) {
		EUSTALL_TRY(eustall_encoder_add(*encoder, read, records, &position));
		if (position == read->record_count)
			return NULL;
		EUSTALL_TRY(write_block(writer, stream));
	}
}

static void widen(struct pending_list *list, int64_t start_ns, int64_t end_ns)
{
	if (!list->content.size)
		list->first_ns = list->last_ns = start_ns;
	list->first_ns = EUSTALL_MIN(list->first_ns, start_ns);
	list->last_ns = EUSTALL_MAX(list->last_ns, EUSTALL_MAX(start_ns, end_ns));
}

static struct eustall_error *settle(struct eustall_writer *writer, struct pending_list *list)
{
	EUSTALL_TRY(eustall_buffer_check(&list->content));
	return list->content.size > MAX_LIST_BYTES ? write_lists(writer) : NULL;
}

struct eustall_error *eustall_writer_add_event(struct eustall_writer *writer,
					       const struct eustall_event *event)
{
	widen(&writer->events, event->start_ns, event->end_ns);
	eustall_put_event(&writer->events.content, event);
	return settle(writer, &writer->events);
}

struct eustall_error *eustall_writer_add_load(struct eustall_writer *writer,
					      const struct eustall_load *load)
{
	widen(&writer->loads, load->time_ns, load->time_ns);
	eustall_put_load(&writer->loads.content, load);
	return settle(writer, &writer->loads);
}

struct eustall_error *eustall_writer_add_definition(struct eustall_writer *writer,
						    const struct eustall_definition *definition)
{
	writer->sites.type = EUSTALL_CHUNK_SITES;
	widen(&writer->sites, writer->marked_ns, writer->marked_ns);
	eustall_put_definition(&writer->sites.content, definition);
	return settle(writer, &writer->sites);
}

/* The chunk does not get their times, which would stretch a trace that was cut short. */
struct eustall_error *eustall_writer_add_launches(struct eustall_writer *writer,
						  const struct eustall_launches *launches)
{
	writer->launches.type = EUSTALL_CHUNK_LAUNCHES;
	widen(&writer->launches, writer->marked_ns, writer->marked_ns);
	eustall_put_launches(&writer->launches.content, launches);
	return settle(writer, &writer->launches);
}

static struct eustall_error *check_file_size(const char *what, size_t size)
{
	if (size <= EUSTALL_MAX_MODULE_BYTES)
		return NULL;
	return eustall_error_new("%s is larger than the limit of %s", what,
				 eustall_format_size(EUSTALL_MAX_MODULE_BYTES).text);
}

struct eustall_error *eustall_writer_add_module(struct eustall_writer *writer, uint32_t id,
						const void *elf, size_t size)
{
	EUSTALL_TRY(check_file_size("a module", size));
	struct eustall_chunk chunk = chunk_at(EUSTALL_CHUNK_MODULE, writer->marked_ns);
	chunk.subject = id;
	return write_parts(writer, chunk, &(struct eustall_part){ elf, size }, 1,
			   EUSTALL_PACK_GENERAL);
}

struct eustall_error *eustall_writer_add_source(struct eustall_writer *writer, const char *path,
						const void *text, size_t size)
{
	const struct eustall_part parts[] = { { path, strlen(path) + 1 }, { text, size } };
	EUSTALL_TRY(check_file_size(path, parts[0].size + size));
	return write_parts(writer, chunk_at(EUSTALL_CHUNK_SOURCE, writer->marked_ns), parts,
			   EUSTALL_ARRAY_SIZE(parts), EUSTALL_PACK_GENERAL);
}

struct eustall_error *eustall_writer_add_source_digests(struct eustall_writer *writer,
							uint32_t module,
							const struct eustall_buffer *content)
{
	struct eustall_chunk chunk = chunk_at(EUSTALL_CHUNK_SOURCE_DIGESTS, writer->marked_ns);
	chunk.subject = module;
	return write_buffer(writer, chunk, content);
}

struct eustall_error *eustall_writer_add_packed(struct eustall_writer *writer, uint32_t type,
						uint8_t *packed, size_t size)
{
	struct eustall_chunk chunk;
	if (size < EUSTALL_CHUNK_HEADER_BYTES || !eustall_chunk_parse_header(packed, &chunk) ||
	    chunk.type != type || chunk.stored_bytes != size - EUSTALL_CHUNK_HEADER_BYTES ||
	    chunk.content_bytes > EUSTALL_MAX_BLOCK_BYTES)
		return NULL;
	chunk.sequence = writer->sequence++;
	chunk.tag = writer->tag;
	chunk.first_ns = chunk.last_ns = writer->marked_ns;
	eustall_chunk_format_header(&chunk, packed);
	writer->size_bytes += size;
	return eustall_write_all(writer->fd, writer->name, packed, size);
}

static struct eustall_error *write_pending(struct eustall_writer *writer)
{
	EUSTALL_TRY(write_lists(writer));
	for (uint32_t stream = 0; stream < writer->stream_count; stream++) {
		const struct eustall_encoder *encoder = writer->streams[stream].encoder;
		if (encoder && !eustall_encoder_is_empty(encoder))
			EUSTALL_TRY(write_block(writer, stream));
	}
	return NULL;
}

struct eustall_error *eustall_writer_flush(struct eustall_writer *writer, int64_t until_ns)
{
	EUSTALL_TRY(write_pending(writer));
	writer->marked_ns = until_ns;
	return write_parts(writer, chunk_at(EUSTALL_CHUNK_MARK, until_ns), NULL, 0,
			   EUSTALL_PACK_GENERAL);
}

struct eustall_error *eustall_writer_finish(struct eustall_writer *writer, int64_t end_ns,
					    const struct eustall_run *run)
{
	EUSTALL_TRY(write_pending(writer));
	return write_run(writer, chunk_at(EUSTALL_CHUNK_END, end_ns), run);
}

uint64_t eustall_writer_size_bytes(const struct eustall_writer *writer)
{
	return writer->size_bytes;
}

void eustall_writer_destroy(struct eustall_writer *writer)
{
	if (!writer)
		return;
	for (uint32_t stream = 0; stream < writer->stream_count; stream++)
		eustall_encoder_destroy(writer->streams[stream].encoder);
	eustall_packer_deinit(&writer->packer);
	eustall_buffer_deinit(&writer->events.content);
	eustall_buffer_deinit(&writer->loads.content);
	eustall_buffer_deinit(&writer->sites.content);
	eustall_buffer_deinit(&writer->launches.content);
	free(writer);
}
