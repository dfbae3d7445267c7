#include "load/explain.h"

#include "isa/program.h"
#include "store/code.h"
#include "store/explanation.h"
#include "store/launches.h"
#include "store/run.h"
#include "symbols/listing.h"

/* Following addresses takes long, so it is for the first kernels and for those of some weight. */
#define ALWAYS_FOLLOWED 12
#define FOLLOWED_SHARE 0.001
#define FOLLOWED_INSTRUCTIONS 50000
/* Fewer active samples than this say nothing about which path ran. */
#define FEWEST_ACTIVE 20
#define FULL_WEIGHT 10000

struct block {
	double active;
	uint32_t size;
};

struct explanation {
	struct eustall_store *store;
	const struct eustall_kernel_total_row *kernel;
	struct eustall_listing *listing;
	/** By the index of an instruction at first, and later by that of a block's first. */
	EUSTALL_ARRAY(struct block) blocks;
	struct eustall_program *program;
	uint32_t count;
	const struct eustall_loops *loops;
	const struct eustall_role *roles;
	const struct eustall_waits *found;
	const struct eustall_access *accesses;
	struct eustall_group_shape shape;
	EUSTALL_ARRAY(struct eustall_weighed_wait_row) waits;
};

static void explanation_deinit(struct explanation *explanation)
{
	eustall_listing_destroy(explanation->listing);
	free(explanation->blocks.items);
	eustall_program_destroy(explanation->program);
	free(explanation->waits.items);
}

static struct eustall_error *read_listing(struct explanation *explanation)
{
	EUSTALL_TRY(eustall_listing_create(&explanation->listing));
	struct eustall_listing *listing = explanation->listing;
	EUSTALL_FOR_EACH(row,
			 eustall_select_executed(explanation->store, explanation->kernel->id)) {
		EUSTALL_TRY(EUSTALL_APPEND(
			&explanation->blocks,
			(struct block){ (double)eustall_or_zero(row->active_samples), 1 }));
		EUSTALL_TRY(EUSTALL_RESERVE(&listing->instructions, 1));
		char *text = strdup(row->text);
		if (!text)
			return eustall_error_nomem();
		listing->instructions.items[listing->instructions.count++] =
			(struct eustall_listed_instruction){ (uint32_t)row->offset, .text = text };
	}
	return eustall_store_check(explanation->store);
}

/* That of the launches with the most threads, or else the one that the kernel requires. */
static struct eustall_group_shape find_shape(const struct explanation *explanation)
{
	const struct eustall_kernel_total_row *kernel = explanation->kernel;
	int64_t sizes[] = { kernel->group_x, kernel->group_y, kernel->group_z };
	EUSTALL_ROWS(launched) = eustall_select_main_geometry(explanation->store, kernel->id);
	if (eustall_rows_next(launched) && launched->size_x > 0)
		memcpy(sizes, (int64_t[]){ launched->size_x, launched->size_y, launched->size_z },
		       sizeof(sizes));
	bool has_width = kernel->simd_width > 0 && kernel->simd_width <= EUSTALL_MAX_LANES;
	struct eustall_group_shape shape = { .simd_width = has_width ? kernel->simd_width
								     : EUSTALL_MAX_LANES };
	for (int i = 0; i < 3; i++)
		shape.size[i] = sizes[i] > 0 && sizes[i] <= UINT16_MAX ? sizes[i] : 0;
	return shape;
}

static int64_t offset_of(const struct explanation *explanation, uint32_t index)
{
	return index == EUSTALL_NO_INDEX ? EUSTALL_NULL
					 : explanation->listing->instructions.items[index].offset;
}

