/* Folded stacks, for flamegraph.pl and speedscope: kernel;function;file:line;reason count */
#include <inttypes.h>

#include "base/text.h"
#include "render/views.h"

#define STACKS(frames)                                                                       \
	"SELECT " frames ", sum(active), sum(sbid), sum(send), sum(dist_acc),"               \
	" sum(pipestall), sum(sync), sum(control), sum(inst_fetch), sum(ps_dep), sum(other)" \
	" FROM stacks GROUP BY 1 ORDER BY 1"

static const char lines_sql[] = STACKS("root || calls || ifnull(';' || ifnull(line, place), '')");

static const char *const statements[] = {
	[EUSTALL_BY_DEFAULT] = lines_sql,
	[EUSTALL_BY_KERNEL] = STACKS("root"),
	[EUSTALL_BY_FUNCTION] = STACKS("root || calls"),
	[EUSTALL_BY_LINE] = lines_sql,
	[EUSTALL_BY_IP] = STACKS("root || calls || ifnull(';' || line, '') || ';' || place"),
};

struct eustall_error *eustall_report_folded(struct eustall_store *store,
					    const struct eustall_report_options *options, FILE *out)
{
	EUSTALL_FOR_EACH_ROW(row, store, statements[options->by], "") {
		struct eustall_counts counts;
		eustall_query_counts(row, 1, &counts);
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
			if (!counts.of[reason])
				continue;
			eustall_text_print(out, eustall_query_text(row, 0));
			fprintf(out, ";%s %" PRIu64 "\n", eustall_reasons[reason].name,
				counts.of[reason]);
		}
	}
	return eustall_store_check(store);
}
