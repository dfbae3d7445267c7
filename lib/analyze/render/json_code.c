#include "render/json_code.h"

#include "gpu/stage.h"
#include "judge/work.h"
#include "render/json_launches.h"
#include "render/json_summary.h"

/* An array with an object for each of the first items, whose members the body writes. */
#define EUSTALL_JSON_FOR_FIRST(json, key, item, array, limit)                                 \
	for (__auto_type(item) = (eustall_json_begin_array(json, key), (array)->items);       \
	     begin_item(json, (item) && (item) - (array)->items <                             \
						EUSTALL_MIN((int64_t)(array)->count, limit)); \
	     eustall_json_end_object(json), (item)++)

static bool begin_item(struct eustall_json *json, bool has_item)
{
	if (has_item)
		eustall_json_begin_object(json, NULL);
	else
		eustall_json_end_array(json);
	return has_item;
}

static void put_kernel(struct eustall_json *json, const struct eustall_kernel_view *view)
{
	eustall_json_int(json, "kernel_id", view->kernel.id);
	eustall_json_text(json, "kernel", view->kernel.name);
}

static void put_line(struct eustall_json *json, const struct eustall_view_frame *frame)
{
	eustall_json_text(json, "file", frame->file->path);
	eustall_json_int(json, "line", eustall_unless_zero(frame->line));
}

static void put_instruction(struct eustall_json *json, const struct eustall_kernel_view *view,
			    const struct eustall_view_place *place)
{
	struct eustall_view_frame position = eustall_view_position(view, place);
	put_line(json, &position);
	eustall_json_text(json, "instruction", eustall_view_text(view, place));
}

static void put_site(struct eustall_json *json, struct eustall_view_frame site)
{
	if (!site.file->path) {
		eustall_json_null(json, "site");
		return;
	}
	eustall_json_begin_object(json, "site");
	put_line(json, &site);
	eustall_json_int(json, "column", eustall_unless_zero(site.column));
	eustall_json_end_object(json);
}

static void put_answer(struct eustall_json *json, const char *key, int64_t answer)
{
	if (answer == EUSTALL_NULL)
		eustall_json_null(json, key);
	else
		eustall_json_bool(json, key, answer);
}

static void put_access(struct eustall_json *json, const struct eustall_operation_row *operation)
{
	if (!operation->pattern) {
		eustall_json_null(json, "access");
		return;
	}
	eustall_json_begin_object(json, "access");
	EUSTALL_JSON_MEMBERS(json, operation, pattern, stride_bytes, element_bytes);
	put_answer(json, "loop_invariant", operation->loop_invariant);
	EUSTALL_JSON_MEMBERS(json, operation, bank_conflicts, row_lanes, assumed_width, basis,
			     unknown_because, cache_lines, fewest_cache_lines);
	put_answer(json, "neighbours_use_rest", operation->neighbours_use_rest);
	EUSTALL_JSON_MEMBERS(json, operation, active_lanes, active_items, group_items);
	if (operation->form) {
		eustall_json_begin_object(json, "block");
		EUSTALL_JSON_MEMBERS(json, operation, width, rows, blocks, form);
		eustall_json_end_object(json);
	} else {
		eustall_json_null(json, "block");
	}
	eustall_json_end_object(json);
}