static void describe_access(const struct explanation *explanation,
			    const struct eustall_access *access, struct eustall_operation_row *row)
{
	const struct eustall_group_shape *shape = &explanation->shape;
	uint32_t lanes = eustall_examined_lanes(shape);
	bool has_shape = access->depends_on_shape && access->pattern != EUSTALL_PATTERN_UNKNOWN;
	row->pattern = eustall_pattern_name(access->pattern);
	row->stride_bytes =
		eustall_value_if(access->stride_bytes || access->pattern == EUSTALL_PATTERN_UNIFORM,
				 access->stride_bytes);
	row->element_bytes = eustall_value_if(access->element_bytes, access->element_bytes);
	row->loop_invariant = eustall_value_if(
		access->repeats_in_loop || access->moves_in_loop ||
			(row->loop == EUSTALL_NULL && explanation->kernel->has_code),
		access->repeats_in_loop);
	row->bank_conflicts = eustall_value_if(access->bank_conflicts, access->bank_conflicts);
	row->row_lanes = eustall_value_if(has_shape && lanes < shape->simd_width, lanes);
	row->assumed_width = eustall_value_if(has_shape && !shape->size[0], lanes);
}

static void add_operations(const struct explanation *explanation)
{
	const struct eustall_loops *loops = explanation->loops;
	for (uint32_t i = 0; i < explanation->count; i++) {
		const struct eustall_role *role = &explanation->roles[i];
		if (role->class == EUSTALL_CLASS_ARITHMETIC || role->only_waits)
			continue;
		struct eustall_operation_row row = eustall_operation_null();
		row.kernel = explanation->kernel->id;
		row.offset = offset_of(explanation, i);
		row.class = eustall_class_name(role->class);
		if (explanation->kernel->has_code) {
			row.flight = offset_of(explanation, role->flight);
			if (loops->innermost[i] != EUSTALL_NO_INDEX)
				row.loop = offset_of(explanation,
						     loops->all.items[loops->innermost[i]].first);
		}
		if (eustall_class_has_access(role->class))
			describe_access(explanation,
					explanation->accesses ? &explanation->accesses[i]
							      : &(struct eustall_access){ 0 },
					&row);
		eustall_store_add_operation(explanation->store, &row);
	}
	for (size_t i = 0; i < loops->all.count; i++) {
		const struct eustall_loop *loop = &loops->all.items[i];
		eustall_store_add_loop(explanation->store,
				       &(struct eustall_loop_row){
					       explanation->kernel->id,
					       offset_of(explanation, loop->first),
					       offset_of(explanation, loop->last), loop->depth });
	}
}

static uint32_t index_at(const struct explanation *explanation, int64_t offset)
{
	size_t index = eustall_listing_seek(explanation->listing, (uint64_t)offset);
	return index < explanation->count && offset_of(explanation, index) == offset
		       ? index
		       : EUSTALL_NO_INDEX;
}

/* The samples in which an instruction of its block was issuing show how often that block ran. */
static struct block block_at(const struct explanation *explanation, int64_t offset)
{
	uint32_t index = index_at(explanation, offset);
	return index == EUSTALL_NO_INDEX
		       ? (struct block){ 0, 1 }
		       : explanation->blocks.items[explanation->roles[index].block];
}

/* A cause that ran more often than the wait was not waited for more often than that ran. */
static void weigh_causes(const struct explanation *explanation,
			 struct eustall_weighed_wait_row *waits, size_t count)
{
	struct block waiter = block_at(explanation, waits->offset);
	double most = waiter.active >= FEWEST_ACTIVE ? waiter.active / waiter.size : INFINITY;
	double runs[EUSTALL_MAX_CAUSES], highest = 0, lowest = INFINITY, evidence = 0;
	for (size_t i = 0; i < count; i++) {
		struct block cause = block_at(explanation, waits[i].cause_offset);
		runs[i] = fmin(cause.active / cause.size, most);
		highest = fmax(highest, runs[i]);
		lowest = fmin(lowest, runs[i]);
		evidence = fmax(evidence, cause.active);
	}
	for (size_t i = 0; evidence >= FEWEST_ACTIVE && lowest < highest && i < count; i++)
		waits[i].weight = EUSTALL_MAX((int64_t)(FULL_WEIGHT * runs[i] / highest), 1);
}

static bool waits_for_sources(const struct explanation *explanation,
			      const struct eustall_weighed_wait_row *wait)
{
	uint32_t waiter = index_at(explanation, wait->offset),
		 cause = index_at(explanation, wait->cause_offset);
	if (waiter == EUSTALL_NO_INDEX || cause == EUSTALL_NO_INDEX)
		return false;
	const struct eustall_wait *all = explanation->found->items;
	size_t low = 0, high = explanation->found->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (all[middle].waiter < waiter)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < explanation->found->count && all[low].waiter == waiter; low++)
		if (all[low].cause == cause && all[low].for_sources)
			return true;
	return false;
}

