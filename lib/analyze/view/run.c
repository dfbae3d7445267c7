#include "view/run.h"

#include <pthread.h>
#include <string.h>

#include "base/threads.h"
#include "store/run.h"
#include "view/steps.h"

/* Following addresses takes long, so it is for the first kernels and for those of some weight. */
#define FOLLOWED_SHARE 0.001
#define FOLLOWED_BYTES 800000
/* More code than a page can list. The views of further kernels are trimmed. */
#define WHOLE_BYTES 3200000
/* A thread takes the store for so many kernels, or so much code, at a time. */
#define BATCH_KERNELS 64
#define BATCH_BYTES 65536

struct eustall_view_plan {
	/** One of the run's `kernels`, or NULL. */
	struct eustall_kernel_view *view;
	bool is_followed, stays_whole;
};

struct making {
	struct eustall_run_view *run;
	bool saves;
	/* The lock guards the store, the run's names, and what follows. */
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
	(*ret)->kind = eustall_location_kind_of(kernel->kind);
	return eustall_row_copy(eustall_kernel_total_type(), kernel, &(*ret)->kernel);
}

static int64_t code_bytes(const struct eustall_kernel_view *view)
{
	return EUSTALL_MIN(EUSTALL_MAX(view->kernel.size_bytes, 0), UINT32_MAX);
}

static struct eustall_error *plan_kernels(struct eustall_run_view *run)
{
	double least = FOLLOWED_SHARE * (double)eustall_store_overview(run->store)->sums.samples;
	int64_t rank = 0, followed_bytes = 0, whole_bytes = 0;
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(run->store, NULL, EUSTALL_NO_LIMIT)) {
		bool is_bare = kernel->id == EUSTALL_NULL;
		bool is_first = !is_bare && rank++ < EUSTALL_WHOLE_KERNELS;
		if (!is_bare &&
		    !eustall_store_detail(run->store, EUSTALL_LOCATION_CODE, kernel->id).size)
			continue;
		EUSTALL_TRY(EUSTALL_APPEND(&run->kernels, NULL));
		EUSTALL_TRY(start_view(kernel, &run->kernels.items[run->kernels.count - 1]));
		if (is_bare)
			continue;
		struct eustall_view_plan plan = { run->kernels.items[run->kernels.count - 1] };
		int64_t bytes = code_bytes(plan.view);
		plan.is_followed = kernel->has_code && followed_bytes + bytes <= FOLLOWED_BYTES &&
				   (is_first || (double)kernel->sums.samples >= least);
		followed_bytes += plan.is_followed ? bytes : 0;
		whole_bytes += bytes;
		/* Another tool's kernel has nothing but what it sampled. */
		plan.stays_whole = is_first || whole_bytes <= WHOLE_BYTES || !kernel->has_code;
		while (run->plans.count <= (size_t)kernel->id)
			EUSTALL_TRY(EUSTALL_APPEND(&run->plans, (struct eustall_view_plan){ 0 }));
		run->plans.items[kernel->id] = plan;
	}
	return eustall_store_check(run->store);
}

static struct eustall_error *analyze(struct eustall_view_draft *draft)
{
	return eustall_view_explain(draft) ?: eustall_view_blame(draft);
}

/* The run keeps the views. */
struct batch {
	struct eustall_view_draft drafts[BATCH_KERNELS];
	size_t count;
};

static struct eustall_error *read_batch(struct making *making, struct batch *batch)
{
	struct eustall_run_view *run = making->run;
	for (int64_t bytes = 0; making->next < run->plans.count && batch->count < BATCH_KERNELS &&
				bytes < BATCH_BYTES;) {
		const struct eustall_view_plan *plan = &run->plans.items[making->next++];
		if (!plan->view)
			continue;
		struct eustall_view_draft *draft = &batch->drafts[batch->count++];
		*draft = (struct eustall_view_draft){ plan->view, plan->is_followed };
		EUSTALL_TRY(eustall_view_read(draft, run->store, &run->names));
		bytes += code_bytes(plan->view);
	}
	return NULL;
}

static struct eustall_error *finish_batch(struct making *making, struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++)
		EUSTALL_TRY(analyze(&batch->drafts[i]));
	if (making->saves) {
		pthread_mutex_lock(&making->lock);
		for (size_t i = 0; i < batch->count; i++)
			eustall_view_save(batch->drafts[i].view, making->run->store);
		pthread_mutex_unlock(&making->lock);
	}
	for (size_t i = 0; i < batch->count; i++) {
		struct eustall_kernel_view *view = batch->drafts[i].view;
		if (!making->run->plans.items[view->kernel.id].stays_whole)
			EUSTALL_TRY(eustall_view_trim(view));
	}
	return NULL;
}

static void *make_views(void *context)
{
	struct making *making = context;
	struct batch batch;
	do {
		batch.count = 0;
		pthread_mutex_lock(&making->lock);
		making->error = making->error ?: read_batch(making, &batch);
		bool has_failed = making->error;
		pthread_mutex_unlock(&making->lock);
		struct eustall_error *error = has_failed ? NULL : finish_batch(making, &batch);
		for (size_t i = 0; i < batch.count; i++)
			free(batch.drafts[i].blocks);
		if (!error)
			continue;
		pthread_mutex_lock(&making->lock);
		eustall_error_destroy(making->error);
		making->error = error;
		pthread_mutex_unlock(&making->lock);
	} while (batch.count);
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
		struct eustall_view_draft draft = { run->kernels.items[i] };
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
	EUSTALL_TRY(plan_kernels(run));
	EUSTALL_TRY(read_bare_addresses(run));
	struct making making = { run, detail->is_saved, PTHREAD_MUTEX_INITIALIZER };
	eustall_store_begin_analysis(store);
	eustall_run_parallel(EUSTALL_MIN(eustall_thread_count(), run->kernels.count + 1),
			     make_views, &making);
	eustall_store_end_analysis(store);
	EUSTALL_TRY(making.error);
	EUSTALL_TRY(eustall_store_check(store));
	EUSTALL_TRY(rank_names(run));
	*ret = EUSTALL_TAKE(run);
	return NULL;
}

static struct eustall_view_plan plan_of(const struct eustall_run_view *run, int64_t kernel)
{
	return (uint64_t)kernel < run->plans.count ? run->plans.items[kernel]
						   : (struct eustall_view_plan){ 0 };
}

const struct eustall_kernel_view *eustall_run_view_find(const struct eustall_run_view *run,
							int64_t kernel)
{
	return plan_of(run, kernel).view;
}

static struct eustall_error *make_whole(struct eustall_run_view *run, int64_t kernel,
					struct eustall_view_draft *draft)
{
	EUSTALL_ROWS(row) = eustall_select_kernel_total(run->store, kernel);
	if (!eustall_rows_next(row))
		return eustall_store_check(run->store) ?: eustall_error_new("a kernel is missing");
	EUSTALL_TRY(start_view(row, &draft->view));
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
		struct eustall_view_draft draft = { .is_followed = plan.is_followed };
		eustall_kernel_view_destroy(EUSTALL_TAKE(run->latest));
		error = make_whole(run, kernel, &draft);
		free(draft.blocks);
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
	return eustall_view_read_listing(run->latest, run->store, &run->names, with_text);
}

const char *eustall_run_view_origin(const struct eustall_run_view *run,
				    const struct eustall_view_place *place)
{
	return place->recording < run->origins.count ? run->origins.items[place->recording] : NULL;
}
