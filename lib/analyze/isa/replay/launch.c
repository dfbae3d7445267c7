#include "isa/replay/launch.h"

/* The pattern of a row of so few work-items says less than that of the thread. */
#define SHORT_ROW 4
/* No GPU has larger groups. */
#define MOST_ITEMS 2048
#define MOST_GROUPS (UINT64_C(1) << 48)

#define PAYLOAD_ADDRESS 0x10000
/* The buffers lie so far apart. */
#define POINTER_SHIFT 40
#define POINTER_BYTES 8

/* In r0. */
#define PAYLOAD_ADDRESS_PLACE 0
#define THREAD_NUMBER_PLACE 8
#define XE3P_IDS_ADDRESS_PLACE 56
static const uint32_t group_id_places[] = { 4, 24, 28 };

/* With these, a global id is below any size that is made up, so that a guard lets it pass. */
static const uint32_t assumed_size[] = { 2 * EUSTALL_MAX_LANES, 2, 2 };
static const uint32_t assumed_count[] = { 4, 4, 4 };

static uint64_t product(const uint32_t *numbers, uint64_t most)
{
	uint64_t all;
	return __builtin_mul_overflow((uint64_t)numbers[0] * numbers[1], numbers[2], &all) ||
			       all > most
		       ? 0
		       : all;
}

void eustall_launch_enter_group(struct eustall_launch *launch, uint64_t group)
{
	for (int i = 0; i < 3; group /= launch->count[i++])
		launch->size[i] = group % launch->count[i] == launch->count[i] - 1
					  ? launch->last_size[i]
					  : launch->whole_size[i];
	launch->items = (uint32_t)product(launch->size, MOST_ITEMS);
	launch->thread_count = (launch->items - 1) / launch->simd_width + 1;
}

static void find_geometry(struct eustall_launch *launch,
			  const struct eustall_kernel_launches *kernel,
			  const struct eustall_geometry *geometry)
{
	const uint32_t *size = product(geometry->group_size, MOST_ITEMS)    ? geometry->group_size
			       : product(kernel->required_size, MOST_ITEMS) ? kernel->required_size
									    : assumed_size;
	const uint32_t *count =
		product(geometry->group_count, MOST_GROUPS) ? geometry->group_count : assumed_count;
	for (int i = 0; i < 3; i++) {
		launch->whole_size[i] = size[i];
		launch->last_size[i] =
			EUSTALL_MIN(geometry->last_group_size[i] ?: size[i], size[i]);
	}
	memcpy(launch->count, count, sizeof(launch->count));
	launch->size_depends = size == assumed_size ? eustall_by_chance(EUSTALL_ON_GEOMETRY) : 0;
	launch->count_depends = count == assumed_count ? eustall_by_chance(EUSTALL_ON_GEOMETRY) : 0;

	launch->group_count = product(count, MOST_GROUPS);
	launch->simd_width = EUSTALL_MIN(kernel->simd_width ?: UINT32_MAX, EUSTALL_MAX_LANES);
	eustall_launch_enter_group(launch, 0);
	launch->row_dimension = size[0] > 1 ? 0 : size[1] > 1 ? 1 : 2;
	launch->has_rows = size[launch->row_dimension] > SHORT_ROW &&
			   !eustall_has_unknown_order(&launch->code->start);
}

static void put(struct eustall_launch *launch, uint32_t offset, uint32_t bytes, uint64_t bits,
		uint32_t depends)
{
	for (uint32_t i = 0; i < bytes && offset + i < EUSTALL_MAX_PAYLOAD_BYTES; i++) {
		launch->payload[offset + i] = i < sizeof(bits) ? (uint8_t)(bits >> 8 * i) : 0;
		launch->depends[(offset + i) / EUSTALL_WORD_BYTES] = depends;
		launch->is_open[(offset + i) / EUSTALL_WORD_BYTES] = false;
	}
}

static uint64_t buffer_address(uint32_t offset)
{
	return (uint64_t)(offset + 1) << POINTER_SHIFT;
}

bool eustall_lies_in_constants(const struct eustall_launch *launch, uint64_t address)
{
	/* A made-up index may be any number of 32 bits. */
	return launch->constants &&
	       !((address - launch->constants + buffer_address(0) / 2) >> POINTER_SHIFT);
}

