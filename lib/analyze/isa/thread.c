#include "isa/thread.h"

/* A row of so many floats is half a cache line, and its pattern says more than the thread's. */
#define LONG_ROW 8
#define MAX_CALL_DEPTH 8
/* The most that one message loads. */
#define LONGEST_RESULT_BYTES (32 * EUSTALL_REGISTER_BYTES)

static uint32_t extent(const struct eustall_group_shape *shape, int dimension)
{
	return shape->size[dimension] ?: 4 * EUSTALL_MAX_LANES;
}

/* The one dimension in which the examined lanes differ, or -1 if they span several rows. */
static int row_dimension(const struct eustall_group_shape *shape)
{
	int first = 0;
	while (first < 2 && extent(shape, first) == 1)
		first++;
	uint64_t items = (uint64_t)extent(shape, 0) * extent(shape, 1) * extent(shape, 2);
	return extent(shape, first) >= LONG_ROW || extent(shape, first) == items ? first : -1;
}

uint32_t eustall_examined_lanes(const struct eustall_group_shape *shape)
{
	int row = row_dimension(shape);
	uint64_t items = row >= 0
				 ? extent(shape, row)
				 : (uint64_t)extent(shape, 0) * extent(shape, 1) * extent(shape, 2);
	return (uint32_t)EUSTALL_MIN(items, shape->simd_width);
}

static void load_local_ids(struct eustall_thread *thread, uint32_t number, int dimension)
{
	const struct eustall_group_shape *shape = &thread->replay.shape;
	int row = row_dimension(shape);
	uint32_t size = extent(shape, dimension), below = 1;
	for (int i = 0; i < dimension; i++)
		below *= extent(shape, i);
	uint64_t random = eustall_draw(thread->registers);
	uint32_t first = random % EUSTALL_MAX(size / shape->simd_width, 1) * shape->simd_width;
	for (uint32_t lane = 0; lane < EUSTALL_MAX_LANES; lane++) {
		struct eustall_value id = { random % size, size > 1 ? EUSTALL_ON_SHARED : 0 };
		if (size > 1 && (row < 0 || row == dimension))
			id = (struct eustall_value){ row < 0 ? lane / below % size : first + lane,
						     EUSTALL_ON_LANE };
		id.depends |= EUSTALL_ON_ID | (dimension ? EUSTALL_ON_ROW : 0);
		eustall_registers_write(thread->registers,
					number * EUSTALL_REGISTER_BYTES + 2 * lane, 2, id);
	}
}

/* The values are the same each time, but their history is not, so they settle nothing of a loop. */
static void fill(struct eustall_thread *thread, struct eustall_span span, uint64_t key,
		 uint8_t depends)
{
	struct eustall_registers *registers = thread->registers;
	uint16_t history = (uint16_t)eustall_draw(registers);
	for (uint32_t place = span.place; place < span.place + span.bytes; place += 4) {
		uint64_t bits = eustall_made_up(eustall_mix(registers->seed + key, place));
		eustall_registers_write(registers, place, 4,
					(struct eustall_value){ bits, depends, history });
	}
}

/* The place of a byte of the payload, whose registers s0 may list. */
static uint32_t payload_place(struct eustall_thread *thread, const struct eustall_message *message,
			      uint32_t byte)
{
	if (!message->is_gathered)
		return message->address.place + byte;
	struct eustall_value number = eustall_registers_read(
		thread->registers, message->address.place + byte / EUSTALL_REGISTER_BYTES, 1);
	return (number.depends ? EUSTALL_REGISTER_COUNT : (uint32_t)number.bits) *
		       EUSTALL_REGISTER_BYTES +
	       byte % EUSTALL_REGISTER_BYTES;
}

