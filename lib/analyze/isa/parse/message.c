/*
 * A message is printed in one of four ways, of which Mesa 26.2 has the first two:
 *
 *	load.ugm.d32.a64 (32|M0) r26:2 [r20:4+0x40]
 *	send.ugm (32|M0) r26 r20 null:0 0x40000 0x08200580
 *	sendg.ugm (32|M0) r26 r20:4 null:0 s0.16 0x4009000 // rd:128 B; load.ugm.d32.a64 [...]
 *	send(32) g26UD g20UD nullUD 0x08200580 0x00040000 ugm MsgDesc: ( load, a64, ...)
 *
 * The printers explain a descriptor in words of their own, or not at all, so those are not read.
 */
#include "isa/parse/descriptors.h"
#include "isa/parse/parts.h"

#define MAX_PAYLOAD_REGISTERS 64

struct payload {
	enum {
		ABSENT,
		NONE,
		DIRECT,
		GATHERED
	} kind;
	uint16_t place;
	bool has_length;
	/** In registers. */
	uint32_t length;
};

struct reader {
	struct eustall_chars text;
	enum eustall_syntax syntax;
	struct payload result, address, data;
	struct eustall_message *message;
};

static void read_unit(struct eustall_chars name, struct eustall_message *message, uint8_t *port_ret)
{
	static const eustall_keyword names[] = {
		[EUSTALL_UNIT_UGM] = "ugm",	    [EUSTALL_UNIT_TGM] = "tgm",
		[EUSTALL_UNIT_SLM] = "slm",	    [EUSTALL_UNIT_URB] = "urb",
		[EUSTALL_UNIT_RENDER] = "rc",	    [EUSTALL_UNIT_SAMPLER] = "smpl",
		[EUSTALL_UNIT_GATEWAY] = "gtwy",    [EUSTALL_UNIT_INTERPOLATOR] = "pixi",
		[EUSTALL_UNIT_RAY_TRACING] = "rta", [EUSTALL_UNIT_DATA_PORT] = "dc0",
	};
	/* Mesa's names, and a second unit of a kind. */
	static const eustall_keyword more_names[] = {
		[EUSTALL_UNIT_UGM] = "ugml",	    [EUSTALL_UNIT_RENDER] = "render",
		[EUSTALL_UNIT_SAMPLER] = "sampler", [EUSTALL_UNIT_GATEWAY] = "gateway",
		[EUSTALL_UNIT_INTERPOLATOR] = "pi", [EUSTALL_UNIT_RAY_TRACING] = "btd",
		[EUSTALL_UNIT_DATA_PORT] = "dc1",
	};
	message->unit = EUSTALL_FIND_KEYWORD(names, name) ?: EUSTALL_FIND_KEYWORD(more_names, name);
	/* Of older Mesa's "rt accel" and "pixel interp", this is the first word. */
	if (!message->unit && eustall_chars_among(name, " rtaccel rt ts thread_spawner "))
		message->unit = EUSTALL_UNIT_RAY_TRACING;
	if (eustall_chars_is(name, "pixel"))
		message->unit = EUSTALL_UNIT_INTERPOLATOR;
	/* The port for constants has the loads of port 0. */
	if (eustall_chars_is(name, "dcro"))
		message->unit = EUSTALL_UNIT_DATA_PORT;
	*port_ret = eustall_chars_is(name, "dc1");
}

/* What follows the 0 of a0.2 or s0.16. */
static bool take_span(struct eustall_chars *text, uint32_t first, uint32_t unit_bytes,
		      uint32_t bytes, struct eustall_span *ret)
{
	uint32_t index = 0;
	if (eustall_chars_skip(text, ".") &&
	    !eustall_take_small(text, (EUSTALL_REGISTER_BYTES - bytes) / unit_bytes, &index))
		return false;
	*ret = (struct eustall_span){ EUSTALL_PLACE_OF(first) + index * unit_bytes, bytes };
	return true;
}

static bool take_descriptor_register(struct eustall_chars *text, enum eustall_syntax syntax,
				     struct eustall_span *ret)
{
	return eustall_chars_skip(text, "a0") &&
	       take_span(text, EUSTALL_ADDRESS_REGISTER, syntax == EUSTALL_SYNTAX_MESA ? 2 : 4, 4,
			 ret);
}

/* Older Mesa ends registers with a type, and perhaps a region. */
static void finish_word(struct reader *reader)
{
	if (reader->syntax == EUSTALL_SYNTAX_OLD_MESA)
		eustall_chars_take(&reader->text, eustall_is_word_character);
	eustall_skip_spaces(&reader->text);
}

