/* The sections of an ELF file that a profiled process sent. */
#pragma once

#include <elf.h>
#include <stdint.h>

#include "base/error.h"

struct eustall_elf_file {
	/** A copy, which may be changed. */
	uint8_t *bytes;
	/** Their bytes lie within the file, and add up to no more than it. */
	Elf64_Shdr *sections;
	size_t section_count;
	size_t names_section;
	/** Names can overlap, so without a bound a small file could take for ever. */
	size_t name_bytes_left;
};

/** Zero-initialise `file`, and deinitialise it even after an error. */
struct eustall_error *eustall_elf_file_init(struct eustall_elf_file *file, const uint8_t *elf,
					    size_t size);
void eustall_elf_file_deinit(struct eustall_elf_file *file);

/** NULL if there is no such string. */
const char *eustall_elf_file_string(struct eustall_elf_file *file, size_t table_index,
				    size_t offset);

struct eustall_error *eustall_elf_malformed(const char *part);
