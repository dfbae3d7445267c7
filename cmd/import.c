#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "import/igt.h"
#include "outputs.h"
#include "store/store.h"
#include "trace/chunk.h"
#include "trace/writer.h"

/* Small enough to stay in the cache between read() and the encoder. */
#define PIECE_BYTES ((size_t)256 * 1024)

struct settings {
	const char *output;
	bool force;
	/** EUSTALL_LAYOUT_COUNT until given. */
	enum eustall_layout layout;
	int64_t rate_cycles;
	const char *note;
};

static const char *parse_layout(void *field, const char *value)
{
	return eustall_layout_from_name(value, field) ? NULL : "pvc, xe2 or xe3p";
}

static const char *parse_rate(void *field, const char *value)
{
	return parse_count(field, value) || *(int64_t *)field > UINT32_MAX
		       ? "a number of cycles, such as 1004"
		       : NULL;
}

struct source {
	char *path;
	int fd;
	/** NULL for raw records. */
	struct eustall_igt *igt;
	/** Raw records that were taken from a pipe to see what it holds. */
	uint8_t head[4096];
	size_t head_size;
};

static void source_close(struct source *source)
{
	eustall_igt_close(source->igt);
	close_at_scope_end(&source->fd);
}

static struct eustall_error *check_not_ours(const char *path, const uint8_t *start, size_t size)
{
	if (!eustall_trace_has_magic(start, size) && !eustall_store_has_magic(start, size))
		return NULL;
	return eustall_error_new(
		"%s is a trace or a database already; give it to eustall analyze as it is", path);
}

static struct eustall_error *source_open(struct source *source)
{
	bool is_pipe;
	EUSTALL_TRY(eustall_open_input(source->path, &source->fd, &is_pipe));
	if (is_pipe) {
		size_t size;
		EUSTALL_TRY(eustall_read_up_to(source->fd, source->path, -1, source->head,
					       sizeof(source->head), &size));
		EUSTALL_TRY(check_not_ours(source->path, source->head, size));
		/* Records can run to terabytes, so they stream. No text has four NULs in a row. */
		if (memmem(source->head, size, (uint8_t[4]){ 0 }, 4)) {
			source->head_size = size;
			return NULL;
		}
		int pipe_fd EUSTALL_AUTO(close) = source->fd;
		source->fd = -1;
		EUSTALL_TRY(eustall_spool(pipe_fd, source->path, source->head, size, &source->fd));
	}
	uint8_t start[EUSTALL_STORE_MAGIC_BYTES];
	size_t size;
	EUSTALL_TRY(eustall_read_up_to(source->fd, source->path, 0, start, sizeof(start), &size));
	EUSTALL_TRY(check_not_ours(source->path, start, size));
	return eustall_igt_open(source->fd, source->path, &source->igt);
}

static struct eustall_error *read_piece(struct source *source, uint8_t *piece, size_t *ret)
{
	if (!source->igt) {
		memcpy(piece, source->head, source->head_size);
		EUSTALL_TRY(eustall_read_up_to(source->fd, source->path, -1,
					       piece + source->head_size,
					       PIECE_BYTES - source->head_size, ret));
		*ret += source->head_size;
		source->head_size = 0;
		return NULL;
	}
	EUSTALL_TRY(eustall_igt_read(source->igt, piece, PIECE_BYTES / EUSTALL_RECORD_BYTES, ret));
	*ret *= EUSTALL_RECORD_BYTES;
	return NULL;
}

static struct eustall_error *copy_records(struct source *source, struct eustall_writer *writer,
					  uint64_t *record_count)
{
	const char *name = source->path;
	uint8_t *piece EUSTALL_AUTO(free) = aligned_alloc(EUSTALL_RECORD_BYTES, PIECE_BYTES);
	if (!piece)
		return eustall_error_nomem();
	for (size_t size = PIECE_BYTES; size == PIECE_BYTES;) {
		EUSTALL_TRY(read_piece(source, piece, &size));
		struct eustall_read read = { .record_count = size / EUSTALL_RECORD_BYTES };
		*record_count += read.record_count;
		if (size % EUSTALL_RECORD_BYTES)
			return eustall_error_new(
				"%s does not hold whole records of %d bytes: %zu bytes are left after record %s",
				name, EUSTALL_RECORD_BYTES, size % EUSTALL_RECORD_BYTES,
				eustall_format_count(*record_count).text);
		if (size)
			EUSTALL_TRY(eustall_writer_add_read(writer, 0, &read, piece));
	}
	return *record_count ? NULL : eustall_error_new("%s is empty", name);
}

