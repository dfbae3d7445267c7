#include "isa/replay/messages.h"

/* The buffers that a register chooses among lie multiples of this apart. */
#define SURFACE_SHIFT 40
/* What a loaded value keeps of its address's origins. */
#define PASSED_ON (EUSTALL_ON_ID | EUSTALL_ON_ROW | EUSTALL_ON_GROUP)

struct sender {
	struct eustall_registers *registers;
	const struct eustall_instruction *instruction;
	const struct eustall_message *message;
	struct eustall_request *request;
};

/* Returns EUSTALL_NO_INDEX if the payload's registers are listed in s0, and this one is unknown. */
static uint32_t payload_place(const struct sender *sender, uint32_t byte)
{
	const struct eustall_message *message = sender->message;
	if (!message->is_gathered)
		return byte < message->address.bytes || !message->data.bytes
			       ? message->address.place + byte
			       : message->data.place + byte - message->address.bytes;
	struct eustall_value number = eustall_read(
		sender->registers, message->address.place + byte / EUSTALL_REGISTER_BYTES, 1);
	return number.depends & EUSTALL_MADE_UP || number.bits >= sender->registers->count
		       ? EUSTALL_NO_INDEX
		       : (uint32_t)number.bits * EUSTALL_REGISTER_BYTES +
				 byte % EUSTALL_REGISTER_BYTES;
}

static struct eustall_value read_payload(const struct sender *sender, uint32_t byte, uint32_t bytes)
{
	uint32_t place = payload_place(sender, byte);
	return place == EUSTALL_NO_INDEX
		       ? (struct eustall_value){ 0, EUSTALL_ON_UNFOLLOWED | EUSTALL_BY_UNKNOWN }
		       : eustall_read(sender->registers, place, bytes);
}

/* The words that describe a 2D block. Each size is less one, and the surface's width is in bytes.
 */
enum description {
	WIDTH = 2,
	HEIGHT,
	PITCH,
	X,
	Y,
	SHAPE,
	DESCRIPTION_WORDS
};

/* How far the corner of a 2D block lies from the start of its surface. */
static struct eustall_value read_corner(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	struct eustall_value corner = { 0 };
	int64_t words[DESCRIPTION_WORDS];
	for (uint32_t i = WIDTH; i < DESCRIPTION_WORDS; i++) {
		struct eustall_value word =
			read_payload(sender, i * EUSTALL_DWORD_BYTES, EUSTALL_DWORD_BYTES);
		words[i] = (int32_t)word.bits;
		corner.depends |= word.depends;
		corner.history = corner.history * 3 + word.history;
	}
	corner.bits = (uint64_t)((words[Y] + message->row_offset) * (words[PITCH] + 1) +
				 (words[X] + message->offset) * message->value_bytes);
	return corner;
}

/* What is added to each lane's address. */
static struct eustall_value read_base(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	struct eustall_value base = { 0 }, offset = { (uint64_t)(int64_t)message->offset };
	if (message->base.bytes)
		base = eustall_read(sender->registers, message->base.place, sizeof(uint64_t));
	if (message->layout == EUSTALL_LAYOUT_RECTANGLE)
		offset = read_corner(sender);
	/* All lanes have the same buffer, so whatever chooses it has no part in their pattern. */
	struct eustall_span surface = eustall_chosen_surface(sender->instruction);
	if (surface.bytes)
		base.bits +=
			eustall_mix(
				eustall_read(sender->registers, surface.place, surface.bytes).bits,
				0)
			<< SURFACE_SHIFT;
	return (struct eustall_value){ base.bits + offset.bits,
				       (base.depends | offset.depends) & ~EUSTALL_PER_LANE,
				       base.history + offset.history };
}

static void read_addresses(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	struct eustall_request *request = sender->request;
	struct eustall_value base = read_base(sender);
	EUSTALL_FOR_BITS(lane, request->lanes) {
		struct eustall_value value = read_payload(
			sender, (lane - sender->instruction->first_lane) * message->address_bytes,
			message->address_bytes);
		if (!message->scale)
			value = (struct eustall_value){ 0 };
		if (message->has_signed_address)
			value.bits = (uint64_t)(int32_t)value.bits;
		request->addresses[lane] = base.bits + value.bits * message->scale;
		request->histories[lane] = base.history * 3 + value.history;
		request->depends |= base.depends | value.depends;
	}
	/* Short addresses wrap, and a made-up index may overflow into the upper half. */
	bool wraps = request->depends & EUSTALL_MADE_UP ||
		     (message->address_bytes < 8 && !message->base.bytes);
	uint64_t previous = eustall_first_address(request).bits;
	EUSTALL_FOR_BITS(lane, wraps ? request->lanes : 0)
		previous = request->addresses[lane] =
			previous + (uint64_t)(int32_t)(request->addresses[lane] - previous);
	if (sender->instruction->lanes == 1)
		request->depends &= ~EUSTALL_PER_LANE;
}

