/* The parts of a line of assembly, for those who read files of it. */
#pragma once

#include "base/chars.h"
#include "isa/instruction.h"

/** The parts of `(W&f0.0) math.inv (16|M0) r2:f r1:f {F@1,$3} // note`; absent ones are empty. */
struct eustall_statement {
	enum eustall_opcode opcode;
	enum eustall_syntax syntax;
	/** W&f0.0 */
	struct eustall_chars predicate;
	/** math */
	struct eustall_chars mnemonic;
	/** .inv */
	struct eustall_chars suffixes;
	/** 16|M0 */
	struct eustall_chars width;
	struct eustall_chars operands;
	/** F@1,$3 */
	struct eustall_chars marks;
	/** Up to any second pair of slashes. */
	struct eustall_chars comment;
	/** As opposed to other text, or to a bare mnemonic. */
	bool has_shape;
};

/** Returns `has_shape`. The parts that are there are found in any case. */
bool eustall_statement_split(struct eustall_chars line, struct eustall_statement *ret);

/** The second half of eustall_instruction_parse(). */
void eustall_statement_parse(const struct eustall_statement *statement, unsigned flags,
			     struct eustall_instruction *ret);
