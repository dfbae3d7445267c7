#include "view/run.h"

#include <pthread.h>
#include <string.h>

#include "base/threads.h"
#include "store/run.h"
#include "store/write.h"
#include "view/steps.h"

/* A replay takes long, so it is for the first kernels and for those of some weight. */
#define REPLAYED_SHARE 0.001
/* Mesa 25.0 makes 120,000 bytes of each of llama.cpp's matrix products. */
#define REPLAYED_BYTES 1500000
/* More code than a page can list. Further kernels are trimmed, and for a ranking of all, most are.
 */
#define WHOLE_BYTES 3200000
/* A thread takes the store for so many kernels, or so much code, at a time. */
#define BATCH_KERNELS 64
#define BATCH_BYTES 65536

struct eustall_view_plan {
	/** One of the run's `kernels`, or NULL. */
	struct eustall_kernel_view *view;
	/** A kernel beyond the detail is analyzed too, if the database is to be saved. */
	bool is_analyzed;
	bool stays_whole;
	/** Why it is not replayed. */
	enum eustall_obstacle obstacle;
	bool is_first, is_summarized;
};

static const struct eustall_view_plan beyond_detail = { .obstacle = EUSTALL_OBSTACLE_FEW_SAMPLES };

struct making {
	struct eustall_run_view *run;
	bool saves;
	/* The lock guards the store, the run's names and texts, and what follows. */
	pthread_mutex_t lock;
	/** A kernel's id. In this order, a module is opened once for all its kernels. */
	size_t next;
	struct eustall_error *error;
};

void eustall_run_view_destroy(struct eustall_run_view *run)
{
	if (!run)
		return;
	for (size_t i = 0; i < run->kernels.count; i++)
		eustall_kernel_view_destroy(run->kernels.items[i]);
	for (size_t i = 0; i < run->origins.count; i++)
		free(run->origins.items[i]);
	eustall_kernel_view_destroy(run->latest);
	eustall_view_names_deinit(&run->names);
	eustall_intern_deinit(&run->texts);
	free(run->kernels.items);
	free(run->plans.items);
	free(run->origins.items);
	eustall_store_destroy(run->store);
	free(run);
}

static struct eustall_error *start_view(const struct eustall_kernel_total_row *kernel,
					struct eustall_kernel_view **ret)
{
	if (!(*ret = calloc(1, sizeof(**ret))))
		return eustall_error_nomem();
	(*ret)->kind = kernel->kind;
	return eustall_row_copy(eustall_kernel_total_type(), kernel, &(*ret)->kernel);
}

static struct eustall_error *start_kernel(struct eustall_store *store, int64_t kernel,
					  struct eustall_kernel_view **ret)
{
	EUSTALL_ROWS(row) = eustall_select_kernel_total(store, kernel);
	if (!eustall_rows_next(row))
		return eustall_store_check(store) ?: eustall_error_new("a kernel is missing");
	return start_view(row, ret);
}

static int64_t code_bytes(const struct eustall_kernel_total_row *kernel)
{
	return EUSTALL_MIN(EUSTALL_MAX(kernel->size_bytes, 0), UINT32_MAX);
}

static struct eustall_error *plan_kernels(struct eustall_run_view *run,
					  const struct eustall_detail *detail)
{
	double least = REPLAYED_SHARE * (double)eustall_store_overview(run->store)->sums.samples;
	int64_t rank = 0, replayed_bytes = REPLAYED_BYTES;
	int64_t whole_bytes = detail->kernels == EUSTALL_NO_LIMIT ? 0 : WHOLE_BYTES;
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(run->store, EUSTALL_LOCATION_KINDS,
							      EUSTALL_NO_LIMIT)) {
		bool is_bare = kernel->id == EUSTALL_NULL;
		bool is_first = !is_bare && rank++ < EUSTALL_WHOLE_KERNELS;
		struct eustall_view_plan plan = { .is_analyzed = detail->is_saved };
		if (is_bare || eustall_store_is_detailed(run->store, kernel->id)) {
			EUSTALL_TRY(EUSTALL_APPEND(&run->kernels, NULL));
			EUSTALL_TRY(
				start_view(kernel, &run->kernels.items[run->kernels.count - 1]));
			plan = (struct eustall_view_plan){
				run->kernels.items[run->kernels.count - 1], true
			};
		}
		if (is_bare || !plan.is_analyzed)
			continue;
		int64_t bytes = code_bytes(kernel);
		if (!kernel->has_code)
			plan.obstacle = EUSTALL_OBSTACLE_NO_CODE;
		else if (!is_first && (double)kernel->sums.samples < least)
			plan.obstacle = EUSTALL_OBSTACLE_FEW_SAMPLES;
		else if (bytes > replayed_bytes)
			plan.obstacle = EUSTALL_OBSTACLE_CODE_BUDGET;
		else
			replayed_bytes -= bytes;
		whole_bytes -= bytes;
		plan.is_first = is_first;
		plan.stays_whole = plan.view && (is_first || whole_bytes > 0);
		plan.is_summarized =
			is_first || detail->is_saved ||
			detail->summarized >= (plan.stays_whole ? EUSTALL_SUMMARIZE_WHOLE
								: EUSTALL_SUMMARIZE_ALL);
		while (run->plans.count <= (size_t)kernel->id)
			EUSTALL_TRY(EUSTALL_APPEND(&run->plans, beyond_detail));
		run->plans.items[kernel->id] = plan;
	}
	return eustall_store_check(run->store);
}