static struct eustall_error *weigh_waits(struct explanation *explanation)
{
	struct block *blocks = explanation->blocks.items;
	for (uint32_t i = 0; i < explanation->count; i++) {
		uint32_t first = explanation->roles[i].block;
		blocks[first].active += first < i ? blocks[i].active : 0;
		blocks[first].size += first < i;
	}
	EUSTALL_FOR_EACH(row, eustall_select_waits(explanation->store, explanation->kernel->id)) {
		struct eustall_weighed_wait_row wait = *row;
		wait.reason =
			strcmp(eustall_or_empty(row->reason), "sbid") == 0 ? "sbid" : "dist_acc";
		EUSTALL_TRY(EUSTALL_APPEND(&explanation->waits, wait));
	}
	struct eustall_weighed_wait_row *waits = explanation->waits.items;
	for (size_t first = 0, end; first < explanation->waits.count; first = end) {
		for (end = first + 1; end < explanation->waits.count &&
				      waits[end].offset == waits[first].offset &&
				      strcmp(waits[end].reason, waits[first].reason) == 0;)
			end++;
		if (explanation->kernel->has_code && end - first <= EUSTALL_MAX_CAUSES)
			weigh_causes(explanation, waits + first, end - first);
		for (size_t i = first; i < end; i++) {
			waits[i].for_sources = waits_for_sources(explanation, &waits[i]);
			if (waits[i].for_sources || waits[i].weight > 1)
				eustall_store_weigh_wait(explanation->store, &waits[i]);
		}
	}
	return NULL;
}

/* @param budget The instructions whose addresses may still be followed, or NULL for none. */
static struct eustall_error *explain_kernel(struct eustall_store *store,
					    const struct eustall_kernel_total_row *kernel,
					    int64_t *budget)
{
	struct explanation explanation EUSTALL_CLEANUP(explanation_deinit) = { store, kernel };
	EUSTALL_TRY(read_listing(&explanation));
	size_t count = explanation.listing->instructions.count;
	if (!count)
		return NULL;
	explanation.count = (uint32_t)count;
	struct eustall_code_line *lines EUSTALL_AUTO(free) = calloc(count, sizeof(*lines));
	if (!lines)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++)
		lines[i] = (struct eustall_code_line){
			explanation.listing->instructions.items[i].offset,
			explanation.listing->instructions.items[i].text
		};
	EUSTALL_TRY(eustall_program_create(lines, count, kernel->has_code, &explanation.program));
	EUSTALL_TRY(eustall_program_roles(explanation.program, &explanation.roles));
	EUSTALL_TRY(eustall_program_loops(explanation.program, &explanation.loops));
	EUSTALL_TRY(eustall_program_waits(explanation.program, &explanation.found));
	if (kernel->has_code && budget && *budget >= (int64_t)count) {
		*budget -= (int64_t)count;
		explanation.shape = find_shape(&explanation);
		EUSTALL_TRY(eustall_program_accesses(explanation.program, &explanation.shape,
						     &explanation.accesses));
	}
	add_operations(&explanation);
	return weigh_waits(&explanation);
}

struct eustall_error *eustall_explain(struct eustall_store *store)
{
	double least = FOLLOWED_SHARE * (double)eustall_store_overview(store)->sums.samples;
	int64_t rank = 0, budget = FOLLOWED_INSTRUCTIONS;
	eustall_store_begin_explanation(store);
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(store, "code", EUSTALL_NO_LIMIT)) {
		bool is_followed =
			rank++ < ALWAYS_FOLLOWED || (double)kernel->sums.samples >= least;
		if (eustall_store_has_detail(store, kernel->id))
			EUSTALL_TRY(explain_kernel(store, kernel, is_followed ? &budget : NULL));
	}
	eustall_store_end_explanation(store);
	return eustall_store_check(store);
}