/* null, r20 or r[s0.0], with or without a length. Consumes nothing if none is there. */
static bool take_payload(struct reader *reader, struct payload *ret)
{
	struct eustall_chars text = reader->text;
	struct payload payload = { NONE };
	struct eustall_span list;
	uint32_t number;
	if (eustall_chars_skip(&text, "r[s0")) {
		if (!take_span(&text, EUSTALL_SCALAR_REGISTER, 1, 1, &list) ||
		    !eustall_chars_skip(&text, "]"))
			return false;
		payload = (struct payload){ GATHERED, list.place };
	} else if (eustall_chars_skip(&text, "r") || eustall_chars_skip(&text, "g")) {
		if (!eustall_take_small(&text, EUSTALL_ACCUMULATORS - 1, &number))
			return false;
		payload = (struct payload){ DIRECT, EUSTALL_PLACE_OF(number) };
	} else if (!eustall_chars_skip(&text, "null")) {
		return false;
	}
	payload.has_length = eustall_chars_skip(&text, ":");
	if (payload.has_length &&
	    !eustall_take_small(&text, MAX_PAYLOAD_REGISTERS, &payload.length))
		return false;
	*ret = payload;
	reader->text = text;
	finish_word(reader);
	return true;
}

/* A gathered payload has no second part, or a null one. */
static bool take_payloads(struct reader *reader)
{
	return take_payload(reader, &reader->result) && take_payload(reader, &reader->address) &&
	       (take_payload(reader, &reader->data) || reader->address.kind == GATHERED);
}

static void set_length(struct payload *payload, uint32_t length)
{
	payload->has_length = true;
	payload->length = length;
}

static uint32_t registers_for(uint32_t bytes)
{
	return (bytes + EUSTALL_REGISTER_BYTES - 1) / EUSTALL_REGISTER_BYTES;
}

/* Where the length is not known, that is the first register. */
static struct eustall_span span_of(const struct payload *payload, bool may_gather)
{
	if (payload->kind != DIRECT && !(may_gather && payload->kind == GATHERED))
		return (struct eustall_span){ 0 };
	uint32_t bytes = (payload->has_length ? payload->length : 1) * EUSTALL_REGISTER_BYTES;
	if (payload->kind == DIRECT)
		bytes = EUSTALL_MIN(bytes, EUSTALL_PLACE_OF(EUSTALL_ACCUMULATORS) -
						   (uint32_t)payload->place);
	return (struct eustall_span){ payload->place, bytes };
}

static void set_registers(const struct reader *reader)
{
	struct eustall_message *message = reader->message;
	message->result = span_of(&reader->result, false);
	message->address = span_of(&reader->address, true);
	message->data = span_of(&reader->data, false);
	message->is_gathered = reader->address.kind == GATHERED;
	message->has_open_result = reader->result.kind == DIRECT && !reader->result.has_length;
}

/* 0x40000, a0.2, or both as 0x40000:a0.2. */
static bool take_descriptor(struct reader *reader, uint32_t *ret, struct eustall_span *register_ret)
{
	uint64_t number = 0;
	bool has_number = eustall_chars_skip(&reader->text, "0x");
	if (has_number && !eustall_chars_number(&reader->text, 16, &number))
		return false;
	if ((!has_number || eustall_chars_skip(&reader->text, ":")) &&
	    !take_descriptor_register(&reader->text, reader->syntax, register_ret))
		return false;
	*ret = (uint32_t)number;
	finish_word(reader);
	return number <= UINT32_MAX;
}

/* With the extended descriptor in a register, Mesa may not print how long the data is. */
static void infer_data_length(struct reader *reader, uint32_t lanes)
{
	struct eustall_message *message = reader->message;
	if (reader->data.has_length || message->layout != EUSTALL_LAYOUT_LANES)
		return;
	uint32_t bytes = lanes * EUSTALL_MAX(message->value_bytes, 4);
	set_length(&reader->data, message->components * registers_for(bytes));
	message->data = span_of(&reader->data, false);
}

