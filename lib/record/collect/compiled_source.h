/* Whether a file on the disk is what a module was compiled from. For a process without privilege.
 */
#pragma once

#include "base/digest.h"
#include "base/intern.h"

struct eustall_file_sums {
	struct eustall_digest digest;
	struct eustall_digest md5;
};

/** Modules share their headers, so each version of a file is read once. Zero-initialise. */
struct eustall_read_files {
	/** Numbers `sums`. */
	struct eustall_intern versions;
	EUSTALL_ARRAY(struct eustall_file_sums) sums;
};

/** Set the first three, and zero the rest. */
struct eustall_module_origin {
	int64_t received_unix_ns;
	/** May be empty. */
	const char *built_in_kernel;
	/** From eustall_list_binaries(), if there is such a kernel. */
	struct eustall_cursor binaries;
	/** The program is looked at again only for a file that was written between these. */
	int64_t in_time_ns;
	int64_t too_late_ns;
};

/**
 * The file's digest, EUSTALL_OUTDATED_SOURCE, or nothing if it cannot be read.
 *
 * @param checksum The compiler's MD5, which decides. If it is empty, the file's age does.
 */
struct eustall_digest eustall_compiled_digest(struct eustall_read_files *files,
					      struct eustall_module_origin *origin,
					      const char *place, const char *checksum);
