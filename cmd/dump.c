#include <errno.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/output.h"
#include "command.h"
#include "trace/block.h"

#define BATCH_RECORDS 1024

struct settings {
	/** -1 for all. */
	int64_t stream;
	bool raw;
	const char *module_folder;
};

struct dump {
	const struct settings *settings;
	struct eustall_trace *trace;
	struct eustall_block *block;
	bool damaged;
};

static void print_read(const struct dump *dump, uint32_t stream,
		       const struct eustall_block_read *entry)
{
	const struct eustall_read *read = &entry->read;
	printf("read stream=%u", stream);
	if (!dump->trace->run.imported)
		printf(" since_s=%.6f time_s=%.6f", eustall_seconds(read->since_ns),
		       eustall_seconds(read->time_ns));
	printf(" records=%u", read->record_count);
	if (read->os_code)
		printf(" errno=%u", read->os_code);
	printf("%s%s%s\n", read->suspect ? " suspect=1" : "", read->aligned ? " aligned=1" : "",
	       entry->continues ? " continues=1" : "");
}

static void print_record(const struct eustall_gt *gt, const uint8_t *raw)
{
	struct eustall_record record = eustall_record_decode(gt->layout, raw);
	printf("  ip=0x%" PRIx64, record.ip << EUSTALL_IP_SHIFT);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (record.counts[reason])
			printf(" %s=%u", eustall_reasons[reason].name, record.counts[reason]);
	if (gt->layout != EUSTALL_LAYOUT_PVC)
		printf(" ex_id=%u end_flag=%u", record.ex_id, record.end_flag);
	if (gt->flags & EUSTALL_GT_NAMES_XE_CORES)
		printf(" xe_core=%u overflow=%u", eustall_record_xe_core(raw),
		       eustall_record_overflowed(raw));
	putchar('\n');
}

static struct eustall_error *dump_records(struct dump *dump, uint32_t stream, size_t count)
{
	uint8_t records[BATCH_RECORDS][EUSTALL_RECORD_BYTES];
	for (size_t batch; count; count -= batch) {
		batch = EUSTALL_MIN(count, BATCH_RECORDS);
		EUSTALL_TRY(eustall_block_expand(dump->block, batch, records[0]));
		if (dump->settings->raw)
			fwrite(records, EUSTALL_RECORD_BYTES, batch, stdout);
		else
			for (size_t i = 0; i < batch; i++)
				print_record(&dump->trace->run.streams[stream].gt, records[i]);
	}
	return NULL;
}

static void report_gap(struct dump *dump, struct eustall_gap gap)
{
	const char *name = dump->trace->name;
	if (gap.is_truncation && gap.stream > 0)
		return;
	if (gap.is_truncation)
		say("%s is cut short", name);
	else
		say("%s is damaged between %.3f s and %.3f s", name, eustall_seconds(gap.start_ns),
		    eustall_seconds(gap.end_ns));
	dump->damaged = true;
}

static struct eustall_error *dump_block(struct dump *dump, const struct eustall_chunk *chunk)
{
	bool intact;
	EUSTALL_TRY(eustall_block_fetch(dump->block, dump->trace, chunk, &intact));
	if (!intact) {
		report_gap(dump, eustall_chunk_gap(chunk));
		return NULL;
	}
	for (size_t i = 0; i < dump->block->reads.count; i++) {
		const struct eustall_block_read *entry = &dump->block->reads.items[i];
		if (!dump->settings->raw)
			print_read(dump, chunk->subject, entry);
		EUSTALL_TRY(dump_records(dump, chunk->subject, entry->read.record_count));
	}
	return finish_stdout();
}

static struct eustall_error *dump_blocks(struct dump *dump)
{
	struct eustall_block *block EUSTALL_AUTO(eustall_block_destroy) = NULL;
	EUSTALL_TRY(eustall_block_create(eustall_best_loops(), &block));
	dump->block = block;
	for (size_t i = 0; i < dump->trace->blocks.count; i++) {
		const struct eustall_chunk *chunk = &dump->trace->blocks.items[i];
		if (dump->settings->stream < 0 || dump->settings->stream == chunk->subject)
			EUSTALL_TRY(dump_block(dump, chunk));
	}
	return NULL;
}

