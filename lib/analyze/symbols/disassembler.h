/* The inner face of struct eustall_disassembler. */
#pragma once

#include "symbols/family.h"
#include "symbols/module.h"

/**
 * Give the listing's instructions their text, or add a hint on why they have none.
 *
 * @param family NULL if unknown.
 */
struct eustall_error *eustall_disassemble(struct eustall_disassembler *disassembler,
					  const struct eustall_family *family, const uint8_t *code,
					  struct eustall_listing *listing);
