#include "view/kernel.h"

#include "view/obstacles.h"

/* Of a kernel's samples. */
#define HOT_LOOP 0.1

const struct eustall_view_place eustall_unknown_place = {
	.offset = EUSTALL_NULL,
	.text = EUSTALL_NO_INDEX,
	.operation = EUSTALL_NO_INDEX,
	.frame_count = 1,
	.class = EUSTALL_UNKNOWN_CLASS,
};

const struct eustall_view_operation *eustall_view_operation(const struct eustall_kernel_view *view,
							    const struct eustall_view_place *place)
{
	static const struct eustall_view_operation none = { .flight = EUSTALL_NULL };
	return place->operation == EUSTALL_NO_INDEX ? &none
						    : &view->operations.items[place->operation];
}

struct eustall_view_frame eustall_view_access_site(const struct eustall_kernel_view *view,
						   const struct eustall_view_place *place)
{
	struct eustall_view_frame site = eustall_view_site(view, place);
	site.column = eustall_view_operation(view, place)->shares_column ? 0 : site.column;
	return site;
}

struct eustall_sums eustall_view_sums(const struct eustall_kernel_view *view,
				      const struct eustall_view_place *place)
{
	struct eustall_detail_entry entry;
	if (!place->is_sampled ||
	    !eustall_detail_unpack(&view->counts, &(size_t){ place->counts }, &entry))
		return (struct eustall_sums){ 0 };
	return (struct eustall_sums){ place->samples, entry.sums.known, entry.sums.counts };
}

struct eustall_sums eustall_view_loop_sums(const struct eustall_kernel_view *view,
					   const struct eustall_view_loop *loop)
{
	struct eustall_sums total = { 0 };
	for (uint32_t i = eustall_view_seek(view, loop->start_offset);
	     i < view->places.count && view->places.items[i].offset <= loop->end_offset; i++) {
		struct eustall_sums sums = eustall_view_sums(view, &view->places.items[i]);
		eustall_sums_add(&total, &sums);
	}
	return total;
}

static bool are_many(const struct eustall_kernel_view *view, int64_t samples)
{
	return samples > 0 && (double)samples >= HOT_LOOP * (double)view->kernel.sums.samples;
}

bool eustall_view_is_busy_loop(const struct eustall_kernel_view *view,
			       const struct eustall_view_loop *loop)
{
	return are_many(view, loop->samples);
}

bool eustall_view_is_hot_loop(const struct eustall_kernel_view *view,
			      const struct eustall_view_loop *loop)
{
	return are_many(view, loop->own_samples);
}

static bool is_hotter(const struct eustall_view_loop *a, const struct eustall_view_loop *b)
{
	return a->own_samples != b->own_samples ? a->own_samples > b->own_samples : a < b;
}

const struct eustall_view_loop *eustall_view_next_hot_loop(const struct eustall_kernel_view *view,
							   const struct eustall_view_loop *after)
{
	const struct eustall_view_loop *next = NULL;
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops)
		if (eustall_view_is_hot_loop(view, loop) && (!after || is_hotter(after, loop)) &&
		    (!next || is_hotter(loop, next)))
			next = loop;
	return next;
}

bool eustall_view_has_hot_body(const struct eustall_kernel_view *view)
{
	const struct eustall_view_loop *hottest = eustall_view_hottest_loop(view);
	int64_t samples = view->kernel.sums.samples;
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops)
		samples -= eustall_view_is_hot_loop(view, loop) ? loop->own_samples : 0;
	return !hottest || samples > hottest->own_samples;
}

const struct eustall_view_place *eustall_view_cause_place(const struct eustall_kernel_view *view,
							  const struct eustall_view_cause *cause)
{
	return cause->place == EUSTALL_NO_INDEX ? &eustall_unknown_place
						: &view->places.items[cause->place];
}

uint32_t eustall_view_seek(const struct eustall_kernel_view *view, int64_t offset)
{
	return (uint32_t)EUSTALL_SEEK(&view->places, place, place->offset < offset);
}

uint32_t eustall_view_seek_waits(const struct eustall_kernel_view *view, uint32_t place)
{
	return (uint32_t)EUSTALL_SEEK(&view->waits, wait, wait->waiter < place);
}

