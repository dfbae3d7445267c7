/* One line of assembly, as libiga64, IGC's dumps and both of Mesa's printers write it. */
#pragma once

#include "base/chars.h"
#include "base/intern.h"

/** In a listing a branch target is written <+0x1b0>, as a debugger would, in place of a label. */
#define EUSTALL_TARGET_PREFIX "<+0x"

/** The parts of `(W&f0.0) math.inv (16|M0) r2:f r1:f {F@1,$3} // note`; absent ones are empty. */
struct eustall_asm_line {
	/** W&f0.0 */
	struct eustall_chars predicate;
	/** math */
	struct eustall_chars mnemonic;
	/** inv */
	struct eustall_chars function;
	/** 16|M0 */
	struct eustall_chars width;
	struct eustall_chars operands;
	/** F@1,$3 */
	struct eustall_chars marks;
	struct eustall_chars comment;
};

/** False if the line does not have the shape of an instruction. */
bool eustall_assembly_parse(struct eustall_chars line, struct eustall_asm_line *ret);

bool eustall_assembly_is_branch(const struct eustall_asm_line *statement);

/** 8 if it is marked as compacted, else 16. */
uint32_t eustall_assembly_size_bytes(const struct eustall_asm_line *statement);

/** The next mark, such as I@1 or $2.dst. False at the end. */
bool eustall_assembly_next_mark(struct eustall_chars *marks, struct eustall_chars *ret);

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
