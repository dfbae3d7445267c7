/* What stands where an output is to go. Every command looks through here before it writes. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/error.h"

enum eustall_destination_kind {
	EUSTALL_DESTINATION_NEW,
	/** An ordinary file, which a whole new one may take the place of. */
	EUSTALL_DESTINATION_FILE,
	/** An open descriptor, a pipe or a device. It is written to as it stands. */
	EUSTALL_DESTINATION_STREAM,
};

struct eustall_destination {
	enum eustall_destination_kind kind;
	/** For a file, with symbolic links resolved, so that they stay in place. */
	char path[PATH_MAX];
	/** What "-" or a name such as /dev/stdout stands for, or -1. */
	int descriptor;
	/** Unless it is new. */
	struct stat status;
};

/** Refuses what may never be written: a read-only file, a folder, a disk, or a broken link. */
struct eustall_error *eustall_destination_find(const char *path, struct eustall_destination *ret);

/**
 * Open a stream, or else a private file in the destination's folder that is to be renamed to it.
 * Returns -1 with errno set on failure.
 *
 * @param[out] temporary_path Empty for a stream, and after a failure.
 */
int eustall_destination_open(const struct eustall_destination *destination,
			     char temporary_path[PATH_MAX]);

/** The error for a file that is in the way of a trace or a database, given how those start. */
struct eustall_error *eustall_destination_refuse(const char *path, const char *noun,
						 bool (*has_magic)(const uint8_t *start,
								   size_t size));

/** Ends in ".", so it is a name even where `path` has no folder. */
void eustall_folder_of(const char *path, char folder[PATH_MAX]);
