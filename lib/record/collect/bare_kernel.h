/* Making a module of a kernel for which the driver has no ELF, so that traces hold one format. */
#pragma once

#include "base/bytes.h"
#include "hook/protocol.h"

struct eustall_bare_kernel {
	const char *name;
	uint64_t address;
	const void *code;
	size_t code_bytes;
	/** An ELF file with DWARF whose addresses are offsets into the code. May be empty. */
	const uint8_t *debug_elf;
	size_t debug_bytes;
	/** Of its GPU. */
	uint16_t pci_id;
	bool has_resources;
	struct eustall_hook_resources resources;
};

/** Broken DWARF is left out. */
struct eustall_error *eustall_bare_kernel_to_elf(const struct eustall_bare_kernel *kernel,
						 struct eustall_buffer *elf);
