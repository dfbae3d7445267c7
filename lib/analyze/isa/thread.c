#include "isa/thread.h"

/* A row of so many floats is half a cache line, and its pattern says more than the thread's. */
#define LONG_ROW 8
#define MAX_CALL_DEPTH 8
#define MATRIX_REGISTERS 8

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
	const struct eustall_group_shape *shape = &thread->shape;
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
static void fill(struct eustall_thread *thread, uint32_t first, uint32_t count, uint64_t key,
		 uint8_t depends)
{
	struct eustall_registers *registers = thread->registers;
	uint16_t history = (uint16_t)eustall_draw(registers);
	uint32_t end = EUSTALL_MIN(first + count, EUSTALL_REGISTER_COUNT) * EUSTALL_REGISTER_BYTES;
	for (uint32_t place = first * EUSTALL_REGISTER_BYTES; place < end; place += 4) {
		uint64_t bits = eustall_made_up(eustall_mix(registers->seed + key, place));
		eustall_registers_write(registers, place, 4,
					(struct eustall_value){ bits, depends, history });
	}
}

static void read_addresses(struct eustall_thread *thread, const struct eustall_decoded *instruction,
			   struct eustall_request *request)
{
	const struct eustall_message *message = &instruction->message;
	uint32_t start = message->address * EUSTALL_REGISTER_BYTES;
	struct eustall_value base = { 0 };
	if (message->base >= 0)
		base = eustall_registers_read(
			thread->registers,
			EUSTALL_SCALAR_REGISTER * EUSTALL_REGISTER_BYTES + message->base, 4);
	/* The base and the position of a rectangle are in the first eight words. */
	for (uint32_t word = 1; message->is_rectangle && word < 8; word++) {
		struct eustall_value part =
			eustall_registers_read(thread->registers, start + 4 * word, 4);
		base.bits = eustall_mix(base.bits, part.bits);
		base.history = (uint16_t)eustall_mix(base.history, part.history);
	}
	for (uint32_t left = request->lanes; left; left &= left - 1) {
		uint32_t lane = __builtin_ctz(left);
		struct eustall_value value = eustall_registers_read(
			thread->registers,
			start + (lane - instruction->first_lane) * message->address_bytes, 4);
		request->addresses[lane] = (uint32_t)(base.bits + value.bits * message->scale);
		request->histories[lane] = (uint16_t)eustall_mix(base.history, value.history);
		request->depends |= value.depends;
	}
}

