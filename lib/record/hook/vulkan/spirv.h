/* What a module of SPIR-V tells of its name. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct eustall_vk_source {
	/** The name of its source file, without folders, or NULL. The caller frees it. */
	char *file;
	uint32_t digest;
};

struct eustall_vk_source eustall_vk_read_source(const uint32_t *words, size_t bytes);