static double mean_unless_zero(float mean)
{
	return mean > 0 ? eustall_view_mean(mean) : NAN;
}

static void describe_cost(const struct eustall_access *access, struct eustall_operation_row *row)
{
	row->cache_lines = mean_unless_zero(access->cache_lines);
	row->fewest_cache_lines = mean_unless_zero(access->fewest_cache_lines);
	row->neighbours_use_rest =
		eustall_value_if(access->neighbours_use_rest != EUSTALL_UNANSWERED,
				 access->neighbours_use_rest == EUSTALL_YES);
	row->active_lanes = mean_unless_zero(access->active_lanes);
	row->active_items = eustall_unless_zero(access->active_items);
	row->group_items = eustall_unless_zero(access->group_items);
}

static void describe_access(const struct eustall_kernel_view *view,
			    const struct eustall_view_operation *operation,
			    struct eustall_operation_row *row)
{
	const struct eustall_access *access = &operation->access;
	row->pattern = eustall_pattern_name(access->pattern);
	if (access->basis != EUSTALL_BASIS_NONE)
		row->basis = access->basis == EUSTALL_BASIS_LAUNCH ? "launch" : "assumed";
	row->unknown_because = eustall_obstacles[access->obstacle].name;
	describe_cost(access, row);
	row->stride_bytes =
		eustall_value_if(access->stride_bytes || access->pattern == EUSTALL_PATTERN_UNIFORM,
				 access->stride_bytes);
	row->element_bytes = eustall_unless_zero(access->element_bytes);
	row->loop_invariant = eustall_value_if(access->repeats_in_loop || access->moves_in_loop ||
						       (!operation->loop && view->kernel.has_code),
					       access->repeats_in_loop);
	row->bank_conflicts = eustall_unless_zero(access->bank_conflicts);
	row->row_lanes = eustall_unless_zero(access->row_lanes);
	row->assumed_width = eustall_unless_zero(access->assumed_width);
	row->width = eustall_unless_zero(operation->block.width);
	row->rows = eustall_unless_zero(operation->block.rows);
	row->blocks = eustall_unless_zero(operation->block.blocks);
	if (operation->block.is_present)
		row->form = eustall_block_form_name(operation->block.form);
}

struct eustall_operation_row eustall_view_describe(const struct eustall_kernel_view *view,
						   const struct eustall_view_place *place)
{
	const struct eustall_view_operation *operation = eustall_view_operation(view, place);
	struct eustall_operation_row row = eustall_operation_null();
	row.kernel = view->kernel.id;
	row.offset = place->offset;
	row.class = eustall_view_class_name(place->class);
	row.loop = operation->loop ? operation->loop->start_offset : EUSTALL_NULL;
	row.flight = operation->flight;
	if (operation->has_access)
		describe_access(view, operation, &row);
	return row;
}

struct eustall_loop_row eustall_view_describe_summary(const struct eustall_summary *summary)
{
	struct eustall_loop_row row = eustall_loop_null();
	if (!summary->is_known)
		return row;
	row.instructions = eustall_view_mean(summary->instructions);
	row.flops = eustall_view_mean(summary->flops);
	row.loaded_bytes = eustall_view_mean(summary->loaded_bytes);
	row.stored_bytes = eustall_view_mean(summary->stored_bytes);
	row.multiplies = eustall_view_mean(summary->mix[EUSTALL_MIX_MATRIX]);
	row.multiply_type = eustall_summary_type_name(summary);
	row.accumulators = summary->accumulators;
	row.prefetches = eustall_view_mean(summary->mix[EUSTALL_MIX_PREFETCH]);
	row.barriers = eustall_view_mean(summary->barriers);
	row.scratch_accesses = eustall_view_mean(summary->mix[EUSTALL_MIX_SCRATCH]);
	row.spills = eustall_view_mean(summary->spills);
	row.live_registers = eustall_unless_zero(summary->live_registers);
	return row;
}

struct eustall_work_row eustall_view_describe_work(const struct eustall_kernel_view *view)
{
	const struct eustall_work *work = &view->work;
	return (struct eustall_work_row){ view->kernel.id, work->flops, work->loaded_bytes,
					  work->stored_bytes,
					  eustall_obstacles[work->obstacle].name };
}
