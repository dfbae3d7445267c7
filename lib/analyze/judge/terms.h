/* Sentences are written in the terms of OpenCL, and put into those of GLSL for a shader. */
#pragma once

#include "gpu/stage.h"
#include "judge/phrase.h"
#include "view/kernel.h"

/** One of the driver's own is a shader too, though its origin is a library. */
static inline bool eustall_is_shader(const struct eustall_kernel_view *view)
{
	return view->origin == EUSTALL_ORIGIN_SHADER || view->kernel.stage > 0;
}

/**
 * "a work-item" becomes "an invocation", "local memory" "shared memory", and so on.
 *
 * @param words Without the kernel's name, which would be changed too. Shaders have no source text.
 */
struct eustall_phrase eustall_in_terms_of_shaders(const char *words);

/** The words of any other kernel stay as they are. */
struct eustall_phrase eustall_in_terms_of(const struct eustall_kernel_view *view,
					  const char *words);
