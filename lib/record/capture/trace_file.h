/*
 * The file or files of a trace. Unlike a report, a trace is written under its final name, so that
 * it can be read while it grows and survives a kill. A thread of its own syncs it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

struct eustall_trace_file_options {
	/** "-" is standard output. */
	const char *path;
	bool replace;
	/** Write numbered pieces: run.part0001.eustall and so on for run.eustall. */
	bool split;
	/** Keep only this many of the newest pieces. 0 keeps all. */
	uint32_t max_pieces;
};

struct eustall_trace_file;

/** An existing trace stays untouched until eustall_trace_file_commit(). */
struct eustall_error *eustall_trace_file_create(const struct eustall_trace_file_options *options,
						struct eustall_trace_file **ret);

/** Start the thread that syncs. */
struct eustall_error *eustall_trace_file_start(struct eustall_trace_file *file);

/** Replace the existing trace, with all its pieces. */
struct eustall_error *eustall_trace_file_commit(struct eustall_trace_file *file);

/* These two change with the piece. */
int eustall_trace_file_fd(const struct eustall_trace_file *file);
const char *eustall_trace_file_name(const struct eustall_trace_file *file);

/** Begin the next piece. The last one is synced and closed in the background. */
struct eustall_error *eustall_trace_file_next(struct eustall_trace_file *file);

/** Whether a sync in the background has failed. */
struct eustall_error *eustall_trace_file_check(struct eustall_trace_file *file);

/** Sync and close. */
struct eustall_error *eustall_trace_file_close(struct eustall_trace_file *file);

/** Without a commit, this removes what was created. */
void eustall_trace_file_destroy(struct eustall_trace_file *file);
EUSTALL_DEFINE_AUTO(struct eustall_trace_file, eustall_trace_file_destroy)

/** The length of the part of `path` that comes before a piece's ".partNNNN". */
size_t eustall_trace_file_stem_length(const char *path);
