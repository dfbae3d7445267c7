/* The return addresses of the calling thread, without frame pointers. */
#pragma once

/** Call it outside any callback, since it loads a library. */
void eustall_hook_unwind_start(void);

/** As backtrace(3). */
int eustall_hook_unwind(void **addresses, int capacity);