static void put_waits(struct eustall_json *json, const struct eustall_kernel_view *view,
		      const struct eustall_view_place *place)
{
	uint32_t index = (uint32_t)(place - view->places.items);
	size_t first = eustall_view_seek_waits(view, index), end = first;
	while (end < view->waits.count && view->waits.items[end].waiter == index)
		end++;
	bool is_known = end > first || (eustall_view_text(view, place) && view->kernel.has_code);
	if (!eustall_json_begin_array_if(json, "waits_on", is_known))
		return;
	for (size_t i = first; i < end; i++) {
		const struct eustall_view_wait *wait = &view->waits.items[i];
		const struct eustall_view_place *cause = &view->places.items[wait->cause];
		eustall_json_begin_object(json, NULL);
		eustall_json_hex(json, "offset", cause->offset);
		put_instruction(json, view, cause);
		eustall_json_text(json, "reason", eustall_reasons[wait->reason].name);
		eustall_json_bool(json, "for_sources", wait->for_sources);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
}

static struct eustall_error *put_ips(struct eustall_json *json, const struct eustall_run_view *run,
				     int64_t limit)
{
	eustall_ranked_places ips EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_places(run, &ips));
	EUSTALL_JSON_FOR_FIRST(json, "ips", ip, &ips, limit) {
		const struct eustall_kernel_view *view = eustall_ranked_view(run, ip);
		const struct eustall_view_place *place = &view->places.items[ip->place];
		struct eustall_sums sums = eustall_view_sums(view, place);
		eustall_json_hex(json, "ip", eustall_view_address(view, place));
		eustall_json_sums(json, &sums);
		eustall_json_text(json, "kind", eustall_location_kinds[view->kind]);
		eustall_json_bool(json, "misaligned", eustall_view_is_misaligned(view, place));
		eustall_json_int(json, "recording", eustall_view_recording(view, place));
		put_kernel(json, view);
		eustall_json_hex(json, "offset", place->offset);
		eustall_json_text(json, "function",
				  eustall_view_frames(view, place)->function->name);
		put_instruction(json, view, place);
		put_site(json, eustall_view_site(view, place));
		put_waits(json, view, place);
	}
	return NULL;
}

static void put_work(struct eustall_json *json, struct eustall_store *store,
		     const struct eustall_kernel_view *view)
{
	struct eustall_work_row work = eustall_view_describe_work(view);
	eustall_json_begin_object(json, "work");
	EUSTALL_JSON_MEMBERS(json, &work, flops, loaded_bytes, stored_bytes, unknown_because);
	struct eustall_rates rates = eustall_rates_of(store, view);
	EUSTALL_JSON_MEMBERS(json, &rates, flops_per_s, bytes_per_s, published_bytes_per_s);
	eustall_json_end_object(json);
}

static void put_body(struct eustall_json *json, const struct eustall_summary *body)
{
	if (!body->is_known) {
		eustall_json_null(json, "body");
		return;
	}
	eustall_json_begin_object(json, "body");
	eustall_json_summary(json, body);
	eustall_json_end_object(json);
}

static void put_kernels(struct eustall_json *json, const struct eustall_run_view *run,
			int64_t limit)
{
	struct eustall_store *store = run->store;
	EUSTALL_JSON_FOR_EACH(json, "kernels", kernel,
			      eustall_select_kernel_totals(store, EUSTALL_LOCATION_CODE, limit)) {
		EUSTALL_JSON_MEMBERS(json, kernel, id, name, short_name, label, symbol);
		eustall_json_sums(json, &kernel->sums);
		union eustall_quantity_values values = eustall_kernel_quantities(kernel);
		for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
			if (eustall_quantities[i].in_json)
				eustall_json_int(json, eustall_quantities[i].name, values.of[i]);
		eustall_json_kernel_launches(json, store, kernel->id);
		const struct eustall_kernel_view *view = eustall_run_view_find(run, kernel->id);
		put_work(json, store, view);
		put_body(json, &view->body);
		eustall_json_text(json, "origin", eustall_origin_name(view->origin));
		eustall_json_text(json, "stage", eustall_stage_name(kernel->stage));
	}
}

static struct eustall_error *put_sites(struct eustall_json *json,
				       const struct eustall_run_view *run, enum eustall_grouping by,
				       int64_t limit)
{
	struct eustall_ranked_sites sites EUSTALL_CLEANUP(
		eustall_ranked_sites_deinit) = { by, EUSTALL_NO_LIMIT };
	EUSTALL_TRY(eustall_rank_sites(run, &sites));
	EUSTALL_KEEP_IF(&sites.all, site, site->view->kind == EUSTALL_LOCATION_CODE);
	EUSTALL_JSON_FOR_FIRST(json, by == EUSTALL_BY_LINE ? "lines" : "functions", site,
			       &sites.all, limit) {
		struct eustall_view_total total = eustall_ranked_site_total(&sites, site);
		if (by == EUSTALL_BY_LINE)
			put_line(json, &total.site);
		else
			eustall_json_text(json, "name", total.site.function->name);
		put_kernel(json, total.view);
		eustall_json_sums(json, &total.sums);
	}
	return NULL;
}

