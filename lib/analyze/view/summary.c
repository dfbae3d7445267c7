/* Adds up what the instructions of each loop and function contribute, by their weights. */
#include <math.h>

#include "view/steps.h"

/* Of a summary's shapes, before the heaviest are chosen. */
#define MOST_SHAPES 16
/* Functions that are called from deeper count as unknown, like those that call themselves. */
#define MOST_CALLS 16
#define WORD_BITS 64

struct total {
	struct eustall_summary summary;
	struct eustall_summary_shape shapes[MOST_SHAPES];
	/** A bit for each register at which the target of a multiply begins. */
	uint64_t targets[EUSTALL_ACCUMULATORS / WORD_BITS];
	/** The multiplies that add to no other's result. */
	uint32_t chains;
};

struct function {
	bool is_begun;
	/** Once it is known. */
	struct total *total;
};

struct adder {
	struct eustall_kernel_view *view;
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	const struct eustall_loops *loops;
	const struct eustall_contribution *contributions;
	const struct eustall_rectangle *rectangles;
	const uint16_t *live_registers;
	struct eustall_weights weights;
	/** For each block. */
	struct function *functions;
	uint32_t calls;
};

static void adder_deinit(struct adder *adder)
{
	for (uint32_t i = 0; adder->functions && i < adder->blocks->count; i++)
		free(adder->functions[i].total);
	free(adder->functions);
	eustall_weights_deinit(&adder->weights);
}

static void add_shape(struct total *total, struct eustall_summary_shape shape, float weight)
{
	for (struct eustall_summary_shape *at = total->shapes; at < total->shapes + MOST_SHAPES;
	     at++) {
		if (at->loads &&
		    (at->value_bytes != shape.value_bytes || at->block.form != shape.block.form ||
		     at->block.width != shape.block.width || at->block.rows != shape.block.rows ||
		     at->block.blocks != shape.block.blocks))
			continue;
		shape.loads = at->loads + weight * shape.loads;
		*at = shape;
		return;
	}
}

static void add_total(struct total *total, const struct total *part, float weight)
{
	struct eustall_summary *sum = &total->summary;
	const struct eustall_summary *more = &part->summary;
	/* A path or a loop that did not run needs its registers all the same. */
	sum->live_registers = EUSTALL_MAX(sum->live_registers, more->live_registers);
	if (!(weight > 0))
		return;
	sum->instructions += weight * more->instructions;
	for (int i = 0; i < EUSTALL_MIX_COUNT; i++)
		sum->mix[i] += weight * more->mix[i];
	for (int i = 0; i < EUSTALL_PURPOSE_COUNT; i++)
		sum->purposes[i] += weight * more->purposes[i];
	sum->flops += weight * more->flops;
	sum->loaded_bytes += weight * more->loaded_bytes;
	sum->stored_bytes += weight * more->stored_bytes;
	sum->matrix_flops += weight * more->matrix_flops;
	sum->block_loads += weight * more->block_loads;
	sum->barriers += weight * more->barriers;
	sum->spills += weight * more->spills;
	sum->multiply_type = sum->multiply_type ?: more->multiply_type;
	for (int i = 0; i < MOST_SHAPES && part->shapes[i].loads; i++)
		add_shape(total, part->shapes[i], weight);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(total->targets); i++)
		total->targets[i] |= part->targets[i];
	total->chains += part->chains;
}

static void add_multiply(struct total *total, const struct eustall_instruction *instruction,
			 const struct eustall_contribution *contribution)
{
	enum eustall_type right = instruction->sources[1].type, left = instruction->sources[2].type;
	if (!total->summary.multiply_type)
		total->summary.multiply_type =
			eustall_type_bits(right) > eustall_type_bits(left) ? right : left;
	total->summary.matrix_flops += contribution->flops;
	total->chains += !contribution->continues_sum;
	uint32_t number = instruction->target.place / EUSTALL_REGISTER_BYTES;
	if (instruction->target.kind == EUSTALL_OPERAND_REGISTER && number < EUSTALL_ACCUMULATORS)
		total->targets[number / WORD_BITS] |= UINT64_C(1) << number % WORD_BITS;
}

