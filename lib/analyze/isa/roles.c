#include "isa/roles.h"

/* Instructions between a barrier and the fences that come with it. */
#define FENCE_DISTANCE 24

struct flight {
	uint32_t first, count, tokens;
};

static bool adjoins_barrier(const struct eustall_role *roles, uint32_t count, uint32_t fence,
			    int direction)
{
	for (uint32_t steps = 0, i = fence + direction; steps < FENCE_DISTANCE && i < count;
	     steps++, i += direction) {
		enum eustall_class class = roles[i].class;
		if (class != EUSTALL_CLASS_ARITHMETIC && class != EUSTALL_CLASS_OTHER &&
		    class != EUSTALL_CLASS_FENCE)
			return class == EUSTALL_CLASS_BARRIER &&
			       roles[i].block == roles[fence].block;
	}
	return false;
}

/* A flight ends at the first wait for one of its loads, which then takes the samples of all. */
static void find_flights(const struct eustall_parsed_code *code, enum eustall_class class,
			 struct eustall_role *roles)
{
	struct flight flight = { 0 };
	for (uint32_t i = 0; i < code->count; i++) {
		const struct eustall_instruction *instruction = &code->instructions[i];
		if (roles[i].block == i ||
		    (instruction->awaits_result | instruction->takes) & flight.tokens)
			flight = (struct flight){ 0 };
		if (roles[i].class != class || !instruction->takes)
			continue;
		flight.tokens |= instruction->takes;
		if (!flight.count++)
			flight.first = i;
		else
			roles[i].flight = roles[flight.first].flight = flight.first;
	}
}

void eustall_find_roles(const struct eustall_parsed_code *code, const struct eustall_blocks *blocks,
			struct eustall_role *roles)
{
	uint32_t count = code->count;
	for (uint32_t i = 0; i < count; i++) {
		const struct eustall_instruction *instruction = &code->instructions[i];
		roles[i] = (struct eustall_role){
			.class = instruction->class,
			.only_waits = instruction->opcode == EUSTALL_OP_SYNC &&
				      instruction->class == EUSTALL_CLASS_OTHER,
			.block = blocks->items[blocks->of[i]].first,
			.flight = EUSTALL_NO_INDEX,
		};
	}
	for (uint32_t i = 0; i < count; i++)
		if (roles[i].class == EUSTALL_CLASS_FENCE &&
		    (adjoins_barrier(roles, count, i, 1) || adjoins_barrier(roles, count, i, -1)))
			roles[i].class = EUSTALL_CLASS_BARRIER;
}

void eustall_find_flights(const struct eustall_parsed_code *code, struct eustall_role *roles)
{
	find_flights(code, EUSTALL_CLASS_GLOBAL_LOAD, roles);
	find_flights(code, EUSTALL_CLASS_LOCAL_LOAD, roles);
}
