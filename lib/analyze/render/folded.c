/* Folded stacks, for flamegraph.pl and speedscope: main;kernel;function;file:line;reason count */
#include <inttypes.h>

#include "base/chars.h"
#include "base/text.h"
#include "judge/flames.h"
#include "render/report.h"

static struct eustall_error *put_flame(void *out, const struct eustall_flame *flame)
{
	for (struct eustall_chars rest = eustall_chars_of(flame->cpu_frames);
	     eustall_chars_size(rest);) {
		struct eustall_chars function =
			eustall_chars_before(eustall_chars_until(&rest, "\n"), "\t");
		char name[512];
		snprintf(name, sizeof(name), "%.*s", (int)eustall_chars_size(function),
			 function.start);
		for (char *mark = name; (mark = strchr(mark, ';'));)
			*mark = ':';
		eustall_text_print(out, name);
		fputc(';', out);
	}
	eustall_text_print(out, flame->gpu_frames);
	fprintf(out, ";%s %" PRIu64 "\n", eustall_reasons[flame->reason].name, flame->samples);
	return NULL;
}

static struct eustall_error *write_report(struct eustall_store *store,
					  const struct eustall_report_options *options, FILE *out)
{
	return eustall_visit_flames(store, options->by, put_flame, out);
}

const struct eustall_report eustall_folded_report = { write_report, eustall_report_needs_all };
