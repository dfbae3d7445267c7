/* The cycles are the strongly connected components, which Kosaraju's two searches find. */
#include "isa/sums.h"

struct node {
	/** How many of its links the first search has taken, plus one. */
	uint32_t progress;
	/** One more than the node from which the second search reached it. */
	uint32_t component;
};

struct search {
	const struct eustall_parsed_code *code;
	const struct eustall_loops *loops;
	const struct eustall_flow *flow;
	struct eustall_contribution *contributions;
	struct node *nodes;
	/** In the order in which the first search leaves them. */
	uint32_t *finished, finished_count;
	/** The first search's path, and then the members of a component. */
	uint32_t *stack;
};

static void search_deinit(struct search *search)
{
	free(search->nodes);
	free(search->finished);
	free(search->stack);
}

static void order_from(struct search *search, uint32_t start)
{
	const uint32_t *starts = search->flow->starts[EUSTALL_DOWNSTREAM];
	search->stack[0] = start;
	search->nodes[start].progress = 1;
	for (uint32_t depth = 1; depth;) {
		uint32_t node = search->stack[depth - 1];
		uint32_t link = starts[node] + search->nodes[node].progress++ - 1;
		if (link == starts[node + 1]) {
			search->finished[search->finished_count++] = node;
			depth--;
			continue;
		}
		uint32_t next = search->flow->links[EUSTALL_DOWNSTREAM][link].node;
		if (!search->nodes[next].progress) {
			search->nodes[next].progress = 1;
			search->stack[depth++] = next;
		}
	}
}

static bool adds(const struct search *search, uint32_t node)
{
	if (node >= search->code->count)
		return false;
	const struct eustall_instruction *instruction = &search->code->instructions[node];
	return instruction->target.is_float &&
	       (instruction->opcode == EUSTALL_OP_ADD || instruction->opcode == EUSTALL_OP_MAD ||
		instruction->opcode == EUSTALL_OP_MAC);
}

static bool passes_on(const struct search *search, uint32_t node)
{
	if (node >= search->code->count)
		return true;
	const struct eustall_instruction *instruction = &search->code->instructions[node];
	/* With a condition, a sel is a minimum or a maximum. */
	return instruction->opcode == EUSTALL_OP_MOV || search->contributions[node].is_spill ||
	       (instruction->opcode == EUSTALL_OP_SEL && !instruction->condition);
}

/* The component is on the stack. A sum whose steps are used cannot be taken in parts. */
static bool is_read_in_loop(const struct search *search, uint32_t count)
{
	const struct eustall_loop *loop = NULL;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t node = search->stack[i];
		if (!adds(search, node) || search->loops->innermost[node] == EUSTALL_NO_INDEX)
			continue;
		const struct eustall_loop *own =
			&search->loops->all.items[search->loops->innermost[node]];
		loop = !loop || own->depth > loop->depth ? own : loop;
	}
	for (uint32_t i = 0; loop && i < count; i++)
		EUSTALL_FOR_LINKS(link, search->flow, search->stack[i], EUSTALL_DOWNSTREAM)
			if (link->node >= loop->first && link->node <= loop->last &&
			    search->nodes[link->node].component !=
				    search->nodes[search->stack[i]].component)
				return true;
	return false;
}

static void judge_component(struct search *search, uint32_t root)
{
	uint32_t count = 1;
	bool is_sum = true;
	search->stack[0] = root;
	search->nodes[root].component = root + 1;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t node = search->stack[i];
		is_sum &= adds(search, node) || passes_on(search, node);
		EUSTALL_FOR_LINKS(link, search->flow, node, EUSTALL_UPSTREAM) {
			struct node *other = &search->nodes[link->node];
			if (!other->component) {
				other->component = root + 1;
				search->stack[count++] = link->node;
			}
			is_sum &= other->component != root + 1 ||
				  link->input == EUSTALL_INPUT_OPERAND;
		}
	}
	if (!is_sum || count == 1 || is_read_in_loop(search, count))
		return;
	for (uint32_t i = 0; i < count; i++)
		if (adds(search, search->stack[i]))
			search->contributions[search->stack[i]].purpose =
				EUSTALL_PURPOSE_RUNNING_SUM;
}

struct eustall_error *eustall_find_running_sums(const struct eustall_parsed_code *code,
						const struct eustall_loops *loops,
						const struct eustall_flow *flow,
						struct eustall_contribution *contributions)
{
	struct search search EUSTALL_CLEANUP(search_deinit) = {
		code,
		loops,
		flow,
		contributions,
		calloc(flow->node_count + 1, sizeof(*search.nodes)),
		calloc(flow->node_count + 1, sizeof(*search.finished)),
		.stack = calloc(flow->node_count + 1, sizeof(*search.stack)),
	};
	if (!search.nodes || !search.finished || !search.stack)
		return eustall_error_nomem();
	for (uint32_t node = 0; node < flow->node_count; node++)
		if (!search.nodes[node].progress)
			order_from(&search, node);
	for (uint32_t i = flow->node_count; i--;)
		if (!search.nodes[search.finished[i]].component)
			judge_component(&search, search.finished[i]);
	return NULL;
}
