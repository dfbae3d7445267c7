/* The ways in which OpenCL gives a kernel its arguments. */
#pragma once

#include "hook/opencl.h"

/** @param driver The next layer's functions. */
void eustall_cl_arguments_start(const struct eustall_cl_dispatch *driver);

void eustall_cl_note_new_kernel(void *kernel);

/* These stand in for the driver's functions. */
int eustall_cl_set_argument(void *kernel, uint32_t index, size_t size, const void *value);
int eustall_cl_set_shared_pointer(void *kernel, uint32_t index, const void *pointer);
void *eustall_cl_create_sub_buffer(void *buffer, uint64_t flags, uint32_t type, const void *region,
				   int *result_ret);

/** What to give a program that asks for an extension's function. */
void *eustall_cl_watch_argument_extension(const char *name, void *function);
