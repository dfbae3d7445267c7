/* What the recorder gets of a module. The analysis makes it, since that knows what it reads. */
#pragma once

#include "base/bytes.h"

enum eustall_reduced_part {
	/** The only part that goes into a trace as it is. */
	EUSTALL_REDUCED_ELF,
	/** The source files that the line tables name, each with its NUL. */
	EUSTALL_REDUCED_PATHS,
	/** Likewise the MD5 of each as it was compiled, in hexadecimal, or empty. May be missing.
	 */
	EUSTALL_REDUCED_CHECKSUMS,
	/** The one of them that the compiler was given, with its NUL. May be empty. */
	EUSTALL_REDUCED_MAIN_PATH,
	/** Likewise the symbol of a kernel that is built into its program, as SYCL's are. */
	EUSTALL_REDUCED_BUILT_IN_KERNEL,
	/**
	 * For each kernel its symbol as a string, and the size and the bytes of its map as in
	 * gpu/payload_map.h. May be empty.
	 */
	EUSTALL_REDUCED_PAYLOAD_MAPS,
	EUSTALL_REDUCED_PARTS,
};

/** Zero-initialise. */
struct eustall_reduced_module {
	struct eustall_buffer parts[EUSTALL_REDUCED_PARTS];
};

/** @param reads_debug_info If not, the result says that the debug information is damaged. */
typedef struct eustall_error *eustall_module_reducer(const void *elf, size_t size,
						     bool reads_debug_info,
						     struct eustall_reduced_module *ret);

static inline const char *eustall_reduced_text(const struct eustall_reduced_module *module,
					       enum eustall_reduced_part part)
{
	return module->parts[part].size ? (const char *)module->parts[part].data : "";
}

static inline void eustall_reduced_module_deinit(struct eustall_reduced_module *module)
{
	for (int part = 0; part < EUSTALL_REDUCED_PARTS; part++)
		eustall_buffer_deinit(&module->parts[part]);
	*module = (struct eustall_reduced_module){ 0 };
}
