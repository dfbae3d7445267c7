/* Keeps the destructors of Level Zero's tracing layer from harming the program. */
#pragma once

#include <stdbool.h>

/** @param address Of anything in the layer, which must never be unloaded. */
void eustall_hook_adopt_layer(const void *address);

/** Takes the destructor of a thread_local if `library` is in the layer, and tells whether it did.
 */
bool eustall_hook_take_thread_destructor(void (*destroy)(void *), void *object,
					 const void *library);