static void put_pointer(struct eustall_launch *launch, uint32_t offset, uint8_t in_line,
			uint32_t depends)
{
	uint32_t all = (1 << EUSTALL_POINTER_BITS) - 1, number = launch->pointer_count++ & all;
	uint32_t mark = (number | (number ^ all) << EUSTALL_POINTER_BITS) << EUSTALL_POINTER_SHIFT;
	put(launch, offset, POINTER_BYTES, buffer_address(offset) | in_line, depends | mark);
}

static void put_dimensions(struct eustall_launch *launch, const struct eustall_parameter *parameter)
{
	bool has_size = parameter->kind != EUSTALL_PARAMETER_GROUP_COUNT;
	bool has_count = parameter->kind != EUSTALL_PARAMETER_GROUP_SIZE;
	for (uint32_t i = 0; i < 3 && i * sizeof(uint32_t) < parameter->bytes; i++)
		put(launch, parameter->offset + i * sizeof(uint32_t), sizeof(uint32_t),
		    !has_size	 ? launch->count[i]
		    : !has_count ? launch->whole_size[i]
				 : (launch->count[i] - 1) * (uint64_t)launch->whole_size[i] +
					   launch->last_size[i],
		    (has_size ? launch->size_depends : 0) |
			    (has_count ? launch->count_depends : 0));
}

/* What it holds unless the sample tells. */
static void put_default(struct eustall_launch *launch, const struct eustall_parameter *parameter)
{
	uint32_t offset = parameter->offset;
	switch (parameter->kind) {
	case EUSTALL_PARAMETER_VALUE:
		/* A size of 64 bits is seldom so large that its upper half counts. */
		if (parameter->bytes == sizeof(uint64_t))
			put(launch, offset + sizeof(uint32_t), sizeof(uint32_t), 0,
			    EUSTALL_ON_ARGUMENT);
		break;
	case EUSTALL_PARAMETER_POINTER:
		if (parameter->bytes == POINTER_BYTES)
			put_pointer(launch, offset, 0, EUSTALL_ON_ARGUMENT);
		break;
	case EUSTALL_PARAMETER_CONSTANTS_POINTER:
		launch->constants = buffer_address(offset);
		put_pointer(launch, offset, 0, 0);
		break;
	case EUSTALL_PARAMETER_RUNTIME_POINTER:
		put_pointer(launch, offset, 0, 0);
		break;
	case EUSTALL_PARAMETER_PRIVATE_POINTER:
		put_pointer(launch, offset, 0, EUSTALL_ON_PRIVATE);
		break;
	case EUSTALL_PARAMETER_PAYLOAD_POINTER:
		put(launch, offset, parameter->bytes, PAYLOAD_ADDRESS, 0);
		break;
	case EUSTALL_PARAMETER_BUFFER_OFFSET:
	case EUSTALL_PARAMETER_GLOBAL_OFFSET:
		put(launch, offset, parameter->bytes, 0,
		    launch->has_arguments ? 0 : EUSTALL_ON_ARGUMENT);
		break;
	case EUSTALL_PARAMETER_GROUP_SIZE:
	case EUSTALL_PARAMETER_GROUP_COUNT:
	case EUSTALL_PARAMETER_GLOBAL_SIZE:
		put_dimensions(launch, parameter);
		break;
	default:
		break;
	}
}

static void put_sample(struct eustall_launch *launch, const struct eustall_launch_sample *sample)
{
	for (uint32_t i = 0; i < sample->size; i++) {
		if (sample->states[i] == EUSTALL_BYTE_KNOWN) {
			put(launch, i, 1, sample->bytes[i], 0);
		} else if (sample->states[i] == EUSTALL_BYTE_POINTER) {
			put_pointer(launch, i, sample->bytes[i], 0);
			i += POINTER_BYTES - 1;
		}
	}
}

