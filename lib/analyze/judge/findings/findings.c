#include "judge/expression.h"
#include "judge/findings/subject.h"
#include "store/run.h"

/* A kernel with a smaller share of the run is not worth changing. */
#define NOTABLE_KERNEL 0.02

static void count_costs(const struct eustall_kernel_view *view, int64_t *costs)
{
	for (size_t i = 0; i < view->places.count; i++)
		costs[i] = view->places.items[i].samples;
	EUSTALL_FOR_EACH_ITEM(wait, &view->waits) {
		costs[wait->waiter] -= wait->stalls;
		costs[wait->cause] += wait->stalls;
	}
}

static struct eustall_error *number_lines(const struct eustall_kernel_view *view, int64_t *lines)
{
	struct eustall_intern keys EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	for (size_t i = 0; i < view->places.count; i++) {
		struct eustall_view_frame site = eustall_view_site(view, &view->places.items[i]);
		int64_t key[] = { site.line ? site.file->id : (int64_t)i, site.line };
		uint32_t id;
		EUSTALL_TRY(eustall_intern_add(&keys, key, sizeof(key), &id));
		lines[i] = id;
	}
	return NULL;
}

struct eustall_error *eustall_findings_examine(struct eustall_store *store,
					       const struct eustall_kernel_view *view,
					       struct eustall_findings *findings)
{
	if (view->kernel.sums.samples < EUSTALL_MIN_SAMPLES ||
	    view->kind == EUSTALL_LOCATION_AMBIGUOUS)
		return NULL;
	size_t count = view->places.count;
	int64_t *room EUSTALL_AUTO(free) = calloc(4 * count + 1, sizeof(*room));
	if (!room)
		return eustall_error_nomem();
	struct eustall_subject subject = { store,
					   findings,
					   view,
					   &view->kernel,
					   .costs = room,
					   .lines = room + count,
					   .line_sums = room + 2 * count,
					   .chosen = room + 3 * count };
	count_costs(view, subject.costs);
	EUSTALL_TRY(number_lines(view, subject.lines));
	EUSTALL_ROWS(geometry) = eustall_select_main_geometry(store, view->kernel.id);
	subject.body = eustall_scope_of(view, NULL);
	subject.geometry = eustall_rows_next(geometry) ? geometry : NULL;
	if (view->kernel.label)
		subject.prefix =
			eustall_phrase("%s: ", eustall_phrase_name(view->kernel.label).text);
	else if (eustall_store_overview(store)->groups > 1)
		subject.prefix = eustall_phrase("Unknown code: ");
	eustall_find_product(&subject);
	eustall_find_guarded_loop(&subject);
	eustall_find_instructions(&subject);
	EUSTALL_TRY(eustall_find_causes(&subject));
	eustall_find_reasons(&subject);
	eustall_find_occupancy(&subject);
	return NULL;
}

struct eustall_error *eustall_findings_collect(const struct eustall_run_view *run,
					       struct eustall_findings *findings)
{
	double least = NOTABLE_KERNEL * (double)eustall_store_overview(run->store)->sums.samples;
	for (size_t i = 0; i < EUSTALL_MIN(run->kernels.count, EUSTALL_FINDING_KERNELS); i++) {
		const struct eustall_kernel_view *view = run->kernels.items[i];
		if ((double)view->kernel.sums.samples >= least)
			EUSTALL_TRY(eustall_findings_examine(run->store, view, findings));
	}
	return eustall_store_check(run->store);
}

struct eustall_error *eustall_finding_explain(struct eustall_sources *sources,
					      const struct eustall_finding *finding,
					      struct eustall_phrase *ret)
{
	struct eustall_phrase expression = { "" };
	if (*finding->explanation.text)
		EUSTALL_TRY(eustall_sources_quote(sources, finding->file_id, finding->line,
						  finding->column, finding->subject_class,
						  &expression));
	*ret = eustall_phrase("%s %s", *expression.text ? expression.text : finding->subject.text,
			      finding->explanation.text);
	if (!*finding->explanation.text)
		*ret->text = '\0';
	return NULL;
}