/* Mesa counts on a small workgroup: in one of a single invocation, it makes the loads scalar. */
static float share_in_group(const struct eustall_kernel_total_row *kernel,
			    const struct eustall_instruction *instruction)
{
	if (kernel->stage != EUSTALL_STAGE_COMPUTE || instruction->ignores_mask ||
	    kernel->group_x <= 0 || kernel->group_y <= 0 || kernel->group_z <= 0)
		return 1;
	float items = (float)kernel->group_x * (float)kernel->group_y * (float)kernel->group_z;
	return fminf(fmaxf(items - (float)instruction->first_lane, 0) / (float)instruction->lanes,
		     1);
}

static void add_instruction(const struct adder *adder, uint32_t index, struct total *total)
{
	const struct eustall_instruction *instruction = &adder->code->instructions[index];
	const struct eustall_contribution *contribution = &adder->contributions[index];
	struct eustall_summary *sum = &total->summary;
	sum->instructions++;
	sum->mix[contribution->mix]++;
	sum->purposes[contribution->purpose]++;
	float share = share_in_group(&adder->view->kernel, instruction);
	sum->flops += share * contribution->flops;
	/* An atomic is among neither the loads nor the stores. */
	if (contribution->mix != EUSTALL_MIX_ATOMIC) {
		sum->loaded_bytes += share * contribution->loaded_bytes;
		sum->stored_bytes += share * contribution->stored_bytes;
	}
	sum->barriers += (float)(instruction->function == EUSTALL_SYNC_BAR);
	sum->spills += (float)contribution->is_spill;
	sum->live_registers = EUSTALL_MAX(sum->live_registers, adder->live_registers[index]);
	if (contribution->mix == EUSTALL_MIX_MATRIX)
		add_multiply(total, instruction, contribution);
	if (contribution->mix != EUSTALL_MIX_LOAD)
		return;
	sum->block_loads += (float)(instruction->message.layout >= EUSTALL_LAYOUT_BLOCK);
	if (adder->rectangles[index].blocks)
		add_shape(total,
			  (struct eustall_summary_shape){ adder->rectangles[index],
							  instruction->message.value_bytes, 1 },
			  1);
}

static float shape_bytes(const struct eustall_summary_shape *shape)
{
	return shape->loads * (float)shape->value_bytes * (float)shape->block.width *
	       (float)shape->block.rows * (float)shape->block.blocks;
}

static struct eustall_summary conclude(const struct adder *adder, struct total total)
{
	/* The turns of nested loops can multiply to more than a float holds. */
	if (!isfinite(total.summary.instructions))
		return (struct eustall_summary){ 0 };
	struct eustall_summary summary = total.summary;
	summary.is_known = true;
	summary.has_purposes = adder->contributions->is_followed;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(total.targets); i++)
		summary.accumulators += __builtin_popcountll(total.targets[i]);
	/* Mesa gives the steps of one sum different registers. */
	if (adder->view->kernel.stage > 0 && summary.has_purposes)
		summary.accumulators = EUSTALL_MIN(total.chains, summary.accumulators);
	/* Accumulators that are spilled take turns in a few registers. */
	if (summary.spills)
		summary.accumulators =
			EUSTALL_MAX(summary.accumulators, EUSTALL_MIN(total.chains, UINT16_MAX));
	for (int i = 0; i < EUSTALL_SUMMARY_SHAPES; i++) {
		struct eustall_summary_shape *heaviest = total.shapes;
		for (int j = 1; j < MOST_SHAPES; j++)
			if (shape_bytes(&total.shapes[j]) > shape_bytes(heaviest))
				heaviest = &total.shapes[j];
		summary.shapes[i] = *heaviest;
		*heaviest = (struct eustall_summary_shape){ 0 };
	}
	return summary;
}

static struct eustall_error *sum_function(struct adder *adder, uint32_t first);

static struct eustall_error *add_callee(struct adder *adder, uint32_t call, struct total *total)
{
	uint32_t target = eustall_branch_target(adder->code, call, 0);
	const struct total *callee = NULL;
	if (target != EUSTALL_NO_INDEX) {
		EUSTALL_TRY(sum_function(adder, adder->blocks->of[target]));
		callee = adder->functions[adder->blocks->of[target]].total;
	}
	if (callee)
		add_total(total, callee, 1);
	else
		total->summary.flops = total->summary.loaded_bytes = total->summary.stored_bytes =
			NAN;
	return NULL;
}