static uint8_t loaded_depends(const struct eustall_decoded *instruction,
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

static void load_lanes(struct eustall_thread *thread, const struct eustall_decoded *instruction,
		       const struct eustall_request *request)
{
	const struct eustall_message *message = &instruction->message;
	uint32_t slot = EUSTALL_MAX(message->value_bytes, 4);
	uint32_t each = message->target_count / message->components * EUSTALL_REGISTER_BYTES;
	struct eustall_value value = { 0, loaded_depends(instruction, request),
				       (uint16_t)eustall_draw(thread->registers) };
	for (uint32_t part = 0; part < message->components; part++) {
		for (uint32_t left = request->lanes; left; left &= left - 1) {
			uint32_t lane = __builtin_ctz(left);
			value.bits = eustall_made_up(eustall_mix(
				thread->registers->seed + part,
				request->addresses[lane] + ((uint64_t)request->index << 32)));
			eustall_registers_write(thread->registers,
						message->target * EUSTALL_REGISTER_BYTES +
							part * each +
							(lane - instruction->first_lane) * slot,
						slot, value);
		}
	}
}

static void send(struct eustall_thread *thread, uint32_t index, uint32_t active)
{
	const struct eustall_decoded *instruction = &thread->code[index];
	const struct eustall_message *message = &instruction->message;
	uint32_t loop = thread->loops->innermost[index];
	struct eustall_request request = {
		.index = index,
		.lanes = eustall_enabled_lanes(instruction, active) &
			 eustall_predicate_lanes(thread->registers, instruction),
		.loop_entry = loop == EUSTALL_NO_INDEX ? 0 : thread->loop_entries[loop],
	};
	if (!request.lanes)
		return;
	if (message->has_address)
		read_addresses(thread, instruction, &request);
	bool is_access = message->has_address && eustall_class_has_access(instruction->class);
	if (is_access)
		thread->observe(thread->context, &request);

	if (instruction->class == EUSTALL_CLASS_ARGUMENTS && request.depends & EUSTALL_ON_THREAD) {
		for (uint32_t i = 0; i < message->target_count && thread->loaded_dimensions < 3;
		     i++)
			load_local_ids(thread, message->target + i,
				       (int)thread->loaded_dimensions++);
	} else if (is_access && !message->is_block && message->target_count) {
		load_lanes(thread, instruction, &request);
	} else {
		/* A block that no id chooses may hold anything, such as registers saved for a call.
		 */
		uint8_t depends = is_access && request.depends & EUSTALL_ON_ID ? EUSTALL_ON_LOAD
									       : EUSTALL_ON_UNKNOWN;
		fill(thread, message->target, message->target_count,
		     eustall_mix(index, request.addresses[instruction->first_lane]),
		     instruction->class == EUSTALL_CLASS_ARGUMENTS ? EUSTALL_ON_SHARED : depends);
	}
}

static void note_entries(struct eustall_thread *thread, uint32_t from, uint32_t to)
{
	const struct eustall_loop *all = thread->loops->all.items;
	for (uint32_t loop = thread->loops->innermost[to];
	     loop != EUSTALL_NO_INDEX && (from < all[loop].first || from > all[loop].last);
	     loop = all[loop].parent)
		thread->loop_entries[loop] = ++thread->entry_count;
}

/*
 * Lanes that branch forward wait there, and the thread goes on with those that are furthest behind.
 * Returns whether all `lanes` have returned, so that the caller goes on.
 */
static bool run_function(struct eustall_thread *thread, uint32_t index, uint32_t lanes, int depth)
{
	uint32_t active = lanes, previous = EUSTALL_NO_INDEX;
	for (uint32_t next; index < thread->count && thread->steps_left-- > 0; index = next) {
		const struct eustall_decoded *instruction = &thread->code[index];
		next = index + 1;
		active |= thread->waiting[index] & lanes;
		thread->waiting[index] &= ~lanes;
		if (!active)
			continue;
		note_entries(thread, previous, index);
		previous = index;
		uint32_t taken = eustall_predicate_lanes(thread->registers, instruction);
		if (instruction->lanes == 1)
			taken = taken >> instruction->first_lane & 1 ? UINT32_MAX : 0;
		taken &= active;
		switch (instruction->opcode) {
		case EUSTALL_OP_STOP:
		case EUSTALL_OP_END:
			return false;
		case EUSTALL_OP_NOTHING:
			break;
		case EUSTALL_OP_JUMP:
			next = taken ? instruction->destination : next;
			break;
		case EUSTALL_OP_GOTO:
			if (instruction->destination > index) {
				thread->waiting[instruction->destination] |= taken;
				active &= ~taken;
			} else if (taken) {
				thread->waiting[next] |= active & ~taken;
				active = taken;
				next = instruction->destination;
			}
			break;
		case EUSTALL_OP_CALL:
			if (taken &&
			    (depth == MAX_CALL_DEPTH ||
			     !run_function(thread, instruction->destination, taken, depth + 1)))
				return false;
			break;
		case EUSTALL_OP_RETURN:
			active &= ~taken;
			lanes &= ~taken;
			if (!lanes)
				return true;
			break;
		case EUSTALL_OP_MESSAGE:
			send(thread, index, active);
			break;
		case EUSTALL_OP_MATRIX:
			fill(thread, instruction->target.place / EUSTALL_REGISTER_BYTES,
			     instruction->target.kind == EUSTALL_OPERAND_REGISTER ? MATRIX_REGISTERS
										  : 0,
			     index, EUSTALL_ON_UNKNOWN);
			break;
		default:
			eustall_compute(thread->registers, instruction, index, active,
					&thread->outcomes[index]);
		}
	}
	return false;
}

struct eustall_error *eustall_thread_prepare(struct eustall_thread *thread)
{
	thread->registers = calloc(1, sizeof(*thread->registers));
	thread->outcomes = calloc(thread->count + 1, sizeof(*thread->outcomes));
	thread->waiting = calloc(thread->count + 1, sizeof(*thread->waiting));
	thread->loop_entries = calloc(thread->loops->all.count + 1, sizeof(*thread->loop_entries));
	return thread->registers && thread->outcomes && thread->waiting && thread->loop_entries
		       ? NULL
		       : eustall_error_nomem();
}

uint32_t eustall_thread_run(struct eustall_thread *thread, uint64_t seed)
{
	eustall_registers_reset(thread->registers, seed);
	thread->loaded_dimensions = 0;
	uint32_t lanes = eustall_examined_lanes(&thread->shape);
	run_function(thread, 0, lanes < EUSTALL_MAX_LANES ? (1u << lanes) - 1 : UINT32_MAX, 0);
	uint32_t seen = 0;
	for (uint32_t i = 0; i < thread->count; i++) {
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
