/* The one reader of ELF files, as Intel's compilers write them and its drivers return them. */
#pragma once

#include <gelf.h>

#include "base/bytes.h"

#define EUSTALL_ELF_MACHINE 205
#define EUSTALL_ELF_NOTE_PRODUCT 1
#define EUSTALL_ELF_NOTE_CORE 2
#define EUSTALL_ELF_TARGET_SECTION ".note.intelgt.compat"
#define EUSTALL_ELF_KERNEL_PREFIX ".text."

struct eustall_elf_section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
	/** NULL if it is empty or unreadable. */
	Elf_Data *data;
};

/** The GPU that the code is for, in the compiler's numbers. 0 where the file does not say. */
struct eustall_elf_target {
	uint32_t core;
	uint32_t product;
};

struct eustall_elf {
	/** A copy of the file. */
	char *image;
	size_t size_bytes;
	Elf *handle;
	bool is_gpu_code;
	/** The first is the null section. Their bytes lie within the file. */
	struct eustall_elf_section *sections;
	size_t section_count;
	/** Entries can share one long string, so without a bound a small file could take for ever.
	 */
	size_t name_bytes_left;
};

/** Zero-initialise `elf`, and deinitialise it even after an error. */
struct eustall_error *eustall_elf_init(struct eustall_elf *elf, const void *bytes, size_t size);
void eustall_elf_deinit(struct eustall_elf *elf);

struct eustall_elf_target eustall_elf_target(const struct eustall_elf *elf);

/** NULL unless the section holds a kernel's code. */
const char *eustall_elf_kernel_name(const struct eustall_elf_section *section);
bool eustall_elf_is_debug(const struct eustall_elf_section *section);

struct eustall_elf_symbol {
	/** Empty if it has none, or if the file's names are too long in all. */
	const char *name;
	/** Only a function has these: the index of its section, and its place in that. */
	size_t section;
	uint64_t offset;
	uint64_t size_bytes;
};

/** False past the end of the table, and for a section that is no symbol table. */
bool eustall_elf_symbol(struct eustall_elf *elf, size_t table, size_t index,
			struct eustall_elf_symbol *ret);

struct eustall_elf_relocation {
	const struct eustall_elf_section *target;
	uint64_t offset;
	uint64_t type;
	uint64_t addend;
	size_t symbol_table;
	size_t symbol;
};

typedef void eustall_relocation_visitor(void *context,
					const struct eustall_elf_relocation *relocation);

/**
 * Make the code and the debug information the same wherever the module was loaded: every address
 * becomes an offset into its own kernel.
 *
 * @param visit Is told of each relocation that was undone. May be NULL.
 */
void eustall_elf_undo_relocations(struct eustall_elf *elf, eustall_relocation_visitor *visit,
				  void *context);
