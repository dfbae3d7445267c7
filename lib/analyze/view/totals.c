#include "view/totals.h"

#include "base/intern.h"

int eustall_view_compare_lines(const void *left, const void *right)
{
	const struct eustall_view_total *a = left, *b = right;
	return EUSTALL_COMPARE(a->site.file->id, b->site.file->id)
		       ?: EUSTALL_COMPARE(a->site.line, b->site.line);
}

/* The index of the item for `key`, which is the count if it is new. */
static struct eustall_error *index_of(struct eustall_intern *keys, size_t first,
				      struct eustall_view_frame site, size_t *ret)
{
	uint32_t id;
	EUSTALL_TRY(eustall_intern_add(keys, &site, sizeof(site), &id));
	*ret = first + id;
	return NULL;
}

struct eustall_view_frame eustall_view_line_of(const struct eustall_kernel_view *view,
					       const struct eustall_view_place *place)
{
	struct eustall_view_frame site = eustall_view_site(view, place);
	return (struct eustall_view_frame){ &eustall_unknown_function, site.file, site.line };
}

static struct eustall_view_frame file_of(const struct eustall_kernel_view *view,
					 const struct eustall_view_place *place)
{
	return (struct eustall_view_frame){ &eustall_unknown_function,
					    eustall_view_site(view, place).file };
}

struct eustall_view_frame eustall_view_function_of(const struct eustall_kernel_view *view,
						   const struct eustall_view_place *place)
{
	return (struct eustall_view_frame){ eustall_view_site(view, place).function,
					    &eustall_unknown_file };
}

static struct eustall_error *
sum_sites(const struct eustall_kernel_view *view,
	  struct eustall_view_frame (*site_of)(const struct eustall_kernel_view *view,
					       const struct eustall_view_place *place),
	  eustall_view_totals *totals)
{
	struct eustall_intern keys EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	size_t first = totals->count, index;
	for (size_t i = 0, cause = 0; i < view->places.count; i++) {
		const struct eustall_view_place *place = &view->places.items[i];
		struct eustall_view_frame site = site_of(view, place);
		EUSTALL_TRY(index_of(&keys, first, site, &index));
		if (index == totals->count)
			EUSTALL_TRY(EUSTALL_APPEND(totals,
						   (struct eustall_view_total){ view, site, i }));
		struct eustall_view_total *total = &totals->items[index];
		struct eustall_sums sums = eustall_view_sums(view, place);
		eustall_sums_add(&total->sums, &sums);
		total->last_line =
			EUSTALL_MAX(total->last_line, eustall_view_site(view, place).line);
		total->is_sampled |= place->is_sampled;
		for (; cause < view->causes.count && view->causes.items[cause].place == i;
		     cause++) {
			total->caused += view->causes.items[cause].stalls.all;
			total->is_cause = true;
		}
	}
	return NULL;
}

struct eustall_error *eustall_view_sum_lines(const struct eustall_kernel_view *view,
					     eustall_view_totals *totals)
{
	return sum_sites(view, eustall_view_line_of, totals);
}

struct eustall_error *eustall_view_sum_files(const struct eustall_kernel_view *view,
					     eustall_view_totals *totals)
{
	return sum_sites(view, file_of, totals);
}

struct eustall_error *eustall_view_sum_functions(const struct eustall_kernel_view *view,
						 eustall_view_totals *totals)
{
	return sum_sites(view, eustall_view_function_of, totals);
}

struct eustall_error *eustall_view_sum_cause_lines(const struct eustall_kernel_view *view,
						   eustall_view_cause_totals *totals)
{
	struct eustall_intern keys EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	size_t first = totals->count, index;
	for (size_t i = 0; i < view->causes.count; i++) {
		const struct eustall_view_cause *cause = &view->causes.items[i];
		struct eustall_view_cause_total total = {
			view, eustall_view_line_of(view, eustall_view_cause_place(view, cause)),
			cause->reason, EUSTALL_UNKNOWN_CLASS
		};
		/* A line has no column, which leaves room in the key for the reason. */
		struct eustall_view_frame key = total.site;
		key.column = cause->reason;
		EUSTALL_TRY(index_of(&keys, first, key, &index));
		if (index == totals->count)
			EUSTALL_TRY(EUSTALL_APPEND(totals, total));
		eustall_view_stalls_add(&totals->items[index].stalls, cause->stalls);
	}
	return NULL;
}

