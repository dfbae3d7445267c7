/*
 * A hot loop of matrix multiplies gets one finding. Nobody has seen under which reason the hardware
 * books a busy matrix unit, so its samples count by instruction, whatever their reason.
 */
#include <string.h>

#include "judge/expression.h"
#include "judge/findings/remedies.h"

/* Of the kernel's samples. */
#define NOTABLE_LOOP 0.25
#define NOTABLE_PART 0.1
/* Instructions for each multiply. Tuned loops have up to 2 moves, or 7 that unpack. */
#define MANY_MOVES 3
#define MUCH_UNPACKING 8
/* An 8x16 tile of 16-bit values has 5.3 flops for each byte, 16x32 has 10.7 and 32x64 has 21.3. */
#define FEW_ACCUMULATORS 2
#define LOW_INTENSITY 8
#define HIGH_INTENSITY 12
/* Of a multiply of 8 rows of 16-bit values. Fewer rows mean that the matrix has no more. */
#define FULL_MULTIPLY_FLOPS 4096
/* Tuned code has blocks down to this size. */
#define SMALL_BLOCK_BYTES 512
#define LARGEST_BLOCK_BYTES 2048
#define MANY_BLOCKS 8
/* With so much for each lane, a load brings as much as a block. */
#define WIDE_LANE_BYTES 8

/* What a place in the loop is for. */
enum part {
	MULTIPLIES,
	LOADS,
	PREPARATION,
	REST,
	PART_COUNT
};

struct product {
	const struct eustall_scope *scope;
	const struct eustall_summary *summary;
	/** The costs of each part, and its dearest place. */
	int64_t costs[PART_COUNT], all;
	const struct eustall_view_place *dearest[PART_COUNT];
	/** The loads that feed the multiplies. */
	uint32_t blocks, lane_loads, gathers, small_blocks;
	/** Of the cost of the loads, that of blocks and prefetches. */
	int64_t block_cost;
	int64_t scratch_cost;
	float multiplies, intensity;
};

struct verdict {
	enum part part;
	enum eustall_cure_id cure;
	struct eustall_phrase remark;
	bool is_tuned;
};

static enum part part_of(const struct eustall_view_place *place)
{
	if (place->class == EUSTALL_CLASS_MATRIX)
		return MULTIPLIES;
	if (place->class == EUSTALL_CLASS_GLOBAL_LOAD || place->class == EUSTALL_CLASS_PREFETCH)
		return LOADS;
	return place->purpose == EUSTALL_PURPOSE_REORDERING ||
			       place->purpose == EUSTALL_PURPOSE_UNPACKING
		       ? PREPARATION
		       : REST;
}

bool eustall_product_covers(const struct eustall_subject *subject,
			    const struct eustall_view_place *place)
{
	const struct eustall_scope *scope = &subject->product;
	if (!scope->view || !eustall_scope_holds(scope, place))
		return false;
	return part_of(place) != REST || eustall_is_arithmetic(place) ||
	       (place->class == EUSTALL_CLASS_BARRIER && eustall_barriers_only_pace(scope));
}

static bool is_large(const struct eustall_view_operation *load)
{
	return load->is_block || load->access.element_bytes >= WIDE_LANE_BYTES;
}

static void count_feed(struct product *product, const struct eustall_view_operation *load)
{
	const struct eustall_rectangle *block = &load->block;
	uint32_t bytes = block->width * block->rows * block->blocks * load->access.element_bytes;

	product->blocks += is_large(load);
	product->lane_loads += !is_large(load) && load->access.element_bytes;
	product->gathers += load->access.pattern == EUSTALL_PATTERN_GATHER;
	/* Transposed blocks cannot be large. */
	product->small_blocks +=
		bytes && bytes <= SMALL_BLOCK_BYTES && block->form != EUSTALL_FORM_TRANSPOSED;
}

static struct product measure(const struct eustall_subject *subject,
			      const struct eustall_scope *scope)
{
	const struct eustall_summary *summary = scope->summary;
	struct product product = { scope, summary, .multiplies = summary->mix[EUSTALL_MIX_MATRIX],
				   .intensity = summary->matrix_flops / summary->loaded_bytes };
	EUSTALL_FOR_PLACES(place, scope) {
		const struct eustall_view_operation *operation =
			eustall_view_operation(scope->view, place);
		enum part part = part_of(place);
		int64_t cost = eustall_subject_cost(subject, place);
		product.costs[part] += cost;
		product.all += cost;
		product.scratch_cost += place->class == EUSTALL_CLASS_SCRATCH ? cost : 0;
		if (!product.dearest[part] ||
		    cost > eustall_subject_cost(subject, product.dearest[part]))
			product.dearest[part] = place;
		if (place->class == EUSTALL_CLASS_GLOBAL_LOAD && operation->feeds)
			count_feed(&product, operation);
		if (part == LOADS &&
		    (is_large(operation) || place->class == EUSTALL_CLASS_PREFETCH))
			product.block_cost += cost;
	}
	return product;
}

