/* The lines of a source file, and its digest, whichever system wrote it. */
#pragma once

#include <sys/stat.h>

#include "base/chars.h"
#include "base/clock.h"
#include "base/digest.h"

/** In place of a digest: the file had already changed when its code was recorded. */
#define EUSTALL_OUTDATED_SOURCE "outdated"

/** All of a text but its byte-order mark. */
struct eustall_chars eustall_source_start(const char *text);

/** Take the next line, which ends at LF, CR or both. The ending is dropped. */
struct eustall_chars eustall_source_line(struct eustall_chars *rest);

/** Equal for texts with the same lines, apart from empty ones at the end. */
struct eustall_error *eustall_source_digest(const char *text, struct eustall_digest *ret);

/** When a file was last written, in nanoseconds since 1970. */
static inline int64_t eustall_changed_ns(const struct stat *status)
{
	const int64_t limit = INT64_MAX / EUSTALL_SECOND - 1;
	int64_t seconds = EUSTALL_MAX(status->st_mtim.tv_sec, -limit);
	return EUSTALL_MIN(seconds, limit) * EUSTALL_SECOND + status->st_mtim.tv_nsec;
}
