/* Finds a program among a shader's bytes, and what they tell of it without a disassembler. */
#pragma once

#include <stddef.h>

#include "gpu/quantities.h"

/** The programs of a shader start at multiples of this. */
#define EUSTALL_HOOK_PROGRAM_ALIGNMENT 64

/**
 * False if no program starts there. It ends with the first message that ends its thread.
 *
 * @param[out] ret Its size and stage, and others where the instructions settle them.
 */
bool eustall_hook_find_program(const uint8_t *code, size_t size, uint16_t pci_id,
			       union eustall_quantity_values *ret);