static struct eustall_phrase per_multiply(const struct product *product, float count,
					  const char *what)
{
	return eustall_phrase("has %s %s for %s multipl%s", eustall_phrase_mean(count).text, what,
			      eustall_phrase_mean(product->multiplies).text,
			      product->multiplies == 1 ? "y" : "ies");
}

static bool can_grow(const struct product *product)
{
	const struct eustall_summary *summary = product->summary;
	bool has_full_rows = summary->matrix_flops >= FULL_MULTIPLY_FLOPS * product->multiplies ||
			     summary->multiply_type == EUSTALL_TYPE_TF32;
	return summary->accumulators <= FEW_ACCUMULATORS && has_full_rows;
}

static struct verdict judge_operands(const struct product *product)
{
	const struct eustall_summary *summary = product->summary;
	float unpacking = summary->purposes[EUSTALL_PURPOSE_UNPACKING],
	      moves = summary->purposes[EUSTALL_PURPOSE_REORDERING];
	if (product->lane_loads > product->blocks && !product->gathers &&
	    summary->mix[EUSTALL_MIX_LOAD] - summary->block_loads >= product->multiplies)
		return (struct verdict){ LOADS, EUSTALL_CURE_USE_BLOCK_LOADS,
					 eustall_phrase(
						 "feeds its multiplies without block loads") };
	if (unpacking > MUCH_UNPACKING * product->multiplies)
		return (struct verdict){ PREPARATION,
					 can_grow(product) ? EUSTALL_CURE_MORE_ROWS
							   : EUSTALL_NO_CURE,
					 per_multiply(product, unpacking + moves,
						      "instructions that unpack operands") };
	if (moves > MANY_MOVES * product->multiplies)
		return (struct verdict){
			PREPARATION,
			product->blocks > product->lane_loads ? EUSTALL_CURE_LOAD_INTERLEAVED
							      : EUSTALL_NO_CURE,
			per_multiply(product, moves, "moves that reorder operands")
		};
	return (struct verdict){ REST };
}

/* The first that applies is the one that the others depend on. */
static struct verdict judge_code(const struct product *product)
{
	const struct eustall_summary *summary = product->summary;
	struct verdict verdict = judge_operands(product);
	/* The author of a shader has no say in how a coopmat gets into its registers. */
	if (*verdict.remark.text && !eustall_is_shader(product->scope->view))
		return verdict;
	if (can_grow(product) && product->intensity < LOW_INTENSITY)
		return (struct verdict){
			LOADS, EUSTALL_CURE_LARGER_TILE,
			eustall_phrase("has a small tile, so that it uses what it loads only %s",
				       summary->accumulators > 1 ? "twice" : "once")
		};
	if (product->small_blocks >= MANY_BLOCKS && product->small_blocks > product->blocks / 2 &&
	    summary->loaded_bytes < SMALL_BLOCK_BYTES * summary->block_loads)
		return (struct verdict){
			LOADS, EUSTALL_CURE_LARGER_BLOCKS,
			eustall_phrase("loads small blocks: %s messages where %.0f would do",
				       eustall_phrase_mean(summary->block_loads).text,
				       ceilf(summary->loaded_bytes / LARGEST_BLOCK_BYTES))
		};
	return (struct verdict){ REST };
}

static bool prefetches(const struct eustall_scope *scope)
{
	return scope->loop ? scope->loop->prefetches
			   : scope->summary->mix[EUSTALL_MIX_PREFETCH] > 0;
}

static bool waits_for_blocks(const struct product *product)
{
	return product->block_cost > product->costs[LOADS] / 2;
}

static struct verdict judge(const struct eustall_subject *subject, const struct product *product)
{
	const struct eustall_summary *summary = product->summary;
	struct verdict verdict = judge_code(product);
	if (*verdict.remark.text) {
		/* With few accumulators the multiplies wait for each other, so they show it too. */
		if (verdict.cure == EUSTALL_CURE_LARGER_TILE &&
		    product->costs[MULTIPLIES] > product->costs[LOADS])
			verdict.part = MULTIPLIES;
		if (!eustall_subject_has(subject, product->costs[verdict.part], NOTABLE_PART))
			verdict = (struct verdict){ MULTIPLIES, EUSTALL_NO_CURE,
						    eustall_phrase("%s, but that costs little",
								   verdict.remark.text) };
		return verdict;
	}
	for (enum part part = 0; part < PART_COUNT; part++)
		if (product->dearest[part] && part != REST &&
		    (verdict.part == REST || product->costs[part] > product->costs[verdict.part]))
			verdict.part = part;
	bool waits = eustall_subject_has(subject, product->costs[LOADS], NOTABLE_PART);
	if (waits && waits_for_blocks(product) && product->scope->loop &&
	    !prefetches(product->scope) && product->blocks > product->lane_loads &&
	    product->intensity >= LOW_INTENSITY)
		return (struct verdict){ LOADS, EUSTALL_CURE_PREFETCH,
					 eustall_phrase(
						 "loads each block just before it is needed") };
	verdict.is_tuned = !summary->spills && product->intensity >= HIGH_INTENSITY &&
			   product->blocks > product->lane_loads &&
			   (!waits || (prefetches(product->scope) && waits_for_blocks(product)));
	if (verdict.is_tuned)
		verdict.remark =
			eustall_phrase("reuses what it loads, and has large loads%s and no spills",
				       prefetches(product->scope) ? ", prefetches" : "");
	else if (waits && product->intensity < LOW_INTENSITY)
		verdict.remark = eustall_phrase(
			"uses each byte that it loads for few flops, so bandwidth may be the limit");
	return verdict;
}

