#include "isa/flow.h"

#include <string.h>

struct edge {
	uint32_t ends[2];
};

struct builder {
	const struct eustall_code_line *lines;
	struct eustall_flow *flow;
	/** For an instruction that is called, the node of its function's returns; else 0. */
	uint32_t *exits;
	EUSTALL_ARRAY(struct edge) edges;
};

static void builder_deinit(struct builder *builder)
{
	free(builder->exits);
	free(builder->edges.items);
}

static uint32_t find_node(const struct builder *builder, uint32_t offset)
{
	uint32_t count = builder->flow->instruction_count;
	uint32_t index = eustall_code_seek(builder->lines, count, offset);
	return index < count && builder->lines[index].offset == offset ? index : EUSTALL_NO_INDEX;
}

static struct eustall_error *add_edge(struct builder *builder, uint32_t from, uint32_t to)
{
	if (to == EUSTALL_NO_INDEX)
		return NULL;
	return EUSTALL_APPEND(&builder->edges, (struct edge){ { from, to } });
}

static struct eustall_error *link_instruction(struct builder *builder, uint32_t node)
{
	struct eustall_flow *flow = builder->flow;
	const struct eustall_operation *operation = &flow->operations[node];
	uint32_t following = node + 1 < flow->instruction_count ? node + 1 : EUSTALL_NO_INDEX;
	if (operation->falls_through)
		EUSTALL_TRY(add_edge(builder, node, following));
	for (uint32_t i = 0; i < operation->target_count; i++) {
		uint32_t target = find_node(builder, operation->targets[i]);
		EUSTALL_TRY(add_edge(builder, node, target));
		if (operation->transfer != EUSTALL_TRANSFER_CALL || i || target == EUSTALL_NO_INDEX)
			continue;
		if (!builder->exits[target])
			builder->exits[target] = flow->node_count++;
		EUSTALL_TRY(add_edge(builder, builder->exits[target], following));
	}
	return NULL;
}

/* Functions lie one after the other, so a return belongs to the last one that began. */
static struct eustall_error *link_returns(struct builder *builder)
{
	uint32_t function_exit = EUSTALL_NO_INDEX;
	for (uint32_t node = 0; node < builder->flow->instruction_count; node++) {
		if (builder->exits[node])
			function_exit = builder->exits[node];
		if (builder->flow->operations[node].transfer == EUSTALL_TRANSFER_RETURN)
			EUSTALL_TRY(add_edge(builder, node, function_exit));
	}
	return NULL;
}

/* A counting sort of the edges by one of their ends. */
static struct eustall_error *group_edges(const struct builder *builder, int end,
					 struct eustall_neighbours *neighbours)
{
	uint32_t node_count = builder->flow->node_count;
	const struct edge *edges = builder->edges.items;
	uint32_t *starts = neighbours->starts = calloc(node_count + 1, sizeof(*starts));
	neighbours->nodes = calloc(builder->edges.count + 1, sizeof(*neighbours->nodes));
	if (!starts || !neighbours->nodes)
		return eustall_error_nomem();
	for (size_t i = 0; i < builder->edges.count; i++)
		starts[edges[i].ends[end]]++;
	for (uint32_t node = 0; node < node_count; node++)
		starts[node + 1] += starts[node];
	for (size_t i = 0; i < builder->edges.count; i++)
		neighbours->nodes[--starts[edges[i].ends[end]]] = edges[i].ends[!end];
	return NULL;
}

struct eustall_error *eustall_flow_build(const struct eustall_code_line *lines, uint32_t count,
					 struct eustall_flow *flow)
{
	bool is_xe3p = false;
	for (uint32_t i = 0; i < count; i++)
		is_xe3p |= lines[i].text && strstr(lines[i].text, "sendg");
	flow->node_count = flow->instruction_count = (uint32_t)count;
	/* Each instruction may begin a function. */
	flow->operations = calloc(2 * count + 1, sizeof(*flow->operations));
	struct builder builder EUSTALL_CLEANUP(builder_deinit) = {
		.lines = lines,
		.flow = flow,
		.exits = calloc(count + 1, sizeof(uint32_t)),
	};
	if (!flow->operations || !builder.exits)
		return eustall_error_nomem();

	for (uint32_t node = 0; node < count; node++) {
		flow->operations[node] = eustall_operation_parse(lines[node].text, is_xe3p);
		EUSTALL_TRY(link_instruction(&builder, node));
	}
	EUSTALL_TRY(link_returns(&builder));
	EUSTALL_TRY(group_edges(&builder, 0, &flow->next));
	return group_edges(&builder, 1, &flow->previous);
}

void eustall_flow_deinit(struct eustall_flow *flow)
{
	free(flow->operations);
	free(flow->next.starts);
	free(flow->next.nodes);
	free(flow->previous.starts);
	free(flow->previous.nodes);
}
