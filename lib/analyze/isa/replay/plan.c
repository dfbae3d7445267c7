#include "isa/replay/plan.h"

#include "isa/divisions.h"
#include "isa/replay/block_use.h"

/* Code is explicit SIMD if fewer than one in so many of its wide calculations heed the mask. */
#define EXPLICIT_RATIO 20
#define EXPLICIT_LANES 8

/* Comparisons, conversions and the inner steps of a division are no flops. Integer dpas counts. */
static uint32_t count_flops(const struct eustall_instruction *instruction)
{
	if (eustall_opcode_is_matrix(instruction->opcode))
		return 2 * instruction->rows * instruction->lanes *
		       eustall_matrix_depth(instruction);
	if (!instruction->target.is_float || eustall_scales_reciprocal(instruction))
		return 0;
	switch (instruction->opcode) {
	case EUSTALL_OP_ADD:
	case EUSTALL_OP_MUL:
	case EUSTALL_OP_MATH:
		return 1;
	case EUSTALL_OP_MAC:
	case EUSTALL_OP_MAD:
		return 2;
	default:
		return 0;
	}
}

static uint8_t moved_figures(const struct eustall_message *message)
{
	if ((message->memory != EUSTALL_MEMORY_GLOBAL && message->memory != EUSTALL_MEMORY_TYPED &&
	     message->operation != EUSTALL_MESSAGE_SAMPLE) ||
	    message->is_prefetch)
		return 0;
	switch (message->operation) {
	case EUSTALL_MESSAGE_LOAD:
	case EUSTALL_MESSAGE_SAMPLE:
		return 1 << EUSTALL_LOADED_BYTES;
	case EUSTALL_MESSAGE_STORE:
		return 1 << EUSTALL_STORED_BYTES;
	case EUSTALL_MESSAGE_ATOMIC:
		return 1 << EUSTALL_LOADED_BYTES | 1 << EUSTALL_STORED_BYTES;
	default:
		return 0;
	}
}

/* The compiler fetches a structure that is not aligned with a lane for each of its members. */
static bool is_shared_load(const struct eustall_plan *plan, uint32_t index)
{
	const struct eustall_instruction *instruction = &plan->slice->code->instructions[index];
	return instruction->ignores_mask &&
	       (instruction->lanes == 1 ||
		(!plan->is_explicit &&
		 eustall_read_pattern(plan->slice->code, index) == EUSTALL_PATTERN_UNIFORM));
}

static bool is_explicit(const struct eustall_parsed_code *code)
{
	uint32_t vectors = 0, masked = 0;
	for (const struct eustall_instruction *at = code->instructions;
	     at < code->instructions + code->count; at++) {
		if (at->lanes < EXPLICIT_LANES || at->target.kind != EUSTALL_OPERAND_REGISTER ||
		    at->opcode == EUSTALL_OP_MOV || eustall_opcode_is_matrix(at->opcode))
			continue;
		vectors++;
		masked += !at->ignores_mask;
	}
	return masked * EXPLICIT_RATIO < vectors;
}

static void plan_message(struct eustall_plan *plan, uint32_t index, struct eustall_step *step)
{
	const struct eustall_instruction *instruction = &plan->slice->code->instructions[index];
	const struct eustall_message *message = &instruction->message;
	const struct eustall_rectangle *rectangle = &plan->rectangles[index];
	step->figures = moved_figures(message);
	if (!eustall_is_access(instruction)) {
		step->obstacle = EUSTALL_OBSTACLE_UNSIZED;
		return;
	}
	step->access = plan->access_count++;
	step->amount = eustall_message_bytes(message);
	if (message->layout == EUSTALL_LAYOUT_RECTANGLE) {
		step->pattern = EUSTALL_PATTERN_RECTANGLE;
		step->amount *= (uint32_t)rectangle->width * rectangle->rows * rectangle->blocks;
		step->obstacle = step->amount ? EUSTALL_NO_OBSTACLE : EUSTALL_OBSTACLE_UNSIZED;
	} else if (message->layout == EUSTALL_LAYOUT_BLOCK) {
		/* Mesa loads a block only where all lanes have the same address. */
		step->pattern = plan->slice->code->start.stage
					? EUSTALL_PATTERN_UNIFORM
					: eustall_block_pattern(plan->slice->code, index);
		step->obstacle = step->pattern ? EUSTALL_NO_OBSTACLE : EUSTALL_OBSTACLE_BLOCK_USE;
	} else if (is_shared_load(plan, index)) {
		step->pattern = EUSTALL_PATTERN_UNIFORM;
		step->amount *= instruction->lanes;
	} else {
		step->counting = EUSTALL_FOR_EACH_OF_ITS_LANES;
	}
	if (step->pattern == EUSTALL_PATTERN_UNIFORM && !plan->is_explicit)
		step->counting = EUSTALL_FOR_EACH_WORK_ITEM;
}

struct eustall_error *eustall_make_plan(struct eustall_plan *plan)
{
	const struct eustall_parsed_code *code = plan->slice->code;
	plan->steps = calloc(code->count + 1, sizeof(*plan->steps));
	if (!plan->steps)
		return eustall_error_nomem();
	plan->is_explicit = !code->start.stage && is_explicit(code);
	for (uint32_t i = 0; i < code->count; i++) {
		const struct eustall_instruction *instruction = &code->instructions[i];
		struct eustall_step *step = &plan->steps[i];
		step->access = EUSTALL_NO_INDEX;
		if (eustall_opcode_is_message(instruction->opcode)) {
			plan_message(plan, i, step);
		} else if (eustall_opcode_is_call(instruction->opcode)) {
			/* They are those of the function, which only a run finds. */
			step->figures = EUSTALL_ALL_FIGURES;
			if (eustall_branch_target(code, i, 0) == EUSTALL_NO_INDEX)
				step->obstacle = EUSTALL_OBSTACLE_UNFOLLOWED;
		} else {
			step->amount = count_flops(instruction);
			step->figures = step->amount ? 1 << EUSTALL_FLOPS : 0;
			if (!eustall_opcode_is_matrix(instruction->opcode) &&
			    !eustall_is_wide_scalar(code, instruction))
				step->counting = EUSTALL_FOR_EACH_OF_ITS_LANES;
		}
	}
	return NULL;
}

void eustall_plan_deinit(struct eustall_plan *plan)
{
	free(plan->steps);
}