static bool read_send(struct reader *reader, struct eustall_chars unit, uint32_t lanes)
{
	struct eustall_message *message = reader->message;
	struct eustall_span *registers = message->descriptors;
	struct eustall_descriptors numbers = { 0 };
	bool is_valid = take_payloads(reader);
	if (reader->syntax == EUSTALL_SYNTAX_OLD_MESA) {
		is_valid = is_valid && take_descriptor(reader, &numbers.main, &registers[0]) &&
			   take_descriptor(reader, &numbers.extended, &registers[1]);
		unit = eustall_chars_name(&reader->text);
		reader->text.start = reader->text.end;
	} else {
		is_valid = is_valid && take_descriptor(reader, &numbers.extended, &registers[1]) &&
			   take_descriptor(reader, &numbers.main, &registers[0]);
	}
	read_unit(unit, message, &numbers.port);
	bool has_descriptor = is_valid && !registers[0].bytes;
	if (has_descriptor) {
		set_length(&reader->result, numbers.main >> 20 & 0x1f);
		set_length(&reader->address, numbers.main >> 25 & 0xf);
	}
	if (is_valid && !reader->data.has_length && !registers[1].bytes)
		set_length(&reader->data, numbers.extended >> 6 & 0x1f);
	set_registers(reader);
	if (has_descriptor) {
		eustall_describe_send(&numbers, message);
		infer_data_length(reader, lanes);
	}
	return is_valid;
}

static bool read_sendg(struct reader *reader, struct eustall_chars unit,
		       struct eustall_chars comment)
{
	struct eustall_message *message = reader->message;
	uint8_t port;
	read_unit(unit, message, &port);
	bool is_valid = take_payloads(reader);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(message->descriptors) &&
			   eustall_chars_skip(&reader->text, "s0");
	     i++) {
		is_valid &= take_span(&reader->text, EUSTALL_SCALAR_REGISTER, 1, 8,
				      &message->descriptors[i]);
		finish_word(reader);
	}
	/* No field has the length of the result. The printer works it out where it can. */
	uint32_t bytes;
	if (eustall_chars_skip(&comment, "rd:") &&
	    eustall_take_small(&comment, MAX_PAYLOAD_REGISTERS * EUSTALL_REGISTER_BYTES, &bytes))
		set_length(&reader->result, registers_for(bytes));
	set_registers(reader);
	uint64_t descriptor;
	if (!is_valid || !eustall_take_integer(&reader->text, &descriptor))
		return false;
	eustall_describe_sendg(descriptor, message);
	return true;
}

static unsigned find_operation(struct eustall_chars mnemonic)
{
	static const eustall_keyword variants[] = {
		[EUSTALL_CACHE_STRIDED] = "strided",
		[EUSTALL_CACHE_QUAD] = "quad",
		[EUSTALL_CACHE_RECTANGLE] = "block2d",
	};
	struct eustall_chars verb = eustall_chars_until(&mnemonic, "_");
	struct eustall_chars variant = eustall_chars_before(mnemonic, "_");
	if (eustall_chars_is(verb, "atomic"))
		return EUSTALL_CACHE_FIRST_ATOMIC;
	if (eustall_chars_is(verb, "fence"))
		return EUSTALL_CACHE_FENCE;
	if (eustall_chars_is(variant, "status"))
		return EUSTALL_CACHE_LOAD_STATUS;
	return (eustall_chars_is(verb, "load") ? EUSTALL_CACHE_LOAD : EUSTALL_CACHE_STORE) +
	       (eustall_chars_is(variant, "cmask") ? EUSTALL_CACHE_QUAD
						   : EUSTALL_FIND_KEYWORD(variants, variant));
}

/* What follows the d of d32x4, d16u32, d32x16t and d16v. */
static void read_data_size(struct eustall_chars text, struct eustall_cache_request *request)
{
	uint32_t bits, length;
	eustall_take_small(&text, 64, &bits);
	request->value_bytes = bits / 8;
	request->is_vnni = eustall_chars_drop(&text, "v");
	request->is_transposed = eustall_chars_drop(&text, "t");
	if (eustall_chars_skip_past(&text, "x") && eustall_take_small(&text, 64, &length) && length)
		request->vector_length = length;
}

/* bti[2], ss[a0.2] or bss[a0.2], if one is there. */
static bool take_surface(struct eustall_chars *text, enum eustall_syntax syntax,
			 struct eustall_message *message)
{
	if (eustall_chars_skip(text, "bti["))
		message->surface = EUSTALL_SURFACE_TABLE;
	else if (eustall_chars_skip(text, "ss["))
		message->surface = EUSTALL_SURFACE_STATE;
	else if (eustall_chars_skip(text, "bss["))
		message->surface = EUSTALL_SURFACE_BINDLESS;
	else
		return true;
	uint64_t index = 0;
	bool is_valid = take_descriptor_register(text, syntax, &message->descriptors[1]) ||
			eustall_take_integer(text, &index);
	if (message->surface == EUSTALL_SURFACE_TABLE)
		message->surface_index = (uint8_t)index;
	return is_valid && eustall_chars_skip(text, "]");
}

