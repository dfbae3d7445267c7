/* The readers of an instruction's parts. Each returns false if it met text that it does not know.
 */
#pragma once

#include "isa/parse/words.h"
#include "isa/statement.h"

/** Where the registers of one kind start. */
#define EUSTALL_PLACE_OF(first) ((first)*EUSTALL_REGISTER_BYTES)

/** The predicate, the execution size, the suffixes and the marks. */
bool eustall_read_control(const struct eustall_statement *statement,
			  struct eustall_instruction *instruction);

/** Consumes the likes of (lt)f0.0, if one is there. */
bool eustall_take_condition(struct eustall_chars *text, struct eustall_instruction *instruction);

/** Consumes the number of a token, and gives it as a set; an empty one if there is none. */
uint32_t eustall_take_token(struct eustall_chars *text);

/** Consumes a table as bfn has it: 0xE0, or an expression in parentheses. */
bool eustall_take_truth_table(struct eustall_chars *text, uint8_t *ret);

/** Consumes one operand and the space after it. */
bool eustall_take_operand(struct eustall_chars *text, enum eustall_syntax syntax,
			  struct eustall_operand *ret);

/** Fills the message, as far as the text goes. */
bool eustall_read_message(const struct eustall_statement *statement,
			  struct eustall_instruction *instruction);