/* Where a part of a lane's values lies in a payload. Each part fills registers of its own. */
static uint32_t part_place(const struct sender *sender, struct eustall_span span, uint32_t lane,
			   uint32_t part)
{
	const struct eustall_message *message = sender->message;
	uint32_t registers = span.bytes / EUSTALL_REGISTER_BYTES / message->components;
	return span.place + part * registers * EUSTALL_REGISTER_BYTES +
	       (lane - sender->instruction->first_lane) *
		       EUSTALL_MAX(message->value_bytes, EUSTALL_DWORD_BYTES);
}

static uint32_t loaded_depends(const struct sender *sender)
{
	const struct eustall_request *request = sender->request;
	uint32_t depends = EUSTALL_ON_DATA | (request->depends & PASSED_ON);
	/* A stack frame holds what the thread has put there. */
	if (request->depends & EUSTALL_ON_PRIVATE && !(request->depends & EUSTALL_BY_LOAD))
		return EUSTALL_ON_UNFOLLOWED | EUSTALL_BY_UNKNOWN;
	if (request->depends & EUSTALL_UNPREDICTABLE)
		return depends | (request->depends & (EUSTALL_UNPREDICTABLE | EUSTALL_MADE_UP));
	if (sender->instruction->lanes == 1)
		return depends;
	bool is_alone = !(request->lanes & (request->lanes - 1));
	bool differs = sender->instruction->class == EUSTALL_CLASS_ATOMIC ||
		       request->depends & EUSTALL_BY_FACTOR ||
		       (is_alone && request->depends & EUSTALL_BY_POSITION);
	EUSTALL_FOR_BITS(lane, request->lanes)
		differs |= request->addresses[lane] != eustall_first_address(request).bits;
	return depends | (differs ? EUSTALL_BY_LOAD : 0);
}

/* An address gives the same value each time, but with a new history: it may have been stored to. */
static void load_lanes(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	const struct eustall_request *request = sender->request;
	struct eustall_value value = { 0, eustall_by_chance(loaded_depends(sender)),
				       eustall_new_history(sender->registers) };
	for (uint32_t part = 0; part < message->components; part++) {
		EUSTALL_FOR_BITS(lane, request->lanes) {
			value.bits = eustall_made_up_data(
				sender->registers,
				request->addresses[lane] + (uint64_t)part * message->value_bytes);
			eustall_write(
				sender->registers, part_place(sender, message->result, lane, part),
				EUSTALL_MAX(message->value_bytes, EUSTALL_DWORD_BYTES), value);
		}
	}
}

static void load_whole(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	const struct eustall_request *request = sender->request;
	bool has_address = eustall_is_access(sender->instruction);
	uint32_t depends = EUSTALL_ON_DATA | (request->depends & PASSED_ON);
	/* A block that no id chooses may hold anything, such as registers saved for a call. */
	if (message->operation == EUSTALL_MESSAGE_OTHER || request->depends & EUSTALL_ON_PRIVATE)
		depends = EUSTALL_ON_UNFOLLOWED | EUSTALL_BY_UNKNOWN;
	else
		depends |= request->depends & EUSTALL_ON_ID ? EUSTALL_BY_LOAD : EUSTALL_BY_UNKNOWN;
	eustall_registers_fill(sender->registers, message->result.place,
			       eustall_loaded_span(message).bytes,
			       has_address ? eustall_first_address(request).bits
					   : eustall_new_history(sender->registers),
			       depends);
	if (message->has_open_result)
		eustall_registers_doubt(sender->registers, message->result.place,
					EUSTALL_LONGEST_RESULT_BYTES,
					EUSTALL_ON_UNFOLLOWED | EUSTALL_BY_UNKNOWN);
}

/* Returns false if there is no room for it. */
static bool move_scratch(const struct sender *sender, uint32_t address, uint32_t place,
			 uint32_t bytes)
{
	bool loads = sender->message->operation == EUSTALL_MESSAGE_LOAD;
	for (uint32_t done = 0, step; done < bytes; done += step) {
		uint32_t cell = eustall_scratch_place(sender->registers, address + done);
		step = EUSTALL_MIN(bytes - done,
				   EUSTALL_REGISTER_BYTES - cell % EUSTALL_REGISTER_BYTES);
		if (!cell)
			return false;
		eustall_registers_copy(sender->registers, loads ? place + done : cell,
				       loads ? cell : place + done, step);
	}
	return true;
}

static bool move_private(const struct sender *sender, struct eustall_span span)
{
	const struct eustall_message *message = sender->message;
	const struct eustall_request *request = sender->request;
	bool loads = message->operation == EUSTALL_MESSAGE_LOAD;
	for (uint32_t part = 0; part < message->components; part++) {
		EUSTALL_FOR_BITS(lane, request->lanes) {
			uint32_t place = part_place(sender, span, lane, part);
			if (!loads)
				place = payload_place(sender, place);
			if (place == EUSTALL_NO_INDEX)
				return false;
			if (loads)
				eustall_write(sender->registers, place, EUSTALL_DWORD_BYTES,
					      (struct eustall_value){ 0 });
			if (!move_scratch(sender,
					  (uint32_t)request->addresses[lane] +
						  part * message->value_bytes,
					  place, message->value_bytes))
				return false;
			if (loads && sender->registers->private_depends)
				eustall_registers_doubt(sender->registers, place,
							message->value_bytes,
							sender->registers->private_depends);
		}
	}
	return true;
}