static void read_addresses(struct eustall_thread *thread,
			   const struct eustall_instruction *instruction,
			   struct eustall_request *request)
{
	const struct eustall_message *message = &instruction->message;
	struct eustall_value base = { 0 };
	if (message->base.bytes)
		base = eustall_registers_read(thread->registers, message->base.place, 4);
	bool is_rectangle = message->layout == EUSTALL_LAYOUT_RECTANGLE;
	for (uint32_t byte = 4; is_rectangle && byte < EUSTALL_DESCRIPTION_BYTES; byte += 4) {
		struct eustall_value part = eustall_registers_read(
			thread->registers, payload_place(thread, message, byte), 4);
		base.bits = eustall_mix(base.bits, part.bits);
		base.history = (uint16_t)eustall_mix(base.history, part.history);
	}
	for (uint32_t left = request->lanes; left; left &= left - 1) {
		uint32_t lane = __builtin_ctz(left);
		struct eustall_value value = eustall_registers_read(
			thread->registers,
			payload_place(thread, message,
				      (lane - instruction->first_lane) * message->address_bytes),
			EUSTALL_MIN(message->address_bytes, 4));
		request->addresses[lane] = (uint32_t)(base.bits + value.bits * message->scale);
		request->histories[lane] = (uint16_t)eustall_mix(base.history, value.history);
		request->depends |= value.depends;
	}
}

static uint8_t loaded_depends(const struct eustall_instruction *instruction,
			      const struct eustall_request *request)
{
	bool is_uniform = instruction->class != EUSTALL_CLASS_ATOMIC &&
			  !(request->depends & (EUSTALL_UNPREDICTABLE | EUSTALL_ON_FACTOR));
	for (uint32_t left = request->lanes; left; left &= left - 1)
		is_uniform &= request->addresses[__builtin_ctz(left)] ==
			      request->addresses[__builtin_ctz(request->lanes)];
	if (is_uniform)
		return EUSTALL_ON_SHARED;
	/* An address that was not followed may be the same for all lanes. */
	return (request->depends & EUSTALL_UNPREDICTABLE) == EUSTALL_ON_UNKNOWN ? EUSTALL_ON_UNKNOWN
										: EUSTALL_ON_LOAD;
}

static void load_lanes(struct eustall_thread *thread, const struct eustall_instruction *instruction,
		       const struct eustall_request *request)
{
	const struct eustall_message *message = &instruction->message;
	uint32_t slot = EUSTALL_MAX(message->value_bytes, 4);
	uint32_t each = message->result.bytes / EUSTALL_REGISTER_BYTES /
			EUSTALL_MAX(message->components, 1) * EUSTALL_REGISTER_BYTES;
	struct eustall_value value = { 0, loaded_depends(instruction, request),
				       (uint16_t)eustall_draw(thread->registers) };
	for (uint32_t part = 0; part < message->components; part++) {
		for (uint32_t left = request->lanes; left; left &= left - 1) {
			uint32_t lane = __builtin_ctz(left);
			value.bits = eustall_made_up(eustall_mix(
				thread->registers->seed + part,
				request->addresses[lane] + ((uint64_t)request->index << 32)));
			eustall_registers_write(thread->registers,
						message->result.place + part * each +
							(lane - instruction->first_lane) * slot,
						slot, value);
		}
	}
}

/* A long write takes as long as several instructions, and so it counts in the budget. */
static void charge_write(struct eustall_thread *thread, uint32_t bytes)
{
	thread->steps_left -= bytes / (8 * EUSTALL_REGISTER_BYTES);
}

static void send(struct eustall_thread *thread, uint32_t index, uint32_t active)
{
	const struct eustall_instruction *instruction = &thread->replay.code->instructions[index];
	const struct eustall_message *message = &instruction->message;
	uint32_t loop = thread->replay.loops->innermost[index];
	struct eustall_request request = {
		.index = index,
		.lanes = eustall_enabled_lanes(instruction, active) &
			 eustall_predicate_lanes(thread->registers, instruction),
		.loop_entry = loop == EUSTALL_NO_INDEX ? 0 : thread->loop_entries[loop],
	};
	if (!request.lanes)
		return;
	if (message->layout != EUSTALL_LAYOUT_UNKNOWN && message->address.bytes)
		read_addresses(thread, instruction, &request);
	bool is_access = eustall_is_access(instruction);
	if (is_access)
		thread->observe(thread->context, &request);

	if (instruction->class == EUSTALL_CLASS_ARGUMENTS && request.depends & EUSTALL_ON_THREAD) {
		for (uint32_t i = 0; i * EUSTALL_REGISTER_BYTES < message->result.bytes &&
				     thread->loaded_dimensions < 3;
		     i++)
			load_local_ids(thread, message->result.place / EUSTALL_REGISTER_BYTES + i,
				       (int)thread->loaded_dimensions++);
	} else if (is_access && message->layout == EUSTALL_LAYOUT_LANES && message->result.bytes) {
		load_lanes(thread, instruction, &request);
	} else {
		/* A block that no id chooses may hold anything, such as registers saved for a call.
		 */
		uint8_t depends = is_access && request.depends & EUSTALL_ON_ID ? EUSTALL_ON_LOAD
									       : EUSTALL_ON_UNKNOWN;
		fill(thread, message->result,
		     eustall_mix(index, request.addresses[instruction->first_lane]),
		     instruction->class == EUSTALL_CLASS_ARGUMENTS ? EUSTALL_ON_SHARED : depends);
	}
	charge_write(thread,
		     message->has_open_result ? LONGEST_RESULT_BYTES : message->result.bytes);
	if (message->has_open_result)
		eustall_registers_spoil(
			thread->registers,
			(struct eustall_span){ message->result.place, LONGEST_RESULT_BYTES });
}

