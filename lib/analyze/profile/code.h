/* A set of distinct kernels and where they lay: those of a trace, or those that the user names. */
#pragma once

#include "base/clock.h"
#include "profile/code_map.h"
#include "symbols/module.h"
#include "trace/reader.h"

/** The hardware holds counts back for an undocumented time, so code stays a candidate this long. */
#define EUSTALL_LATE_SAMPLE_NS (100 * EUSTALL_MS)

struct eustall_kernel {
	struct eustall_digest identity;
	uint64_t size_bytes;
	/** An index into the trace's modules, or into `given_modules`. */
	uint32_t module;
	uint32_t section;
};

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
 */
struct eustall_error *eustall_code_from_trace(struct eustall_code *code,
					      struct eustall_trace *trace);

/** The number by which the map knows the GPU of a stream. */
uint32_t eustall_code_device(const struct eustall_run *run, const char *pci_address);

/** Open a recorded module. Gives NULL, and no error, if its chunk is damaged. */
struct eustall_error *eustall_code_open_recorded(const struct eustall_trace *trace, size_t module,
						 struct eustall_module **ret);

/** @param argument FILE or FILE@ADDRESS. Its code counts as always loaded. */
struct eustall_error *eustall_code_add_elf_file(struct eustall_code *code, const char *argument);
struct eustall_error *eustall_code_add_mesa_file(struct eustall_code *code, const char *path);

/** Find a kernel by its identity, adding it if it is new. */
struct eustall_error *eustall_code_add_kernel(struct eustall_code *code,
					      const struct eustall_code_section *sections,
					      size_t module, size_t section, uint32_t *ret);

void eustall_code_deinit(struct eustall_code *code);