static struct eustall_error *analyze(struct eustall_view_draft *draft)
{
	return eustall_view_explain(draft) ?: eustall_view_blame(draft);
}

struct batch {
	struct eustall_view_draft drafts[BATCH_KERNELS];
	const struct eustall_view_plan *plans[BATCH_KERNELS];
	size_t count;
};

static struct eustall_error *read_batch(struct making *making, struct batch *batch)
{
	struct eustall_run_view *run = making->run;
	for (int64_t bytes = 0;
	     making->next < run->plans.count && batch->count < BATCH_KERNELS && bytes < BATCH_BYTES;
	     making->next++) {
		const struct eustall_view_plan *plan = &run->plans.items[making->next];
		if (!plan->is_analyzed)
			continue;
		struct eustall_view_draft *draft = &batch->drafts[batch->count];
		batch->plans[batch->count++] = plan;
		*draft = (struct eustall_view_draft){ plan->view, plan->obstacle, plan->is_first,
						      plan->is_summarized };
		if (!draft->view)
			EUSTALL_TRY(start_kernel(run->store, (int64_t)making->next, &draft->view));
		EUSTALL_TRY(eustall_view_read(draft, run->store, &run->names));
		bytes += code_bytes(&draft->view->kernel);
	}
	return NULL;
}

static struct eustall_error *analyze_batch(struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		EUSTALL_TRY(analyze(&batch->drafts[i]));
	return NULL;
}

static void add_notice(const struct making *making, const struct eustall_kernel_view *view,
		       const char *kind, const char *detail)
{
	eustall_store_add_notice(
		making->run->store,
		&(struct eustall_notice_row){ "", kind, EUSTALL_NULL, view->kernel.id, detail });
}

static struct eustall_error *keep_view(struct making *making, const struct eustall_view_plan *plan,
				       struct eustall_kernel_view *view)
{
	if (eustall_view_lacks_many_sites(view))
		add_notice(making, view, "lines_distrusted", "");
	const char *wrapper = eustall_view_wrapper_file(view);
	if (wrapper)
		add_notice(making, view, "wrapped_functor", wrapper);
	if (making->saves)
		eustall_view_save(view, making->run->store);
	return plan->view && !plan->stays_whole ? eustall_view_trim(view, &making->run->texts)
						: NULL;
}

static void finish_batch(struct making *making, struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct eustall_view_draft *draft = &batch->drafts[i];
		if (draft->has_new_resources)
			eustall_store_set_resources(making->run->store, &draft->view->kernel);
		making->error = making->error ?: keep_view(making, batch->plans[i], draft->view);
		if (!batch->plans[i]->view)
			eustall_kernel_view_destroy(draft->view);
		free(draft->blocks);
		eustall_view_free_launches(&draft->launches);
	}
	batch->count = 0;
}

static void *make_views(void *context)
{
	struct making *making = context;
	struct batch batch = { 0 };
	pthread_mutex_lock(&making->lock);
	while (!making->error && !(making->error = read_batch(making, &batch)) && batch.count) {
		pthread_mutex_unlock(&making->lock);
		struct eustall_error *error = analyze_batch(&batch);
		pthread_mutex_lock(&making->lock);
		if (making->error)
			eustall_error_destroy(error);
		else
			making->error = error;
		finish_batch(making, &batch);
	}
	finish_batch(making, &batch);
	pthread_mutex_unlock(&making->lock);
	return NULL;
}

static int compare_names(const void *left, const void *right)
{
	const struct eustall_kernel_view *const *a = left, *const *b = right;
	return eustall_compare_texts((*a)->kernel.name, (*b)->kernel.name);
}

static int compare_labels(const void *left, const void *right)
{
	const struct eustall_kernel_view *const *a = left, *const *b = right;
	return eustall_compare_texts((*a)->kernel.label, (*b)->kernel.label);
}

/* Names break the many ties of rankings, and can run to kilobytes. */
static struct eustall_error *rank_names(const struct eustall_run_view *run)
{
	size_t count = run->kernels.count, size = sizeof(struct eustall_kernel_view *);
	struct eustall_kernel_view **views EUSTALL_AUTO(free) = calloc(count + 1, size);
	if (!views)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++)
		views[i] = run->kernels.items[i];
	qsort(views, count, size, compare_names);
	for (size_t i = 1; i < count; i++)
		views[i]->name_rank =
			views[i - 1]->name_rank + (compare_names(&views[i - 1], &views[i]) != 0);
	qsort(views, count, size, compare_labels);
	for (size_t i = 1; i < count; i++)
		views[i]->label_rank =
			views[i - 1]->label_rank + (compare_labels(&views[i - 1], &views[i]) != 0);
	return NULL;
}

