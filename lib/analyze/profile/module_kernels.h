/*
 * What attributing samples needs to know of a module's kernels. That takes reading its debug
 * information, so the ranks of a job, which load the same code at other addresses, share the work.
 */
#pragma once

#include <pthread.h>

#include "base/intern.h"
#include "symbols/module.h"

struct eustall_kernel {
	struct eustall_digest identity;
	uint64_t size_bytes;
	/** An index into the trace's modules, or into `given_modules`. */
	uint32_t module;
	uint32_t section;
	/** See symbols/starts.h. */
	uint8_t *starts;
	/** Empty in a dump. */
	char *symbol;
	bool is_shader;
};

/** It fills in all but `module`. Deinitialise the result even after an error, here and below. */
struct eustall_error *eustall_kernel_init(struct eustall_kernel *kernel,
					  struct eustall_module *module, size_t section);
void eustall_kernel_deinit(struct eustall_kernel *kernel);

/** One for each section. Zero-initialise. */
struct eustall_module_kernels {
	EUSTALL_ARRAY(struct eustall_kernel) all;
};

/** Zero-initialise all but the lock. Any thread may use it. */
struct eustall_known_modules {
	pthread_mutex_t lock;
	/** Of what does not depend on where a module lay. They number `modules`. */
	struct eustall_intern digests;
	EUSTALL_ARRAY(struct eustall_module_kernels) modules;
	size_t size_bytes;
};

/** @param known May be NULL. `name` is for errors. */
struct eustall_error *eustall_module_kernels_read(struct eustall_module_kernels *kernels,
						  const struct eustall_buffer *elf,
						  const char *name,
						  struct eustall_known_modules *known);
void eustall_module_kernels_deinit(struct eustall_module_kernels *kernels);
void eustall_known_modules_deinit(struct eustall_known_modules *known);