/* Gives how many of its reasons are the place's own, with sync before send. */
static size_t find_own_holdups(const struct eustall_kernel_view *view,
			       const struct eustall_view_place *place,
			       struct eustall_view_holdup *ret)
{
	struct eustall_counts counts = eustall_view_sums(view, place).counts;
	int64_t sync = (int64_t)counts.of[EUSTALL_REASON_SYNC],
		send = (int64_t)counts.of[EUSTALL_REASON_SEND];
	size_t count = 0;
	if (sync)
		ret[count++] = (struct eustall_view_holdup){ .reason = EUSTALL_REASON_SYNC,
							     .class = EUSTALL_CLASS_BARRIER,
							     .stalls.all = sync };
	if (send && place->class != EUSTALL_CLASS_ARITHMETIC && place->class < EUSTALL_CLASS_OTHER)
		ret[count++] = (struct eustall_view_holdup){ .reason = EUSTALL_REASON_SEND,
							     .class = place->class,
							     .stalls.all = send };
	return count;
}

struct eustall_error *eustall_view_sum_classes(const struct eustall_kernel_view *view,
					       eustall_view_cause_totals *totals)
{
	struct eustall_view_stalls stalls[EUSTALL_UNKNOWN_CLASS + 1] = { 0 };
	unsigned present = 0;
	for (size_t i = 0; i < view->causes.count; i++) {
		const struct eustall_view_cause *cause = &view->causes.items[i];
		enum eustall_class class = eustall_view_cause_place(view, cause)->class;
		eustall_view_stalls_add(&stalls[class], cause->stalls);
		present |= 1U << class;
	}
	for (size_t i = 0; view->kind == EUSTALL_LOCATION_CODE && i < view->places.count; i++) {
		struct eustall_view_holdup own[2];
		for (size_t n = find_own_holdups(view, &view->places.items[i], own); n-- > 0;) {
			eustall_view_stalls_add(&stalls[own[n].class], own[n].stalls);
			present |= 1U << own[n].class;
		}
	}
	for (; present; present &= present - 1) {
		enum eustall_class class = __builtin_ctz(present);
		EUSTALL_TRY(EUSTALL_APPEND(
			totals, (struct eustall_view_cause_total){ view, view->frames.items[0],
								   .class = class,
								   .stalls = stalls[class] }));
	}
	return NULL;
}

struct gathering {
	const struct eustall_kernel_view *view;
	eustall_view_holdups *holdups;
	/** The offsets of the flights that are waited for. */
	struct eustall_intern flights;
};

static void gathering_deinit(struct gathering *gathering)
{
	eustall_intern_deinit(&gathering->flights);
}

static struct eustall_error *add_holdup(struct gathering *gathering,
					const struct eustall_view_place *place,
					struct eustall_view_holdup holdup)
{
	holdup.place = place;
	holdup.operation = eustall_view_operation(gathering->view, place);
	holdup.site = eustall_view_access_site(gathering->view, place);
	return EUSTALL_APPEND(gathering->holdups, holdup);
}

static struct eustall_error *add_holdups(struct gathering *gathering)
{
	const struct eustall_kernel_view *view = gathering->view;
	const struct eustall_view_cause *causes = view->causes.items;
	for (size_t i = 0, cause = 0; i < view->places.count; i++) {
		const struct eustall_view_place *place = &view->places.items[i];
		struct eustall_view_holdup found[4];
		size_t count = find_own_holdups(view, place, found);
		for (; cause < view->causes.count && causes[cause].place == i; cause++)
			if (causes[cause].stalls.all)
				found[count++] = (struct eustall_view_holdup){
					.reason = causes[cause].reason,
					.class = place->class,
					.stalls = causes[cause].stalls,
				};
		int64_t flight = eustall_view_operation(view, place)->flight;
		if (flight != EUSTALL_NULL && count)
			EUSTALL_TRY(eustall_intern_add(&gathering->flights, &flight, sizeof(flight),
						       &(uint32_t){ 0 }));
		else if (flight != EUSTALL_NULL)
			found[count++] =
				(struct eustall_view_holdup){ .reason = EUSTALL_REASON_SBID,
							      .class = place->class };
		for (size_t n = 0; n < count; n++)
			EUSTALL_TRY(add_holdup(gathering, place, found[n]));
	}
	return NULL;
}

struct eustall_error *eustall_view_list_holdups(const struct eustall_kernel_view *view,
						eustall_view_holdups *holdups)
{
	if (view->kind != EUSTALL_LOCATION_CODE)
		return NULL;
	struct gathering gathering EUSTALL_CLEANUP(gathering_deinit) = { view, holdups };
	EUSTALL_TRY(add_holdups(&gathering));
	EUSTALL_KEEP_IF(holdups, holdup,
			holdup->stalls.all ||
				eustall_intern_find(&gathering.flights, &holdup->operation->flight,
						    sizeof(int64_t)) != EUSTALL_NOT_FOUND);
	return NULL;
}
