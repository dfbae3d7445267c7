/* One register is solved at a time, with a bit for each of its bytes. */
#include "isa/flow.h"

/* A step looks at one value or merge. Compilers' code takes up to a few dozen for an instruction.
 */
#define STEPS_PER_INSTRUCTION 400
#define SPARE_STEPS 100000
#define MOST_LINKS 4000000

/* Some bytes of the register, and the node that gives them. */
struct value {
	uint64_t bytes;
	uint32_t node;
};

struct merge {
	struct value value;
	/** And the block's merge before this one, or EUSTALL_NO_INDEX. */
	uint32_t block, earlier;
};

struct block_state {
	/** One more than the register that the rest is about. */
	uint32_t stamp;
	/** Among the values: what the block has written so far. No two share a byte. */
	uint32_t first, count;
	uint32_t last_merge;
};

struct found_link {
	uint32_t reader;
	struct eustall_link source;
};

struct tracer {
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	const struct eustall_uses *uses;
	struct block_state *states;
	EUSTALL_ARRAY(struct found_link) links;
	uint32_t node_count;
	int64_t steps_left;

	/* Of the register that is being solved. */
	uint32_t number;
	uint64_t written;
	EUSTALL_ARRAY(struct value) values;
	EUSTALL_ARRAY(struct merge) merges;
};

static void tracer_deinit(struct tracer *tracer)
{
	free(tracer->states);
	free(tracer->links.items);
	free(tracer->values.items);
	free(tracer->merges.items);
}

static bool is_too_large(const struct tracer *tracer)
{
	return tracer->steps_left < 0 || tracer->links.count > MOST_LINKS;
}

static struct block_state *state_of(const struct tracer *tracer, uint32_t block)
{
	struct block_state *state = &tracer->states[block];
	if (state->stamp != tracer->number + 1)
		*state = (struct block_state){ tracer->number + 1, (uint32_t)tracer->values.count,
					       0, EUSTALL_NO_INDEX };
	return state;
}

static struct eustall_error *find_merge(struct tracer *tracer, uint32_t block, uint64_t bytes,
					uint32_t *ret)
{
	struct block_state *state = state_of(tracer, block);
	for (uint32_t i = state->last_merge; i < tracer->merges.count;
	     i = tracer->merges.items[i].earlier) {
		tracer->steps_left--;
		*ret = tracer->merges.items[i].value.node;
		if (tracer->merges.items[i].value.bytes == bytes)
			return NULL;
	}
	struct merge merge = { { bytes, tracer->node_count++ }, block, state->last_merge };
	state->last_merge = (uint32_t)tracer->merges.count;
	*ret = merge.value.node;
	return EUSTALL_APPEND(&tracer->merges, merge);
}

/* Link a reader to what these bytes hold after all that the block has written so far. */
static struct eustall_error *read_bytes(struct tracer *tracer, uint32_t block, uint64_t bytes,
					struct found_link link)
{
	const struct block_state *state = state_of(tracer, block);
	tracer->steps_left -= state->count + 1;
	for (uint32_t i = state->first; i < state->first + state->count; i++) {
		struct value value = tracer->values.items[i];
		if (!(value.bytes & bytes))
			continue;
		link.source.node = value.node;
		bytes &= ~value.bytes;
		EUSTALL_TRY(EUSTALL_APPEND(&tracer->links, link));
	}
	if (!(bytes & tracer->written))
		return NULL;
	EUSTALL_TRY(find_merge(tracer, block, bytes & tracer->written, &link.source.node));
	return EUSTALL_APPEND(&tracer->links, link);
}

/* The block's values are the last ones. */
static struct eustall_error *write_bytes(struct tracer *tracer, uint32_t block, struct value new)
{
	struct block_state *state = state_of(tracer, block);
	tracer->values.count = state->first;
	for (uint32_t i = state->first; i < state->first + state->count; i++) {
		struct value old = tracer->values.items[i];
		if ((old.bytes &= ~new.bytes))
			tracer->values.items[tracer->values.count++] = old;
	}
	state->count = (uint32_t)tracer->values.count + 1 - state->first;
	return EUSTALL_APPEND(&tracer->values, new);
}

