/* What was recorded. */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "judge/other_gpus.h"
#include "render/text/sections.h"

#define VALUE_COLUMN 11
#define STREAMS_SAMPLED 4
#define NOTES_LISTED 2

static void put_field(struct eustall_screen *screen, enum eustall_style style, const char *label,
		      const char *value)
{
	eustall_screen_move(screen, 2);
	eustall_screen_put(screen, style == EUSTALL_STYLE_PLAIN ? EUSTALL_STYLE_FAINT : style,
			   label);
	eustall_screen_move(screen, VALUE_COLUMN);
	eustall_screen_wrap(screen, style, value);
}

static void put_distinct(struct eustall_screen *screen, const char *label, const char *prefix,
			 const struct eustall_tally_row *texts)
{
	int64_t count = 0;
	EUSTALL_FOR_EACH(tally, texts)
		if (count++ < NOTES_LISTED)
			put_field(screen, EUSTALL_STYLE_WARNING, count == 1 ? label : "",
				  eustall_phrase("%s%s", prefix, tally->text).text);
	if (count > NOTES_LISTED)
		put_field(screen, EUSTALL_STYLE_PLAIN, "",
			  eustall_phrase("and %s more",
					 eustall_format_count((uint64_t)count - NOTES_LISTED).text)
				  .text);
}

void eustall_text_notes(struct eustall_screen *screen)
{
	put_distinct(screen, "Note", "", eustall_select_notes(screen->store));
	put_distinct(screen, "Filter", "only what passes ", eustall_select_filters(screen->store));
	struct eustall_phrase apart = eustall_phrase_apart(screen->store);
	if (*apart.text)
		put_field(screen, EUSTALL_STYLE_PLAIN, "Apart", apart.text);
}

static void put_command(struct eustall_screen *screen)
{
	struct eustall_phrase commonest;
	int64_t count = 0;
	EUSTALL_FOR_EACH(command, eustall_select_commands(screen->store))
		if (!count++)
			commonest = eustall_phrase("%s", command->text);
	if (!count)
		return;
	struct eustall_phrase more = { "" };
	if (count > 1)
		more = eustall_phrase(" (and %s)",
				      eustall_phrase_counted(count - 1, "other command").text);
	eustall_screen_move(screen, 2);
	eustall_screen_put(screen, EUSTALL_STYLE_FAINT, "Command");
	eustall_screen_move(screen, VALUE_COLUMN);
	eustall_screen_put_cut(screen, EUSTALL_STYLE_PLAIN, commonest.text,
			       screen->columns - VALUE_COLUMN - (int)strlen(more.text));
	eustall_screen_put(screen, EUSTALL_STYLE_PLAIN, more.text);
	eustall_screen_end_line(screen);
}

static void put_inputs(struct eustall_screen *screen, const struct eustall_overview_row *run)
{
	struct eustall_phrase text = run->traces == 1 ? eustall_phrase_path(run->path)
						      : eustall_phrase_counted(run->traces, "file");
	if (run->tools == 1 && strcmp(run->tool_names, "eustall") != 0)
		eustall_phrase_append(&text, ", from %s", run->tool_names);
	if (run->longest_ns == EUSTALL_NULL)
		eustall_phrase_append(&text, ", duration unknown");
	else
		eustall_phrase_append(&text, ", %s%s", run->recordings > 1 ? "up to " : "",
				      eustall_phrase_duration(run->longest_ns).text);
	if (run->hosts)
		eustall_phrase_append(&text, ", on %s",
				      run->hosts > 1
					      ? eustall_phrase_counted(run->hosts, "host").text
					      : eustall_phrase_name(run->host).text);
	if (run->started_unix_ns != EUSTALL_NULL) {
		struct tm date;
		char date_text[32];
		strftime(
			date_text, sizeof(date_text), "%F %R UTC",
			gmtime_r(&(time_t){ (time_t)eustall_time_s(run->started_unix_ns) }, &date));
		eustall_phrase_append(&text, ", %s", date_text);
	}
	put_field(screen, EUSTALL_STYLE_PLAIN, run->traces == 1 ? "Input" : "Inputs", text.text);
}

static void put_only_gpu(struct eustall_screen *screen,
			 const struct eustall_stream_total_row *stream)
{
	struct eustall_phrase text = eustall_phrase("%s", stream->device_name ?: "unknown");
	if (stream->pci_address && stream->gt != EUSTALL_NULL)
		eustall_phrase_append(&text, " at %s gt%" PRId64, stream->pci_address, stream->gt);
	else if (stream->layout)
		eustall_phrase_append(&text, " (%s records)", stream->layout);
	if (stream->xe_cores != EUSTALL_NULL)
		eustall_phrase_append(&text, ": %s Xe-cores, %s EUs",
				      eustall_phrase_count(stream->xe_cores).text,
				      eustall_phrase_count(stream->eus).text);
	if (stream->threads != EUSTALL_NULL)
		eustall_phrase_append(&text, ", up to %s threads",
				      eustall_phrase_count(stream->threads).text);
	put_field(screen, EUSTALL_STYLE_PLAIN, "GPU", text.text);
}

