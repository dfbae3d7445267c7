#include "view/rankings.h"

static int compare_kinds(const struct eustall_kernel_view *a, const struct eustall_kernel_view *b)
{
	return a->kind == b->kind ? 0 : eustall_compare_texts(a->kernel.kind, b->kernel.kind);
}

static int compare_lines(const struct eustall_view_frame *a, const struct eustall_view_frame *b)
{
	int order = a->file == b->file ? 0 : eustall_compare_texts(a->file->path, b->file->path);
	return order ?: EUSTALL_COMPARE(a->line, b->line);
}

static int compare_reasons(enum eustall_reason a, enum eustall_reason b)
{
	return eustall_compare_texts(eustall_reasons[a].name, eustall_reasons[b].name);
}

static int compare_places(const void *left, const void *right)
{
	const struct eustall_ranked_place *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->samples, a->samples);
	order = order ?: EUSTALL_COMPARE(a->address, b->address);
	order = order ?: EUSTALL_COMPARE(a->place->offset, b->place->offset);
	order = order ?: compare_kinds(a->view, b->view);
	order = order ?: EUSTALL_COMPARE(a->view->label_rank, b->view->label_rank);
	return order ?: EUSTALL_COMPARE(a->place->location, b->place->location);
}

struct eustall_error *eustall_rank_places(const struct eustall_run_view *run,
					  eustall_ranked_places *places)
{
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels)
		EUSTALL_FOR_EACH_ITEM(place, &(*view)->places)
			if (place->location)
				EUSTALL_TRY(EUSTALL_APPEND(
					places,
					(struct eustall_ranked_place){ *view, place, place->samples,
								       place->address }));
	EUSTALL_SORT(places, compare_places);
	return NULL;
}

static int compare_sites(const void *left, const void *right)
{
	const struct eustall_view_total *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->sums.samples, a->sums.samples);
	order = order ?: compare_kinds(a->view, b->view);
	order = order ?: EUSTALL_COMPARE(a->view->name_rank, b->view->name_rank);
	order = order ?: eustall_compare_texts(a->site.function->name, b->site.function->name);
	order = order ?: compare_lines(&a->site, &b->site);
	return order ?: EUSTALL_COMPARE(a->view->kernel.id, b->view->kernel.id);
}

struct eustall_error *eustall_rank_sites(const struct eustall_run_view *run,
					 enum eustall_grouping by, eustall_view_totals *totals)
{
	eustall_view_totals own EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels) {
		own.count = 0;
		EUSTALL_TRY(by == EUSTALL_BY_LINE ? eustall_view_sum_lines(*view, &own)
						  : eustall_view_sum_functions(*view, &own));
		EUSTALL_FOR_EACH_ITEM(total, &own)
			if (total->is_sampled)
				EUSTALL_TRY(EUSTALL_APPEND(totals, *total));
	}
	EUSTALL_SORT(totals, compare_sites);
	return NULL;
}

static int compare_loops(const void *left, const void *right)
{
	const struct eustall_ranked_loop *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->loop->sums.samples, a->loop->sums.samples);
	order = order ?: EUSTALL_COMPARE(b->loop->depth, a->loop->depth);
	order = order ?: EUSTALL_COMPARE(a->view->label_rank, b->view->label_rank);
	return order ?: EUSTALL_COMPARE(a->loop->start_offset, b->loop->start_offset);
}

struct eustall_error *eustall_rank_loops(const struct eustall_run_view *run,
					 eustall_ranked_loops *loops)
{
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels)
		EUSTALL_FOR_EACH_ITEM(loop, &(*view)->loops)
			if (loop->is_sampled)
				EUSTALL_TRY(EUSTALL_APPEND(
					loops, (struct eustall_ranked_loop){ *view, loop }));
	EUSTALL_SORT(loops, compare_loops);
	return NULL;
}

static int compare_causes(const void *left, const void *right)
{
	const struct eustall_ranked_cause *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->stalls, a->stalls);
	order = order ?: EUSTALL_COMPARE(a->name_rank, b->name_rank);
	order = order
			?: EUSTALL_COMPARE(eustall_view_cause_place(a->view, a->cause)->offset,
					   eustall_view_cause_place(b->view, b->cause)->offset);
	order = order ?: compare_reasons(a->cause->reason, b->cause->reason);
	return order ?: EUSTALL_COMPARE(a->view->kernel.id, b->view->kernel.id);
}

struct eustall_error *eustall_rank_causes(const struct eustall_run_view *run,
					  eustall_ranked_causes *causes)
{
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels)
		EUSTALL_FOR_EACH_ITEM(cause, &(*view)->causes)
			EUSTALL_TRY(EUSTALL_APPEND(causes, (struct eustall_ranked_cause){
								   *view, cause, cause->stalls.all,
								   (*view)->name_rank }));
	EUSTALL_SORT(causes, compare_causes);
	return NULL;
}

static int compare_cause_lines(const void *left, const void *right)
{
	const struct eustall_view_cause_total *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->stalls.all, a->stalls.all);
	order = order ?: EUSTALL_COMPARE(a->view->name_rank, b->view->name_rank);
	order = order ?: compare_lines(&a->site, &b->site);
	order = order ?: compare_reasons(a->reason, b->reason);
	return order ?: EUSTALL_COMPARE(a->view->kernel.id, b->view->kernel.id);
}

struct eustall_error *eustall_rank_cause_lines(const struct eustall_run_view *run,
					       eustall_view_cause_totals *totals)
{
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels)
		EUSTALL_TRY(eustall_view_sum_cause_lines(*view, totals));
	EUSTALL_SORT(totals, compare_cause_lines);
	return NULL;
}

static int compare_classes(const void *left, const void *right)
{
	const struct eustall_view_cause_total *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->stalls.all, a->stalls.all);
	order = order ?: EUSTALL_COMPARE(a->view->label_rank, b->view->label_rank);
	return order
		       ?: eustall_compare_texts(eustall_view_class_name(a->class),
						eustall_view_class_name(b->class));
}

struct eustall_error *eustall_rank_classes(const struct eustall_run_view *run,
					   eustall_view_cause_totals *totals)
{
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels)
		EUSTALL_TRY(eustall_view_sum_classes(*view, totals));
	EUSTALL_SORT(totals, compare_classes);
	return NULL;
}
