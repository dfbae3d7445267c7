/* From an address in this process to a place in a file. It needs the lock of hook/launches.h. */
#pragma once

#include <stdint.h>

/** The file's absolute path, valid until the next call, or NULL for memory that has none. */
const char *eustall_hook_file_at(uintptr_t address, uint64_t *offset_ret);

/** How often libraries have come and gone. Call it without the lock. */
uint64_t eustall_hook_library_changes(void);
/** Read the mappings anew if that number has changed. */
void eustall_hook_refresh_mappings(uint64_t changes);
