/* The fields are as in the decoders of Intel's assembler, IGA, and in Mesa. */
#include "isa/parse/descriptors.h"

/* Entries of the binding table with a fixed meaning. */
#define SCRATCH_UNIT_BYTES 32
#define LOCAL_MEMORY_INDEX 254
#define ARGUMENTS_INDEX 255
/* The most that a length of five bits can say. A 2D block of 32 registers has it too. */
#define LONGEST_RESULT 31

static uint32_t field(uint64_t descriptor, int high, int low)
{
	return descriptor >> low & ((UINT64_C(2) << (high - low)) - 1);
}

static int32_t signed_field(uint64_t descriptor, int high, int low)
{
	int32_t sign = 1 << (high - low);
	return ((int32_t)field(descriptor, high, low) ^ sign) - sign;
}

static bool is_cache(enum eustall_unit unit)
{
	return unit >= EUSTALL_UNIT_UGM && unit <= EUSTALL_UNIT_URB;
}

static enum eustall_message_operation cache_operation(unsigned code)
{
	switch (code) {
	case 0x00 ... 0x03:
	case EUSTALL_CACHE_LOAD_STATUS:
	case 0x31:
		return EUSTALL_MESSAGE_LOAD;
	case 0x04 ... 0x07:
	case 0x20:
	case 0x32:
		return EUSTALL_MESSAGE_STORE;
	case EUSTALL_CACHE_FIRST_ATOMIC ... 0x1a:
	case 0x21 ... 0x25:
	case 0x28 ... 0x2a:
		return EUSTALL_MESSAGE_ATOMIC;
	case EUSTALL_CACHE_FENCE:
		return EUSTALL_MESSAGE_FENCE;
	default:
		return EUSTALL_MESSAGE_OTHER;
	}
}

static unsigned variant_of(unsigned operation)
{
	return operation < EUSTALL_CACHE_FIRST_ATOMIC ? operation % EUSTALL_CACHE_STORE : 0;
}

static enum eustall_message_layout layout_of(const struct eustall_cache_request *request)
{
	/* Appending to a counter and asking for a status have no plain addresses. */
	if (request->operation > 0x25 || request->operation == EUSTALL_CACHE_LOAD_STATUS)
		return EUSTALL_LAYOUT_UNKNOWN;
	switch (variant_of(request->operation)) {
	case EUSTALL_CACHE_STRIDED:
		return EUSTALL_LAYOUT_UNKNOWN;
	case EUSTALL_CACHE_QUAD:
		/* Channels without a gap are a vector. */
		return request->channels && !(request->channels & (request->channels + 1))
			       ? EUSTALL_LAYOUT_LANES
			       : EUSTALL_LAYOUT_UNKNOWN;
	case EUSTALL_CACHE_RECTANGLE:
		return EUSTALL_LAYOUT_RECTANGLE;
	default:
		return request->is_transposed ? EUSTALL_LAYOUT_BLOCK : EUSTALL_LAYOUT_LANES;
	}
}

static void describe_rectangle(const struct eustall_cache_request *request,
			       struct eustall_message *message)
{
	message->components = 1;
	message->address_bytes = 8;
	message->form = request->is_transposed ? EUSTALL_FORM_TRANSPOSED
			: request->is_vnni     ? EUSTALL_FORM_VNNI
					       : EUSTALL_FORM_PLAIN;
	if (message->result.bytes == LONGEST_RESULT * EUSTALL_REGISTER_BYTES)
		message->result.bytes += EUSTALL_REGISTER_BYTES;
}

void eustall_describe_request(const struct eustall_cache_request *request,
			      struct eustall_message *message)
{
	message->operation = cache_operation(request->operation);
	if (message->operation == EUSTALL_MESSAGE_OTHER ||
	    message->operation == EUSTALL_MESSAGE_FENCE)
		return;
	unsigned variant = variant_of(request->operation);
	message->value_bytes = request->value_bytes;
	message->address_bytes = request->address_bytes;
	message->components = variant == EUSTALL_CACHE_QUAD
				      ? __builtin_popcount(request->channels) ?: 1
				      : request->vector_length;
	if (variant == EUSTALL_CACHE_RECTANGLE)
		describe_rectangle(request, message);
	/* An image's addresses are coordinates. */
	if (message->unit != EUSTALL_UNIT_TGM && message->value_bytes && message->address_bytes &&
	    message->address.bytes)
		message->layout = layout_of(request);
}

/* The last three widen their values in the registers. */
static const uint8_t value_sizes[8] = { 1, 2, 4, 8, 1, 2, 2 };
static const uint8_t vector_lengths[8] = { 1, 2, 3, 4, 8, 16, 32, 64 };

