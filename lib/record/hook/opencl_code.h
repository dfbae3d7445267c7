/* Asking Intel's OpenCL driver for a program's code, and sending it to the recorder. */
#pragma once

#include <stdbool.h>

#include "hook/launches.h"
#include "hook/opencl.h"

/** The answer and a NUL, which the caller frees, or NULL. */
void *eustall_cl_ask(eustall_cl_query *query, void *object, uint32_t what, size_t *size_ret);
bool eustall_cl_is_intel_gpu(const struct eustall_cl_dispatch *driver, void *device);
struct eustall_hook_device eustall_cl_describe_device(const struct eustall_cl_dispatch *driver,
						      void *device);

/** What the driver tells of a program. Set the first two fields, and zero the rest. */
struct eustall_cl_program {
	const struct eustall_cl_dispatch *driver;
	void *handle;
	void **devices;
	size_t device_count;
	/** The debug information for each device, of which any may be empty. */
	char **infos;
	size_t *info_bytes;
	/** Then there are no `infos`. See hook/leo.h. */
	bool runs_on_level_zero;
	char *source;
};

/** False if it is not for an Intel GPU, or memory ran out. */
bool eustall_cl_program_query(struct eustall_cl_program *program);
void eustall_cl_program_deinit(struct eustall_cl_program *program);

/** Whether its code is only to be had kernel by kernel, as from compute runtime 22.43. */
bool eustall_cl_program_is_bare(const struct eustall_cl_program *program);

void eustall_cl_program_send(const struct eustall_cl_program *program);
void eustall_cl_program_send_kernel(const struct eustall_cl_program *program, void *kernel,
				    uint64_t address);
