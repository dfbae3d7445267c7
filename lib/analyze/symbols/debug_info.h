/* A module's DWARF: which unit belongs to which kernel, and the source files that they name. */
#pragma once

#include "symbols/zebin.h"

#define EUSTALL_MAX_DEBUG_NESTING 256

/** Give each kernel its unit. One that cannot be told for certain gets none. */
struct eustall_error *eustall_debug_info_open(struct eustall_zebin *zebin);

/** Step to the next compilation unit. `*next` starts as NULL. */
bool eustall_debug_info_next_unit(const struct eustall_zebin *zebin, Dwarf_CU **next,
				  Dwarf_Die *ret);

/** What follows the length of the line table at this offset. Its data is NULL if there is none. */
struct eustall_cursor eustall_debug_info_line_table(const struct eustall_zebin *zebin,
						    uint64_t offset);

/** Append bytes that differ when the kernel's line table does. */
struct eustall_error *eustall_debug_info_fingerprint(const struct eustall_zebin *zebin,
						     struct eustall_zebin_kernel *kernel,
						     struct eustall_buffer *buffer);

/** Add the path of each source file, and give that of the first unit. Each has its NUL. */
struct eustall_error *eustall_debug_info_files(struct eustall_zebin *zebin,
					       struct eustall_intern *paths,
					       struct eustall_buffer *main_path);

/** Give each of the listing's instructions its frames, from DWARF or else from the symbols. */
struct eustall_error *eustall_find_frames(const struct eustall_zebin *zebin,
					  struct eustall_zebin_kernel *kernel,
					  struct eustall_listing *listing);

/** The path of a file that `unit` names, or NULL without memory. */
char *eustall_debug_info_path(Dwarf_Die *unit, const char *name);

/**
 * Call `work`, which uses libdw, and report it if libdw runs out of memory meanwhile.
 *
 * `work` may be left by a jump, so what it allocates must be reachable from `context`.
 */
struct eustall_error *eustall_debug_info_guard(struct eustall_error *(*work)(void *context),
					       void *context);
