/* The ways in which Level Zero gives a kernel its arguments. */
#pragma once

#include "hook/ze_loader.h"

void eustall_ze_watch_arguments(void *layer, void *tracer);

/**
 * The arguments that came with a launch stay with the kernel.
 *
 * @param values NULL if the launch failed, which leaves them unknown.
 */
void eustall_ze_set_arguments(void *kernel, void *const *values);
