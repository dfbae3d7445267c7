#include "isa/roles.h"

/* Instructions between a barrier and the fences that come with it. */
#define FENCE_DISTANCE 24

struct flight {
	uint32_t first, count, tokens;
};

static uint32_t degree(const struct eustall_neighbours *neighbours, uint32_t node)
{
	return neighbours->starts[node + 1] - neighbours->starts[node];
}

static bool starts_block(const struct eustall_flow *flow, uint32_t node)
{
	return !node || degree(&flow->previous, node) != 1 || degree(&flow->next, node - 1) != 1 ||
	       flow->previous.nodes[flow->previous.starts[node]] != node - 1;
}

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
static void find_flights(const struct eustall_flow *flow, enum eustall_class class,
			 struct eustall_role *roles)
{
	struct flight flight = { 0 };
	for (uint32_t i = 0; i < flow->instruction_count; i++) {
		const struct eustall_operation *operation = &flow->operations[i];
		if (roles[i].block == i ||
		    (operation->awaits_result | operation->takes) & flight.tokens)
			flight = (struct flight){ 0 };
		if (roles[i].class != class || !operation->takes)
			continue;
		flight.tokens |= operation->takes;
		if (!flight.count++)
			flight.first = i;
		else
			roles[i].flight = roles[flight.first].flight = flight.first;
	}
}

void eustall_find_roles(const struct eustall_code_line *lines, const struct eustall_flow *flow,
			struct eustall_role *roles)
{
	uint32_t count = flow->instruction_count;
	for (uint32_t i = 0; i < count; i++)
		roles[i] = (struct eustall_role){
			lines[i].text ? eustall_classify(lines[i].text) : EUSTALL_CLASS_OTHER,
			starts_block(flow, i) ? i : roles[i - 1].block, EUSTALL_NO_INDEX,
			lines[i].text && eustall_classify(lines[i].text) == EUSTALL_CLASS_OTHER &&
				strstr(lines[i].text, "sync")
		};
	for (uint32_t i = 0; i < count; i++)
		if (roles[i].class == EUSTALL_CLASS_FENCE &&
		    (adjoins_barrier(roles, count, i, 1) || adjoins_barrier(roles, count, i, -1)))
			roles[i].class = EUSTALL_CLASS_BARRIER;
	find_flights(flow, EUSTALL_CLASS_GLOBAL_LOAD, roles);
	find_flights(flow, EUSTALL_CLASS_LOCAL_LOAD, roles);
}