static struct eustall_phrase state(const struct eustall_subject *subject,
				   const struct product *product, enum part part)
{
	struct eustall_phrase text = eustall_subject_share(subject, product->costs[part]);
	if (part == MULTIPLIES)
		eustall_phrase_append(&text, " go into the matrix multiplies");
	else if (part == PREPARATION)
		eustall_phrase_append(&text, " go into preparing the operands of the multiplies");
	else
		eustall_phrase_append(
			&text, " wait for the %sloads%s that feed the multiplies",
			waits_for_blocks(product) && product->summary->block_loads > 0 ? "block "
										       : "",
			product->summary->mix[EUSTALL_MIX_PREFETCH] > 0 ? " and prefetches" : "");
	return text;
}

static void add_finding(struct eustall_subject *subject, const struct product *product)
{
	struct verdict verdict = judge(subject, product);
	const struct eustall_view_place *place =
		product->dearest[verdict.part] ?: product->scope->first;
	const struct eustall_view_loop *loop = product->scope->loop;
	int64_t samples = product->costs[verdict.part];
	/* Larger blocks alone would still be waited for. */
	struct eustall_cure cure = { verdict.cure, .with_lead = loop && !loop->prefetches };
	struct eustall_finding finding = eustall_finding_about(
		subject, verdict.is_tuned ? "tuned" : "matrix", samples, cure);
	eustall_finding_place(&finding, place,
			      loop ? loop->site : eustall_view_site(subject->view, place));
	eustall_finding_summarize(&finding, product->scope);
	finding.class = place->class;
	finding.statement = state(subject, product, verdict.part);
	if (verdict.is_tuned)
		finding.statement = eustall_phrase(
			"%s%s is well tuned; %s", subject->prefix.text, loop ? "its loop" : "it",
			finding.statement.text + strlen(subject->prefix.text));
	finding.evidence = eustall_subject_count(
		subject, product->all,
		eustall_phrase("in %s", eustall_phrase_scope(product->scope).text).text);
	eustall_phrase_append(&finding.evidence, ": %s on multiplies and %s on loads",
			      eustall_phrase_count(product->costs[MULTIPLIES]).text,
			      eustall_phrase_count(product->costs[LOADS]).text);
	const char *role = eustall_role_words(eustall_view_operation(subject->view, place));
	if (role)
		eustall_phrase_append(&finding.evidence, ", of which the slowest brings %s", role);
	finding.subject = eustall_phrase_scope(product->scope);
	finding.explanation = verdict.remark;
	if (verdict.is_tuned)
		eustall_finding_add_registers(subject, &finding);
	eustall_finding_add(subject, (double)(*verdict.remark.text ? product->all : samples),
			    &finding);
}

void eustall_find_product(struct eustall_subject *subject)
{
	const struct eustall_kernel_view *view = subject->view;
	if (!(view->body.mix[EUSTALL_MIX_MATRIX] > 0))
		return;
	for (size_t i = 0; i < view->places.count; i++) {
		const struct eustall_view_place *place = &view->places.items[i];
		bool counts = place->class == EUSTALL_CLASS_MATRIX ||
			      eustall_view_operation(view, place)->feeds;
		subject->chosen[i] = counts ? subject->costs[i] : 0;
	}
	struct eustall_scope scope = eustall_subject_peak(subject).scope;
	struct product product = measure(subject, &scope);
	/* Where the multiplies are in a function that the loop calls, its places do not tell
	 * enough. */
	if (!(product.multiplies > 0) || !product.dearest[MULTIPLIES] ||
	    !eustall_subject_has(subject, product.all - product.costs[REST], NOTABLE_LOOP))
		return;
	/* Spills have their own finding, and hide what else the loop would show. */
	if (scope.summary->spills < product.multiplies ||
	    !eustall_subject_has(subject, product.scratch_cost,
				 eustall_class_words(EUSTALL_CLASS_SCRATCH)->notable))
		add_finding(subject, &product);
	subject->product = scope;
	eustall_subject_explain(subject, &scope,
				EUSTALL_ALL_REASONS & ~(1U << EUSTALL_REASON_INST_FETCH));
}
