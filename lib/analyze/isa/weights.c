#include "isa/weights.h"

#include <math.h>
#include <string.h>

/* Below this, an instruction may have no sample by chance. */
#define LEAST_MEDIAN 4

static int compare_counts(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;
	return (*a > *b) - (*a < *b);
}

/* Some instructions that run get no active samples, and those that wait get too many. */
struct eustall_frequency eustall_frequency_of(uint64_t *active, size_t count)
{
	double samples = 0;
	size_t zeros = 0;
	for (size_t i = 0; i < count; i++) {
		samples += (double)active[i];
		zeros += !active[i];
	}
	if (zeros == count)
		return (struct eustall_frequency){ 0 };
	qsort(active, count, sizeof(*active), compare_counts);
	uint64_t median = active[(zeros + count - 1) / 2];
	return (struct eustall_frequency){ median < LEAST_MEDIAN ? samples / (double)count
								 : (double)median,
					   samples };
}

struct scales {
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	const struct eustall_loops *loops;
	const uint64_t *active;
	const struct eustall_loop_run *runs;
	struct eustall_weights *weights;
	/** Room for the counts of all instructions. */
	uint64_t *counts;
	/** For each block, whether a way through the region that is being weighed avoids it. */
	bool *is_optional;
};

/* A loop or a function. Its blocks are those from `first` up to, but without, `end`. */
struct region {
	uint32_t first, end;
	/** EUSTALL_NO_INDEX for a function. */
	uint32_t loop;
};

static void scales_deinit(struct scales *scales)
{
	free(scales->counts);
	free(scales->is_optional);
}

static uint32_t loop_of(const struct scales *scales, uint32_t block)
{
	return scales->loops->innermost[scales->blocks->items[block].first];
}

/* A way out of a loop is taken once, and avoids nothing on its other turns. */
static void find_optional(const struct scales *scales, struct region region)
{
	bool is_loop = region.loop != EUSTALL_NO_INDEX;
	for (uint32_t i = region.first, furthest = 0; i < region.end; i++) {
		const struct eustall_basic_block *block = &scales->blocks->items[i];
		const struct eustall_instruction *last =
			&scales->code->instructions[block->end - 1];
		scales->is_optional[i] = furthest > i;
		if (!is_loop && (last->ends_thread || last->opcode == EUSTALL_OP_RET))
			furthest = region.end;
		EUSTALL_FOR_EDGES(edge, block->next, EUSTALL_LANE_GRAPH) {
			if (is_loop && edge->block == region.first)
				furthest = region.end;
			else if (edge->block < region.end)
				furthest = EUSTALL_MAX(furthest, edge->block);
		}
	}
}

/* Returns how many counts there now are. */
static size_t add_counts(const struct scales *scales, uint32_t block, size_t count)
{
	const struct eustall_basic_block *found = &scales->blocks->items[block];
	size_t size = found->end - found->first;
	memcpy(scales->counts + count, scales->active + found->first,
	       size * sizeof(*scales->counts));
	return count + size;
}

/* Returns how often the region ran. */
static struct eustall_frequency weigh_blocks(const struct scales *scales, struct region region)
{
	find_optional(scales, region);
	size_t count = 0;
	for (uint32_t i = region.first; i < region.end; i++)
		if (loop_of(scales, i) == region.loop && !scales->is_optional[i])
			count = add_counts(scales, i, count);
	struct eustall_frequency own = eustall_frequency_of(scales->counts, count);
	for (uint32_t i = region.first; i < region.end; i++) {
		if (loop_of(scales, i) != region.loop)
			continue;
		double weight = 1;
		if (scales->is_optional[i] && own.samples >= EUSTALL_FEWEST_ACTIVE)
			weight = eustall_frequency_of(scales->counts, add_counts(scales, i, 0))
					 .runs /
				 own.runs;
		scales->weights->blocks[i] = (float)fmin(weight, 1);
	}
	return own;
}