static void put_gpus(struct eustall_screen *screen, int64_t streams)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH(model, eustall_select_gpu_models(screen->store))
		eustall_phrase_list_add(&list, "%s x %s", eustall_phrase_count(model->count).text,
					eustall_phrase_name(model->text).text);
	put_field(screen, EUSTALL_STYLE_PLAIN, "GPUs",
		  eustall_phrase("%s, in %s",
				 list.count ? eustall_phrase_list_join(&list).text : "unknown",
				 eustall_phrase_counted(streams, "stream").text)
			  .text);
}

static void put_samples(struct eustall_screen *screen, const struct eustall_overview_row *run,
			int64_t xe_cores)
{
	struct eustall_phrase text =
		eustall_phrase("%s", eustall_phrase_count(run->sums.samples).text);
	if (xe_cores > 0 && run->sums.samples >= xe_cores)
		eustall_phrase_append(&text, " (%s per Xe-core)",
				      eustall_phrase_count(run->sums.samples / xe_cores).text);
	if (run->records != EUSTALL_NULL)
		eustall_phrase_append(&text, " in %s",
				      eustall_phrase_counted(run->records, "record").text);
	if (run->rate_cycles != EUSTALL_NULL)
		eustall_phrase_append(&text, ", taken every %" PRId64 " cycles", run->rate_cycles);
	put_field(screen, EUSTALL_STYLE_PLAIN, "Samples", text.text);
}

static struct eustall_phrase describe_loss(const struct eustall_stream_total_row *stream)
{
	if (stream->failure)
		return eustall_phrase("failed");
	if (stream->windows == EUSTALL_NULL)
		return eustall_phrase("unknown");
	return stream->windows ? eustall_phrase_counted(stream->windows, "window")
			       : eustall_phrase("none");
}

static void put_streams(struct eustall_screen *screen, const struct eustall_overview_row *run)
{
	int64_t streams = run->streams;
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = { {
		{ "Stream", EUSTALL_COLUMN_TEXT },
		{ "GPU", EUSTALL_COLUMN_TEXT },
		{ "Xe-cores", EUSTALL_COLUMN_NUMBER },
		{ "Samples", EUSTALL_COLUMN_NUMBER },
		{ "Share", EUSTALL_COLUMN_NUMBER },
		{ "Per Xe-core", EUSTALL_COLUMN_NUMBER },
		{ "Main reason", EUSTALL_COLUMN_WORD },
		{ "Loss", EUSTALL_COLUMN_WORD },
	} };
	int64_t limit = streams <= EUSTALL_STREAMS_LISTED
				? streams
				: eustall_report_limit(screen->options, STREAMS_SAMPLED);
	EUSTALL_FOR_EACH(stream, eustall_select_streams(screen->store, limit)) {
		int64_t samples = stream->sums.samples, xe_cores = stream->xe_cores;
		eustall_table_add(&table, eustall_phrase_name(stream->name).text);
		eustall_table_add(&table, run->device_models > 1
						  ? eustall_phrase_name(stream->device_name).text
						  : "");
		eustall_table_add(&table, xe_cores > 0 ? eustall_phrase_count(xe_cores).text : "");
		eustall_table_add(&table, eustall_phrase_count(samples).text);
		eustall_table_add(&table, eustall_phrase_share(samples, run->sums.samples).text);
		eustall_table_add(
			&table, xe_cores > 0 ? eustall_phrase_count(samples / xe_cores).text : "");
		eustall_table_add(&table, eustall_text_main_reason(&stream->sums).text);
		eustall_table_add(&table, describe_loss(stream).text);
	}
	eustall_table_print(&table, screen);
	if (limit < streams)
		eustall_text_more(screen, streams - limit, "stream");
}

void eustall_text_recorded(struct eustall_screen *screen)
{
	const struct eustall_overview_row *run = eustall_store_overview(screen->store);
	eustall_screen_heading(screen, "What was recorded?", "");
	eustall_text_notes(screen);
	put_command(screen);
	put_inputs(screen, run);
	if (run->streams != 1) {
		put_gpus(screen, run->streams);
		put_samples(screen, run, EUSTALL_NULL);
	} else {
		EUSTALL_FOR_EACH(stream, eustall_select_streams(screen->store, 1)) {
			put_only_gpu(screen, stream);
			put_samples(screen, run, stream->xe_cores);
		}
	}
	struct eustall_phrase launches = eustall_text_launch_summary(screen->store);
	if (*launches.text)
		put_field(screen, EUSTALL_STYLE_PLAIN, "Launches", launches.text);
	if (run->streams != 1)
		put_streams(screen, run);
}
