/* The shaders that Mesa prints with INTEL_DEBUG=shaders-lineno. */
#pragma once

#include "base/bytes.h"
#include "base/chars.h"
#include "gpu/stage.h"
#include "symbols/listing.h"

struct eustall_shader {
	struct eustall_code_section section;
	enum eustall_stage stage;
	/** 0 if the dump does not say. */
	int simd_width;
	/** The first line of it in the file that is not understood, or 0. */
	size_t damaged_line;
	/* Its part of the store. */
	size_t start;
	size_t size;
};

/** Zero-initialise. */
struct eustall_shaders {
	EUSTALL_ARRAY(struct eustall_shader) all;
	/** For each shader its name, then each instruction's offset, size and text. */
	struct eustall_buffer store;
	/** NULL, or how many shaders are damaged, and where. */
	char *damage;
};

/** @param file_name Names the shaders that have no heading. */
struct eustall_error *eustall_mesa_read(struct eustall_chars text, const char *file_name,
					struct eustall_shaders *shaders);

/** Fill in an empty listing, apart from its waits. */
struct eustall_error *eustall_mesa_describe(const struct eustall_shaders *shaders, size_t index,
					    struct eustall_listing *listing);

void eustall_shaders_deinit(struct eustall_shaders *shaders);
