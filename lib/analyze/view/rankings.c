#include "view/rankings.h"

static int compare_kinds(const struct eustall_kernel_view *a, const struct eustall_kernel_view *b)
{
	return a->kind == b->kind ? 0
				  : eustall_compare_texts(eustall_location_kinds[a->kind],
							  eustall_location_kinds[b->kind]);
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

static int compare_places(const void *left, const void *right, void *run)
{
	const struct eustall_ranked_place *first = left, *second = right;
	const struct eustall_kernel_view *a_view = eustall_ranked_view(run, first),
					 *b_view = eustall_ranked_view(run, second);
	const struct eustall_view_place *a = &a_view->places.items[first->place],
					*b = &b_view->places.items[second->place];
	int order = EUSTALL_COMPARE(b->samples, a->samples);
	order = order
			?: EUSTALL_COMPARE(eustall_view_address(a_view, a),
					   eustall_view_address(b_view, b));
	order = order ?: EUSTALL_COMPARE(a->offset, b->offset);
	order = order ?: compare_kinds(a_view, b_view);
	order = order ?: EUSTALL_COMPARE(a_view->label_rank, b_view->label_rank);
	order = order ?: EUSTALL_COMPARE(first->kernel, second->kernel);
	return order ?: EUSTALL_COMPARE(first->place, second->place);
}

struct eustall_error *eustall_rank_places(const struct eustall_run_view *run,
					  eustall_ranked_places *places)
{
	for (uint32_t kernel = 0; kernel < run->kernels.count; kernel++) {
		const struct eustall_kernel_view *view = run->kernels.items[kernel];
		for (uint32_t i = 0; i < view->places.count; i++)
			if (view->places.items[i].is_sampled)
				EUSTALL_TRY(EUSTALL_APPEND(
					places, (struct eustall_ranked_place){ kernel, i }));
	}
	EUSTALL_SORT_WITH(places, compare_places, (void *)run);
	return NULL;
}

void eustall_ranked_sites_deinit(struct eustall_ranked_sites *sites)
{
	free(sites->all.items);
	eustall_buffer_deinit(&sites->counts);
}

static struct eustall_view_frame frame_of(const struct eustall_ranked_sites *sites,
					  const struct eustall_ranked_site *site)
{
	const struct eustall_view_place *place = &site->view->places.items[site->place];
	return sites->by == EUSTALL_BY_LINE ? eustall_view_line_of(site->view, place)
					    : eustall_view_function_of(site->view, place);
}

struct eustall_view_total eustall_ranked_site_total(const struct eustall_ranked_sites *sites,
						    const struct eustall_ranked_site *site)
{
	struct eustall_numbered_counts entry;
	eustall_counts_unpack(&sites->counts, &(size_t){ site->counts }, &entry);
	return (struct eustall_view_total){ site->view, frame_of(sites, site),
					    .sums = { site->samples, entry.known, entry.counts } };
}

static int compare_sites(const void *left, const void *right, void *sites)
{
	const struct eustall_ranked_site *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->samples, a->samples) ?: compare_kinds(a->view, b->view);
	order = order ?: EUSTALL_COMPARE(a->view->name_rank, b->view->name_rank);
	if (order)
		return order;
	struct eustall_view_frame first = frame_of(sites, a), second = frame_of(sites, b);
	order = eustall_compare_texts(first.function->name, second.function->name);
	order = order ?: compare_lines(&first, &second);
	return order ?: EUSTALL_COMPARE(a->view->kernel.id, b->view->kernel.id);
}

static void keep_largest(struct eustall_ranked_sites *sites)
{
	EUSTALL_SORT_WITH(&sites->all, compare_sites, sites);
	sites->all.count = EUSTALL_MIN(sites->all.count, (size_t)sites->limit);
}

static struct eustall_error *add_site(struct eustall_ranked_sites *sites,
				      const struct eustall_view_total *total)
{
	if (sites->all.count / 2 > (size_t)sites->limit)
		keep_largest(sites);
	sites->count++;
	if (sites->counts.size > UINT32_MAX)
		return eustall_error_new("too many lines have samples to rank them");
	struct eustall_ranked_site site = { total->view, total->first_place,
					    (uint32_t)sites->counts.size, total->sums.samples };
	eustall_counts_pack(&sites->counts, &(struct eustall_numbered_counts){
						    0, total->sums.known, total->sums.counts });
	return eustall_buffer_check(&sites->counts) ?: EUSTALL_APPEND(&sites->all, site);
}

struct eustall_error *eustall_rank_sites(const struct eustall_run_view *run,
					 struct eustall_ranked_sites *sites)
{
	eustall_view_totals totals EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels) {
		totals.count = 0;
		EUSTALL_TRY(sites->by == EUSTALL_BY_LINE
				    ? eustall_view_sum_lines(*view, &totals)
				    : eustall_view_sum_functions(*view, &totals));
		EUSTALL_FOR_EACH_ITEM(total, &totals)
			if (total->is_sampled)
				EUSTALL_TRY(add_site(sites, total));
	}
	keep_largest(sites);
	return NULL;
}

static int compare_loops(const void *left, const void *right)
{
	const struct eustall_ranked_loop *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->loop->samples, a->loop->samples);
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
	int order = EUSTALL_COMPARE(b->cause->stalls.all, a->cause->stalls.all);
	order = order ?: EUSTALL_COMPARE(a->view->name_rank, b->view->name_rank);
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
			EUSTALL_TRY(EUSTALL_APPEND(causes,
						   (struct eustall_ranked_cause){ *view, cause }));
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
