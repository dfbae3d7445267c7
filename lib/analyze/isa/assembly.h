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

/** The next mark, such as I@1 or $2.dst. False at the end. */
bool eustall_assembly_next_mark(struct eustall_chars *marks, struct eustall_chars *ret);
