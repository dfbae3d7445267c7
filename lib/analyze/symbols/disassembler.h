/* Giving instructions their text. module.h creates the disassembler. */
#pragma once

#include "elf/file.h"
#include "gpu/family.h"
#include "symbols/module.h"

/**
 * Give the listing's instructions their text, or add a hint on why they have none.
 *
 * @param family NULL if unknown.
 */
struct eustall_error *eustall_disassemble(struct eustall_disassembler *disassembler,
					  const struct eustall_family *family,
					  const struct eustall_code_section *section,
					  const struct eustall_recorded_text *recorded,
					  struct eustall_listing *listing);

/** Append the text of each instruction as a string, or nothing if the library cannot give it. */
struct eustall_error *eustall_disassemble_code(struct eustall_disassembler *disassembler,
					       struct eustall_elf_target target,
					       const uint8_t *code, size_t size,
					       struct eustall_buffer *texts);

/** Load the library from the first of these folders that has it. They are joined by colons, or
 * NULL. */
void eustall_disassembler_prefer(const char *folders);
