/* Counts OpenCL's launches on Intel's GPUs. */
#pragma once

#include <stdbool.h>

#include "hook/opencl.h"

/** @param driver The next layer's functions. */
void eustall_cl_launches_start(const struct eustall_cl_dispatch *driver);

struct eustall_cl_launch {
	void *queue;
	void *kernel;
	uint32_t dimensions;
	/** In work-items, or in groups if `counts_groups`. */
	const size_t *size;
	/** NULL if the driver chooses. */
	const size_t *group_size;
	/** May be NULL. */
	const size_t *offset;
	bool counts_groups;
	int64_t time_ns;
};

/** After the driver has accepted it. */
void eustall_cl_count_launch(const struct eustall_cl_launch *launch);
/** The handle may come to stand for another kernel. */
void eustall_cl_forget_kernel(const void *kernel);

/** What to give a program that asks for an extension's function. */
void *eustall_cl_watch_extension(const char *name, void *function);
