#include "isa/waits.h"

#include "isa/flow.h"

/* Instructions looked at for one distance. What ran before so many others has long finished. */
#define DISTANCE_STEPS 256
/* A wait on all pipes passes over those that have been idle for this many instructions. */
#define RECENT_INSTRUCTIONS 10

/* How long an instruction that took a token is followed. */
enum phase {
	/** Until a wait shows that it has read its sources. */
	PHASE_READING,
	/** Until a wait shows that it has finished. */
	PHASE_RUNNING,
	/** Until the token is taken again. For waits that the other two leave without a cause. */
	PHASE_OWNING,
	PHASE_COUNT,
};

struct node {
	/** The walk that came by last. */
	uint32_t walk;
	/** Forwards: owners that reached it in this phase. Backwards: the distances left, as bits.
	 */
	uint8_t visits;
	uint8_t cause_counts[EUSTALL_WAIT_DISTANCE + 1];
	bool has_pending_cause;
};

struct search {
	struct eustall_waits *waits;
	struct eustall_flow flow;
	struct node *nodes;
	uint32_t *stack;
	uint32_t walk;
};

static void search_deinit(struct search *search)
{
	free(search->nodes);
	free(search->stack);
}

static struct eustall_error *blame(struct search *search, uint32_t waiter, uint32_t cause,
				   enum eustall_wait_kind kind)
{
	uint8_t *count = &search->nodes[waiter].cause_counts[kind];
	if (*count == EUSTALL_MAX_CAUSES)
		return NULL;
	++*count;
	const struct eustall_operation *waiting = &search->flow.operations[waiter];
	bool for_sources = search->flow.operations[cause].takes & waiting->awaits_sources &
			   ~(waiting->awaits_result | waiting->takes);
	return EUSTALL_APPEND(search->waits,
			      (struct eustall_wait){ waiter, cause, kind, for_sources });
}

/* Taking a token waits until its last owner has finished. */
static uint32_t tokens_ended(const struct eustall_operation *operation, enum phase phase)
{
	return operation->takes | (phase <= PHASE_RUNNING ? operation->awaits_result : 0) |
	       (phase == PHASE_READING ? operation->awaits_sources : 0);
}

static uint32_t tokens_blamed(const struct search *search, uint32_t node, enum phase phase)
{
	const struct eustall_operation *operation = &search->flow.operations[node];
	if (phase == PHASE_READING)
		return operation->awaits_sources;
	if (phase == PHASE_RUNNING)
		return operation->awaits_result | operation->takes;
	return search->nodes[node].has_pending_cause ? 0 : operation->names;
}

/*
 * A node that enough owners have reached ends the walk: they have reached all beyond it too.
 * That bounds the work for each node, where iterating to a fixed point would not.
 */
static struct eustall_error *follow_owner(struct search *search, uint32_t owner, uint32_t token,
					  enum phase phase)
{
	const struct eustall_neighbours *next = &search->flow.next;
	size_t depth = 0;
	search->stack[depth++] = owner;
	search->walk++;
	while (depth) {
		uint32_t from = search->stack[--depth];
		for (uint32_t edge = next->starts[from]; edge < next->starts[from + 1]; edge++) {
			uint32_t to = next->nodes[edge];
			struct node *node = &search->nodes[to];
			if (node->walk == search->walk || node->visits == EUSTALL_MAX_CAUSES)
				continue;
			node->walk = search->walk;
			node->visits++;
			if (tokens_blamed(search, to, phase) & token) {
				EUSTALL_TRY(blame(search, to, owner, EUSTALL_WAIT_TOKEN));
				node->has_pending_cause |= phase != PHASE_OWNING;
			}
			if (!(tokens_ended(&search->flow.operations[to], phase) & token))
				search->stack[depth++] = to;
		}
	}
	return NULL;
}

static struct eustall_error *follow_token(struct search *search, uint32_t token, enum phase phase)
{
	for (uint32_t node = 0; node < search->flow.node_count; node++)
		search->nodes[node].visits = 0;
	/* From the end, so that a node with too many owners keeps the closest ones before it. */
	for (uint32_t owner = search->flow.instruction_count; owner-- > 0;) {
		if (search->flow.operations[owner].takes & token)
			EUSTALL_TRY(follow_owner(search, owner, token, phase));
	}
	return NULL;
}

static struct eustall_error *find_token_waits(struct search *search)
{
	for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
		uint32_t taken = 0;
		uint32_t awaited = 0;
		for (uint32_t node = 0; node < search->flow.instruction_count; node++) {
			taken |= search->flow.operations[node].takes;
			awaited |= tokens_blamed(search, node, phase);
		}
		for (uint32_t token = 1; token; token <<= 1) {
			if (taken & awaited & token)
				EUSTALL_TRY(follow_token(search, token, phase));
		}
	}
	return NULL;
}

