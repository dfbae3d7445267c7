/* Labels in a file of assembly, and the form in which a listing keeps a line of it. */
#pragma once

#include "base/intern.h"
#include "isa/statement.h"

/** Zero-initialise. */
struct eustall_labels {
	struct eustall_intern names;
	EUSTALL_ARRAY(uint32_t) offsets;
};

/** If the line defines a label, note it. Other text may precede it on the line. */
struct eustall_error *eustall_labels_read(struct eustall_labels *labels, struct eustall_chars line,
					  uint32_t offset);
void eustall_labels_deinit(struct eustall_labels *labels);

/**
 * An instruction's text for a listing: single spaces, offsets for labels, and no comment but the
 * one that explains a send.
 *
 * @param labels NULL for libiga64's text, whose labels are L and the offset.
 */
struct eustall_error *eustall_assembly_tidy(struct eustall_chars line,
					    const struct eustall_labels *labels, char **ret);

static inline uint32_t eustall_assembly_size_bytes(const struct eustall_instruction *instruction)
{
	return instruction->is_compacted ? 8 : 16;
}
