#include "isa/blocks.h"

#define PHYSICAL (EUSTALL_THREAD_GRAPH | EUSTALL_FUNCTION_GRAPH)
#define ACROSS_FUNCTIONS (EUSTALL_THREAD_GRAPH | EUSTALL_LANE_GRAPH)
#define ALL_GRAPHS (PHYSICAL | EUSTALL_LANE_GRAPH)

/* What `blocks->of` holds until the blocks are numbered. */
enum mark {
	MARK_BEGINS = 1 << 0,
	MARK_CALLED = 1 << 1,
};

struct link {
	uint32_t from, to, graphs;
};

struct builder {
	const struct eustall_parsed_code *code;
	struct eustall_blocks *blocks;
	/** The blocks that have instructions. */
	uint32_t filled_count;
	/** For a block that is called, the empty block of its function's returns; else 0. */
	uint32_t *exits;
	EUSTALL_ARRAY(struct link) links;
};

static void builder_deinit(struct builder *builder)
{
	free(builder->exits);
	free(builder->links.items);
}

static uint32_t callee_of(const struct eustall_parsed_code *code, uint32_t index)
{
	return eustall_opcode_is_call(code->instructions[index].opcode)
		       ? eustall_branch_target(code, index, 0)
		       : EUSTALL_NO_INDEX;
}

static void mark_beginnings(const struct eustall_parsed_code *code, uint32_t *marks)
{
	marks[0] = MARK_BEGINS;
	for (uint32_t i = 0; i < code->count; i++) {
		const struct eustall_instruction *instruction = &code->instructions[i];
		if (!eustall_opcode_is_branch(instruction->opcode) && !instruction->ends_thread)
			continue;
		marks[i + 1] |= MARK_BEGINS;
		uint32_t begins[] = { eustall_branch_target(code, i, 0),
				      eustall_branch_target(code, i, 1),
				      eustall_branch_destination(code, i) };
		for (size_t j = 0; j < EUSTALL_ARRAY_SIZE(begins); j++)
			if (begins[j] != EUSTALL_NO_INDEX)
				marks[begins[j]] |= MARK_BEGINS;
		if (callee_of(code, i) != EUSTALL_NO_INDEX)
			marks[begins[0]] |= MARK_CALLED;
	}
}

static struct eustall_error *split(struct builder *builder)
{
	struct eustall_blocks *blocks = builder->blocks;
	uint32_t count = builder->code->count, called = 0;
	mark_beginnings(builder->code, blocks->of);
	for (uint32_t i = 0; i < count; i++) {
		builder->filled_count += blocks->of[i] != 0;
		called += (blocks->of[i] & MARK_CALLED) != 0;
	}
	blocks->items = calloc(builder->filled_count + called + 1, sizeof(*blocks->items));
	builder->exits = calloc(builder->filled_count + 1, sizeof(*builder->exits));
	if (!blocks->items || !builder->exits)
		return eustall_error_nomem();
	blocks->count = builder->filled_count;
	for (uint32_t i = 0, block = 0; i < count; i++) {
		block += i && blocks->of[i];
		if (blocks->of[i])
			blocks->items[block].first = i;
		if (blocks->of[i] & MARK_CALLED)
			builder->exits[block] = blocks->count++;
		blocks->items[block].end = i + 1;
		blocks->of[i] = block;
	}
	return NULL;
}

/* The block of an instruction that need not exist. */
static uint32_t block_at(const struct builder *builder, uint32_t index)
{
	return index < builder->code->count ? builder->blocks->of[index] : EUSTALL_NO_INDEX;
}

static struct eustall_error *add_link(struct builder *builder, uint32_t from, uint32_t to,
				      uint32_t graphs)
{
	if (to == EUSTALL_NO_INDEX || !graphs)
		return NULL;
	/* A branch often names the same place twice, or the instruction that follows. */
	struct link *last =
		builder->links.count ? &builder->links.items[builder->links.count - 1] : NULL;
	if (last && last->from == from && last->to == to) {
		last->graphs |= graphs;
		return NULL;
	}
	builder->blocks->items[from].next.count++;
	builder->blocks->items[to].previous.count++;
	return EUSTALL_APPEND(&builder->links, (struct link){ from, to, graphs });
}

/*
 * Only jmpi, call and ret move the whole thread. The other branches switch lanes off, and the
 * thread runs on as long as any is left, whatever the predicate.
 */