/* The replay's turns are for one entry, and only samples show how often a loop is skipped. */
static double turns_of(struct eustall_frequency inner, struct eustall_frequency outer,
		       double replayed, bool is_optional)
{
	if (outer.samples >= EUSTALL_FEWEST_ACTIVE && (is_optional || isnan(replayed)))
		return fmin(inner.runs / outer.runs, replayed);
	if (!isnan(replayed))
		return replayed;
	/* A few samples around a busy loop still show that it takes many turns. */
	return outer.samples && inner.samples >= EUSTALL_FEWEST_ACTIVE ? inner.runs / outer.runs
								       : 1;
}

static bool was_active(const struct scales *scales, const struct eustall_loop *loop)
{
	for (uint32_t i = loop->first; i <= loop->last; i++)
		if (scales->active[i])
			return true;
	return false;
}

static struct eustall_frequency weigh(const struct scales *scales, struct region region)
{
	struct eustall_frequency own = weigh_blocks(scales, region);
	for (uint32_t i = region.first; i < region.end; i++) {
		uint32_t loop = loop_of(scales, i);
		if (loop == region.loop)
			continue;
		struct region inner = { i,
					scales->blocks->of[scales->loops->all.items[loop].last] + 1,
					loop };
		bool is_optional = scales->is_optional[i];
		struct eustall_frequency turn = weigh(scales, inner);
		/* The few instructions around a busy inner loop can lack samples by chance. */
		bool is_missed =
			!turn.samples && was_active(scales, &scales->loops->all.items[loop]);
		scales->weights->loops[loop] =
			(float)turns_of(turn, is_missed ? turn : own,
					scales->runs ? scales->runs[loop].turns : NAN, is_optional);
		i = inner.end - 1;
	}
	return own;
}

static bool is_called(const struct eustall_blocks *blocks, uint32_t block)
{
	EUSTALL_FOR_EDGES(edge, blocks->items[block].previous, EUSTALL_THREAD_GRAPH)
		if (!(edge->graphs & EUSTALL_FUNCTION_GRAPH) && blocks->items[edge->block].end)
			return true;
	return false;
}

/* A function ends where no branch leads further. Padding is one that nothing calls. */
static void weigh_functions(const struct scales *scales)
{
	const struct eustall_blocks *blocks = scales->blocks;
	uint32_t count = scales->code->count ? blocks->of[scales->code->count - 1] + 1 : 0;
	for (uint32_t i = 0, first = 0, furthest = 0; i < count; i++) {
		EUSTALL_FOR_EDGES(edge, blocks->items[i].next, EUSTALL_FUNCTION_GRAPH)
			if (edge->block != i + 1 || !is_called(blocks, i + 1))
				furthest = EUSTALL_MAX(furthest, edge->block);
		if (loop_of(scales, i) != EUSTALL_NO_INDEX)
			furthest = EUSTALL_MAX(
				furthest,
				blocks->of[scales->loops->all.items[loop_of(scales, i)].last]);
		if (furthest > i)
			continue;
		scales->weights->function_ends[first] = i + 1;
		weigh(scales, (struct region){ first, i + 1, EUSTALL_NO_INDEX });
		first = i + 1;
	}
}

struct eustall_error *
eustall_find_weights(const struct eustall_parsed_code *code, const struct eustall_blocks *blocks,
		     const struct eustall_loops *loops, const uint64_t *active,
		     const struct eustall_loop_run *runs, struct eustall_weights *weights)
{
	struct scales scales EUSTALL_CLEANUP(scales_deinit) = {
		code,
		blocks,
		loops,
		active,
		runs,
		weights,
		calloc(code->count + 1, sizeof(*scales.counts)),
		calloc(blocks->count + 1, sizeof(*scales.is_optional)),
	};
	weights->blocks = calloc(blocks->count + 1, sizeof(*weights->blocks));
	weights->loops = calloc(loops->all.count + 1, sizeof(*weights->loops));
	weights->function_ends = calloc(blocks->count + 1, sizeof(*weights->function_ends));
	if (!scales.counts || !scales.is_optional || !weights->blocks || !weights->loops ||
	    !weights->function_ends)
		return eustall_error_nomem();
	weigh_functions(&scales);
	return NULL;
}

void eustall_weights_deinit(struct eustall_weights *weights)
{
	free(weights->blocks);
	free(weights->loops);
	free(weights->function_ends);
}