static bool is_source(const struct eustall_instruction *instruction, int number, uint32_t place)
{
	return instruction->sources[number].kind == EUSTALL_OPERAND_REGISTER &&
	       instruction->sources[number].place == place;
}

/* Which of a payload's registers it is, be they listed in s0 or in two spans. Else 0. */
static uint32_t payload_position(const struct tracer *tracer, const struct eustall_use *use)
{
	const struct eustall_message *message = &tracer->code->instructions[use->index].message;
	uint32_t number = tracer->number - use->start / EUSTALL_REGISTER_BYTES;
	if (message->is_gathered)
		return use->is_indirect ? use->position : 0;
	if (message->data.bytes && use->start == message->data.place)
		return number + (message->address.bytes / EUSTALL_REGISTER_BYTES ?: 1);
	return use->start == message->address.place ? number : 0;
}

static enum eustall_input message_input(const struct tracer *tracer, const struct eustall_use *use)
{
	const struct eustall_instruction *instruction = &tracer->code->instructions[use->index];
	bool is_spill = tracer->uses->spills && tracer->uses->spills[use->index];
	bool is_data = payload_position(tracer, use) >= eustall_address_registers(instruction);
	if (is_spill && (is_data || use->start >= EUSTALL_SPILL_PLACE))
		return EUSTALL_INPUT_OPERAND;
	return is_data || instruction->message.layout == EUSTALL_LAYOUT_UNKNOWN
		       ? EUSTALL_INPUT_STORED
		       : EUSTALL_INPUT_ADDRESS;
}

static enum eustall_input input_of(const struct tracer *tracer, const struct eustall_use *use)
{
	const struct eustall_instruction *instruction = &tracer->code->instructions[use->index];
	enum eustall_opcode opcode = instruction->opcode;
	bool is_flag = tracer->number == EUSTALL_FLAGS;
	if (eustall_opcode_is_branch(opcode) || (is_flag && eustall_opcode_is_message(opcode)))
		return EUSTALL_INPUT_GUARD;
	if (eustall_opcode_is_message(opcode))
		return message_input(tracer, use);
	if (eustall_opcode_is_matrix(opcode))
		return is_source(instruction, 2, use->start)   ? EUSTALL_INPUT_LEFT
		       : is_source(instruction, 1, use->start) ? EUSTALL_INPUT_RIGHT
							       : EUSTALL_INPUT_SUM;
	if (is_flag)
		return EUSTALL_INPUT_CHOICE;
	int other_factor = opcode == EUSTALL_OP_MAD ? 2 : 0;
	return (opcode == EUSTALL_OP_MAD || opcode == EUSTALL_OP_MAC) &&
			       (is_source(instruction, 1, use->start) ||
				is_source(instruction, other_factor, use->start))
		       ? EUSTALL_INPUT_FACTOR
		       : EUSTALL_INPUT_OPERAND;
}

/*
 * An index into registers seldom has a known bound, and would tie all later ones together. Most are
 * those of shuffles, so only the first vector is followed.
 */
static bool is_beyond_vector(const struct tracer *tracer, const struct eustall_use *use)
{
	const struct eustall_instruction *instruction = &tracer->code->instructions[use->index];
	return use->is_indirect && instruction->opcode >= EUSTALL_OP_ADD &&
	       !eustall_bytes_in(tracer->number, use->start,
				 instruction->lanes * instruction->target.bytes);
}

static struct eustall_error *follow_use(struct tracer *tracer, const struct eustall_use *use)
{
	if (is_beyond_vector(tracer, use))
		return NULL;
	uint32_t block = tracer->blocks->of[use->index];
	struct found_link link = { use->index, { .input = EUSTALL_INPUT_OPERAND } };
	if (use->kind == EUSTALL_USE_READS) {
		link.source.input = input_of(tracer, use);
		return read_bytes(tracer, block, use->bytes, link);
	}
	if (use->kind == EUSTALL_USE_MAY_WRITE &&
	    !eustall_opcode_is_message(tracer->code->instructions[use->index].opcode))
		EUSTALL_TRY(read_bytes(tracer, block, use->bytes, link));
	return write_bytes(tracer, block, (struct value){ use->bytes, use->index });
}