/* The blocks from `first` up to, but without, `end` are a loop or, without one, a function. */
static struct eustall_error *sum_region(struct adder *adder, uint32_t first, uint32_t end,
					uint32_t loop, struct total *total)
{
	for (uint32_t i = first; i < end; i++) {
		const struct eustall_basic_block *block = &adder->blocks->items[i];
		uint32_t inner = adder->loops->innermost[block->first];
		struct total part = { 0 };
		if (inner != loop) {
			uint32_t last = adder->blocks->of[adder->loops->all.items[inner].last];
			EUSTALL_TRY(sum_region(adder, i, last + 1, inner, &part));
			adder->view->loops.items[inner].summary = conclude(adder, part);
			add_total(total, &part, adder->weights.loops[inner]);
			i = last;
			continue;
		}
		for (uint32_t index = block->first; index < block->end; index++)
			add_instruction(adder, index, &part);
		if (eustall_opcode_is_call(adder->code->instructions[block->end - 1].opcode))
			EUSTALL_TRY(add_callee(adder, block->end - 1, &part));
		add_total(total, &part, adder->weights.blocks[i]);
	}
	return NULL;
}

static struct eustall_error *sum_function(struct adder *adder, uint32_t first)
{
	struct function *function = &adder->functions[first];
	uint32_t end = adder->weights.function_ends[first];
	if (!end || function->is_begun || adder->calls == MOST_CALLS)
		return NULL;
	struct total *total EUSTALL_AUTO(free) = calloc(1, sizeof(*total));
	if (!total)
		return eustall_error_nomem();
	function->is_begun = true;
	adder->calls++;
	EUSTALL_TRY(sum_region(adder, first, end, EUSTALL_NO_INDEX, total));
	adder->calls--;
	function->total = EUSTALL_TAKE(total);
	return NULL;
}

struct eustall_error *eustall_view_summarize(struct eustall_kernel_view *view,
					     struct eustall_program *program,
					     const uint64_t *active,
					     const struct eustall_loop_run *runs)
{
	struct adder adder EUSTALL_CLEANUP(adder_deinit) = { view, eustall_program_code(program) };
	EUSTALL_TRY(eustall_program_blocks(program, &adder.blocks));
	EUSTALL_TRY(eustall_program_loops(program, &adder.loops));
	EUSTALL_TRY(eustall_program_contributions(program, &adder.contributions));
	EUSTALL_TRY(eustall_program_rectangles(program, &adder.rectangles));
	EUSTALL_TRY(eustall_program_live_registers(program, &adder.live_registers));
	EUSTALL_TRY(eustall_find_weights(adder.code, adder.blocks, adder.loops, active, runs,
					 &adder.weights));
	if (!(adder.functions = calloc(adder.blocks->count + 1, sizeof(*adder.functions))))
		return eustall_error_nomem();
	for (uint32_t i = 0; i < adder.blocks->count; i++)
		EUSTALL_TRY(sum_function(&adder, i));
	if (adder.functions->total)
		view->body = conclude(&adder, *adder.functions->total);
	return NULL;
}

const char *eustall_summary_type_name(const struct eustall_summary *summary)
{
	static const char *const names[EUSTALL_TYPE_VF + 1] = {
		[EUSTALL_TYPE_S2] = "int2",   [EUSTALL_TYPE_U2] = "int2",
		[EUSTALL_TYPE_S4] = "int4",   [EUSTALL_TYPE_U4] = "int4",
		[EUSTALL_TYPE_B] = "int8",    [EUSTALL_TYPE_UB] = "int8",
		[EUSTALL_TYPE_E2M1] = "fp4",  [EUSTALL_TYPE_E3M0] = "fp4",
		[EUSTALL_TYPE_BF8] = "fp8",   [EUSTALL_TYPE_HF8] = "fp8",
		[EUSTALL_TYPE_BF] = "bf16",   [EUSTALL_TYPE_HF] = "f16",
		[EUSTALL_TYPE_TF32] = "tf32", [EUSTALL_TYPE_F] = "f32",
		[EUSTALL_TYPE_DF] = "f64",
	};
	return names[summary->multiply_type];
}
