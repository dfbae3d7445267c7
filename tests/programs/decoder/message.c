/* A message against the lengths that libiga64 gives, and the bits of its descriptor. */
#include "base/macros.h"
#include "compare.h"

/* By libiga's numbers. */
static const enum eustall_unit units[] = {
	[2] = EUSTALL_UNIT_SAMPLER,	 [3] = EUSTALL_UNIT_GATEWAY,
	[5] = EUSTALL_UNIT_RENDER,	 [6] = EUSTALL_UNIT_URB,
	[16] = EUSTALL_UNIT_RAY_TRACING, [17] = EUSTALL_UNIT_RAY_TRACING,
	[10] = EUSTALL_UNIT_DATA_PORT,	 [14] = EUSTALL_UNIT_SLM,
	[15] = EUSTALL_UNIT_UGM,	 [18] = EUSTALL_UNIT_TGM,
};

/* The operations of the load-store cache. */
enum {
	LOAD = 0,
	LOAD_2D = 3,
	STORE = 4,
	STORE_2D = 7,
	FENCE = 0x1f
};
/* The length field of a result has five bits, and a block of 32 registers shows as this. */
#define LONGEST_RESULT 31

/* The lowest bit of each field. Xe3p's descriptor has 64 bits, and other places for them. */
struct fields {
	int value_size, components, transposed, vnni;
};
static const struct fields short_fields = { 9, 12, 15, 7 }, long_fields = { 11, 7, 10, 9 };

static int64_t bits(uint64_t descriptor, int lowest, int count)
{
	return (int64_t)(descriptor >> lowest & ((1U << count) - 1));
}

static void compare_span(const struct subject *subject, const char *what, struct eustall_span ours,
			 int64_t first, int64_t count)
{
	expect(subject, what, ours.bytes, count * EUSTALL_REGISTER_BYTES);
	if (count)
		expect(subject, what, ours.place, first * EUSTALL_REGISTER_BYTES);
}

static void compare_registers(const struct subject *subject, const struct view *view)
{
	const struct eustall_message *ours = &subject->instruction.message;
	uint32_t address = 0, data = 0, result = 0;
	/* A descriptor in a register has lengths that only a run can tell. */
	if (ASK(view, get_message_len, &address, &data, &result) != 3) {
		expect(subject, "descriptor in a register",
		       ours->descriptors[0].bytes || ours->descriptors[1].bytes, true);
		return;
	}

	bool has_result = ASK(view, get_destination_register_type) != IGA_NULL;
	expect(subject, "open result", ours->has_open_result, has_result && !result);
	if (result == LONGEST_RESULT && ours->layout == EUSTALL_LAYOUT_RECTANGLE)
		result++;
	compare_span(subject, "result", ours->result, ASK(view, get_destination_register),
		     has_result ? EUSTALL_MAX(result, 1) : 0);

	bool is_gathered = ASK(view, get_source_register_kind, 0) == IGA_INDIRECT;
	expect(subject, "gathered", ours->is_gathered, is_gathered);
	if (is_gathered) {
		expect(subject, "list of registers", ours->address.place,
		       EUSTALL_SCALAR_REGISTER * EUSTALL_REGISTER_BYTES +
			       ASK(view, get_source_sub_register, 0));
		expect(subject, "gathered payload", ours->address.bytes,
		       (int64_t)address * EUSTALL_REGISTER_BYTES);
		return;
	}
	compare_span(subject, "address", ours->address, ASK(view, get_source_register, 0), address);
	/* Mesa splits an image's coordinates, and libiga's text of a load has only the first part.
	 */
	if (ours->unit == EUSTALL_UNIT_TGM && !ours->data.bytes &&
	    ours->operation == EUSTALL_MESSAGE_LOAD)
		return;
	compare_span(subject, "data", ours->data, ASK(view, get_source_register, 1), data);
}