void eustall_launch_init(struct eustall_launch *launch, const struct eustall_parsed_code *code,
			 const struct eustall_kernel_launches *kernel,
			 const struct eustall_launch_sample *sample)
{
	launch->has_arguments = sample->has_arguments && kernel->layout.count;
	launch->code = code;
	launch->inline_bytes = EUSTALL_MIN(kernel->layout.inline_bytes, EUSTALL_REGISTER_BYTES);
	/* Without a layout, a shader's inline payload is made up, whether it has one or not. */
	if (code->start.stage == EUSTALL_STAGE_COMPUTE && !kernel->layout.count)
		launch->inline_bytes = EUSTALL_REGISTER_BYTES;
	find_geometry(launch, kernel, &sample->geometry);
	launch->pointer_count = 0;
	launch->constants = 0;
	memset(launch->payload, 0, sizeof(launch->payload));
	for (uint32_t i = 0; i < EUSTALL_PAYLOAD_WORDS; i++) {
		launch->depends[i] = EUSTALL_ON_ARGUMENT;
		launch->is_open[i] = true;
	}
	for (uint32_t i = 0; i < kernel->layout.count; i++)
		put_default(launch, &kernel->layout.parameters[i]);
	if (launch->has_arguments)
		put_sample(launch, sample);
}

void eustall_launch_doubt_arguments(struct eustall_launch *launch,
				    const struct eustall_payload_layout *layout)
{
	for (uint32_t number = 0; number < layout->count; number++) {
		const struct eustall_parameter *parameter = &layout->parameters[number];
		for (uint32_t i = 0;
		     parameter->kind == EUSTALL_PARAMETER_VALUE && i < parameter->bytes; i++)
			launch->depends[(parameter->offset + i) / EUSTALL_WORD_BYTES] |=
				EUSTALL_ON_ARGUMENT;
	}
}

/* What is made up is a multiple of a cache line, as most sizes and all buffers are. */
static void load_payload(const struct eustall_launch *launch, struct eustall_registers *registers,
			 uint64_t offset, struct eustall_span result)
{
	for (uint32_t i = 0; i < result.bytes; i += EUSTALL_WORD_BYTES) {
		uint64_t word = (offset + i) / EUSTALL_WORD_BYTES;
		struct eustall_value value = { 0, EUSTALL_ON_ARGUMENT, (uint32_t)word };
		if (word < EUSTALL_PAYLOAD_WORDS && !launch->is_open[word]) {
			memcpy(&value.bits, &launch->payload[word * EUSTALL_WORD_BYTES],
			       EUSTALL_WORD_BYTES);
			value.depends = launch->depends[word];
		} else if (word % 2 == 0) {
			value.bits = eustall_made_up(eustall_mix(registers->seed, word)) &
				     -EUSTALL_CACHE_LINE_BYTES;
		}
		value.depends = eustall_by_chance(value.depends);
		eustall_write(registers, result.place + i, EUSTALL_WORD_BYTES, value);
	}
}

static uint32_t local_id(const struct eustall_dispatch *dispatch, uint32_t lane, uint32_t dimension)
{
	const struct eustall_launch *launch = dispatch->launch;
	uint32_t item = dispatch->number * launch->simd_width + lane;
	for (uint32_t i = 0; i < dimension; i++)
		item /= launch->size[i];
	return item % launch->size[dimension];
}

static struct eustall_value local_id_value(const struct eustall_dispatch *dispatch, uint32_t lane,
					   uint32_t dimension)
{
	const struct eustall_launch *launch = dispatch->launch;
	if (eustall_has_unknown_order(&launch->code->start) && launch->size[dimension] > 1)
		return (struct eustall_value){ local_id(dispatch, lane, dimension),
					       eustall_by_chance(EUSTALL_ON_START) |
						       EUSTALL_BY_UNKNOWN | EUSTALL_ON_ID,
					       dimension };
	uint32_t depends = launch->size_depends | (dimension ? EUSTALL_ON_ROW : 0);
	if (launch->size[dimension] > 1)
		depends |= EUSTALL_ON_ID | (dimension == launch->row_dimension || !launch->has_rows
						    ? EUSTALL_BY_POSITION
						    : 0);
	return (struct eustall_value){ local_id(dispatch, lane, dimension), depends, dimension };
}

