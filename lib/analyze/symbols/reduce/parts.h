/* The parts of a module that take more than a copy. */
#pragma once

#include "elf/builder.h"
#include "symbols/zebin.h"

/** Keep the keys that eustall_zebin_read_resources() and eustall_zebin_read_payload() read. */
struct eustall_error *eustall_reduce_ze_info(const Elf_Data *ze_info, struct eustall_buffer *ret);

/** Append EUSTALL_REDUCED_PAYLOAD_MAPS. They come from the file that the analysis will read. */
struct eustall_error *eustall_map_payloads(const struct eustall_buffer *reduced_elf,
					   struct eustall_buffer *ret);

/** Keep the line tables, and the names and addresses of functions and inlined calls. */
struct eustall_error *eustall_reduce_debug_info(const struct eustall_zebin *zebin,
						struct eustall_elf_builder *builder);

/** Append what EUSTALL_REDUCED_CHECKSUMS is for these paths. */
struct eustall_error *eustall_find_checksums(const Elf_Data *spirv,
					     const struct eustall_intern *paths,
					     struct eustall_buffer *ret);

/** The new .debug_line and .debug_line_str. */
struct eustall_line_tables {
	struct eustall_buffer tables;
	struct eustall_buffer strings;
};

/**
 * Append a line table unchanged, since its bytes are part of a kernel's identity. Returns false,
 * and appends nothing, if it is damaged or holds more than names and numbers, such as source text.
 */
bool eustall_keep_line_table(const struct eustall_zebin *zebin, uint64_t offset,
			     struct eustall_line_tables *kept);
