/* Folded stacks, for flamegraph.pl and speedscope: main;kernel;function;file:line;reason count */
#include "judge/flames.h"
#include "render/report.h"
#include "render/sink.h"

#define NAME_BYTES 511

static void put_cpu_frame(struct eustall_sink *sink, struct eustall_chars name)
{
	name.end = name.start + EUSTALL_MIN(eustall_chars_size(name), NAME_BYTES);
	for (const char *mark; (mark = eustall_chars_find(name, ";")); name.start = mark + 1) {
		eustall_sink_printable(sink, (struct eustall_chars){ name.start, mark });
		eustall_sink_byte(sink, ':');
	}
	eustall_sink_printable(sink, name);
	eustall_sink_byte(sink, ';');
}

static struct eustall_error *put_flame(void *sink, const struct eustall_flame *flame)
{
	for (struct eustall_chars rest = eustall_chars_of(flame->cpu_frames);
	     eustall_chars_size(rest);)
		put_cpu_frame(sink, eustall_chars_before(eustall_chars_until(&rest, "\n"), "\t"));
	eustall_sink_printable(sink, eustall_chars_of(flame->gpu_frames));
	eustall_sink_byte(sink, ';');
	eustall_sink_text(sink, eustall_reasons[flame->reason].name);
	eustall_sink_byte(sink, ' ');
	eustall_sink_digits(sink, flame->samples, 1);
	eustall_sink_byte(sink, '\n');
	return NULL;
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_sink sink = { out };
	EUSTALL_TRY(eustall_visit_flames(run, options->by, put_flame, &sink));
	eustall_sink_flush(&sink);
	return NULL;
}

const struct eustall_report eustall_folded_report = { write_report, eustall_report_needs_all };