/* Since Xe2 the extended descriptor has an offset. Before, those bits are zero. */
static void describe_offset(uint32_t extended, bool is_rectangle, struct eustall_message *message)
{
	if (is_rectangle) {
		message->offset = signed_field(extended, 21, 12);
		message->row_offset = (int16_t)signed_field(extended, 31, 22);
	} else if (message->surface == EUSTALL_SURFACE_FLAT) {
		message->offset = signed_field(extended, 31, 12);
	} else if (message->surface == EUSTALL_SURFACE_TABLE) {
		message->surface_index = field(extended, 31, 24);
		message->offset = signed_field(extended, 23, 12);
	} else if (message->descriptors[1].bytes) {
		/* Without a register, these bits are the surface. */
		message->offset =
			signed_field(extended, 31, 19) * 16 + (int32_t)field(extended, 15, 12);
	}
}

static void describe_cache_send(const struct eustall_descriptors *descriptors,
				struct eustall_message *message)
{
	static const enum eustall_surface surfaces[] = {
		EUSTALL_SURFACE_FLAT,
		EUSTALL_SURFACE_BINDLESS,
		EUSTALL_SURFACE_STATE,
		EUSTALL_SURFACE_TABLE,
	};
	static const uint8_t address_sizes[] = { 0, 2, 4, 8 };
	uint32_t descriptor = descriptors->main;
	struct eustall_cache_request request = {
		.operation = field(descriptor, 5, 0),
		.is_vnni = field(descriptor, 7, 7),
		.address_bytes = address_sizes[field(descriptor, 8, 7)],
		.value_bytes = value_sizes[field(descriptor, 11, 9)],
		.vector_length = vector_lengths[field(descriptor, 14, 12)],
		.channels = field(descriptor, 15, 12),
		.is_transposed = field(descriptor, 15, 15),
	};
	message->surface = surfaces[field(descriptor, 30, 29)];
	describe_offset(descriptors->extended,
			variant_of(request.operation) == EUSTALL_CACHE_RECTANGLE, message);
	eustall_describe_request(&request, message);
}

static void describe_data_port(const struct eustall_descriptors *descriptors,
			       struct eustall_message *message)
{
	/* Sets of the types of message, for port 0 and port 1. */
	static const struct {
		uint32_t loads, stores, atomics, fences, typed, stateless;
	} ports[] = {
		{ 0x0000003f, 0x00003d00, 0x00000040, 0x00000080 },
		{ 0x00130032, 0x06202600, 0x780c18cc, 0, 0x000024f0, 0x663f0000 },
	};
	uint32_t descriptor = descriptors->main, type = 1U << field(descriptor, 18, 14);
	if (descriptors->port == 0 && field(descriptor, 18, 18)) {
		message->memory = EUSTALL_MEMORY_SCRATCH;
		message->operation =
			field(descriptor, 17, 17) ? EUSTALL_MESSAGE_STORE : EUSTALL_MESSAGE_LOAD;
		/* The descriptor has all of its address, and its header adds nothing. */
		message->layout = EUSTALL_LAYOUT_BLOCK;
		message->address_bytes = 4;
		message->scale = 0;
		message->value_bytes = 4;
		message->components = SCRATCH_UNIT_BYTES / 4 << field(descriptor, 13, 12);
		message->offset = (int32_t)field(descriptor, 11, 0) * SCRATCH_UNIT_BYTES;
		return;
	}
	typeof(*ports) port = ports[descriptors->port];
	message->operation = type & port.loads	   ? EUSTALL_MESSAGE_LOAD
			     : type & port.stores  ? EUSTALL_MESSAGE_STORE
			     : type & port.atomics ? EUSTALL_MESSAGE_ATOMIC
			     : type & port.fences  ? EUSTALL_MESSAGE_FENCE
						   : EUSTALL_MESSAGE_OTHER;
	if (type & port.stateless)
		return;
	message->surface = EUSTALL_SURFACE_TABLE;
	message->surface_index = field(descriptor, 7, 0);
	if (type & port.typed)
		message->memory = EUSTALL_MEMORY_TYPED;
	else if (message->surface_index == LOCAL_MEMORY_INDEX)
		message->memory = EUSTALL_MEMORY_LOCAL;
}

/* 5 is a named barrier. */
static void describe_gateway(unsigned operation, struct eustall_message *message)
{
	if (operation == 4 || operation == 5)
		message->operation = EUSTALL_MESSAGE_BARRIER;
}

void eustall_describe_send(const struct eustall_descriptors *descriptors,
			   struct eustall_message *message)
{
	if (is_cache(message->unit))
		describe_cache_send(descriptors, message);
	else if (message->unit == EUSTALL_UNIT_DATA_PORT)
		describe_data_port(descriptors, message);
	else if (message->unit == EUSTALL_UNIT_GATEWAY)
		describe_gateway(field(descriptors->main, 2, 0), message);
}

/*
 * Xe3p has no binding table to set the arguments apart. They are a block behind a base in s0, with
 * cache controls that the compilers give no other such load: overfetch but no L3 in IGC's code, and
 * all caches but no overfetch in oneDNN's.
 */
static bool loads_arguments(uint64_t descriptor, const struct eustall_message *message)
{
	uint32_t caching = field(descriptor, 19, 16), overfetches = field(descriptor, 21, 21);
	return message->operation == EUSTALL_MESSAGE_LOAD &&
	       message->layout == EUSTALL_LAYOUT_BLOCK && message->base.bytes &&
	       message->scale == 1 && caching == (overfetches ? 8 : 9);
}

