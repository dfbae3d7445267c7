/* Sees every way to launch a kernel in Level Zero. */
#pragma once

#include "hook/ze_loader.h"

/** Before the tracer is enabled. */
void eustall_ze_watch_launches(void *layer, void *tracer);
