/* Folded stacks, for flamegraph.pl and speedscope: kernel;function;file:line;reason count */
#include <inttypes.h>

#include "base/text.h"
#include "render/report.h"

static struct eustall_error *write_report(struct eustall_store *store,
					  const struct eustall_report_options *options, FILE *out)
{
	enum eustall_grouping by =
		options->by == EUSTALL_BY_DEFAULT ? EUSTALL_BY_LINE : options->by;
	EUSTALL_FOR_EACH(stack, eustall_select_stacks(store, by)) {
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
			if (!stack->sums.counts.of[reason])
				continue;
			eustall_text_print(out, eustall_or_empty(stack->text));
			fprintf(out, ";%s %" PRIu64 "\n", eustall_reasons[reason].name,
				stack->sums.counts.of[reason]);
		}
	}
	return eustall_store_check(store);
}

const struct eustall_report eustall_folded_report = { write_report, eustall_report_needs_all };
