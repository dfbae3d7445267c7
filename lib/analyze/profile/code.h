/* A set of distinct kernels and where they lay: those of a trace, or those that the user names. */
#pragma once

#include "profile/code_map.h"
#include "profile/launches.h"
#include "profile/module_kernels.h"
#include "trace/reader.h"

/** Zero-initialise. */
struct eustall_code {
	EUSTALL_ARRAY(struct eustall_kernel) kernels;
	/** Numbered like `kernels`. */
	struct eustall_intern identities;
	struct eustall_code_map map;
	EUSTALL_ARRAY(struct eustall_module *) given_modules;
	/** NULL, or how many recorded modules could not be used, and on a second line why. */
	char *complaint;
};

/**
 * Gather a trace's code and seal the map. Damaged modules are added to the trace's gaps, and a
 * broken one costs only its own names.
 *
 * @param known May be NULL.
 */
struct eustall_error *eustall_code_from_trace(struct eustall_code *code,
					      struct eustall_trace *trace,
					      struct eustall_trace_launches *launches,
					      struct eustall_known_modules *known);

/** A query for the GPU and tile of a stream. */
struct eustall_code_query eustall_code_query_for(const struct eustall_run *run, uint32_t stream);

/** Open a recorded module again, without identities. Gives NULL, and no error, if its chunk is
 * damaged. */
struct eustall_error *eustall_code_open_recorded(const struct eustall_trace *trace, size_t module,
						 struct eustall_module **ret);

/** @param argument FILE or FILE@ADDRESS. Its code counts as always loaded, if it has addresses. */
struct eustall_error *eustall_code_add_elf_file(struct eustall_code *code, const char *argument);
struct eustall_error *eustall_code_add_mesa_file(struct eustall_code *code, const char *path);

/** Find a kernel by its identity. If it is new, it is added, and its memory taken over. */
struct eustall_error *eustall_code_add_kernel(struct eustall_code *code,
					      struct eustall_kernel *kernel, size_t module,
					      uint32_t *ret);

/** Add a range to the map, taking its size and its instructions from its kernel. */
struct eustall_error *eustall_code_add_range(struct eustall_code *code,
					     struct eustall_code_range range);

void eustall_code_deinit(struct eustall_code *code);