static uint32_t graphs_falling_through(const struct eustall_parsed_code *code, uint32_t index)
{
	const struct eustall_instruction *last = &code->instructions[index];
	if (last->ends_thread)
		return 0;
	if (last->predicate.is_present)
		return ALL_GRAPHS;
	if (last->opcode == EUSTALL_OP_RET ||
	    (last->opcode == EUSTALL_OP_JMPI && last->target_count))
		return 0;
	if (callee_of(code, index) != EUSTALL_NO_INDEX)
		return EUSTALL_FUNCTION_GRAPH;
	bool all_leave = last->opcode != EUSTALL_OP_IF &&
			 eustall_branch_destination(code, index) != EUSTALL_NO_INDEX;
	return all_leave ? PHYSICAL : ALL_GRAPHS;
}

static struct eustall_error *link_block(struct builder *builder, uint32_t block,
					uint32_t function_exit)
{
	const struct eustall_parsed_code *code = builder->code;
	uint32_t last = builder->blocks->items[block].end - 1;
	uint32_t following = block_at(builder, last + 1);
	uint32_t callee = block_at(builder, callee_of(code, last));
	EUSTALL_TRY(add_link(builder, block, following, graphs_falling_through(code, last)));
	if (code->instructions[last].opcode == EUSTALL_OP_RET)
		return add_link(builder, block, function_exit, ACROSS_FUNCTIONS);
	if (callee != EUSTALL_NO_INDEX) {
		EUSTALL_TRY(add_link(builder, block, callee, ACROSS_FUNCTIONS));
		return add_link(builder, builder->exits[callee], following, ACROSS_FUNCTIONS);
	}
	for (uint32_t i = 0; i < code->instructions[last].target_count; i++)
		EUSTALL_TRY(add_link(builder, block,
				     block_at(builder, eustall_branch_target(code, last, i)),
				     PHYSICAL));
	return add_link(builder, block, block_at(builder, eustall_branch_destination(code, last)),
			EUSTALL_LANE_GRAPH);
}

/*
 * A jump through a register leads into a table that follows it. Nothing else leads to the entries,
 * so each block without a way in is taken for one, up to the next such jump or function.
 */
static struct eustall_error *link_tables(struct builder *builder)
{
	uint32_t jump = EUSTALL_NO_INDEX;
	for (uint32_t i = 0; i < builder->filled_count; i++) {
		const struct eustall_basic_block *block = &builder->blocks->items[i];
		const struct eustall_instruction *last =
			&builder->code->instructions[block->end - 1];
		if (builder->exits[i])
			jump = EUSTALL_NO_INDEX;
		if (jump != EUSTALL_NO_INDEX && !block->previous.count)
			EUSTALL_TRY(add_link(builder, jump, i, ALL_GRAPHS));
		if (eustall_opcode_is_branch(last->opcode) && !last->target_count &&
		    last->opcode != EUSTALL_OP_RET && !eustall_opcode_is_call(last->opcode))
			jump = i;
	}
	return NULL;
}

static struct eustall_edge *allot(struct eustall_edges *edges, struct eustall_edge *room)
{
	struct eustall_edge *rest = room + edges->count;
	*edges = (struct eustall_edges){ room, 0 };
	return rest;
}

static struct eustall_error *make_edges(const struct builder *builder)
{
	struct eustall_blocks *blocks = builder->blocks;
	struct eustall_edge *room = blocks->edges =
		calloc(2 * builder->links.count + 1, sizeof(*room));
	if (!room)
		return eustall_error_nomem();
	for (uint32_t i = 0; i < blocks->count; i++)
		room = allot(&blocks->items[i].previous, allot(&blocks->items[i].next, room));
	for (size_t i = 0; i < builder->links.count; i++) {
		struct link link = builder->links.items[i];
		struct eustall_edges *next = &blocks->items[link.from].next;
		struct eustall_edges *previous = &blocks->items[link.to].previous;
		next->items[next->count++] = (struct eustall_edge){ link.to, link.graphs };
		previous->items[previous->count++] =
			(struct eustall_edge){ link.from, link.graphs };
	}
	return NULL;
}

struct eustall_error *eustall_find_blocks(const struct eustall_parsed_code *code,
					  struct eustall_blocks *blocks)
{
	struct builder builder EUSTALL_CLEANUP(builder_deinit) = { code, blocks };
	blocks->of = calloc(code->count + 1, sizeof(*blocks->of));
	if (!blocks->of)
		return eustall_error_nomem();
	EUSTALL_TRY(split(&builder));
	/* Functions lie one after the other, so a return belongs to the last one that began. */
	for (uint32_t i = 0, function_exit = EUSTALL_NO_INDEX; i < builder.filled_count; i++) {
		function_exit = builder.exits[i] ?: function_exit;
		EUSTALL_TRY(link_block(&builder, i, function_exit));
	}
	EUSTALL_TRY(link_tables(&builder));
	return make_edges(&builder);
}

void eustall_blocks_deinit(struct eustall_blocks *blocks)
{
	free(blocks->items);
	free(blocks->of);
	free(blocks->edges);
}