/* The end of [r8:1-0x40] or of [r8:1+(0x20,0x8)]. */
static bool take_offset(struct eustall_chars *text, struct eustall_message *message)
{
	uint64_t x = 0, y = 0;
	bool is_valid = true;
	if (eustall_chars_skip(text, "+("))
		is_valid = eustall_take_integer(text, &x) && eustall_chars_skip(text, ",") &&
			   eustall_take_integer(text, &y) && eustall_chars_skip(text, ")");
	else if (eustall_chars_peek(*text) != ']')
		is_valid = eustall_take_integer(text, &x);
	message->offset = (int32_t)x;
	message->row_offset = (int16_t)y;
	return is_valid && eustall_chars_skip(text, "]");
}

/* Mesa has the surface and the offset here too, as in .bti[2][A+0x40]. */
static bool read_suffixes(struct eustall_chars text, const struct reader *reader,
			  struct eustall_cache_request *request)
{
	static const char channels[] = { 'x', 'y', 'z', 'w' };
	while (eustall_chars_skip(&text, ".")) {
		if (!take_surface(&text, reader->syntax, reader->message))
			return false;
		struct eustall_chars name = eustall_chars_name(&text);
		if (eustall_chars_skip(&text, "[A") && !take_offset(&text, reader->message))
			return false;
		uint32_t bits;
		if (eustall_chars_skip(&name, "a")) {
			if (eustall_take_small(&name, 64, &bits) && bits >= 16 &&
			    !(bits & (bits - 1)))
				request->address_bytes = bits / 8;
		} else if (!request->value_bytes && eustall_chars_skip(&name, "d")) {
			read_data_size(name, request);
		} else if (!request->address_bytes) {
			for (size_t i = 0; i < sizeof(channels); i++)
				if (memchr(name.start, channels[i], eustall_chars_size(name)))
					request->channels |= 1 << i;
		}
	}
	return true;
}

/* bti[2][r8:2+0x40]. Mesa has only the register. */
static bool take_address(struct reader *reader)
{
	if (!take_surface(&reader->text, reader->syntax, reader->message))
		return false;
	bool has_brackets = eustall_chars_skip(&reader->text, "[");
	bool is_valid = take_payload(reader, &reader->address) &&
			(!has_brackets || take_offset(&reader->text, reader->message));
	eustall_skip_spaces(&reader->text);
	return is_valid;
}

static bool read_spelled(struct reader *reader, const struct eustall_statement *statement,
			 struct eustall_chars unit, struct eustall_chars suffixes)
{
	struct eustall_cache_request request = {
		.operation = find_operation(statement->mnemonic),
		.vector_length = 1,
	};
	uint8_t port;
	read_unit(unit, reader->message, &port);
	/* A bare mnemonic most likely means global memory. */
	reader->message->unit = reader->message->unit ?: EUSTALL_UNIT_UGM;
	bool is_valid = read_suffixes(suffixes, reader, &request);
	/* Only Mesa gives a store a null target. */
	if (!eustall_chars_starts(statement->mnemonic, "store") ||
	    eustall_chars_starts(reader->text, "null"))
		is_valid &= take_payload(reader, &reader->result);
	is_valid &= take_address(reader);
	take_payload(reader, &reader->data);
	set_registers(reader);
	eustall_describe_request(&request, reader->message);
	return is_valid;
}

bool eustall_read_message(const struct eustall_statement *statement,
			  struct eustall_instruction *instruction)
{
	struct eustall_message *message = &instruction->message;
	*message = (struct eustall_message){ .scale = 1, .components = 1 };
	struct reader reader = { statement->operands, statement->syntax, .message = message };
	struct eustall_chars suffixes = statement->suffixes;
	eustall_chars_skip(&suffixes, ".");
	struct eustall_chars unit = eustall_chars_name(&suffixes);
	bool is_valid;
	if (eustall_opcode_is_sendg(statement->opcode))
		is_valid = read_sendg(&reader, unit, statement->comment);
	else if (eustall_chars_starts(statement->mnemonic, "send"))
		is_valid = read_send(&reader, unit, instruction->lanes) &&
			   !eustall_chars_size(suffixes);
	else
		is_valid = read_spelled(&reader, statement, unit, suffixes);
	eustall_describe_unit(message);
	message->is_prefetch =
		message->operation == EUSTALL_MESSAGE_LOAD && reader.result.kind == NONE;
	return is_valid && message->unit && !eustall_chars_size(reader.text);
}