static struct eustall_error *read_bare_addresses(struct eustall_run_view *run)
{
	bool has_any = false;
	for (size_t i = 0; i < run->kernels.count; i++) {
		struct eustall_view_draft draft = { run->kernels.items[i],
						    EUSTALL_OBSTACLE_NO_CODE };
		if (draft.view->kind == EUSTALL_LOCATION_CODE)
			continue;
		EUSTALL_TRY(eustall_view_read(&draft, run->store, &run->names));
		has_any = true;
	}
	EUSTALL_FOR_EACH(row, has_any ? eustall_select_origins(run->store) : NULL) {
		while (run->origins.count <= (size_t)row->recording)
			EUSTALL_TRY(EUSTALL_APPEND(&run->origins, NULL));
		if (row->origin && !(run->origins.items[row->recording] = strdup(row->origin)))
			return eustall_error_nomem();
	}
	return NULL;
}

struct eustall_error *eustall_run_view_create(struct eustall_store *store,
					      const struct eustall_detail *detail,
					      struct eustall_run_view **ret)
{
	struct eustall_run_view *run EUSTALL_AUTO(eustall_run_view_destroy) =
		calloc(1, sizeof(*run));
	if (!run) {
		eustall_store_destroy(store);
		return eustall_error_nomem();
	}
	run->store = store;
	EUSTALL_TRY(plan_kernels(run, detail));
	EUSTALL_TRY(read_bare_addresses(run));
	struct making making = { run, detail->is_saved, PTHREAD_MUTEX_INITIALIZER };
	eustall_store_begin_analysis(store);
	eustall_run_parallel(EUSTALL_MIN(eustall_thread_count(), run->kernels.count + 1),
			     make_views, &making);
	eustall_store_end_analysis(store);
	EUSTALL_TRY(making.error);
	eustall_store_conclude_listings(store);
	EUSTALL_TRY(eustall_store_check(store));
	EUSTALL_TRY(rank_names(run));
	*ret = EUSTALL_TAKE(run);
	return NULL;
}

static struct eustall_view_plan plan_of(const struct eustall_run_view *run, int64_t kernel)
{
	return (uint64_t)kernel < run->plans.count ? run->plans.items[kernel] : beyond_detail;
}

const struct eustall_kernel_view *eustall_run_view_find(const struct eustall_run_view *run,
							int64_t kernel)
{
	return plan_of(run, kernel).view;
}

static struct eustall_error *make_whole(struct eustall_run_view *run, int64_t kernel,
					struct eustall_view_draft *draft)
{
	EUSTALL_TRY(start_kernel(run->store, kernel, &draft->view));
	eustall_store_begin_analysis(run->store);
	struct eustall_error *error = eustall_view_read(draft, run->store, &run->names);
	eustall_store_end_analysis(run->store);
	return error ?: analyze(draft);
}

struct eustall_error *eustall_run_view_whole(struct eustall_run_view *run, int64_t kernel,
					     const struct eustall_kernel_view **ret)
{
	struct eustall_view_plan plan = plan_of(run, kernel);
	if (plan.stays_whole) {
		*ret = plan.view;
		return NULL;
	}
	struct eustall_error *error = NULL;
	if (!run->latest || run->latest->kernel.id != kernel || !run->latest->is_whole) {
		struct eustall_view_draft draft = { NULL, plan.obstacle, plan.is_first, true };
		eustall_kernel_view_destroy(EUSTALL_TAKE(run->latest));
		error = make_whole(run, kernel, &draft);
		free(draft.blocks);
		eustall_view_free_launches(&draft.launches);
		if (error)
			eustall_kernel_view_destroy(draft.view);
		else
			run->latest = draft.view;
	}
	*ret = run->latest;
	return error;
}

struct eustall_error *eustall_run_view_complete(struct eustall_run_view *run,
						const struct eustall_kernel_view *view,
						const struct eustall_kernel_view **ret)
{
	*ret = view;
	return view->is_whole ? NULL : eustall_run_view_whole(run, view->kernel.id, ret);
}

struct eustall_error *eustall_run_view_listing(struct eustall_run_view *run, int64_t kernel,
					       bool with_text,
					       const struct eustall_kernel_view **ret)
{
	if (plan_of(run, kernel).stays_whole)
		return eustall_run_view_whole(run, kernel, ret);
	eustall_kernel_view_destroy(run->latest);
	*ret = run->latest = calloc(1, sizeof(*run->latest));
	if (!run->latest)
		return eustall_error_nomem();
	run->latest->kernel.id = kernel;
	EUSTALL_TRY(eustall_view_read_listing(run->latest, run->store, &run->names, with_text));
	/* Which of these lines are wrong shows only in the instructions. */
	return eustall_view_lines_may_mislead(run->latest)
		       ? eustall_run_view_whole(run, kernel, ret)
		       : NULL;
}

const char *eustall_run_view_origin(const struct eustall_run_view *run,
				    const struct eustall_kernel_view *view,
				    const struct eustall_view_place *place)
{
	uint64_t recording = (uint64_t)eustall_view_recording(view, place);
	return recording < run->origins.count ? run->origins.items[recording] : NULL;
}
