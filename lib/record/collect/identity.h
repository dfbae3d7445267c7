/* Telling modules apart, whatever their addresses. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/digest.h"
#include "elf/file.h"

struct eustall_kernel_extent {
	uint64_t address;
	uint64_t size_bytes;
};

struct eustall_identity {
	/** Equal for every load of the same code. */
	struct eustall_digest digest;
	/** In section order. */
	EUSTALL_ARRAY(struct eustall_kernel_extent) kernels;
	/** The kernels' bytes one after another, with their relocations undone. */
	struct eustall_buffer code;
	struct eustall_elf_target target;
};

/** `ret` starts zeroed. Errors other than lack of memory mean that the ELF is malformed. */
struct eustall_error *eustall_identify(const uint8_t *elf, size_t size,
				       struct eustall_identity *ret);
void eustall_identity_deinit(struct eustall_identity *identity);
