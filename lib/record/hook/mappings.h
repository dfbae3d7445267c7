/* From an address in this process to a place in a file. It needs the lock of hook/launches.h. */
#pragma once

#include <stdint.h>

#include "trace/frame.h"

struct eustall_hook_file {
	/** Absolute. */
	const char *path;
	struct eustall_file_stamp stamp;
};

/** Valid until the mappings are read anew. NULL for memory that has no file. */
const struct eustall_hook_file *eustall_hook_file_at(uintptr_t address, uint64_t *offset_ret);

/** How often libraries have come and gone. Call it without the lock. */
uint64_t eustall_hook_library_changes(void);
/** Read the mappings anew if that number has changed. */
void eustall_hook_refresh_mappings(uint64_t changes);