/* The data of lanes has its place within the payload, and not among the registers. */
static struct eustall_span stored_span(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	if (message->layout != EUSTALL_LAYOUT_LANES)
		return message->data;
	uint16_t start = eustall_address_registers(sender->instruction) * EUSTALL_REGISTER_BYTES;
	uint16_t end = message->address.bytes + message->data.bytes;
	return (struct eustall_span){ start, end - EUSTALL_MIN(start, end) };
}

/* Spills and private arrays keep their values, as far as their addresses are known. */
static void use_scratch(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	const struct eustall_request *request = sender->request;
	bool loads = message->operation == EUSTALL_MESSAGE_LOAD;
	struct eustall_span span = loads ? message->result : stored_span(sender);
	bool is_known = !(request->depends & EUSTALL_MADE_UP) && span.bytes;
	if (is_known && message->layout == EUSTALL_LAYOUT_BLOCK &&
	    move_scratch(sender, (uint32_t)eustall_first_address(request).bits, span.place,
			 eustall_message_bytes(message)))
		return;
	if (is_known && message->layout == EUSTALL_LAYOUT_LANES && move_private(sender, span))
		return;
	uint32_t depends = (request->depends & EUSTALL_MADE_UP ?: EUSTALL_ON_UNFOLLOWED) |
			   (request->depends & EUSTALL_BY_LOAD ?: EUSTALL_BY_UNKNOWN);
	if (loads)
		eustall_registers_fill(sender->registers, span.place, span.bytes,
				       eustall_new_history(sender->registers), depends);
	else
		sender->registers->private_depends |=
			(depends & EUSTALL_MADE_UP) | EUSTALL_BY_UNKNOWN;
}

static double share_within(int64_t start, int64_t length, int64_t size)
{
	int64_t inside = EUSTALL_MIN(start + length, size) - EUSTALL_MAX(start, 0);
	return inside > 0 ? (double)inside / (double)length : 0;
}

static void clip_rectangle(const struct sender *sender)
{
	const struct eustall_message *message = sender->message;
	int64_t words[DESCRIPTION_WORDS];
	uint32_t depends = 0;
	for (uint32_t i = WIDTH; i < DESCRIPTION_WORDS; i++) {
		struct eustall_value word =
			read_payload(sender, i * EUSTALL_DWORD_BYTES, EUSTALL_DWORD_BYTES);
		words[i] = (int32_t)word.bits;
		depends |= word.depends;
	}
	if (depends & EUSTALL_MADE_UP || !message->value_bytes)
		return;
	int64_t width = ((words[SHAPE] & 0xff) + 1) * ((words[SHAPE] >> 16 & 0xf) + 1);
	sender->request->share = share_within(words[X] + message->offset, width,
					      (words[WIDTH] + 1) / message->value_bytes) *
				 share_within(words[Y] + message->row_offset,
					      (words[SHAPE] >> 8 & 0xff) + 1, words[HEIGHT] + 1);
	sender->request->share_depends = depends & (EUSTALL_ON_ID | EUSTALL_ON_GROUP);
}

static void deliver(const struct sender *sender, struct eustall_dispatch *dispatch)
{
	const struct eustall_message *message = sender->message;
	const struct eustall_request *request = sender->request;
	enum eustall_class class = sender->instruction->class;
	bool has_addresses = message->layout != EUSTALL_LAYOUT_UNKNOWN && message->address.bytes;
	if (has_addresses)
		read_addresses(sender);
	if (has_addresses && message->layout == EUSTALL_LAYOUT_RECTANGLE)
		clip_rectangle(sender);
	if (has_addresses && class == EUSTALL_CLASS_SCRATCH)
		use_scratch(sender);
	else if (has_addresses && class == EUSTALL_CLASS_ARGUMENTS)
		eustall_load_arguments(dispatch, sender->registers, eustall_first_address(request),
				       eustall_loaded_span(message));
	else if (has_addresses && message->layout == EUSTALL_LAYOUT_LANES && message->result.bytes)
		load_lanes(sender);
	else if (message->result.bytes)
		load_whole(sender);
}

void eustall_send(struct eustall_dispatch *dispatch, struct eustall_registers *registers,
		  const struct eustall_instruction *instruction, uint32_t active,
		  struct eustall_request *ret)
{
	const struct eustall_message *message = &instruction->message;
	const struct sender sender = { registers, instruction, message, ret };
	struct eustall_value predicate = eustall_read_predicate(registers, instruction, active);
	uint32_t enabled = eustall_enabled_lanes(instruction, active);
	ret->lanes = enabled & (uint32_t)predicate.bits;
	ret->predicate_depends = predicate.depends;
	ret->depends = ret->share_depends = 0;
	ret->share = 1;
	if (ret->lanes)
		deliver(&sender, dispatch);
	if (predicate.depends & EUSTALL_MADE_UP)
		eustall_registers_doubt(registers, message->result.place, message->result.bytes,
					predicate.depends & ~EUSTALL_ON_EQUALITY);
}