/* The name follows from the content, so it can only replace a copy of itself. */
static struct eustall_error *save_module(const struct dump *dump, const struct eustall_buffer *elf,
					 mode_t mode)
{
	char path[PATH_MAX];
	if (snprintf(path, sizeof(path), "%s/module-%.16s.elf", dump->settings->module_folder,
		     eustall_digest_of(elf->data, elf->size).hex) >= PATH_MAX)
		return eustall_error_os(ENAMETOOLONG, "cannot write to %s",
					dump->settings->module_folder);
	struct eustall_output *output EUSTALL_AUTO(eustall_output_destroy) = NULL;
	EUSTALL_TRY(eustall_output_open(path, mode, &output));
	fwrite(elf->data, 1, elf->size, output->file);
	EUSTALL_TRY(eustall_output_commit(output));
	puts(path);
	return NULL;
}

static struct eustall_error *dump_modules(struct dump *dump)
{
	const struct eustall_trace *trace = dump->trace;
	const char *folder = dump->settings->module_folder;
	struct stat status;
	if (!trace->modules.count)
		return eustall_error_new("%s holds no GPU code", trace->name);
	if (fstat(trace->fd, &status) < 0 || (mkdir(folder, 0777) < 0 && errno != EEXIST))
		return eustall_error_os(errno, "cannot create %s", folder);
	struct eustall_buffer elf EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t i = 0; i < trace->modules.count; i++) {
		bool intact;
		EUSTALL_TRY(eustall_trace_fetch(trace, &trace->modules.items[i], &elf, &intact));
		if (intact)
			EUSTALL_TRY(save_module(dump, &elf, status.st_mode & 0666));
		else
			report_gap(dump, eustall_chunk_gap(&trace->modules.items[i]));
	}
	return finish_stdout();
}

static int dump_file(const char *path, const struct settings *settings)
{
	int fd EUSTALL_AUTO(close) = -1;
	struct eustall_trace *trace EUSTALL_AUTO(eustall_trace_close) = NULL;
	struct eustall_error *error = eustall_open_seekable(path, &fd);
	if (!error)
		error = eustall_trace_open(fd, path, &trace);
	if (error)
		return fail(error);

	uint32_t last_stream = trace->run.stream_count - 1;
	if (settings->stream > last_stream)
		return usage_error(&dump_command, "the last stream of %s is %u", path, last_stream);
	if (settings->raw && settings->stream < 0 && last_stream > 0)
		return usage_error(&dump_command,
				   "raw records do not name their stream; choose --stream 0 to %u",
				   last_stream);

	struct dump dump = { settings, trace };
	error = settings->module_folder ? dump_modules(&dump) : dump_blocks(&dump);
	if (error)
		return fail(error);
	for (size_t i = 0; i < trace->gaps.count; i++)
		report_gap(&dump, trace->gaps.items[i]);
	return dump.damaged ? STATUS_DAMAGED : STATUS_OK;
}

static int run(int argc, char **argv)
{
	struct settings settings = { .stream = -1 };
	int first;
	int status;
	if (!parse_options(&dump_command, argc, argv, &settings, &first, &status))
		return status;
	if (argc - first != 1)
		return usage_error(&dump_command, "give one trace");
	if (settings.module_folder && (settings.raw || settings.stream >= 0))
		return usage_error(&dump_command, "--modules does not go with --raw or --stream");
	if (settings.raw && isatty(STDOUT_FILENO))
		return usage_error(&dump_command, "--raw is binary; send it to a file or a pipe");
	return dump_file(argv[first], &settings);
}

static const struct option_spec options[] = {
	{ "stream", 0, "N", "Only this stream, counting from 0", parse_index,
	  offsetof(struct settings, stream) },
	{ "raw", 0, NULL, "The driver's bytes, exactly", parse_flag,
	  offsetof(struct settings, raw) },
	{ "modules", 0, "DIR", "Write the GPU code to this folder instead", parse_text,
	  offsetof(struct settings, module_folder) },
	{ 0 },
};

const struct command dump_command = {
	.name = "dump",
	.summary = "Print a trace's records, or save its GPU code",
	.arguments = "TRACE [OPTION]...",
	.examples = "  eustall dump run.eustall | less\n"
		    "  eustall dump run.eustall --stream 0 --raw > records.bin\n"
		    "  eustall dump run.eustall --modules code\n",
	.options = options,
	.run = run,
};