/* Each dimension has a register, except that a thread of one work-item has all three in one. */
static void load_local_ids(struct eustall_dispatch *dispatch, struct eustall_registers *registers,
			   struct eustall_span result)
{
	bool is_packed = dispatch->launch->simd_width == 1;
	uint32_t lanes = is_packed ? 1 : EUSTALL_MAX_LANES;
	for (uint32_t i = 0; i < result.bytes && dispatch->loaded_dimensions < 3;
	     i += lanes * EUSTALL_WORD_BYTES, dispatch->loaded_dimensions++)
		for (uint32_t lane = 0; lane < lanes; lane++)
			eustall_write(registers, result.place + i + lane * EUSTALL_WORD_BYTES,
				      EUSTALL_WORD_BYTES,
				      local_id_value(dispatch, lane, dispatch->loaded_dimensions));
}

/* A shader's loads through the pointer in its inline payload have only their offsets. */
static uint32_t payload_address(const struct eustall_launch *launch)
{
	return launch->code->start.stage ? 0 : PAYLOAD_ADDRESS;
}

static void put_header(const struct eustall_dispatch *dispatch, struct eustall_registers *registers)
{
	const struct eustall_launch *launch = dispatch->launch;
	eustall_registers_fill(registers, 0, EUSTALL_REGISTER_BYTES, 0, EUSTALL_ON_START);
	struct eustall_value address = { payload_address(launch) };
	eustall_write(registers, PAYLOAD_ADDRESS_PLACE, sizeof(uint32_t), address);
	eustall_write(registers, XE3P_IDS_ADDRESS_PLACE, sizeof(uint64_t), address);
	/* Code copies r0 in dwords, so what is known of the number must hold for all of one. */
	eustall_write(registers, THREAD_NUMBER_PLACE, sizeof(uint32_t),
		      (struct eustall_value){ dispatch->number, EUSTALL_ON_THREAD | EUSTALL_ON_ID |
									launch->size_depends });
	uint64_t group = dispatch->group;
	for (uint32_t i = 0; i < 3; group /= launch->count[i++])
		eustall_write(registers, group_id_places[i], sizeof(uint32_t),
			      (struct eustall_value){
				      group % launch->count[i],
				      launch->count_depends |
					      (launch->count[i] > 1 ? EUSTALL_ON_GROUP_X << i : 0),
				      i });
}

void eustall_dispatch_start(struct eustall_dispatch *dispatch, struct eustall_registers *registers)
{
	const struct eustall_launch *launch = dispatch->launch;
	uint32_t lanes = EUSTALL_MIN(launch->items - dispatch->number * launch->simd_width,
				     launch->simd_width);
	/* The one work-item of explicit SIMD has all lanes. */
	registers->dispatched = launch->simd_width == 1 ? UINT32_MAX : UINT32_MAX >> (32 - lanes);
	dispatch->loaded_dimensions = dispatch->row_starts = 0;
	for (uint32_t lane = 1; launch->has_rows && lane < lanes; lane++)
		dispatch->row_starts |= (uint32_t)!local_id(dispatch, lane, launch->row_dimension)
					<< lane;
	const struct eustall_shader_start *start = &launch->code->start;
	/* The other stages start with vertices or pixels, of which nothing is known. */
	if (start->stage && start->stage != EUSTALL_STAGE_COMPUTE)
		return;
	put_header(dispatch, registers);
	load_local_ids(dispatch, registers,
		       (struct eustall_span){ EUSTALL_REGISTER_BYTES,
					      start->id_registers * EUSTALL_REGISTER_BYTES });
	load_payload(launch, registers, 0, eustall_inline_span(launch));
}

uint32_t eustall_payload_offset(const struct eustall_launch *launch, struct eustall_value address)
{
	if (address.depends & EUSTALL_ON_THREAD)
		return EUSTALL_NO_INDEX;
	uint32_t offset = (uint32_t)address.bits - payload_address(launch) + launch->inline_bytes;
	/* Beyond the payload all is made up, and differs from one address to the next. */
	return address.depends & EUSTALL_MADE_UP || offset >= EUSTALL_MAX_PAYLOAD_BYTES
		       ? EUSTALL_MAX_PAYLOAD_BYTES + (offset & 0xfffc)
		       : offset;
}

void eustall_load_arguments(struct eustall_dispatch *dispatch, struct eustall_registers *registers,
			    struct eustall_value address, struct eustall_span result)
{
	uint32_t offset = eustall_payload_offset(dispatch->launch, address);
	if (offset == EUSTALL_NO_INDEX)
		load_local_ids(dispatch, registers, result);
	else
		load_payload(dispatch->launch, registers, offset, result);
}
