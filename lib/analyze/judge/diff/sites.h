/* Where the places lie in the source of each run. This takes the listings, so it is the slow step.
 */
#pragma once

#include "judge/diff/model.h"

/** A place's position in one run. The file is an index into `files`, unless the line is 0. */
struct eustall_diff_site {
	uint32_t file, line;
};

struct eustall_diff_file {
	const struct eustall_view_file *file;
	/** The build that named it last. */
	uint32_t build;
	/* places.c sets the rest. */
	const struct eustall_source *source;
	uint32_t path;
	/** Into the run after, so empty for that one. Its lines belong to the comparison's inputs.
	 */
	struct eustall_line_map map;
};

/** What one run tells of a build that has places. */
struct eustall_diff_listing {
	/** The store's id. */
	int64_t kernel;
	/** Ranges of the comparison's `places`, and of `listed_files`. */
	uint32_t first_place, place_count;
	uint32_t first_file, file_count;
	bool wants_text, has_text;
};

/** Zero-initialise. */
struct eustall_diff_sites {
	/** Numbered like the comparison's builds. */
	struct eustall_diff_listing *listings;
	/** Numbered like its places. */
	struct eustall_diff_site *sites;
	/** The files in which a listing has lines, as indexes into `files`. */
	EUSTALL_ARRAY(uint32_t) listed_files;
	EUSTALL_ARRAY(struct eustall_diff_file) files;
	/** Numbered like `files`. */
	struct eustall_intern file_ids;
};

/** Read both runs side by side. Places that are matched by offset get their instructions too. */
struct eustall_error *eustall_diff_read_sites(struct eustall_diff *diff,
					      struct eustall_run_view *const *views,
					      struct eustall_diff_sites runs[EUSTALL_SIDES]);
void eustall_diff_sites_deinit(struct eustall_diff_sites *sites);
