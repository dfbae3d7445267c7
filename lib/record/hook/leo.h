/* On the newest GPUs, Intel's OpenCL runs on Level Zero inside the driver, which calls it LEO. */
#pragma once

#include "hook/sender.h"

/** @param program All but the ELF. Its handle is the OpenCL program. */
void eustall_leo_send_modules(struct eustall_hook_module program);