static void compare_shape(const struct subject *subject, uint64_t descriptor, bool is_2d)
{
	static const uint8_t value_bytes[8] = { 1, 2, 4, 8, 1, 2, 2 };
	static const uint8_t components[8] = { 1, 2, 3, 4, 8, 16, 32, 64 };
	const struct eustall_message *ours = &subject->instruction.message;
	const struct fields *at =
		eustall_opcode_is_sendg(subject->instruction.opcode) ? &long_fields : &short_fields;
	expect(subject, "bytes of a value", ours->value_bytes,
	       value_bytes[bits(descriptor, at->value_size, 3)]);
	bool is_transposed = bits(descriptor, at->transposed, 1);
	if (is_2d) {
		enum eustall_block_form form =
			bits(descriptor, at->vnni, 1) ? EUSTALL_FORM_VNNI : EUSTALL_FORM_PLAIN;
		expect(subject, "layout", ours->layout, EUSTALL_LAYOUT_RECTANGLE);
		expect(subject, "form", ours->form, is_transposed ? EUSTALL_FORM_TRANSPOSED : form);
		return;
	}
	expect(subject, "layout", ours->layout,
	       is_transposed ? EUSTALL_LAYOUT_BLOCK : EUSTALL_LAYOUT_LANES);
	expect(subject, "components", ours->components,
	       components[bits(descriptor, at->components, 3)]);
}

/* Those of a 2D block, which are two signed fields. */
static void compare_offsets(const struct subject *subject, uint64_t fields, int count)
{
	const struct eustall_message *ours = &subject->instruction.message;
	int64_t sign = INT64_C(1) << (count - 1);
	expect(subject, "x", ours->offset, (bits(fields, 0, count) ^ sign) - sign);
	expect(subject, "y", ours->row_offset, (bits(fields, count, count) ^ sign) - sign);
}

static enum eustall_message_operation operation_of(int64_t code)
{
	if (code < STORE)
		return EUSTALL_MESSAGE_LOAD;
	if (code <= STORE_2D)
		return EUSTALL_MESSAGE_STORE;
	return code == FENCE ? EUSTALL_MESSAGE_FENCE : EUSTALL_MESSAGE_ATOMIC;
}

static void compare_descriptor(const struct subject *subject, const struct view *view)
{
	const struct eustall_message *ours = &subject->instruction.message;
	uint32_t extended = 0, low = 0;
	ASK(view, get_send_descs, &extended, &low);
	uint64_t descriptor = low;
	bool is_long = eustall_opcode_is_sendg(subject->instruction.opcode);
	if (is_long)
		ASK(view, get_sendg_desc, &descriptor);

	int64_t code = bits(descriptor, 0, 6);
	bool has_result = ASK(view, get_destination_register_type) != IGA_NULL;
	expect(subject, "operation", ours->operation, operation_of(code));
	expect(subject, "prefetch", ours->is_prefetch, code < STORE && !has_result);
	bool is_2d = code == LOAD_2D || code == STORE_2D;
	if (is_2d || code == LOAD || code == STORE)
		compare_shape(subject, descriptor, is_2d);
	if (is_2d)
		compare_offsets(subject, is_long ? descriptor >> 22 : extended >> 12,
				is_long ? 12 : 10);
}

void compare_message(const struct subject *subject, const struct view *view)
{
	const struct eustall_message *ours = &subject->instruction.message;
	int32_t number = 0;
	ASK(view, get_message_sfid, &number);
	enum eustall_unit unit = units[(size_t)number < EUSTALL_ARRAY_SIZE(units) ? number : 0];
	expect(subject, "unit", ours->unit, unit);
	compare_registers(subject, view);
	if (unit == EUSTALL_UNIT_UGM || unit == EUSTALL_UNIT_SLM || unit == EUSTALL_UNIT_URB)
		compare_descriptor(subject, view);

	/* It cannot tell of Xe3p's gathered messages, and knows scratch only on Xe-HPC. */
	bool is_atomic = false, is_local = false, is_scratch = false;
	if (ASK(view, get_inst_msg_info, &is_atomic, &is_local, &is_scratch))
		return;
	expect(subject, "atomic", ours->operation == EUSTALL_MESSAGE_ATOMIC, is_atomic);
	if (ours->operation != EUSTALL_MESSAGE_FENCE)
		expect(subject, "local", ours->memory == EUSTALL_MEMORY_LOCAL, is_local);
	if (is_scratch)
		expect(subject, "memory", ours->memory, EUSTALL_MEMORY_SCRATCH);
}