static void multiply_matrices(struct eustall_thread *thread, uint32_t index)
{
	struct eustall_footprint footprint;
	eustall_instruction_footprint(&thread->replay.code->instructions[index], &footprint);
	for (uint32_t i = 0; i < footprint.write_count; i++)
		fill(thread, footprint.writes[i].span, index, EUSTALL_ON_UNKNOWN);
}

/* After a write to an array in registers, or a call of unknown code. */
static void spoil_unnamed(struct eustall_thread *thread, uint32_t index)
{
	const struct eustall_indirections *indirections = thread->replay.indirections;
	for (uint32_t i = indirections->starts[index]; i < indirections->starts[index + 1]; i++) {
		const struct eustall_indirection *indirection = &indirections->all.items[i];
		if (indirection->writes) {
			eustall_registers_spoil(thread->registers, indirection->span);
			charge_write(thread, indirection->span.bytes);
		}
	}
}

static void execute(struct eustall_thread *thread, uint32_t index, uint32_t active)
{
	const struct eustall_instruction *instruction = &thread->replay.code->instructions[index];
	if (eustall_opcode_is_message(instruction->opcode))
		send(thread, index, active);
	else if (eustall_opcode_is_matrix(instruction->opcode))
		multiply_matrices(thread, index);
	else if (instruction->class == EUSTALL_CLASS_ARITHMETIC ||
		 instruction->class == EUSTALL_CLASS_MATH)
		eustall_compute(thread->registers, instruction, index, active,
				&thread->outcomes[index]);
	spoil_unnamed(thread, index);
}

static void note_entries(struct eustall_thread *thread, uint32_t from, uint32_t to)
{
	const struct eustall_loop *all = thread->replay.loops->all.items;
	for (uint32_t loop = thread->replay.loops->innermost[to];
	     loop != EUSTALL_NO_INDEX && (from < all[loop].first || from > all[loop].last);
	     loop = all[loop].parent)
		thread->loop_entries[loop] = ++thread->entry_count;
}

/* One call of a function. */
struct frame {
	/** The lanes that have not returned, and those of them that do not wait somewhere. */
	uint32_t lanes, active;
	/** The instruction to go on with; EUSTALL_NO_INDEX when the run is over. */
	uint32_t next;
	int depth;
};

static bool run_function(struct eustall_thread *thread, struct frame frame);

static uint32_t taking_lanes(struct eustall_thread *thread,
			     const struct eustall_instruction *branch, uint32_t active)
{
	uint32_t taken = eustall_predicate_lanes(thread->registers, branch);
	if (branch->lanes == 1)
		taken = taken >> branch->first_lane & 1 ? UINT32_MAX : 0;
	/* It is the lanes that fail an if that go elsewhere. */
	return (branch->opcode == EUSTALL_OP_IF ? ~taken : taken) & active;
}

/* The register of a jump into a table is made up, so any entry will do. */
static uint32_t choose_entry(struct eustall_thread *thread, uint32_t index)
{
	const struct eustall_blocks *blocks = thread->replay.blocks;
	struct eustall_edges entries = blocks->items[blocks->of[index]].next;
	return entries.count ? blocks->items[entries.items[eustall_draw(thread->registers) %
							   entries.count]
						     .block]
				       .first
			     : EUSTALL_NO_INDEX;
}

