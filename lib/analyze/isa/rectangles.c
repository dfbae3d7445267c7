#include "isa/rectangles.h"

#include "isa/constants.h"

/* The description has the width, the rows and the blocks from here on, each less one. */
#define SHAPE_PLACE 28
#define WORD_BYTES 4

bool eustall_find_rectangles(const struct eustall_parsed_code *code,
			     struct eustall_rectangle *rectangles)
{
	bool has_any = false;
	for (uint32_t i = 0; i < code->count; i++) {
		const struct eustall_message *message = eustall_message_of(&code->instructions[i]);
		if (message && message->layout == EUSTALL_LAYOUT_RECTANGLE) {
			rectangles[i] = (struct eustall_rectangle){ true, message->form };
			has_any = true;
		}
	}
	return has_any;
}

static struct eustall_error *find_shape(struct eustall_constants *constants, uint32_t index,
					struct eustall_rectangle *rectangle)
{
	const struct eustall_message *message = &constants->code->instructions[index].message;
	if (!message->address.bytes || message->is_gathered)
		return NULL;
	int bytes[3];
	for (uint32_t i = 0; i < EUSTALL_ARRAY_SIZE(bytes); i++) {
		EUSTALL_TRY(eustall_constant_before(
			constants, index, message->address.place + SHAPE_PLACE + i, &bytes[i]));
		if (bytes[i] == EUSTALL_NOT_CONSTANT)
			return NULL;
	}
	rectangle->width = bytes[0] + 1;
	rectangle->rows = bytes[1] + 1;
	rectangle->blocks = bytes[2] + 1;
	return NULL;
}

struct eustall_error *eustall_find_shapes(const struct eustall_parsed_code *code,
					  const struct eustall_blocks *blocks,
					  const struct eustall_uses *uses,
					  struct eustall_rectangle *rectangles)
{
	struct eustall_constants constants EUSTALL_CLEANUP(
		eustall_constants_deinit) = { code, blocks, uses };
	for (uint32_t i = 0; i < code->count; i++)
		if (rectangles[i].is_present)
			EUSTALL_TRY(find_shape(&constants, i, &rectangles[i]));
	return NULL;
}

static uint32_t padded(uint32_t elements)
{
	return elements > 1 ? 1U << (32 - __builtin_clz(elements - 1)) : elements;
}

/* A row is padded to a power of two, and each block begins a register. */
uint32_t eustall_rectangle_registers(const struct eustall_rectangle *rectangle,
				     uint32_t value_bytes)
{
	bool is_transposed = rectangle->form == EUSTALL_FORM_TRANSPOSED;
	uint32_t row = padded(is_transposed ? rectangle->rows : rectangle->width);
	uint32_t column_bytes = (is_transposed ? rectangle->width : rectangle->rows) * value_bytes;
	if (rectangle->form == EUSTALL_FORM_VNNI)
		column_bytes = (column_bytes + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
	return (row * column_bytes + EUSTALL_REGISTER_BYTES - 1) / EUSTALL_REGISTER_BYTES *
	       rectangle->blocks;
}
