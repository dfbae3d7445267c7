#include "isa/replay/plan.h"

#include "isa/replay/block_use.h"

#define ALL_FIGURES ((1 << EUSTALL_FIGURE_COUNT) - 1)

/* Comparisons, conversions and the inner steps of a division are no flops. */
static uint32_t count_flops(const struct eustall_instruction *instruction)
{
	if (eustall_opcode_is_matrix(instruction->opcode))
		return instruction->sources[1].is_float
			       ? 2 * instruction->rows * instruction->lanes *
					 eustall_matrix_depth(instruction)
			       : 0;
	if (!instruction->target.is_float)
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

/* What the compiler loads once for all lanes counts for each, as it does in the source. */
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
	step->amount = message->value_bytes * message->components;
	if (message->layout == EUSTALL_LAYOUT_RECTANGLE) {
		step->pattern = EUSTALL_PATTERN_RECTANGLE;
		step->amount *= (uint32_t)rectangle->width * rectangle->rows * rectangle->blocks;
		step->obstacle = step->amount ? EUSTALL_NO_OBSTACLE : EUSTALL_OBSTACLE_UNSIZED;
	} else if (message->layout == EUSTALL_LAYOUT_BLOCK) {
		step->pattern = eustall_block_pattern(plan->slice->code, index);
		step->obstacle = step->pattern ? EUSTALL_NO_OBSTACLE : EUSTALL_OBSTACLE_BLOCK_USE;
	} else if (instruction->lanes == 1 && instruction->ignores_mask) {
		step->pattern = EUSTALL_PATTERN_UNIFORM;
	}
	step->is_per_lane =
		step->pattern == EUSTALL_PATTERN_UNIFORM || message->layout == EUSTALL_LAYOUT_LANES;
}

struct eustall_error *eustall_make_plan(struct eustall_plan *plan)
{
	const struct eustall_parsed_code *code = plan->slice->code;
	plan->steps = calloc(code->count + 1, sizeof(*plan->steps));
	if (!plan->steps)
		return eustall_error_nomem();
	for (uint32_t i = 0; i < code->count; i++) {
		const struct eustall_instruction *instruction = &code->instructions[i];
		struct eustall_step *step = &plan->steps[i];
		step->access = EUSTALL_NO_INDEX;
		if (eustall_opcode_is_message(instruction->opcode)) {
			plan_message(plan, i, step);
		} else if (eustall_opcode_is_call(instruction->opcode)) {
			/* They are those of the function, which only a run finds. */
			step->figures = ALL_FIGURES;
			if (eustall_branch_target(code, i, 0) == EUSTALL_NO_INDEX)
				step->obstacle = EUSTALL_OBSTACLE_UNFOLLOWED;
		} else {
			step->amount = count_flops(instruction);
			step->figures = step->amount ? 1 << EUSTALL_FLOPS : 0;
			step->is_per_lane = !eustall_opcode_is_matrix(instruction->opcode);
		}
	}
	return NULL;
}

void eustall_plan_deinit(struct eustall_plan *plan)
{
	free(plan->steps);
}
