/* The shape of the block that each 2D message moves. */
#pragma once

#include "isa/code.h"

enum eustall_block_form {
	EUSTALL_FORM_PLAIN,
	/** Rows are interleaved on the way, as the right operand of a multiply needs. */
	EUSTALL_FORM_VNNI,
	EUSTALL_FORM_TRANSPOSED,
};

const char *eustall_block_form_name(enum eustall_block_form form);

struct eustall_rectangle {
	/** False for all but 2D messages. */
	bool is_present;
	enum eustall_block_form form;
	/** The width counts elements. All three are 0 if the shape is unknown. */
	uint16_t width, rows, blocks;
};