/* Breadth first and backwards, counting down the instructions of `pipe` on each path. */
static struct eustall_error *follow_distance(struct search *search, uint32_t waiter, uint8_t pipe,
					     uint8_t distance, uint32_t max_age)
{
	enum eustall_wait_kind kind =
		pipe == EUSTALL_OUT_OF_ORDER ? EUSTALL_WAIT_TOKEN : EUSTALL_WAIT_DISTANCE;
	const struct eustall_neighbours *previous = &search->flow.previous;
	struct step {
		uint32_t node;
		uint16_t left;
		uint16_t age;
	} queue[DISTANCE_STEPS + 1];
	size_t count = 0;
	size_t looks = 0;
	queue[count++] = (struct step){ waiter, distance, 0 };
	search->walk++;
	for (size_t head = 0; head < count && queue[head].age < max_age; head++) {
		struct step step = queue[head];
		for (uint32_t edge = previous->starts[step.node];
		     edge < previous->starts[step.node + 1] && looks++ < DISTANCE_STEPS; edge++) {
			uint32_t to = previous->nodes[edge];
			struct node *node = &search->nodes[to];
			int left = step.left - ((search->flow.operations[to].pipes & pipe) != 0);
			if (node->walk != search->walk)
				node->visits = 0;
			node->walk = search->walk;
			if (node->visits & (1 << left))
				continue;
			node->visits |= 1 << left;
			if (left)
				queue[count++] = (struct step){ to, left, step.age + 1 };
			else
				EUSTALL_TRY(blame(search, waiter, to, kind));
		}
	}
	return NULL;
}

static struct eustall_error *follow_pipes(struct search *search, uint32_t waiter, uint32_t max_age)
{
	const struct eustall_operation *operation = &search->flow.operations[waiter];
	for (uint8_t pipe = 1; pipe & EUSTALL_ALL_PIPES; pipe <<= 1) {
		if (operation->awaited_pipes & pipe)
			EUSTALL_TRY(follow_distance(search, waiter, pipe, operation->distance,
						    max_age));
	}
	return NULL;
}

static struct eustall_error *find_distance_waits(struct search *search)
{
	for (uint32_t node = 0; node < search->flow.instruction_count; node++) {
		const struct eustall_operation *operation = &search->flow.operations[node];
		if (!operation->distance)
			continue;
		if (operation->awaited_pipes == EUSTALL_ALL_PIPES)
			EUSTALL_TRY(follow_pipes(search, node, RECENT_INSTRUCTIONS));
		if (!search->nodes[node].cause_counts[EUSTALL_WAIT_DISTANCE])
			EUSTALL_TRY(follow_pipes(search, node, DISTANCE_STEPS));
	}
	return NULL;
}

/* A wait for all tokens with none pending should not stall. If it does, the last one is likeliest.
 */
static struct eustall_error *find_idle_waits(struct search *search)
{
	for (uint32_t node = 0; node < search->flow.instruction_count; node++) {
		const struct eustall_operation *operation = &search->flow.operations[node];
		if ((operation->awaits_sources | operation->awaits_result) == UINT32_MAX &&
		    !search->nodes[node].cause_counts[EUSTALL_WAIT_TOKEN])
			EUSTALL_TRY(follow_distance(search, node, EUSTALL_OUT_OF_ORDER, 1,
						    DISTANCE_STEPS));
	}
	return NULL;
}

static int compare_waits(const void *a, const void *b)
{
	const struct eustall_wait *first = a;
	const struct eustall_wait *second = b;
	if (first->waiter != second->waiter)
		return EUSTALL_COMPARE(first->waiter, second->waiter);
	if (first->kind != second->kind)
		return EUSTALL_COMPARE(first->kind, second->kind);
	return EUSTALL_COMPARE(first->cause, second->cause);
}

static void sort_without_repeats(struct eustall_waits *all)
{
	EUSTALL_SORT(all, compare_waits);
	struct eustall_wait *waits = all->items;
	size_t kept = 0;
	for (size_t i = 0; i < all->count; i++) {
		if (!kept || compare_waits(&waits[kept - 1], &waits[i]))
			waits[kept++] = waits[i];
	}
	all->count = kept;
}

struct eustall_error *eustall_find_waits(const struct eustall_flow *flow,
					 struct eustall_waits *waits)
{
	struct search search EUSTALL_CLEANUP(search_deinit) = { waits, *flow };
	search.nodes = calloc(search.flow.node_count + 1, sizeof(*search.nodes));
	search.stack = calloc(search.flow.node_count + 1, sizeof(*search.stack));
	if (!search.nodes || !search.stack)
		return eustall_error_nomem();
	EUSTALL_TRY(find_token_waits(&search));
	EUSTALL_TRY(find_idle_waits(&search));
	EUSTALL_TRY(find_distance_waits(&search));
	sort_without_repeats(waits);
	return NULL;
}
