/* The shape of the block that each 2D message moves. */
#pragma once

#include "isa/uses.h"

struct eustall_rectangle {
	/** False for all but 2D messages. */
	bool is_present;
	enum eustall_block_form form;
	/** The width counts elements. All three are 0 if the shape is unknown. */
	uint16_t width, rows, blocks;
};

/** Set what the messages themselves tell, which is all but the shapes. Returns whether any is 2D.
 */
bool eustall_find_rectangles(const struct eustall_parsed_code *code,
			     struct eustall_rectangle *rectangles);

struct eustall_error *eustall_find_shapes(const struct eustall_parsed_code *code,
					  const struct eustall_blocks *blocks,
					  const struct eustall_uses *uses,
					  struct eustall_rectangle *rectangles);

/** How many registers a block fills; 0 if its shape is unknown. */
uint32_t eustall_rectangle_registers(const struct eustall_rectangle *rectangle,
				     uint32_t value_bytes);
