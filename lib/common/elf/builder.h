/* Writes an ELF file of GPU code that holds what it is given, and no other byte. */
#pragma once

#include "base/array.h"
#include "elf/file.h"

/** Set `file` to an empty buffer, and zero the rest. Failures show when the file is finished. */
struct eustall_elf_builder {
	struct eustall_buffer *file;
	/** Of sections and symbols. */
	struct eustall_buffer names;
	struct eustall_buffer headers;
	struct eustall_buffer symbols;
};

/** Gives the section's index. */
size_t eustall_elf_add_kernel(struct eustall_elf_builder *builder, const char *name,
			      uint64_t address, const void *code, size_t size);
void eustall_elf_add_function(struct eustall_elf_builder *builder, const char *name, size_t section,
			      uint64_t address, uint64_t size_bytes);
/** An empty section is left out. */
void eustall_elf_add_section(struct eustall_elf_builder *builder, const char *name, uint32_t type,
			     const void *bytes, size_t size);
void eustall_elf_add_target(struct eustall_elf_builder *builder, struct eustall_elf_target target);

/** @param names What to call the section of names. */
struct eustall_error *eustall_elf_finish(struct eustall_elf_builder *builder, const char *names);
void eustall_elf_builder_deinit(struct eustall_elf_builder *builder);