static struct eustall_error *put_loops(struct eustall_json *json,
				       const struct eustall_run_view *run, int64_t limit)
{
	eustall_ranked_loops loops EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_loops(run, &loops));
	EUSTALL_JSON_FOR_FIRST(json, "loops", row, &loops, limit) {
		put_kernel(json, row->view);
		put_line(json, &row->loop->site);
		put_site(json, row->loop->site);
		eustall_json_int(json, "depth", row->loop->depth);
		eustall_json_hex(json, "start_offset", row->loop->start_offset);
		eustall_json_hex(json, "end_offset", row->loop->end_offset);
		struct eustall_sums sums = eustall_view_loop_sums(row->view, row->loop);
		eustall_json_sums(json, &sums);
		eustall_json_real(json, "turns", row->loop->run.turns);
		eustall_json_int(json, "active_items",
				 eustall_unless_zero(row->loop->run.active_items));
		eustall_json_int(json, "group_items",
				 eustall_unless_zero(row->loop->run.group_items));
		eustall_json_bool(json, "hot", eustall_view_is_hot_loop(row->view, row->loop));
		eustall_json_summary(json, &row->loop->summary);
	}
	return NULL;
}

static void put_stalls(struct eustall_json *json, const struct eustall_view_stalls *stalls)
{
	eustall_json_int(json, "stalls", stalls->all);
	eustall_json_int(json, "shared_stalls", stalls->shared);
	eustall_json_int(json, "source_stalls", stalls->for_sources);
}

static struct eustall_error *put_classes(struct eustall_json *json,
					 const struct eustall_run_view *run, int64_t limit)
{
	eustall_view_cause_totals classes EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_classes(run, &classes));
	EUSTALL_JSON_FOR_FIRST(json, "classes", total, &classes, limit) {
		put_kernel(json, total->view);
		eustall_json_text(json, "class", eustall_view_class_name(total->class));
		put_stalls(json, &total->stalls);
	}
	return NULL;
}

static struct eustall_error *put_causes(struct eustall_json *json,
					const struct eustall_run_view *run, int64_t limit)
{
	eustall_ranked_causes causes EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_causes(run, &causes));
	EUSTALL_JSON_FOR_FIRST(json, "causes", row, &causes, limit) {
		const struct eustall_view_place *place =
			eustall_view_cause_place(row->view, row->cause);
		struct eustall_operation_row operation = eustall_view_describe(row->view, place);
		put_kernel(json, row->view);
		eustall_json_text(json, "reason", eustall_reasons[row->cause->reason].name);
		eustall_json_hex(json, "offset", place->offset);
		put_instruction(json, row->view, place);
		put_stalls(json, &row->cause->stalls);
		eustall_json_text(json, "class", operation.class);
		put_site(json, eustall_view_site(row->view, place));
		eustall_json_hex(json, "loop", operation.loop);
		eustall_json_hex(json, "flight", operation.flight);
		put_access(json, &operation);
	}
	return NULL;
}

static struct eustall_error *put_cause_lines(struct eustall_json *json,
					     const struct eustall_run_view *run, int64_t limit)
{
	eustall_view_cause_totals lines EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_cause_lines(run, &lines));
	EUSTALL_JSON_FOR_FIRST(json, "cause_lines", line, &lines, limit) {
		put_kernel(json, line->view);
		eustall_json_text(json, "reason", eustall_reasons[line->reason].name);
		put_line(json, &line->site);
		eustall_json_int(json, "stalls", line->stalls.all);
		eustall_json_int(json, "shared_stalls", line->stalls.shared_by_lines);
	}
	return NULL;
}

struct eustall_error *eustall_json_code(struct eustall_json *json,
					const struct eustall_run_view *run,
					const struct eustall_report_options *options)
{
	int64_t limit = eustall_report_limit(options, EUSTALL_NO_LIMIT);
	put_kernels(json, run, limit);
	if (options->by == EUSTALL_BY_FUNCTION || options->by == EUSTALL_BY_LINE)
		EUSTALL_TRY(put_sites(json, run, options->by, limit));
	EUSTALL_TRY(put_loops(json, run, limit));
	if (options->by == EUSTALL_BY_CLASS)
		EUSTALL_TRY(put_classes(json, run, limit));
	EUSTALL_TRY(put_ips(json, run, limit));
	EUSTALL_TRY(put_causes(json, run, limit));
	return put_cause_lines(json, run, limit);
}
