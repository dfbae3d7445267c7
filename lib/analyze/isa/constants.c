#include "isa/constants.h"

#include <string.h>

#define STEPS_PER_INSTRUCTION 32
#define SPARE_STEPS 65536
/* The answer while no path has reached a constant. */
#define OPEN (-2)

/* A byte, just before the instruction `end` of a block, or after its last. */
struct point {
	uint32_t block, end, place;
};

static int *answer_of(const struct eustall_constants *constants)
{
	return &constants->answers.items[constants->answers.count - 1];
}

static void meet(struct eustall_constants *constants, int value)
{
	int *answer = answer_of(constants);
	*answer = *answer == OPEN || *answer == value ? value : EUSTALL_NOT_CONSTANT;
}

static struct eustall_error *visit(struct eustall_constants *constants, struct point point)
{
	if (constants->steps++ >
		    (uint64_t)constants->code->count * STEPS_PER_INSTRUCTION + SPARE_STEPS ||
	    point.place >= EUSTALL_ACCUMULATORS * EUSTALL_REGISTER_BYTES) {
		meet(constants, EUSTALL_NOT_CONSTANT);
		return NULL;
	}
	uint32_t id, question = (uint32_t)constants->answers.count - 1;
	EUSTALL_TRY(eustall_intern_add(&constants->points, &point, sizeof(point), &id));
	if (id == constants->askers.count) {
		EUSTALL_TRY(EUSTALL_APPEND(&constants->askers, question));
		return EUSTALL_APPEND(&constants->pending, id);
	}
	uint32_t asker = constants->askers.items[id];
	if (asker == question)
		return NULL;
	/* All points on the way to a constant have it. A failure says nothing of any one of them.
	 */
	if (constants->answers.items[asker] >= 0) {
		meet(constants, constants->answers.items[asker]);
		return NULL;
	}
	constants->askers.items[id] = question;
	return EUSTALL_APPEND(&constants->pending, id);
}

/* Compilers move integers as floats where that pipe is free, which keeps the bits. */
static bool copies_bits(const struct eustall_instruction *move)
{
	const struct eustall_operand *target = &move->target, *source = &move->sources[0];
	return move->opcode == EUSTALL_OP_MOV && move->is_complete && !move->saturates &&
	       target->kind == EUSTALL_OPERAND_REGISTER && !source->is_negated &&
	       !source->is_absolute &&
	       (source->type == target->type || (!source->is_float && !target->is_float));
}

/* Follow the byte into an instruction that writes it. */
static struct eustall_error *enter_writer(struct eustall_constants *constants, struct point point)
{
	const struct eustall_instruction *move = &constants->code->instructions[point.end];
	const struct eustall_operand *target = &move->target, *source = &move->sources[0];
	int value = EUSTALL_NOT_CONSTANT;
	if (copies_bits(move)) {
		uint32_t step = EUSTALL_MAX(eustall_element_offset(target, 1), target->bytes);
		uint32_t lane = (point.place - target->place) / step,
			 byte = (point.place - target->place) % step;
		bool is_within = byte < source->bytes;
		if (source->kind == EUSTALL_OPERAND_REGISTER && is_within) {
			point.place = source->place + eustall_element_offset(source, lane) + byte;
			return visit(constants, point);
		}
		if (source->kind == EUSTALL_OPERAND_IMMEDIATE && is_within)
			value = (uint8_t)(source->immediate >> 8 * byte);
		else if (!is_within && !source->is_signed)
			value = 0;
		else if (source->kind == EUSTALL_OPERAND_IMMEDIATE)
			value = source->immediate >> (8 * source->bytes - 1) & 1 ? UINT8_MAX : 0;
	}
	meet(constants, value);
	return NULL;
}

/* The first use of the point's register that is not before the point. */
static size_t seek_use(const struct eustall_uses *uses, struct point point)
{
	uint32_t number = point.place / EUSTALL_REGISTER_BYTES;
	size_t low = uses->starts[number], high = uses->starts[number + 1];
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (uses->items[middle].index < point.end)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Stopping at each use of the register lets the next question end where this one began. */
static struct eustall_error *step_back(struct eustall_constants *constants, struct point point)
{
	const struct eustall_uses *uses = constants->uses;
	const struct eustall_basic_block *blocks = constants->blocks->items;
	size_t first = uses->starts[point.place / EUSTALL_REGISTER_BYTES],
	       end = seek_use(uses, point);
	if (end > first && point.end > blocks[point.block].first &&
	    uses->items[end - 1].index >= blocks[point.block].first) {
		point.end = uses->items[end - 1].index;
		enum eustall_use_kind kind = EUSTALL_USE_READS;
		for (; end > first && uses->items[end - 1].index == point.end; end--)
			if (uses->items[end - 1].bytes >> point.place % EUSTALL_REGISTER_BYTES & 1)
				kind = EUSTALL_MAX(kind, uses->items[end - 1].kind);
		if (kind != EUSTALL_USE_READS)
			EUSTALL_TRY(enter_writer(constants, point));
		return kind == EUSTALL_USE_WRITES ? NULL : visit(constants, point);
	}
	if (!point.block || !blocks[point.block].previous.count)
		meet(constants, constants->follows_to_start && !point.block
					? EUSTALL_FROM_START + (int)point.place
					: EUSTALL_NOT_CONSTANT);
	EUSTALL_FOR_EDGES(edge, blocks[point.block].previous, EUSTALL_LANE_GRAPH) {
		EUSTALL_TRY(visit(constants, (struct point){ edge->block, blocks[edge->block].end,
							     point.place }));
	}
	return NULL;
}

struct eustall_error *eustall_constant_before(struct eustall_constants *constants, uint32_t index,
					      uint32_t place, int *ret)
{
	*ret = EUSTALL_NOT_CONSTANT;
	if (!constants->uses->items)
		return NULL;
	EUSTALL_TRY(EUSTALL_APPEND(&constants->answers, OPEN));
	constants->pending.count = 0;
	EUSTALL_TRY(visit(constants, (struct point){ constants->blocks->of[index], index, place }));
	while (constants->pending.count && *answer_of(constants) != EUSTALL_NOT_CONSTANT) {
		uint32_t id = constants->pending.items[--constants->pending.count];
		struct point point;
		memcpy(&point, eustall_intern_key(&constants->points, id), sizeof(point));
		EUSTALL_TRY(step_back(constants, point));
	}
	*ret = EUSTALL_MAX(*answer_of(constants), EUSTALL_NOT_CONSTANT);
	return NULL;
}

void eustall_constants_deinit(struct eustall_constants *constants)
{
	eustall_intern_deinit(&constants->points);
	free(constants->askers.items);
	free(constants->answers.items);
	free(constants->pending.items);
}
