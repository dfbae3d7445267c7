/* The ELF file of a module, as the compiler writes it ("zebin") or as the driver returns it. */
#pragma once

#include <elfutils/libdw.h>

#include "base/chars.h"
#include "base/intern.h"
#include "elf/file.h"
#include "gpu/family.h"
#include "symbols/listing.h"

#define EUSTALL_MAX_ZE_INFO_DEPTH 16

struct eustall_zebin_symbol {
	uint32_t kernel;
	uint32_t start;
	uint32_t end;
	const char *name;
};

struct eustall_zebin_kernel {
	const char *name;
	uint64_t address;
	/** With zeros wherever the driver patches in an address, so that all loads look alike. */
	const uint8_t *code;
	uint32_t size_bytes;
	/** Where its last function ends; 0 if it has no symbols. */
	uint32_t code_end;
	/** Its run of the module's symbols. */
	size_t first_symbol;
	size_t symbol_count;
	union eustall_quantity_values resources;
	/** Its list of payload_arguments in .ze_info, not yet parsed. It may be empty. */
	struct eustall_chars payload_text;
	bool has_unit;
	/** Its DWARF compilation unit, whose addresses are offsets into the kernel. */
	Dwarf_Die unit;
};

struct eustall_zebin {
	struct eustall_elf elf;
	/** NULL without usable debug information. */
	Dwarf *dwarf;
	bool has_debug_info;
	/** Whether any kernel has one. */
	bool has_units;
	/** By nGEN, oneDNN's assembler, and not from any source. */
	bool is_generated;
	/** NULL for a GPU that is not known. */
	const struct eustall_family *family;
	/* These four are NULL if absent. */
	const Elf_Data *ze_info;
	const Elf_Data *spirv;
	const Elf_Data *debug_line;
	const Elf_Data *debug_line_strings;
	EUSTALL_ARRAY(struct eustall_zebin_kernel) kernels;
	/** Numbered like the kernels. */
	struct eustall_intern kernel_names;
	/** Functions, in order of kernel and start. */
	EUSTALL_ARRAY(struct eustall_zebin_symbol) symbols;
};

/** Finds the kernels and their symbols, and undoes what depends on where they were loaded. */
struct eustall_error *eustall_zebin_open(const void *bytes, size_t size,
					 struct eustall_zebin **ret);
void eustall_zebin_close(struct eustall_zebin *zebin);
EUSTALL_DEFINE_AUTO(struct eustall_zebin, eustall_zebin_close)

/** NULL if there is none. */
struct eustall_zebin_kernel *eustall_zebin_find(const struct eustall_zebin *zebin,
						const char *name);

/** Fill in the kernels' resources from .ze_info. What cannot be read stays unknown. */
struct eustall_error *eustall_zebin_read_resources(struct eustall_zebin *zebin);

/** Give a listing the kernel's payload layout, or none if any of it cannot be read. */
struct eustall_error *eustall_zebin_read_payload(const struct eustall_zebin_kernel *kernel,
						 struct eustall_listing *listing);

/** The same from the text of a .ze_info alone, by the listing's symbol. */
struct eustall_error *eustall_ze_info_add_payload(const struct eustall_buffer *ze_info,
						  struct eustall_listing *listing);

/** A number of .ze_info, or -1. */
int eustall_ze_info_number(const char *text);
