/* Lets zeKernelSetArgumentValue() pass the tracing layer by, and notes the argument itself. */
#pragma once

/** It has no effect if the loader already has the layer's tables. */
void eustall_ze_make_shortcut(void *layer);