static struct eustall_error *trace_register(struct tracer *tracer)
{
	const struct eustall_use *first =
					 tracer->uses->items + tracer->uses->starts[tracer->number],
				 *end = tracer->uses->items +
					tracer->uses->starts[tracer->number + 1];
	tracer->written = tracer->values.count = tracer->merges.count = 0;
	for (const struct eustall_use *use = first; use < end; use++)
		tracer->written |= use->kind == EUSTALL_USE_READS ? 0 : use->bytes;
	for (const struct eustall_use *use = first; use < end && !is_too_large(tracer); use++)
		EUSTALL_TRY(follow_use(tracer, use));
	for (size_t i = 0; i < tracer->merges.count && !is_too_large(tracer); i++) {
		struct merge merge = tracer->merges.items[i];
		EUSTALL_FOR_EDGES(edge, tracer->blocks->items[merge.block].previous,
				  EUSTALL_LANE_GRAPH) {
			struct found_link link = { merge.value.node,
						   { .input = EUSTALL_INPUT_OPERAND,
						     .is_carried = edge->block >= merge.block } };
			EUSTALL_TRY(read_bytes(tracer, edge->block, merge.value.bytes, link));
		}
	}
	return NULL;
}

static struct eustall_error *sort_links(const struct tracer *tracer,
					enum eustall_direction direction, struct eustall_flow *flow)
{
	uint32_t *starts = flow->starts[direction] =
		calloc(tracer->node_count + 2, sizeof(*starts));
	struct eustall_link *links = flow->links[direction] =
		calloc(tracer->links.count + 1, sizeof(*links));
	if (!starts || !links)
		return eustall_error_nomem();
	bool is_upstream = direction == EUSTALL_UPSTREAM;
	EUSTALL_FOR_EACH_ITEM(found, &tracer->links)
		starts[(is_upstream ? found->reader : found->source.node) + 2]++;
	for (uint32_t node = 0; node < tracer->node_count; node++)
		starts[node + 2] += starts[node + 1];
	EUSTALL_FOR_EACH_ITEM(found, &tracer->links) {
		struct eustall_link link = found->source;
		link.node = is_upstream ? link.node : found->reader;
		links[starts[(is_upstream ? found->reader : found->source.node) + 1]++] = link;
	}
	return NULL;
}

struct eustall_error *eustall_find_flow(const struct eustall_parsed_code *code,
					const struct eustall_blocks *blocks,
					const struct eustall_uses *uses, struct eustall_flow *flow)
{
	if (!uses->items)
		return NULL;
	struct tracer tracer EUSTALL_CLEANUP(tracer_deinit) = {
		code,
		blocks,
		uses,
		calloc(blocks->count + 1, sizeof(*tracer.states)),
		.node_count = code->count,
		.steps_left = (int64_t)code->count * STEPS_PER_INSTRUCTION + SPARE_STEPS,
	};
	if (!tracer.states)
		return eustall_error_nomem();
	for (; tracer.number < EUSTALL_BYTE_SET_REGISTERS; tracer.number++)
		EUSTALL_TRY(trace_register(&tracer));
	if (is_too_large(&tracer))
		return NULL;
	EUSTALL_TRY(sort_links(&tracer, EUSTALL_DOWNSTREAM, flow));
	EUSTALL_TRY(sort_links(&tracer, EUSTALL_UPSTREAM, flow));
	flow->instruction_count = code->count;
	flow->node_count = tracer.node_count;
	return NULL;
}

void eustall_flow_deinit(struct eustall_flow *flow)
{
	for (int i = 0; i < EUSTALL_DIRECTION_COUNT; i++) {
		free(flow->links[i]);
		free(flow->starts[i]);
	}
}
