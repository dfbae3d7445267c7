/* Puts inputs of every kind into a store: traces, databases and other tools' profiles. */
#pragma once

#include "store/write.h"
#include "symbols/library_paths.h"

struct eustall_load_options {
	/** The time range as typed, or NULL for the whole run. */
	const char *time_text;
	int64_t start_ns;
	int64_t end_ns;
	const char *kernel_glob;
	const char *const *devices;
	size_t device_count;
	bool exclude_drops;
	bool count_suspect;
	bool all_frames;
	int64_t slice_ns;
	/** FILE or FILE@ADDRESS. */
	const char *const *modules;
	size_t module_count;
	const char *const *mesa_dumps;
	size_t mesa_dump_count;
	const char *asm_directory;
	/** Its texts must last as long as the store. */
	struct eustall_boundary boundary;
	struct eustall_detail detail;
	/** May be NULL. Called from any thread, but one at a time. */
	void (*progress)(void *context, double fraction);
	void *progress_context;
};

/**
 * Fill a new store, and seal it.
 *
 * Inputs are read in parallel and stored in the order of their names, so the order in which they
 * are given changes nothing. One that cannot be read is listed in unreadable_inputs, and is no
 * error; running out of memory or disk is.
 */
struct eustall_error *eustall_load(struct eustall_store *store, char *const *paths, size_t count,
				   const struct eustall_load_options *options);

struct eustall_load_job {
	struct eustall_store *store;
	char *path;
	struct eustall_load_options options;
	/** The outcome, which the caller frees. */
	struct eustall_error *error;
};

/** Fill two stores from an input each, side by side. Their `progress` may be called at once. */
void eustall_load_two(struct eustall_load_job jobs[2]);
