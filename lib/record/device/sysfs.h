/* Private to this folder: small files in /sys and /proc, which can vanish at any moment. */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define EUSTALL_DRM_CLASS "/sys/class/drm"

EUSTALL_DEFINE_AUTO(DIR, closedir)

/** The start of a file, without its last line break. False, and empty text, on failure. */
EUSTALL_PRINTF(3, 4) bool eustall_sysfs_text(char *text, size_t size, const char *path_format, ...);

/** A decimal number, or a hexadecimal one after 0x. -1 on failure. */
EUSTALL_PRINTF(1, 2) int64_t eustall_sysfs_number(const char *path_format, ...);

/** Where a link points. False, and empty text, on failure. */
EUSTALL_PRINTF(3, 4)
bool eustall_sysfs_link(char *target, size_t size, const char *path_format, ...);

/** The inode of a file or directory, or 0 if there is none. */
EUSTALL_PRINTF(1, 2) ino_t eustall_sysfs_inode(const char *path_format, ...);

/** Only a lack of memory is an error: otherwise a directory that cannot be listed gives NULL. */
EUSTALL_PRINTF(2, 3)
struct eustall_error *eustall_sysfs_list(DIR **ret, const char *path_format, ...);

/** The next name that starts with `prefix` and is not hidden, or NULL. `directory` may be NULL. */
const char *eustall_sysfs_next(DIR *directory, const char *prefix);
