/*
 * Tells whether an instruction of a dump is as Mesa printed it. Mesa writes a line in dozens of
 * pieces, and other output can land between any two.
 */
#pragma once

#include "symbols/assembly.h"

struct eustall_mesa_line {
	uint32_t offset;
	uint32_t size_bytes;
	/** In the file. */
	size_t number;
	/** How many words a logger put before it. */
	size_t prefix_words;
	struct eustall_chars text;
	/** Before 26.2 a send goes on to a second line, which has its marks. */
	struct eustall_chars continuation;
	/** The lines from here to the next instruction. */
	struct eustall_chars gap;
};

/**
 * @param[out] text_ret As a listing keeps it, or NULL if it is damaged or not understood.
 * @param[out] ret Only set with a text.
 */
struct eustall_error *eustall_mesa_line_read(const struct eustall_mesa_line *line,
					     const struct eustall_labels *labels, char **text_ret,
					     struct eustall_instruction *ret);
