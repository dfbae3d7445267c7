#pragma once

/** From now on, the library that holds this address gets its thread destructors without a lock. */
void eustall_hook_take_thread_destructors(const void *address);
