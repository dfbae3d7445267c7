/* A file that appears under its name only once it is whole. */
#pragma once

#include <stdio.h>

#include "base/destination.h"

struct eustall_output {
	FILE *file;
	struct eustall_destination destination;
	/** Empty when writing straight to a stream. */
	char temporary_path[PATH_MAX];
};

/**
 * "-" is standard output.
 *
 * @param mode Used as it is for a new file; a file that is replaced keeps its own, and its owner.
 */
struct eustall_error *eustall_output_open(const char *path, mode_t mode,
					  struct eustall_output **ret);

/** Check every write so far, sync, and put the file in place. */
struct eustall_error *eustall_output_commit(struct eustall_output *output);

/** Without a commit, this leaves whatever was at the path untouched. */
void eustall_output_destroy(struct eustall_output *output);
EUSTALL_DEFINE_AUTO(struct eustall_output, eustall_output_destroy)