static void describe_sendg_address(uint64_t descriptor, struct eustall_message *message)
{
	if (message->layout == EUSTALL_LAYOUT_RECTANGLE) {
		message->offset = signed_field(descriptor, 33, 22);
		message->row_offset = (int16_t)signed_field(descriptor, 45, 34);
		return;
	}
	bool is_flat = message->surface == EUSTALL_SURFACE_FLAT;
	message->offset = signed_field(descriptor, 43, is_flat ? 22 : 27) * message->value_bytes;
	uint32_t scaling = field(descriptor, 45, 44);
	if (scaling)
		message->scale = (uint16_t)(eustall_message_bytes(message) << (scaling - 1));
}

static void describe_cache_sendg(uint64_t descriptor, struct eustall_message *message)
{
	enum {
		UNSIGNED_32,
		SIGNED_32,
		FLAT_64,
		STATEFUL
	} mode = field(descriptor, 15, 14);
	struct eustall_cache_request request = {
		.operation = field(descriptor, 5, 0),
		.vector_length = vector_lengths[field(descriptor, 9, 7)],
		.channels = field(descriptor, 10, 7),
		.is_vnni = field(descriptor, 9, 9),
		.is_transposed = field(descriptor, 10, 10),
		.value_bytes = value_sizes[field(descriptor, 13, 11)],
		.address_bytes = mode == FLAT_64 ? 8 : 4,
	};
	if (message->unit == EUSTALL_UNIT_TGM &&
	    variant_of(request.operation) == EUSTALL_CACHE_QUAD) {
		request.address_bytes = field(descriptor, 14, 14) ? 2 : 4;
		request.value_bytes = field(descriptor, 15, 15) ? 2 : 4;
	}
	eustall_describe_request(&request, message);
	if (mode == STATEFUL || message->unit == EUSTALL_UNIT_TGM) {
		message->surface = EUSTALL_SURFACE_STATE;
	} else {
		message->base = message->descriptors[0];
		message->descriptors[0] = (struct eustall_span){ 0 };
		message->has_signed_address = mode == SIGNED_32;
	}
	if (message->layout != EUSTALL_LAYOUT_UNKNOWN)
		describe_sendg_address(descriptor, message);
	if (message->unit == EUSTALL_UNIT_UGM && loads_arguments(descriptor, message))
		message->memory = EUSTALL_MEMORY_ARGUMENTS;
}

void eustall_describe_sendg(uint64_t descriptor, struct eustall_message *message)
{
	if (is_cache(message->unit))
		describe_cache_sendg(descriptor, message);
	else if (message->unit == EUSTALL_UNIT_GATEWAY)
		describe_gateway(field(descriptor, 5, 0), message);
}

/*
 * Compilers reach buffers by their addresses, through the binding table or as bindless surfaces,
 * and only scratch through a surface's state. Arguments are a block at an address of 32 bits, which
 * is behind entry 255 for IGC and flat for Mesa.
 */
static enum eustall_memory untyped_memory(const struct eustall_message *message)
{
	if (message->surface == EUSTALL_SURFACE_STATE)
		return EUSTALL_MEMORY_SCRATCH;
	bool is_heap = message->surface == EUSTALL_SURFACE_TABLE
			       ? message->surface_index == ARGUMENTS_INDEX
			       : message->surface == EUSTALL_SURFACE_FLAT && !message->base.bytes;
	return is_heap && message->operation == EUSTALL_MESSAGE_LOAD &&
			       message->layout == EUSTALL_LAYOUT_BLOCK &&
			       message->address_bytes == 4
		       ? EUSTALL_MEMORY_ARGUMENTS
		       : EUSTALL_MEMORY_GLOBAL;
}

static enum eustall_memory memory_of(const struct eustall_message *message)
{
	switch (message->unit) {
	case EUSTALL_UNIT_UGM:
		return untyped_memory(message);
	case EUSTALL_UNIT_DATA_PORT:
		return EUSTALL_MEMORY_GLOBAL;
	case EUSTALL_UNIT_TGM:
	case EUSTALL_UNIT_SAMPLER:
		return EUSTALL_MEMORY_TYPED;
	case EUSTALL_UNIT_SLM:
		return EUSTALL_MEMORY_LOCAL;
	case EUSTALL_UNIT_URB:
		return EUSTALL_MEMORY_VERTEX;
	case EUSTALL_UNIT_RENDER:
		return EUSTALL_MEMORY_PIXEL;
	default:
		return EUSTALL_MEMORY_NONE;
	}
}

void eustall_describe_unit(struct eustall_message *message)
{
	if (message->unit == EUSTALL_UNIT_SAMPLER)
		message->operation = EUSTALL_MESSAGE_SAMPLE;
	else if (message->unit == EUSTALL_UNIT_RENDER)
		message->operation =
			message->result.bytes ? EUSTALL_MESSAGE_LOAD : EUSTALL_MESSAGE_STORE;
	if (message->memory == EUSTALL_MEMORY_NONE)
		message->memory = memory_of(message);
}