static struct eustall_error *import(struct source *source, const struct settings *settings)
{
	struct eustall_stream_info stream = { .gt.layout = settings->layout,
					      .rate_cycles = (uint32_t)settings->rate_cycles };
	struct eustall_run run = {
		.imported = true, .note = settings->note, .streams = &stream, .stream_count = 1
	};
	EUSTALL_TRY(eustall_digest_random(&run.id));

	struct eustall_output *output EUSTALL_AUTO(eustall_output_destroy) = NULL;
	struct eustall_writer *writer EUSTALL_AUTO(eustall_writer_destroy) = NULL;
	uint64_t record_count = 0;
	EUSTALL_TRY(open_output(settings->output, OUTPUT_TRACE, &output));
	EUSTALL_TRY(eustall_writer_create(fileno(output->file), output->destination.path, &run,
					  &writer));
	EUSTALL_TRY(copy_records(source, writer, &record_count));
	EUSTALL_TRY(eustall_writer_finish(writer, 0, &run));
	EUSTALL_TRY(eustall_output_commit(output));
	if (source->igt && eustall_igt_caveat(source->igt))
		say("%s", eustall_igt_caveat(source->igt));
	say("wrote %s records to %s (%s)", eustall_format_count(record_count).text,
	    output->destination.path, eustall_format_size(eustall_writer_size_bytes(writer)).text);
	return NULL;
}

static int run(int argc, char **argv)
{
	struct settings settings = { .layout = EUSTALL_LAYOUT_COUNT };
	int first;
	int status;
	if (!parse_options(&import_command, argc, argv, &settings, &first, &status))
		return status;
	if (argc - first != 1)
		return usage_error(&import_command, "give one file to import");
	if (!settings.output)
		return usage_error(&import_command, "name the trace to write with -o");

	struct source source EUSTALL_CLEANUP(source_close) = { .path = argv[first], .fd = -1 };
	struct eustall_error *error =
		check_output(settings.output, OUTPUT_TRACE, settings.force, &source.path, 1);
	if (!error)
		error = source_open(&source);
	if (error)
		return fail(error);
	if (source.igt) {
		enum eustall_layout found = eustall_igt_layout(source.igt);
		if (settings.layout != EUSTALL_LAYOUT_COUNT && settings.layout != found)
			return usage_error(
				&import_command,
				"%s has the keys of layout %s, not %s; leave out --layout",
				source.path, eustall_layouts[found].name,
				eustall_layouts[settings.layout].name);
		settings.layout = found;
	}
	if (settings.layout == EUSTALL_LAYOUT_COUNT)
		return usage_error(
			&import_command,
			"raw records do not tell their layout; add --layout pvc, xe2 or xe3p");
	error = import(&source, &settings);
	return error ? fail(error) : STATUS_OK;
}

static const struct option_spec options[] = {
	{ "output", 'o', "TRACE", "Write the trace here; - is standard output", parse_text,
	  offsetof(struct settings, output) },
	{ "force", 'f', NULL, "Replace an existing file", parse_flag,
	  offsetof(struct settings, force) },
	{ "layout", 0, "pvc|xe2|xe3p", "Layout of raw records; xe2 is also Xe3's", parse_layout,
	  offsetof(struct settings, layout) },
	{ "rate", 0, "CYCLES", "The rate at which they were sampled, if known", parse_rate,
	  offsetof(struct settings, rate_cycles) },
	{ "note", 0, "TEXT", "Keep this text in the trace and show it in reports", parse_text,
	  offsetof(struct settings, note) },
	{ 0 },
};

const struct command import_command = {
	.name = "import",
	.summary = "Make a trace from records that another program read",
	.arguments = "FILE -o TRACE [OPTION]...",
	.examples = "  eustall import records.bin --layout xe2 -o run.eustall\n"
		    "  eustall import xe_eu_stall.txt -o run.eustall\n",
	.options = options,
	.run = run,
};
