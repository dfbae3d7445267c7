#include <string.h>

#include "judge/findings/subject.h"
#include "store/run.h"

/* A kernel with a smaller share of the run is not worth changing. */
#define NOTABLE_KERNEL 0.02

static struct eustall_error *examine(struct eustall_store *store, struct eustall_findings *findings,
				     const struct eustall_kernel_total_row *kernel)
{
	struct eustall_subject subject = { store, findings, kernel };
	if (kernel->label)
		subject.prefix = eustall_phrase("%s: ", eustall_phrase_name(kernel->label).text);
	else if (eustall_store_overview(store)->groups > 1)
		subject.prefix = eustall_phrase("Unknown code: ");
	if (kernel->id != EUSTALL_NULL)
		EUSTALL_TRY(eustall_find_causes(&subject));
	eustall_find_reasons(&subject);
	eustall_find_occupancy(&subject);
	return NULL;
}

struct eustall_error *eustall_findings_collect(struct eustall_store *store,
					       struct eustall_findings *findings)
{
	double least = fmax(EUSTALL_MIN_SAMPLES,
			    NOTABLE_KERNEL * (double)eustall_store_overview(store)->sums.samples);
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(store, NULL, EUSTALL_FINDING_KERNELS))
		if ((double)kernel->sums.samples >= least && strcmp(kernel->kind, "ambiguous") != 0)
			EUSTALL_TRY(examine(store, findings, kernel));
	return eustall_store_check(store);
}

struct eustall_error *eustall_finding_explain(struct eustall_sources *sources,
					      const struct eustall_finding *finding,
					      struct eustall_phrase *ret)
{
	struct eustall_phrase expression = { "" };
	if (*finding->explanation.text)
		EUSTALL_TRY(eustall_sources_quote(sources, finding->file_id, finding->line,
						  finding->column, &expression));
	*ret = eustall_phrase("%s %s", *expression.text ? expression.text : finding->subject.text,
			      finding->explanation.text);
	if (!*finding->explanation.text)
		*ret->text = '\0';
	return NULL;
}