/* Lanes that branch forward wait there, and the thread goes on with those that are furthest behind.
 */
static void branch(struct eustall_thread *thread, uint32_t index, struct frame *frame)
{
	const struct eustall_instruction *instruction = &thread->replay.code->instructions[index];
	enum eustall_opcode opcode = instruction->opcode;
	uint32_t taken = taking_lanes(thread, instruction, frame->active);
	if (!taken || opcode == EUSTALL_OP_JOIN || opcode == EUSTALL_OP_ENDIF)
		return;
	uint32_t destination = eustall_branch_destination(thread->replay.code, index);
	if (opcode == EUSTALL_OP_RET) {
		frame->active &= ~taken;
		frame->lanes &= ~taken;
	} else if (eustall_opcode_is_call(opcode)) {
		if (destination == EUSTALL_NO_INDEX)
			spoil_unnamed(thread, index);
		else if (frame->depth == MAX_CALL_DEPTH ||
			 !run_function(thread, (struct frame){ taken, taken, destination,
							       frame->depth + 1 }))
			frame->next = EUSTALL_NO_INDEX;
	} else if (!instruction->target_count) {
		frame->next = choose_entry(thread, index);
	} else if (destination == EUSTALL_NO_INDEX || instruction->lanes == 1) {
		frame->next = destination;
	} else if (destination > index) {
		thread->waiting[destination] |= taken;
		frame->active &= ~taken;
	} else {
		thread->waiting[index + 1] |= frame->active & ~taken;
		frame->active = taken;
		frame->next = destination;
	}
}

/* Returns whether all its lanes have returned, so that the caller goes on. */
static bool run_function(struct eustall_thread *thread, struct frame frame)
{
	const struct eustall_parsed_code *code = thread->replay.code;
	uint32_t previous = EUSTALL_NO_INDEX;
	while (frame.lanes && frame.next < code->count && thread->steps_left-- > 0) {
		uint32_t index = frame.next++;
		const struct eustall_instruction *instruction = &code->instructions[index];
		frame.active |= thread->waiting[index] & frame.lanes;
		thread->waiting[index] &= ~frame.lanes;
		if (!frame.active)
			continue;
		/* Nothing can be known after text that is not understood. */
		if (instruction->ends_thread || !instruction->is_complete)
			return false;
		note_entries(thread, previous, index);
		previous = index;
		if (eustall_opcode_is_branch(instruction->opcode))
			branch(thread, index, &frame);
		else
			execute(thread, index, frame.active);
	}
	return !frame.lanes;
}

struct eustall_error *eustall_thread_prepare(struct eustall_thread *thread)
{
	thread->registers = calloc(1, sizeof(*thread->registers));
	thread->outcomes = calloc(thread->replay.code->count + 1, sizeof(*thread->outcomes));
	thread->waiting = calloc(thread->replay.code->count + 1, sizeof(*thread->waiting));
	thread->loop_entries =
		calloc(thread->replay.loops->all.count + 1, sizeof(*thread->loop_entries));
	return thread->registers && thread->outcomes && thread->waiting && thread->loop_entries
		       ? NULL
		       : eustall_error_nomem();
}

uint32_t eustall_thread_run(struct eustall_thread *thread, uint64_t seed)
{
	eustall_registers_reset(thread->registers, seed);
	thread->loaded_dimensions = 0;
	uint32_t lanes = eustall_examined_lanes(&thread->replay.shape);
	uint32_t all = lanes < EUSTALL_MAX_LANES ? (1u << lanes) - 1 : UINT32_MAX;
	run_function(thread, (struct frame){ all, all });
	uint32_t seen = 0;
	for (uint32_t i = 0; i < thread->replay.code->count; i++) {
		seen += __builtin_popcount(thread->outcomes[i].seen);
		thread->outcomes[i].visits_in_run = 0;
		thread->waiting[i] = 0;
	}
	return seen;
}

void eustall_thread_deinit(struct eustall_thread *thread)
{
	free(thread->registers);
	free(thread->outcomes);
	free(thread->waiting);
	free(thread->loop_entries);
}
